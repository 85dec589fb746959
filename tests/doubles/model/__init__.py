"""A model server on loopback. It replies from a script in a provider's dialect, and keeps the bill.

`dialects.py` lists the providers. `chat.py`, `responses.py` and `messages.py` are the three APIs.
"""

from tests.doubles.model.dialects import DIALECTS, Dialect
from tests.doubles.model.script import THOUGHT, Raw, Refuse, Say
from tests.doubles.model.server import PNG, Model

__all__ = ["DIALECTS", "PNG", "THOUGHT", "Dialect", "Model", "Raw", "Refuse", "Say"]
