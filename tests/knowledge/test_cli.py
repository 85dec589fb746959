from docx import Document

from tests.cli.terminal import terminal
from tests.tools.samples import pdf, saved


def docx(text):
    document = Document()
    document.add_paragraph(text)
    return saved(document)


async def test_a_folder_is_added_listed_searched_and_removed(folder):
    folder.write("docs/leave.md", "# Leave\nEveryone has 28 days. \x1b[2J")
    folder.write("docs/guides/travel.PDF", pdf("Take the train."))
    folder.write("docs/报销.docx", docx("差旅费用须在三十天内报销。"))
    folder.write("docs/scan.pdf", pdf(""))
    for name in ("logo.png", ".git/notes.md", "~$报销.docx"):
        folder.write(f"docs/{name}", b"\0")
    added = await folder.cli("knowledge", "add", "handbook", "docs/")
    assert added.status == 2
    assert added.out == "leave.md: added\n报销.docx: added\nguides/travel.PDF: added\n"
    assert "'scan.pdf': it has no text, so it may be a scan" in added.err
    assert "Left out 1 file in docs" in added.err
    assert "{embedding_model: local}" in added.err

    found = await folder.cli("knowledge", "search", "handbook", "如何报销", "--json")
    assert [(each["citation"], each["text"]) for each in found.lines] == [
        ("[报销.docx §1]", "差旅费用须在三十天内报销。")
    ]
    shown = await folder.cli("knowledge", "search", "handbook", "days", "off")
    assert shown.out == "[leave.md §1]\n# Leave\nEveryone has 28 days. \ufffd[2J\n"

    await folder.cli("knowledge", "remove", "handbook", "leave.md")
    listed = await folder.cli("knowledge", "list", "handbook")
    assert listed.out == "guides/travel.PDF · 1 passage\n报销.docx · 1 passage\n"
    await folder.cli("knowledge", "remove", "handbook", "--all")
    assert "no knowledge base yet" in (await folder.cli("knowledge", "list")).out


async def test_a_terminal_shows_a_bar(folder, bases):
    await bases.add("handbook", "a.md", b"Cats purr.")
    folder.write("a.md", "Cats purr.")
    folder.write("b.md", "Dogs bark.")
    async with terminal(folder, "knowledge", "add", "handbook", "a.md", "b.md") as screen:
        for text in ("Reading", "a.md: unchanged", "b.md: added", "2/2"):
            await screen.expect(text)
        assert await screen.process.wait() == 0


async def test_two_files_of_one_name_are_refused(folder, db):
    folder.write("a/notes.md", "Cats purr.")
    folder.write("b/Notes.md", "Dogs bark.")
    refused = await folder.cli("knowledge", "add", "handbook", "a", "b")
    assert (refused.status, db.keys("*knowledge*")) == (2, [])
    assert "Both a/notes.md and b/Notes.md" in refused.err
