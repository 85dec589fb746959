import json
import zipfile
from datetime import date
from io import BytesIO

import pytest
from docx import Document
from docx.oxml import parse_xml
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from bot.documents.readers.office import OLE
from bot.documents.readers.spreadsheet import ENCRYPTED
from bot.documents.readers.word import MATH
from bot.documents.reading import sections_of, text_of
from bot.errors import UserError
from tests.tools.samples import deck, manual, pdf, saved, workbook


def zipped(content, times=1):
    with zipfile.ZipFile(file := BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(times):
            archive.writestr(f"word/{number}.xml", content)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
async def test_text_and_code_come_as_they_are(encoding):
    assert await text_of("a.py", "# 茶\n\n\n\nx = 3".encode(encoding)) == "# 茶\n\n\n\nx = 3"


@pytest.mark.parametrize("password", [None, ""])
async def test_a_pdf_that_opens_with_no_password_is_read(password):
    assert await text_of("download", pdf("Hello", password)) == "[Page 1]\nHello"


async def test_a_pdf_keeps_pages_bookmarks_and_columns_and_a_prompt_is_no_heading():
    pages = [
        ["1 Users", "1.1 Adding one", "Run:", "# adduser kim", "It is read-only, so read-"],
        [
            "# passwd kim",
            "1.2 Shells",
            (10, "bash", "the default"),
            "A pack-",
            "age is read-",
            "only.",
        ],
    ]
    bookmarks = [(1, "Users", 1), (2, "Adding one", 1), (2, "Shells", 2)]
    adding, shells = ["# 1 Users", "## 1.1 Adding one"], ["# 1 Users", "## 1.2 Shells"]
    assert await sections_of("a.pdf", manual(pages, bookmarks)) == [
        ("Page 1", adding, "Run:\n# adduser kim\nIt is read-only, so read-"),
        ("Page 2", adding, "# passwd kim"),
        ("Page 2", shells, "bash\tthe default\nA package is read-only."),
    ]


async def test_a_pdf_with_no_bookmarks_has_headings_by_size():
    body = "Everyone has 28 days of paid leave."
    content = manual([[(16, "Handbook"), (13, "Leave"), body, (13, "Travel")], [body]])
    expected = f"[Page 1]\n# Handbook\n## Leave\n{body}\n\n[Page 2]\n## Travel\n{body}"
    assert await text_of("a.pdf", content) == expected


async def test_a_docx_keeps_headings_tables_and_equations_in_order():
    document = Document()
    document.add_heading("Tea", 2)
    document.add_paragraph("# of cups", "List Bullet")
    table = document.add_table(2, 3)
    table.cell(0, 0).merge(table.cell(0, 1)).text, table.cell(0, 2).text = "Kind", "Price"
    for cell, text in zip(table.rows[1].cells, ["Green", "a|b", "3"], strict=True):
        cell.text = text
    half = "<f><num><r><t>1</t></r></num><den><r><t>2</t></r></den></f>"
    equation = parse_xml(f'<oMath xmlns="{MATH[1:-1]}"><r><t>x=</t></r>{half}</oMath>')
    document.add_paragraph("So ")._p.append(equation)
    assert await text_of("A.DOCX", saved(document)) == (
        "## Tea\n- # of cups\n\n| Kind |  | Price |\n|-|-|-|\n| Green | a\\|b | 3 |\n\n"
        "So [Equation: x=(1)/(2)]"
    )


async def test_a_workbook_has_a_table_for_each_sheet():
    costs = [["Costs in 2026"], [], ["Item", "Euros", "Due"], ["Tea", 3, date(2026, 1, 5)]]
    content = workbook(Costs=[*costs, ["Cups", 0.1 + 0.2]], Empty=[], Staff=[["Name"], ["007"]])
    assert await text_of("a.xlsx", content) == (
        "[Sheet Costs]\nCosts in 2026\n\n| Item | Euros | Due |\n|-|-|-|\n"
        "| Tea | 3 | 2026-01-05 |\n| Cups | 0.3 |  |\n\n[Sheet Staff]\n| Name |\n|-|\n| 007 |"
    )


@pytest.mark.parametrize(
    "written",
    [
        'Item,Euros\n茶,"3,5"\n',
        "\ufeffItem;Euros\r\n茶;3,5\r\n;\r\n",
        "Item\tEuros\r茶\t3,5",
        'Item, Euros,\n\n茶 ,"3,5",',
    ],
)
async def test_a_csv_is_one_table_however_it_was_saved(written):
    assert await text_of("a.csv", written.encode()) == "| Item | Euros |\n|-|-|\n| 茶 | 3,5 |"


async def test_a_csv_with_a_stray_quote_loses_nothing():
    assert await text_of("a.csv", b'a,b\n"1,2\n3,4') == 'a,b\n"1,2\n3,4'


async def test_slides_keep_their_number_title_chart_and_notes():
    presentation = deck(("Plan", "Open in May"), ("Sales", "They rose"))
    data = CategoryChartData()
    data.categories = ["Q1", "Q2"]
    data.add_series("Tea", [0, 4.5])
    slide = presentation.slides[1]
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 100, 100, data)
    slide.notes_slide.notes_text_frame.text = "Not audited"
    assert await text_of("a.pptx", saved(presentation)) == (
        "[Slide 1]\n# Plan\nOpen in May\n\n[Slide 2]\n# Sales\nThey rose\n\n[Chart]\n\n"
        "|  | Tea |\n|-|-|\n| Q1 | 0 |\n| Q2 | 4.5 |\n\nNotes: Not audited"
    )


async def test_html_is_prose_even_inside_a_table_that_arranges_it():
    page = """<title>Tea - Shop</title><nav>Home</nav><table><tr><td><h1>Tea</h1><p># of cups</p>
    <h2>Prices</h2><table><tr><td>Kind<td>Price<tr><td><a href=/g>a|b</a><td>3</table></table>"""
    assert await sections_of("a.html", page.encode()) == [
        ("", ["# Tea"], "# of cups"),
        ("", ["# Tea", "## Prices"], "| Kind | Price |\n| --- | --- |\n| a\\|b | 3 |"),
    ]


async def test_a_notebook_has_its_cells_and_their_output_but_no_pictures():
    picture = {"output_type": "display_data", "data": {"image/png": "QUJD"}, "metadata": {}}
    printed = {"output_type": "stream", "name": "stdout", "text": ["42\n"]}
    code = {"source": ["# sum\n", "print(42)"], "outputs": [printed, picture], "execution_count": 1}
    cells = [
        {"cell_type": "markdown", "metadata": {}, "source": "# Sums"},
        {"cell_type": "code", "metadata": {}, **code},
    ]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    assert await sections_of("a.ipynb", json.dumps(notebook).encode()) == [
        ("", ["# Sums"], "```\n# sum\nprint(42)\n```\n\nOutput:\n```\n42\n[A picture]\n```")
    ]


async def test_source_code_is_cut_at_its_definitions():
    pay = '# Charges once.\n@retry\ndef pay():\n    """One\n\nTwo\n    """'
    assert await sections_of("a.py", f"import os\n\n{pay}\n\nLIMIT = 3\n".encode()) == [
        ("Line 1", [], "import os"),
        ("Line 3", ["# def pay():"], pay),
        ("Line 11", [], "LIMIT = 3"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf(""), "scan"),
        ("locked.pdf", pdf("Hello", "secret"), "encrypted"),
        ("cut.pdf", pdf("Hello")[:60], "corrupt"),
        ("empty.pptx", b"", "empty"),
        ("locked.docx", OLE + bytes(20), "encrypted"),
        ("locked.xlsx", OLE + ENCRYPTED, "encrypted"),
        ("other.pptx", zipped("hello"), "corrupt"),
        ("text.ipynb", b"hello", "corrupt"),
        ("gbk.csv", "预算".encode("gbk"), "UTF-8"),
        ("wide.txt", "hello".encode("utf-16"), "UTF-8"),
        ("a.png", b"\x89PNG\0\0", "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_what_cannot_be_read_says_why(name, content, cause):
    with pytest.raises(UserError, match=f"'{name}': .*{cause}"):
        await text_of(name, content)


async def test_a_package_that_unpacks_too_far_is_refused():
    with pytest.raises(UserError, match="unpacks to over 250 MB"):
        await text_of("large.docx", zipped(bytes(10_000_000), times=26))


@pytest.mark.parametrize(
    ("written", "table"),
    [
        (
            "amount\r\n1,50\r\n1.002,75\r\n3\r\n",
            "| amount |\n|-|\n| 1,50 |\n| 1.002,75 |\n| 3 |",
        ),
        ("sep=,\r\na;b,c\r\n1;2,3\r\n", "| a;b | c |\n|-|-|\n| 1;2 | 3 |"),
    ],
)
async def test_a_csv_as_spreadsheets_save_it(written, table):
    assert await text_of("a.csv", written.encode()) == table


async def test_a_numbered_list_keeps_its_numbers():
    document = Document()
    for text, style in [("Stop", "Number"), ("Gently", "Bullet"), ("Start", "Number")]:
        document.add_paragraph(text, f"List {style}")
    assert await text_of("a.docx", saved(document)) == "1. Stop\n\n- Gently\n\n2. Start"


async def test_a_page_s_title_stays_with_its_text():
    page = b"<title>VPN guide</title><h1>Connecting</h1><p>Open the app."
    assert await text_of("a.html", page) == "# VPN guide: Connecting\nOpen the app."
