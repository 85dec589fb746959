"""What `greenroom doctor` finds, wherever it looks."""

import re
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Literal

from bot.errors import UserError


@dataclass(frozen=True)
class Finding:
    """One result of a check: what was found, and how to fix it."""

    check: str
    status: Literal["ok", "warning", "failed"]
    found: str
    fix: str = ""

    @classmethod
    def of(cls, check: str, error: UserError) -> "Finding":
        """A failed finding. The error's first sentence is the cause, and the rest is the fix."""
        found, *fix = re.split(r"\.\s+|\n", str(error).strip(), maxsplit=1)
        if not fix:
            return cls(check, "failed", "A setting is missing or wrong.", found)
        return cls(check, "failed", f"{found}.", *fix)


@dataclass(frozen=True)
class Check:
    """A named source of findings. If it raises or times out, its earlier findings still count."""

    name: str
    findings: AsyncIterator[Finding]
    if_silent: str  # the fix, if no answer comes
    is_slow: bool = False  # such as a model that may think first
