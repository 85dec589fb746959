"""Where Discord's Markdown differs from the common kind."""

import re

# Code as Discord finds it: a block may start anywhere in a line. An escaped backtick opens none.
CODE = r"\\[\\`]|```(?s:.+?)```|``(?s:.+?)``|`[^`]+`"

_MARGIN = r"(?:[ >]|[-*+] |\d{1,9}[.)] )*"
_UNSHOWN = re.compile(
    rf"{CODE}"
    r"|^(?P<indent>[ >]*)(?P<rule>[-*_])(?: *(?P=rule)){2,} *$"
    rf"|^(?P<margin>{_MARGIN})#{{4,6}}(?= )"
    rf"|^(?P<item>{_MARGIN}(?:[-*+]|\d[.)]|\d\d[.)]) )\[(?P<tick>[ xX])\](?= |$)",
    re.MULTILINE,
)


def displayable(text: str) -> str:
    """Rewrites rules, small headings and task lists, which Discord would show as their source.

    The text never gets longer, so one that was cut to fit a message still does.
    """
    return _UNSHOWN.sub(_shown, text)


def _shown(found: re.Match[str]) -> str:
    if found["rule"]:
        return f"{found['indent']}───"
    if found["tick"]:
        return found["item"] + ("☐" if found["tick"] == " " else "☑")
    return found[0] if found["margin"] is None else f"{found['margin']}###"
