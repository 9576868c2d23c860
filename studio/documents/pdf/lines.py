"""Puts the words of a PDF's page in lines, by where they lie and whatever the order they were drawn in."""

import re
from bisect import bisect_left
from itertools import pairwise
from operator import attrgetter

from studio.documents.pdf.words import Word

_MOST_STRAY_WORDS, _MOST_LEVEL_LINES = 5, 12
_BLANK = re.compile(r"_{3,}")


def in_lines(words: list[Word]) -> list[list[Word]]:
    """Words that follow each other on one level."""
    lines: list[list[Word]] = []
    baseline, size, angle = 0.0, 0.0, None
    for word in words:
        own = word.source
        if own.angle != angle or abs(word.baseline - baseline) > (size if size > own.size else own.size) * 0.52:
            lines.append([])
            size, angle = 0, own.angle
        if own.size > size:
            baseline, size = word.baseline, own.size
        lines[-1].append(word)
    return lines


def with_strays_put_back(lines: list[list[Word]]) -> list[list[Word]]:
    """Puts in their lines the few words that were drawn apart: a footnote's mark, or what fills a blank."""
    by_height = sorted((line for line in lines if not line[0].source.angle), key=lambda line: line[0].baseline)
    heights = [line[0].baseline for line in by_height]
    for stray in (line for line in by_height if 0 < len(line) <= _MOST_STRAY_WORDS):
        low, high = (bisect_left(heights, stray[0].baseline + up * stray[0].source.size) for up in (-0.9, 0.6))
        level = by_height[low:high] if high - low <= _MOST_LEVEL_LINES else []
        if host := next((line for line in level if line is not stray and _has_room(line, stray)), None):
            insert_words(stray, host)
            stray.clear()
    return [line for line in lines if line]


def _has_room(line: list[Word], stray: list[Word]) -> bool:
    if not line or not line[0].left < stray[0].left < line[-1].right + line[0].source.size / 3:
        return False
    left, right, size = stray[0].left, stray[-1].right, line[0].source.size
    if under := [word for word in line if word.left + size / 4 < right and left < word.right - size / 4]:
        return all(_BLANK.search(word.text) for word in under)
    follows = any(-size / 4 < left - word.right < size * 0.6 for word in line)
    is_mark = stray[0].source.size < 0.9 * size and stray[0].baseline > line[0].baseline + 0.15 * size
    return follows and (is_mark or any(-size / 4 < word.left - right < size * 0.6 for word in line))


def insert_words(words: list[Word], line: list[Word]) -> None:
    """Puts words in a line, in place of any row of underscores that they are written on."""
    left, right = words[0].left, words[-1].right
    for at, word in enumerate(line):
        if word.left < right and left < word.right and _BLANK.search(word.text):
            words[-1].right = max(right, word.right)
            for value in words:  # Or it would pass for raised text.
                value.baseline = word.baseline
            if _BLANK.fullmatch(word.text):
                words[0].left = min(left, word.left)
                del line[at]
            else:
                word.right = max(left, word.left)
            break
    at = sum(word.left < words[0].left for word in line)
    line[at:at] = words


def from_left(line: list[Word]) -> list[list[Word]]:
    """A line in order, since signs from another font may be drawn last. Texts that lie on each other stay apart."""
    backs = [at for at in range(1, len(line)) if line[at].left < line[at - 1].left - line[at].source.size / 4]
    if not backs:
        return [line]
    ordered = sorted(line, key=attrgetter("left"))
    if all(word.left > before.right - word.source.size / 3 for before, word in pairwise(ordered)):
        return [ordered]
    return [line[start:end] for start, end in pairwise([0, *backs, len(line)])]
