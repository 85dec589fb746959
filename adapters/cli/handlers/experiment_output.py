"""An experiment's results on the screen, as JSON lines, and in files."""

import csv
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.bar import Bar
from rich.console import Console
from rich.table import Column, Table

from adapters.json_lines import print_json
from adapters.spreadsheets import cell
from adapters.terminal.render import plain
from bot.app.experiments import ExperimentProgress, ExperimentRecord
from bot.errors import UserError
from bot.experiments import export, tables
from bot.experiments.chart import Chart, chart
from bot.experiments.chart_images import as_png, as_svg
from bot.experiments.experiment import Experiment, Run
from bot.experiments.report import report
from bot.experiments.results import Results, label
from bot.spaces.variables import show_value
from bot.text import printable, shorten

PIPED_WIDTH = 160


@dataclass(frozen=True)
class Output:
    """Where and how an experiment's results are written."""

    as_json: bool
    reveal: bool
    sheet: Path | None = None
    chart: Path | None = None
    report: Path | None = None

    def __post_init__(self) -> None:
        """Checks the file names now, before the runs are paid for."""
        if self.chart and self.chart.suffix.lower() not in (".png", ".svg"):
            raise UserError(f"End the chart's name with .png or .svg, not '{self.chart.name}'.")
        for path in filter(None, [self.sheet, self.chart, self.report]):
            if path.is_dir() or not path.parent.is_dir():
                raise UserError(f"{path} can't be written. Name a file in a folder that exists.")

    def run(self, it: Experiment, run: Run) -> None:
        """Prints one finished run."""
        if self.as_json:
            return print_json(export.run_line(it, run, self.reveal))
        where = it.cell(run.number)
        about = [label(it, where.combination, self.reveal)] if it.factors or not it.baseline else []
        about += [shorten(it.questions[where.question].text, 50)] if it.baseline else []
        line = f"{run.conversation:<10}  {run.reason:<11}  {' · '.join(about)}  {run.detail}"
        print(printable(line.rstrip()), flush=True)

    async def results(self, record: ExperimentRecord, runs: list[Run]) -> None:
        """Prints the results, and writes the files that were asked for."""
        results, progress = Results(record.experiment, runs, self.reveal), await record.progress()
        if self.as_json:
            for line in export.summary_lines(results):
                print_json(line)
            print_json(export.experiment_line(record.experiment, progress))
        else:
            _show(results, progress)
        self._write(results, await report(record, results) if self.report else "")

    def _write(self, results: Results, page: str) -> None:
        if self.sheet:
            # With the mark in front, Excel reads it as UTF-8.
            with self.sheet.open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file).writerows(map(_safe, row) for row in export.sheet(results))
        if self.chart:
            drawn, is_png = chart(results), self.chart.suffix.lower() == ".png"
            self.chart.write_bytes(as_png(drawn) if is_png else as_svg(drawn).encode())
        if self.report:
            self.report.write_text(page, encoding="utf-8")
        for path in filter(None, [self.sheet, self.chart, self.report]):
            print(f"Wrote {path}", file=sys.stderr)


def _safe(value: Any) -> Any:
    """A spreadsheet cell. Numbers are not escaped, as a negative one is not a formula."""
    if isinstance(value, int | float):
        return value
    return cell(value if isinstance(value, str | None) else show_value(value))


def _show(results: Results, progress: ExperimentProgress) -> None:
    it = results.experiment
    console = Console(highlight=False, width=None if sys.stdout.isatty() else PIPED_WIDTH)
    title = f"\n{it.space.name}: experiment {it.id} · {progress.status}"
    console.print(plain(f"{title} · {tables.progress(progress)}", "bold"), soft_wrap=True)
    for each in tables.tables(results):
        columns = (Column(plain(name), overflow="fold") for name in each.header)
        table = Table(*columns, box=None, pad_edge=False)
        for row in each.rows:
            table.add_row(*map(plain, row))
        console.print(plain(f"\n{each.title}", "dim"), table)
        for finding in each.findings:
            console.print(plain(finding, "bold"), soft_wrap=True)
    if len((drawn := chart(results)).bars) > 1:
        console.print(plain(f"\n{drawn.title}", "dim"), _bars(drawn))
    for caveat in tables.caveats(results, progress):
        console.print(plain(caveat, "yellow"), soft_wrap=True)


def _bars(drawn: Chart) -> Table:
    grid = Table.grid(padding=(0, 2))
    for bar in drawn.bars:
        if bar.estimate:
            ends = sorted([drawn.part(0), drawn.part(bar.estimate.mean)])
            grid.add_row(
                plain(shorten(f"{bar.place} {bar.label}", 40)),
                Bar(1, *ends, width=28, color="green" if bar.leads else "default"),
                tables.number(bar.estimate.mean, drawn.is_share),
            )
    return grid
