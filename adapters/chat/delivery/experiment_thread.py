"""Keeps each experiment's thread up to date: a progress card, then the table and the chart."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import structlog

from adapters.chat.delivery.card_sync import STATUS_SECONDS
from adapters.chat.delivery.idempotent_post import IdempotentPoster
from adapters.chat.delivery.rate_limits import RateLimiter
from adapters.chat.delivery.receipt import Receipt, Shown, StaleReceiptError
from adapters.chat.delivery.sender import CLOCK_SKEW, TRIES_AS_MARKDOWN
from adapters.chat.interactions.action_ids import ActionId
from adapters.chat.markdown import brief, literal, pieces
from adapters.chat.platform import (
    Button,
    CannotPostError,
    File,
    Platform,
    Post,
    RejectedError,
    TokenRefusedError,
)
from adapters.chat.render.cards import STATUS
from bot.app import App, experiments
from bot.app.experiments import ExperimentProgress, ExperimentRecord
from bot.experiments import tables
from bot.experiments.chart import MOST_BARS, chart
from bot.experiments.chart_images import as_png
from bot.experiments.experiment import Experiment
from bot.experiments.results import Results
from bot.translation import Translator, translator_for

logger = structlog.get_logger()

HALT = "halt"  # the action of the card's button
BAR = 12
MOST_TABLES = 8


def results_text(results: Results, progress: ExperimentProgress) -> str:
    """An experiment's tables, findings and caveats as Markdown."""
    found, parts = tables.tables(results), []
    for table in found[:MOST_TABLES]:
        rows = [table.header, *table.rows[:MOST_BARS]]
        header, *body = ([brief(cell, 200).replace("|", "\\|") for cell in row] for row in rows)
        lines = (f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])
        parts += [f"**{brief(table.title, 400)}**", "\n".join(lines)]
        parts += [brief(finding, 400) for finding in table.findings]
    parts += map(literal, tables.caveats(results, progress))
    longest = max((len(table.rows) for table in found), default=0)
    if len(found) > MOST_TABLES or max(len(results.groups), longest) > MOST_BARS:
        parts.append(f"For the rest: `greenroom experiments show {results.experiment.id}`")
    return "\n\n".join(parts)


async def deliver(app: App, platform: Platform, record: ExperimentRecord) -> bool:
    """Follows an experiment until its results are posted. False if another process took over."""
    receipt = await Receipt.load(app, record.experiment.stored_name)
    try:
        await _Thread(app, platform, record, receipt).follow()
    except StaleReceiptError:
        return False
    except TokenRefusedError:
        raise  # a process with a new token can still post it
    except (CannotPostError, RejectedError) as error:
        logger.warning("Nothing can be posted in an experiment's thread", why=str(error))
        await experiments.give_up(record, str(error))
    return True


@dataclass(frozen=True)
class _Thread:
    app: App
    platform: Platform
    record: ExperimentRecord
    receipt: Receipt

    async def follow(self) -> None:
        record, it = self.record, self.record.experiment
        if STATUS not in self.receipt.cards:
            await self._limiter("post").call(partial(self.platform.prepare, it.place, it.subject))
            message = await self._post(_card(it, await record.progress()), f"{it.id}.card")
            self.receipt.cards[STATUS] = Shown(message=message, digest="", buttons="")
        while not (progress := await record.progress()).is_over:
            await self._edit(_card(it, progress))
            await asyncio.sleep(STATUS_SECONDS)
        await self._edit(_card(it, progress))
        results = Results(it, await record.runs())
        posts = await asyncio.to_thread(list, self._results(results, progress))
        for part, post in enumerate(posts if results.runs else ()):
            if (key := f"{it.id}.{len(results.runs)}.{part}") not in self.receipt.done:
                await self._post_with_fallback(post, key)
                self.receipt.done.append(key)
                await self.receipt.save()
        await record.delivered(len(results.runs))

    def _results(self, results: Results, progress: ExperimentProgress) -> Iterator[Post]:
        yield from map(Post, pieces(results_text(results, progress), self.platform.limits))
        drawn = chart(results)
        yield Post(brief(drawn.title, 200), file=File("chart.png", as_png(drawn)))

    async def _post_with_fallback(self, post: Post, key: str) -> None:
        tr = _translator(self.record.experiment)
        notice = Post(tr("The chart could not be attached."))
        plainer = notice if post.file else replace(post, raw=True)
        if self.receipt.unsure != f"{key}.plain":
            with suppress(RejectedError):
                await self._post(post, key, TRIES_AS_MARKDOWN)
                return
        await self._post(plainer, f"{key}.plain")

    async def _post(self, post: Post, key: str, tries: int | None = None) -> str:
        receipt, it = self.receipt, self.record.experiment
        after = receipt.last or self.platform.id_at(it.began - CLOCK_SKEW)
        poster = IdempotentPoster(self.app, self.platform, it.stored_name, receipt, after)
        receipt.last = await poster.post(it.place, post, key, tries)
        receipt.clear_unsure()
        return receipt.last

    async def _edit(self, card: Post) -> None:
        shown, place = self.receipt.cards[STATUS], self.record.experiment.place
        if shown.digest != card.text:
            shown.digest = ""  # until it is known what it shows
            await self.receipt.save()
            with suppress(RejectedError):  # the results come all the same
                edit = partial(self.platform.edit, place, shown.message, card)
                await self._limiter("edit").call(edit)
            shown.digest = card.text

    def _limiter(self, kind: str) -> RateLimiter:
        return RateLimiter(self.app, self.record.experiment.place, kind)


def _translator(it: Experiment) -> Translator:
    return translator_for(it.subject, it.space)


def _card(it: Experiment, progress: ExperimentProgress) -> Post:
    tr = _translator(it)
    filled = BAR * progress.done // progress.total
    status = progress.status if progress.is_over else "running"
    lines = [
        tr("**Experiment** `{id}` · {status}", id=it.id, status=tr(status)),
        f"{'▰' * filled}{'▱' * (BAR - filled)} {tr.stored(tables.progress(progress))}",
    ]
    if status == "stopped" and progress.halt:
        lines.append(brief(tr.stored(progress.halt.why), 400))
        lines.append(tr("To go on: `/greenroom experiments resume {id}`", id=it.id))
    stop = Button(tr("Stop"), str(ActionId(HALT, it.id)), "danger")
    return Post("\n".join(lines), buttons=() if progress.is_over else (stop,))
