"""Footnotes whose numbers hang in the margin, where they would pass for the first column of a table."""

from collections import defaultdict
from dataclasses import replace

from studio.documents.pdf.layout import Fragment, Page, lines_of

_LONGEST_MARK = 3
_WIDER_THAN_A_SPACE = 0.4
"""In type sizes."""


def with_footnotes_joined(page: Page) -> list[Fragment]:
    """The page's fragments, with each such number raised, and joined to its note."""
    marks = {run.text.strip(): fragment for fragment in page.fragments for run in fragment.pieces if run.shift > 0}
    if not marks:
        return page.fragments
    by_size = defaultdict(list)
    for line in lines_of(fragment for fragment in page.fragments if fragment not in page.tables):
        if len(line.fragments) > 1 and len(mark := line.fragments[0].text) <= _LONGEST_MARK:
            hangs = line.fragments[1].left - line.fragments[0].right > _WIDER_THAN_A_SPACE * line.size
            if hangs and (mark.isdigit() or mark in marks):
                by_size[line.size].append(line.fragments)

    def is_footnote(line: tuple[Fragment, ...]) -> bool:
        text, words = marks.get(line[0].text), line[1]
        is_below = text and words.baseline < text.baseline and words.size <= text.size
        return bool(is_below) and len(line) == 2 and any(map(str.isalpha, words.text))

    joined: dict[Fragment, list[Fragment]] = {}
    # A table's row may have the number of a mark, as in m², but hardly all its rows.
    for number, words in (line for lines in by_size.values() if all(map(is_footnote, lines)) for line in lines):
        pieces = (*(run._replace(shift=1) for run in number.pieces), *words.pieces)
        joined |= {number: [], words: [replace(words, pieces=pieces, gap=number.gap, left=number.left)]}
    return [each for fragment in page.fragments for each in joined.get(fragment, [fragment])]
