"""Quotes from a local file, and paper orders into another. No real market is involved."""

import csv
from pathlib import Path
from typing import Literal

HERE = Path(__file__).parent


def closes(symbol: str) -> list[float]:
    """A stock's daily closing prices, oldest first.

    Args:
        symbol: Its ticker, such as ACME.
    """
    with (HERE / "quotes.csv").open(newline="") as quotes:
        found = [float(row["close"]) for row in csv.DictReader(quotes) if row["symbol"] == symbol]
    if not found:
        raise ValueError(f"There are no quotes for {symbol}.")
    return found


def order(symbol: str, side: Literal["buy", "sell"], shares: int) -> str:
    """Places a paper order at the last close.

    Args:
        symbol: The stock's ticker.
        side: Whether to buy or to sell.
        shares: How many.
    """
    price = closes(symbol)[-1]
    with (HERE / "orders.csv").open("a", newline="") as orders:
        csv.writer(orders).writerow([symbol, side, shares, price])
    return f"Paper order placed: {side} {shares} {symbol} at {price}."
