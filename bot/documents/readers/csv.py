"""CSV and TSV."""

import csv
import re
from collections import Counter
from io import StringIO
from itertools import islice

from bot.documents.outline import Outline
from bot.documents.plain_text import decoded
from bot.documents.readers.tables import titled_table

NAMED_DELIMITER = re.compile(r"sep=([\t;,|])\r?\n")  # Excel's first line
ONE_COLUMN_OF_DECIMALS = re.compile(r"[^\t;,\n]+(?:\r?\n-?[\d.]++(?:,\d++)?+)++")


def read(content: bytes, name: str) -> Outline:
    """Reads one table. A file whose quotes don't match comes as it is written."""
    text, outline = decoded(content), Outline()
    csv.field_size_limit(len(text) + 1)
    if named := NAMED_DELIMITER.match(text):
        text, delimiter = text[named.end() :], named[1]
    elif ONE_COLUMN_OF_DECIMALS.fullmatch(text.strip()):
        delimiter = ";"
    else:
        delimiter = max("\t;,", key=lambda each: _evenness(text, each))
    try:
        rows = list(csv.reader(StringIO(text, None), delimiter=delimiter, strict=True))
        outline.add(titled_table(rows))
    except csv.Error:
        outline.add(text)
    return outline


def _evenness(text: str, delimiter: str) -> int:
    """How many of the first rows a delimiter splits into the same number of cells."""
    rows = islice(csv.reader(StringIO(text[:100_000], None), delimiter=delimiter), 50)
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)
