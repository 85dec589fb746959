"""Prints word problems with computed answers, as CSV: python questions.py COUNT [SEED]"""

import csv
import random
import sys

NAMES = ("Ana", "Ben", "Chen", "Dev", "Eva", "Femi")
THINGS = ("apples", "pens", "books", "stamps", "coins", "cups")


def problem(chance: random.Random, kind: int) -> tuple[str, int]:
    who, things = chance.choice(NAMES), chance.choice(THINGS)
    many, some = chance.randint(20, 60), chance.randint(11, 19)
    few, each = chance.randint(3, 9), chance.randint(3, 9)
    story, answer = [
        (f"{who} has {many} {things} and buys {some} more.", many + some),
        (f"{who} has {many} {things} and gives away {some}.", many - some),
        (f"{who} has {few} boxes with {each} {things} in each.", few * each),
        (f"{who} has {many} {things}, buys {some} more and loses {few}.", many + some - few),
    ][kind % 4]
    return f"{story} How many {things} does {who} have?", answer


def questions(count: int, seed: int = 0) -> list[tuple[str, int]]:
    chance, found = random.Random(seed), {}
    while len(found) < count:
        question, answer = problem(chance, len(found))
        found[question] = answer
    return list(found.items())


if __name__ == "__main__":
    rows = questions(*map(int, sys.argv[1:]))
    csv.writer(sys.stdout, lineterminator="\n").writerows([("question", "expected"), *rows])
