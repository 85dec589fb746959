"""`greenroom experiment`, and `greenroom experiments` for those that have begun."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from adapters.cli.commands.flags import Assignments, Json, Model

app = typer.Typer()
begun = typer.Typer(rich_markup_mode=None)
app.add_typer(begun, name="experiments", help="List, show, stop and resume experiments.")

Name = Annotated[
    str, Argument(metavar="ID", help="Its id, or the start of it. Left out: the latest.")
]
Tokens = Annotated[int | None, Option(min=1, help="The budget of all its runs, in tokens.")]
Cost = Annotated[
    float | None, Option(min=0.000001, max=1e9, help="The budget of all its runs, in money.")
]
Sheet = Annotated[Path | None, Option("--csv", metavar="FILE", help="Write a row for each run.")]
Chart = Annotated[Path | None, Option(metavar="FILE", help="Write the chart, as .png or .svg.")]
Report = Annotated[Path | None, Option(metavar="FILE", help="Write an HTML report.")]
Reveal = Annotated[bool, Option("--reveal", help="Show the values of private variables.")]


@app.command()
def experiment(
    context: typer.Context,
    space: Annotated[str, Argument(help="The kind of meeting, or an experiment's YAML file.")],
    topic: Annotated[str | None, Argument(help="What every run is about.")] = None,
    vary: Annotated[
        list[str] | None,
        Option(
            metavar="NAME=A,B",
            help="A variable, ROLE.VARIABLE, model, temperature, mode, rounds or cast, over a "
            "list, a range (1..5, 0..1:0.25) or a sample of a range (1..900~4). Repeats.",
        ),
    ] = None,
    repeats: Annotated[int | None, Option(help="Runs of each combination. Left out: 1.")] = None,
    sample: Annotated[int | None, Option(help="Run only so many of the combinations.")] = None,
    seed: Annotated[int | None, Option(help="For samples. Left out: 0.")] = None,
    assignments: Assignments = None,
    measure: Annotated[
        list[str] | None,
        Option(metavar="NAME=CEL", help="Also measure this expression. Repeats."),
    ] = None,
    expected: Annotated[str | None, Option(metavar="ANSWER", help="The right answer.")] = None,
    judge: Annotated[str | None, Option(metavar="ROLE", help="Who scores each run.")] = None,
    maximize: Annotated[str | None, Option(metavar="MEASURE", help="Rank highest first.")] = None,
    minimize: Annotated[str | None, Option(metavar="MEASURE", help="Rank lowest first.")] = None,
    baseline: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Compare the meeting with one call and with a vote, on the questions in this "
            "CSV, JSON or JSON Lines file.",
        ),
    ] = None,
    tokens: Tokens = None,
    cost: Cost = None,
    jobs: Annotated[int | None, Option(help="How many runs at once. Left out: 4.")] = None,
    model: Model = None,
    yes: Annotated[bool, Option("--yes", help="Don't ask before more than 50 runs.")] = False,
    sheet: Sheet = None,
    chart: Chart = None,
    report: Report = None,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Run a space over combinations of variables, or against one call."""
    from adapters.cli.handlers import experiments
    from adapters.cli.handlers.experiment_output import Output
    from bot.experiments.design import design_of, is_file

    flags = context.params | {"set": assignments}
    output = Output(as_json, reveal, sheet, chart, report)
    design = design_of(Path(space) if is_file(space) else space, flags)
    raise typer.Exit(experiments.begin(design, model, yes, output))


@begun.callback(invoke_without_command=True)
def bare(context: typer.Context, as_json: Json = False) -> None:
    if not context.invoked_subcommand:
        list_(as_json)


@begun.command("list")
def list_(as_json: Json = False) -> None:
    """List experiments, oldest first."""
    from adapters.cli.handlers import experiments

    experiments.list_all(as_json)


@begun.command()
def show(
    name: Name = "",
    runs: Annotated[bool, Option("--runs", help="List each run's conversation too.")] = False,
    sheet: Sheet = None,
    chart: Chart = None,
    report: Report = None,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Show an experiment's results so far, or write them to files."""
    from adapters.cli.handlers import experiments
    from adapters.cli.handlers.experiment_output import Output

    experiments.show(name, runs, Output(as_json, reveal, sheet, chart, report))


@begun.command()
def stop(name: Name = "") -> None:
    """Stop an experiment at once, wherever it runs."""
    from adapters.cli.handlers import experiments

    experiments.stop(name)


@begun.command()
def resume(
    name: Name = "",
    tokens: Tokens = None,
    cost: Cost = None,
    reveal: Reveal = False,
    as_json: Json = False,
) -> None:
    """Resume an experiment that was stopped or killed. No finished run is repeated."""
    from adapters.cli.handlers import experiments
    from adapters.cli.handlers.experiment_output import Output

    raise typer.Exit(experiments.resume(name, tokens, cost, Output(as_json, reveal)))
