"""`examples/documents`, as its README has it."""

import re
import shutil

from tests.test_docs import ROOT

EXAMPLE = ROOT / "examples" / "documents"
FACTS = ("shop manager", "6.8", "May 2027")


async def test_it_answers_from_a_pdf_a_spreadsheet_and_slides(folder, model):
    def answer(request):
        """Cites, for each fact, the passage in its prompt that has it."""
        citations = [re.findall(r"\[\S+ §\d+\]", request.text.partition(f)[0])[-1] for f in FACTS]
        return " ".join(f"{fact} {each}." for fact, each in zip(FACTS, citations, strict=True))

    shutil.copytree(EXAMPLE, folder.path, dirs_exist_ok=True)
    [question] = re.findall(r'run library "(.*)"', (EXAMPLE / "README.md").read_text())
    assert (await folder.cli("knowledge", "add", "shop", "library")).status == 0
    model.reply = answer
    [(_, said)] = (await folder.cli("run", "library", question, "--json")).turns
    assert said == (
        "shop manager [handbook.pdf §3] (Page 2). 6.8 [prices.xlsx §2] (Sheet Prices). "
        "May 2027 [plan.pptx §2] (Slide 2)."
    )
