"""What every worker does, in `serve` and in `worker` alike."""

from collections.abc import Coroutine
from typing import Any

from bot.experiments import running
from bot.schedules.clock import keep_time
from bot.storage import formats
from bot.storage.log import STEPS
from bot.upkeep import retention
from bot.worker import file_watcher
from bot.worker.driver import Driver
from bot.worker.queues import Queues


def duties(driver: Driver, queues: Queues) -> list[Coroutine[Any, Any, None]]:
    """They run side by side until they are cancelled. If one ends, so does the process."""
    return [
        queues.work(STEPS, driver.drive),
        file_watcher.watch(driver.project),
        formats.watch(driver.store.redis),
        retention.attend(driver.project, driver.store),
        keep_time(driver.project, driver.store),
        running.attend(driver),
    ]
