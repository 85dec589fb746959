"""The modes. Each file here but `mode.py` holds one, as `MODE`, and gives it its name."""

import importlib
import pkgutil

from bot.meeting.modes.mode import Mode
from bot.spaces.templates import Space

MODES: dict[str, Mode] = {
    name: importlib.import_module(f"{__name__}.{name}").MODE
    for _, name, _ in pkgutil.iter_modules(__path__)
    if name != "mode"
}


def mode_of(space: Space) -> Mode:
    """The mode that a space's meetings are held in."""
    return MODES[space.mode]
