import io
from xml.etree import ElementTree

import pytest
from bs4 import BeautifulSoup
from PIL import Image

from bot.experiments import export
from bot.experiments.chart import STRONG, Box, ChartText, chart
from bot.experiments.chart_images import as_png, as_svg
from bot.experiments.experiment import Run
from bot.experiments.records import ExperimentRecord
from bot.experiments.report import report
from bot.experiments.results import Results
from bot.experiments.tables import rounded, tables


@pytest.fixture
def offers(proposed):
    """Results in which each tier ended with these offers."""

    def offers(ranking="maximize", **by_tier):
        repeats = len(next(iter(by_tier.values())))
        it = proposed(
            vary={"tier": list(by_tier)}, repeats=repeats, **{ranking: "offer"}
        ).experiment
        ends = [
            {"tier": tier, "seats": 1, "offer": each[repeat]}
            for repeat in range(repeats)
            for tier, each in by_tier.items()
        ]
        runs = [
            Run(number=n, conversation="c", reason="completed", variables=end)
            for n, end in enumerate(ends)
        ]
        return Results(it, runs)

    return offers


def test_the_table_says_which_differences_are_within_the_noise(offers):
    [table] = tables(offers(a=[1, 2, 3, 2], b=[9, 10, 11, 10], c=[8, 9, 11, 10]))
    assert table.header == ["#", "combination", "endings", "vars.offer", "against #1"]
    assert [(row[1], row[3], row[-1]) for row in table.rows] == [
        ("tier=b", "10 (8.7 to 11.3)", ""),
        ("tier=c", "9.5 (7.45 to 11.6)", "within the noise"),
        ("tier=a", "2 (0.701 to 3.3)", "worse"),
    ]
    assert table.findings[0] == "tier=b leads, but its lead over 1 other is within the noise."


def test_the_lowest_can_rank_first_and_one_run_proves_nothing(offers):
    [table] = tables(offers("minimize", a=[100], b=[1]))
    assert [(row[1], row[-1]) for row in table.rows] == [
        ("tier=b", ""),
        ("tier=a", "within the noise"),
    ]


def test_the_best_of_many_has_to_lead_by_more(offers):
    pair = {"a": [10, 11, 12, 13], "b": [7, 8, 9, 10]}
    others = {tier: [0, 1, 2, 3] for tier in "cdef"}
    assert tables(offers(**pair))[0].rows[1][-1] == "worse"
    assert tables(offers(**pair, **others))[0].rows[1][-1] == "within the noise"


@pytest.mark.parametrize("values", [[0, 0], [-5, -7], [1e-6, 2e-6], [3e9, -1e9]])
def test_a_chart_stays_within_its_frame(offers, values):
    drawn = chart(offers(a=values, b=[0, 0]))
    boxes = [shape for shape in drawn.shapes() if isinstance(shape, Box)]
    assert all(0 <= box.left <= box.right <= drawn.size[0] for box in boxes)


def test_labels_stay_text_in_svg_and_have_a_fallback_for_png(offers):
    drawn = chart(offers(**{"高级<b>&\x01": [8, 9], "basic": [1, 2]}))
    assert "#1 tier=高级<b>&" in ElementTree.fromstring(as_svg(drawn)).itertext()
    foreign = [s for s in drawn.shapes() if isinstance(s, ChartText) and not s.text.isascii()]
    assert [shape.fallback for shape in foreign] == ["#1 in the table"]
    colours = [colour for _, colour in Image.open(io.BytesIO(as_png(drawn))).getcolors(10_000)]
    assert tuple(bytes.fromhex(STRONG[1:])) in colours


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (100 / 3, "33.3"),
        (0.1 + 0.2, "0.3"),
        (12345.678, "12,346"),
        (-0.0, "0"),
        (1.2345e-9, "1.23e-09"),
        (-1e300, "-1.00e+300"),
        (20241231, "20241231"),
        ("0.123456", "0.123456"),
        ({"low": [2 / 3, 1234.56, True]}, '{"low": [0.667, 1235, true]}'),
    ],
)
def test_a_runs_value_is_rounded_only_if_it_is_a_fraction(value, shown):
    assert rounded(value) == shown


async def test_a_wide_report_is_split_and_rounded_and_exports_are_not(experiment, store):
    measures = {f"m{n}": f"{n}.0 / 7.0" for n in range(1, 13)}
    results = await experiment(vary={"tier": "a,b", "seats": "1,2"}, measures=measures)
    page = BeautifulSoup(await report(ExperimentRecord(store, results.experiment), results), "lxml")
    headers = [[name.text for name in table.select("th")] for table in page.select("table")]
    assert max(map(len, headers)) <= 8
    for start, whole in zip(("#", "factor"), tables(results, in_full=True), strict=True):
        parts = [header for header in headers if header[0] == start]
        assert all(part[:2] == whole.header[:2] for part in parts)
        assert [name for part in parts for name in part[2:]] == whole.header[2:]
    assert "m1: 0.143" in page.text
    assert "0.1428" not in page.text
    header, first, *_ = export.sheet(results)
    assert first[header.index("measure.m1")] == 1 / 7
    assert next(export.summary_lines(results))["measures"]["m1"]["mean"] == 1 / 7


async def test_the_report_stands_alone_with_the_transcripts_side_by_side(experiment, model, store):
    hostile = "<script>alert(1)</script><img src=x> {{ 7*7*7 }} ![a](//b.test/c) <https://d.test>"
    model.reply = lambda _: hostile
    results = await experiment(topic=hostile, vary={"tier": ["高级", hostile]}, repeats=2)
    page = BeautifulSoup(await report(ExperimentRecord(store, results.experiment), results), "lxml")
    assert page.select("script, img, link, [src], [href]") == []
    assert [len(row.select("article")) for row in page.select(".row")] == [2, 2]
    assert all(hostile in article.text for article in page.select("article"))
    assert "tier=高级" in page.svg.text
