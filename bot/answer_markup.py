"""Removes the emphasis and LaTeX that models put around an answer."""

import re

# A pair of marks, as in **80** or *No*. Not the signs of 2*3*4, 2**3 or *.log.
_EMPHASIS = re.compile(
    r"(?<![A-Za-z\d)*])(\*{2,3}(?=[^\s*])|\*(?=[\w$\\]))"
    r"(.{0,300}?[^\s*])\1(?!\*)(?!(?<!\*\*)[A-Za-z\d(]|\d)"
)
_INLINE_CODE = re.compile(r"(`[^`\n]*`)")
# As in Pandoc, "$5 and $6" is money, and "$5$" is a formula.
_DOLLAR_FORMULA = re.compile(r"(?<!\\)(\$\$?)(?=\S)((?:\\.|[^$\\\n]){1,300})(?<=\S)\1(?!\w)")
_SYMBOLS = {
    **dict.fromkeys([r"\(", r"\)", r"\[", r"\]", r"\,", r"\!", r"\left", r"\right"], ""),
    r"\$": "$",
    r"\%": "%",
    "{,}": ",",
    r"\times": "×",
    r"\cdot": "×",
    r"\div": "÷",
    r"\pi": "π",
    r"^\circ": "°",
    r"^{\circ}": "°",
}
_SYMBOL = re.compile(r"\^?\\[A-Za-z]+|\\.|\{,\}|\^\{\\circ\}")
_COMMAND = re.compile(
    r"\\(?:boxed|text(?:bf|it|rm)?|math(?:bf|rm))\{(?P<text>[^{}]*)\}"
    r"|\\[dt]?frac\{(?P<above>[^{}]*)\}\{(?P<below>[^{}]*)\}"
    r"|\\sqrt\{(?P<root>[^{}]*)\}"
    r"|\^\{(?P<power>[^{}]*)\}"
)
_DEEPEST = 5  # commands within commands


def without_markup(reply: str) -> str:
    r"""The reply as it reads: "1,200 cups" for `**$\boxed{1{,}200}$** cups`."""
    parts = _INLINE_CODE.split(_EMPHASIS.sub(r"\2", reply))
    return "".join(part if index % 2 else _without_latex(part) for index, part in enumerate(parts))


def _without_latex(text: str) -> str:
    text = _DOLLAR_FORMULA.sub(r"\2", text)
    text = _SYMBOL.sub(lambda found: _SYMBOLS.get(found[0], found[0]), text)
    for _ in range(_DEEPEST):
        text = _COMMAND.sub(_as_text, text)
    return text


def _as_text(command: re.Match[str]) -> str:
    if command["text"] is not None:
        return command["text"]
    if command["above"] is not None:
        space = " " if command.string[command.start() - 1 : command.start()].isdigit() else ""
        return f"{space}{_grouped(command['above'])}/{_grouped(command['below'])}"
    if command["root"] is not None:
        return f"√{_grouped(command['root'])}"
    return f"^{_grouped(command['power'])}"


def _grouped(term: str) -> str:
    return term if re.fullmatch(r"-?[\w.,]+", term) else f"({term})"
