"""`greenroom stats`."""

from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any

from rich.console import Console
from rich.table import Table

from adapters.cli.bootstrap import with_any_config
from adapters.json_lines import print_json
from adapters.terminal.render import plain
from bot.app import App
from bot.app.conversations import figures
from bot.app.usage import UsageReport
from bot.meeting.incident.response_times import (
    ResponseTimes,
)
from bot.text import duration, money

TOO_OFTEN = 0.3

KINDS = ("channel", "person", "model", "purpose")

Meeting = tuple[str, bool, int, int, int]  # why it ended, if cut short, rounds, tokens and cost


def show(as_json: bool) -> None:
    """Prints each space's endings and rounds, incidents' response times, and this month's spend."""
    rows, incidents, usage = with_any_config(_read)
    spends = [(kind, name, balance) for kind in KINDS for name, balance in usage.by(f"{kind}:")]
    if as_json:
        for row in (*rows, *map(asdict, incidents)):
            print_json(row)
        for kind, name, (tokens, cost, *_) in spends:
            print_json({"type": "spend", kind: name, "tokens": tokens, "cost": cost / 1e6})
        return
    table = _table("Space", "Meetings", "Endings", "Mean rounds", "Tokens", "Cost")
    for row in rows:
        endings = ", ".join(f"{count} {reason}" for reason, count in row["endings"].items())
        cells = row["space"], row["meetings"], endings, row["mean_rounds"], f"{row['tokens']:,}"
        table.add_row(*(plain(str(cell)) for cell in cells), money(round(row["cost"] * 1e6)))
    console = Console(highlight=False)
    console.print(table if rows else "No meeting has been held yet.")
    if incidents:
        console.print("", _incident_table(incidents))
    if spends:
        table = _table("This month, by", "", "Tokens", "Cost")
        for kind, name, balance in spends:
            table.add_row(kind, plain(name), f"{balance.tokens:,}", money(balance.cost))
        console.print("", table)
    for row in rows:
        if row["advice"]:
            console.print(plain(f"\n{row['space']}: {row['advice']}", "yellow"), soft_wrap=True)


def _table(*headings: str) -> Table:
    return Table(*headings, box=None, pad_edge=False)


def _incident_table(incidents: list[ResponseTimes]) -> Table:
    def cell(count: int, seconds: float | None) -> str:
        return "0" if seconds is None else f"{count:,}, in {duration(seconds)}"

    table = _table("Channel", "Incidents", "Acknowledged (median)", "Resolved (median)")
    for each in incidents:
        table.add_row(
            each.channel,
            f"{each.incidents:,}",
            cell(each.acknowledged, each.median_seconds_to_acknowledge),
            cell(each.resolved, each.median_seconds_to_resolve),
        )
    return table


async def _read(app: App) -> tuple[list[dict[str, Any]], list[ResponseTimes], UsageReport]:
    times = defaultdict[str, list[tuple[float | None, float | None]]](list)
    meetings = defaultdict[str, list[Meeting]](list)
    async for it in figures(app):
        meetings[it.space].append((it.reason, it.was_cut_short, it.rounds, it.tokens, it.cost))
        if it.is_incident:
            times[it.channel].append((it.seconds_to_acknowledge, it.seconds_to_resolve))
    rows = [_row(space, held) for space, held in sorted(meetings.items())]
    incidents = [ResponseTimes.of(*each) for each in sorted(times.items())]
    return rows, incidents, await UsageReport.now(app)


def _row(space: str, held: list[Meeting]) -> dict[str, Any]:
    reasons, cuts, rounds, tokens, costs = zip(*held, strict=True)
    ended = [reason for reason in reasons if reason != "unfinished"]
    cut_short = sum(cuts) / max(len(ended), 1)
    advice = (
        f"{cut_short:.0%} of its meetings were cut short. Fix the script before the model: the "
        "task is usually too big for the rounds."
    )
    return {
        "type": "space",
        "space": space,
        "meetings": len(held),
        "endings": dict(Counter(reasons).most_common()),
        "cut_short": round(cut_short, 3),
        "mean_rounds": round(sum(rounds) / len(held), 1),
        "tokens": sum(tokens),
        "cost": sum(costs) / 1e6,
        "advice": advice if cut_short > TOO_OFTEN else None,
    }
