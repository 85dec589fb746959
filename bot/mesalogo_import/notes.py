"""What an import left out or had to guess."""

from collections import defaultdict
from collections.abc import Collection

from bot.mesalogo_import.seeds import Seed


class Notes:
    """Collects the notes for the import's report, grouped by reason."""

    def __init__(self) -> None:
        self.unused = defaultdict[str, list[str]](list)
        self.left_out = defaultdict[str, list[str]](list)
        self.guessed = defaultdict[str, list[str]](list)

    def leave(self, why: str, what: str) -> None:
        """Note that something was left out, and why."""
        self.left_out[why].append(what)

    def guess(self, how: str, what: str) -> None:
        """Note a guess, and what it applies to."""
        self.guessed[how].append(what)

    def leave_the_rest(self, kind: str, seed: Seed, settings_used: Collection[str] = ()) -> None:
        """Note a seed's unused keys and settings, by name only, since a value may be a secret."""
        for key, value in (seed.model_extra or {}).items():
            if _is_set(value):
                self.unused[f"Keys of {kind}"].append(key)
        for key, value in seed.settings.items():
            if _is_set(value) and key not in settings_used:
                self.unused[f"Settings of {kind}"].append(key)


def _is_set(value: object) -> bool:
    return value not in (None, "", [], {})
