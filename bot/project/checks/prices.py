"""Checks that every model has a price wherever money is capped."""

from collections.abc import Iterator
from contextlib import suppress

from bot.errors import UserError
from bot.llm.prices import PriceList
from bot.project.config.endpoints import Endpoints
from bot.project.config.models import ModelEntry
from bot.spaces.files import Problem, Source
from bot.spaces.templates import Space

GIVE_A_PRICE = "add 'price: {input: 2.5, output: 10}', each for a million tokens"


def cap_problems(source: Source, endpoints: Endpoints) -> Iterator[Problem]:
    """Checks that every model in use has a price, if the config caps money."""
    config = endpoints.config
    for name, entry in endpoints.in_use().items() if config.caps.in_money else ():
        at = source["models"][name] if name in config.models else source["caps"]
        yield from _model_problems(name, entry, at, endpoints)


def limit_problems(space: Space, source: Source, endpoints: Endpoints) -> Iterator[Problem]:
    """Checks the prices that a space needs: for its own cost limit, and for its pictures."""
    if not (space.limits.cost or endpoints.config.caps.in_money):
        return
    at = source["limits"]["cost"] if space.limits.cost else source["roles"]
    entries, used = endpoints.in_use(), set[str]()
    for role in space.everyone if space.limits.cost else ():
        name: str | None = role.model
        while name in entries.keys() - used:
            assert name
            used.add(name)
            yield from _model_problems(name, entries[name], at, endpoints)
            name = entries[name].fallback
    makes_pictures = any("image_generator" in role.all_tools for role in space.roles)
    if makes_pictures and not _price(endpoints.image_entry, endpoints):
        yield at.problem("Money is capped, but 'image_generator' has no 'price' in greenroom.yaml.")


def _model_problems(
    name: str, entry: ModelEntry, at: Source, endpoints: Endpoints
) -> Iterator[Problem]:
    config, price = endpoints.config, _price(entry, endpoints)
    if not price:
        in_dollars = " List prices are in US dollars, so they are used only with 'currency: USD'."
        yield at.problem(
            f"Money is capped, but the model '{name}' has no price. Under 'models: {name}:' in "
            f"greenroom.yaml {GIVE_A_PRICE}." + ("" if config.counts_in_dollars else in_dollars)
        )
    elif price != PriceList() and not (entry.price or config.currency):
        yield at.problem(
            f"The model '{name}' is counted at its list price, in US dollars. If your caps are in "
            f"dollars, add 'currency: USD' to greenroom.yaml. If not, {GIVE_A_PRICE}.",
            "warning",
        )


def _price(entry: ModelEntry, endpoints: Endpoints) -> PriceList | None:
    with suppress(UserError):  # its address names a variable that is not set
        return endpoints.price(entry)
    return None
