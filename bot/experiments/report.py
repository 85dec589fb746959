"""One self-contained HTML page: the tables, the chart, and the transcripts side by side."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt

from bot.experiments import tables
from bot.experiments.chart import chart
from bot.experiments.chart_images import as_svg
from bot.experiments.experiment import Run
from bot.experiments.measures import ALWAYS
from bot.experiments.records import ExperimentRecord
from bot.experiments.report_tables import parts
from bot.experiments.results import Results
from bot.markdown import with_literal_signs
from bot.meeting.messages import TranscriptMessage
from bot.spaces.prompt_templates import language_of
from bot.text import utc
from bot.transcripts import transcript

# Raw HTML is escaped, and links and images are turned off.
_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(
    ["link", "image", "autolink", "reference"]
)


@dataclass(frozen=True)
class Column:
    """One run's transcript, shown beside those of the other combinations."""

    title: str
    run: Run
    messages: list[TranscriptMessage]


async def report(record: ExperimentRecord, results: Results) -> str:
    """Render the experiment's results and transcripts as an HTML page."""
    it, progress = record.experiment, await record.progress()
    rows = defaultdict[tuple[int, int], list[Column]](list)  # by question and repeat
    for place, group in enumerate(results.groups, 1):
        for run in group.runs:
            log, cell = await record.store.log(run.conversation), it.cell(run.number)
            title = f"#{place} {group.label}" if it.factors else "The meeting"
            rows[cell.question, cell.repeat].append(Column(title, run, transcript(log)[1:]))
    jinja = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters.update(
        markdown=lambda text: _MARKDOWN.render(with_literal_signs(text)),
        value=tables.rounded,
        utc=utc,
        heading=tables.heading,
        parts=parts,
    )
    return jinja.get_template("report.html").render(
        it=it,
        language=it.space.language or language_of(it.questions[0].text),
        progress=tables.progress(progress),
        tables=tables.tables(results, in_full=True),
        caveats=list(tables.caveats(results, progress)),
        chart=as_svg(chart(results)),
        rows=sorted(rows.items()),
        usual=ALWAYS,
        arms=tables.ARMS,
    )
