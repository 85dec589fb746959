"""How often a search finds the right section of a real manual, for a question in other words.

It needs the extra `local`, and the PDFs of Debian's `debian-reference-en` and
`developers-reference`. The questions are model-written and model-labelled. Run it from the
repository's root: `uv run --extra local python -m benchmarks.search_quality FIRST.pdf SECOND.pdf`.
"""

import asyncio
import csv
import re
import sys
import tempfile
import time
from pathlib import Path

from bot.app import App, Caller
from bot.app.knowledge import Knowledge
from bot.meeting.values import TERMINAL, Person, Place
from tests.support import Folder

TOP = 5
QUESTIONS = list(
    csv.DictReader(Path(__file__).with_name("search_questions.csv").read_text().splitlines())
)


async def is_found(knowledge: Knowledge, base: str, question: dict[str, str]) -> bool:
    numbers = "|".join(map(re.escape, question["sections"].split()))
    heading = re.compile(rf"^#+ ({numbers})(\.\d+)* ", re.MULTILINE)
    passages, warnings = await knowledge.search(base, question["question"])
    assert not warnings, warnings
    return any(
        each.document == question["manual"] and heading.search(each.text) for each in passages
    )


async def main(manuals: dict[str, bytes]) -> None:
    bases = {"words": {"passages": TOP}, "meaning": {"passages": TOP, "embedding_model": "local"}}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(Path(scratch), {"GREENROOM_DATA_DIR": "data"})
        folder.config(knowledge_bases=bases)
        async with App(folder.project()).open() as app:
            knowledge = Knowledge(app, Caller(Person(f"{TERMINAL}:you", "you"), Place(TERMINAL)))
            for base in bases:
                start = time.perf_counter()
                for name, content in manuals.items():
                    await knowledge.add(base, name, content)
                await knowledge.index(base)
                seconds = time.perf_counter() - start
                passages = sum(each.passages for each in await knowledge.documents(base))
                missed = [each for each in QUESTIONS if not await is_found(knowledge, base, each)]
                print(
                    f"{base}: {len(QUESTIONS) - len(missed)} of {len(QUESTIONS)} in the top {TOP}; "
                    f"{passages:,} passages added in {seconds:.0f} s"
                )
                print(*(f"  missed: {each['question']}" for each in missed), sep="\n")


reference, developers = (Path(name).read_bytes() for name in sys.argv[1:])
asyncio.run(main({"reference": reference, "developers": developers}))
