"""Made-up text for benchmarks."""

import itertools
import random
from collections.abc import Callable

VOCABULARY = 30_000

chance = random.Random(1)


def zipf(things: list[str]) -> Callable[[int], list[str]]:
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(things) + 1)))
    return lambda count: chance.choices(things, cum_weights=weights, k=count)


def writer(letters: list[str], lengths: range, space: str) -> Callable[[int], str]:
    """Made-up words, as frequent as real ones. So the commonest are no stop words, and count."""
    spell = zipf(letters)
    words = zipf(["".join(spell(chance.choice(lengths))) for _ in range(VOCABULARY)])
    return lambda count: space.join(words(count))
