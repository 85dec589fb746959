import shlex
import shutil
from pathlib import Path

from tests.doubles.model import Say

EXAMPLE = Path(__file__).parents[2] / "examples" / "negotiation"


def sets(name, value):
    return Say("", calls=[("set_variable", {"name": name, "value": value})])


async def test_the_example_runs_as_its_readme_says(folder, model):
    shutil.copytree(EXAMPLE, folder.path, dirs_exist_ok=True)
    lines = (EXAMPLE / "README.md").read_text().splitlines()
    add, run = (shlex.split(line)[1:] for line in lines if line.startswith("greenroom "))
    model.script = [
        *(Say("I can go to 437."), sets("agreed", True), sets("price", 400)),
        Say("400, as others paid [market.md §1] [law.pdf §2]."),
        *(sets("price", 420), Say("420."), sets("agreed", True), Say("Done.")),
    ]
    assert (await folder.cli(*add)).status == 0
    ran = await folder.cli(*run, "--json")
    assert ran.turns == [
        ("Buyer", "400, as others paid [market.md §1] (no such source)."),
        ("Seller", "420."),
        ("Buyer", "Done."),
    ]
    fired = [line["content"] for line in ran.lines if line["type"] == "rule"]
    assert ["keep your limit" in fired[0], "no deal above 450 (price = 500)" in fired[1]] == [
        True
    ] * 2
    assert (ran.ending["reason"], ran.ending["variables"]) == (
        "completed",
        {"price": 420, "agreed": True},
    )
    seller = "".join(request.text for request in model.requests if request.speaker == "Seller")
    assert ("limit: 381" in seller, "437" in seller, "warranty" in seller) == (True, False, False)
    assert ran.err == ""
