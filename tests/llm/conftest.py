from dataclasses import replace

import pytest

from bot.meeting import events as e
from bot.meeting.messages import message
from tests.doubles.model import DIALECTS
from tests.worker.conftest import convene, meet

__all__ = ["convene", "meet"]

AT_ONCE = {"Retry-After": "0"}

streamed = pytest.mark.parametrize("on_text", [None, lambda *_: None], ids=["whole", "streamed"])
on_each_api = pytest.mark.parametrize("provider", ["deepseek", "openai", "anthropic"])


@pytest.fixture
def use(folder, model):
    """Makes the double speak a provider's dialect, and makes its model the default one."""

    def use(provider, traits=None, **entry):
        model.dialect = replace(DIALECTS[provider], **traits or {})
        folder.config(models={"default": {"name": model.dialect.model, **entry}})

    return use


@pytest.fixture
def no_backoff(monkeypatch):
    monkeypatch.setattr("bot.llm.retries.LONGEST_BACKOFF", 0)


def turns(log):
    return [event.text for event, _ in log.events() if isinstance(event, e.Spoke)]


def notices(log):
    """What Greenroom itself says in the thread, but for the ending."""
    said = (
        message(log.state, event, 0) for event, _ in log.events() if not isinstance(event, e.Ended)
    )
    return [each.content for each in said if each and each.origin == "greenroom"]
