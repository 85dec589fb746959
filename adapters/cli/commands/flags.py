"""Arguments and options that several commands take."""

from typing import Annotated

from typer import Argument, Option

Json = Annotated[bool, Option("--json", help="Print one JSON object a line.")]
Model = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="Use this as the default model. 'local' downloads a small one that needs no key.",
    ),
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Set a variable. Repeats.")
]
Conversation = Annotated[str, Argument(help="A conversation's id, or the start of it.")]
Channel = Annotated[
    str | None, Option(metavar="ID", help="Such as slack:C012AB3CD. Left out: the terminal.")
]
