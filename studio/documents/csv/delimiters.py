"""Tells what parts the cells of a table that is written as text, for import, the editor and the privacy review."""

import csv
import io
from collections import Counter
from itertools import islice


def delimiter_of(text: str) -> str | None:
    """The mark by which most rows agree on a width or, in a single line, a tab or else the commonest. None if none.

    `csv.Sniffer` is misled by titles and by decimal commas.
    """
    sample = text[:100_000]
    marks = [mark for mark in "\t|;," if mark in sample]
    if "\n" not in sample:
        return "\t" if "\t" in marks else max(marks, key=sample.count, default=None)
    agreeing = {mark: rows for mark in marks if (rows := _rows_of_one_width(sample, mark))}
    return max(agreeing, key=lambda mark: (agreeing[mark], -"\t;,|".index(mark)), default=None)


def _rows_of_one_width(text: str, delimiter: str) -> int:
    rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    return max(Counter(len(row) for row in islice(rows, 200) if len(row) > 1).values(), default=0)
