"""The lines of texts by their words, for finding those most like a given line without comparing them all."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from heapq import nlargest
from itertools import accumulate, chain

from studio.documents.merge.parts import likeness
from studio.review.parts import TextPart, Texts

WORD = re.compile(r"\d+(?:[.,:/]\d+)*|[^\W\u2e80-\uffff]+|\w")  # Chinese and Japanese go by the character.
RAREST_WORDS, _LIKELIEST_LINES, _MOST_VOTES = 8, 6, 500
_MOST_COUNTED_WORDS, _MOST_COMPARED_LINES = 2000, 200


def words_in(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(text.lower()) or text.split())


class _WordIndex:
    """Which lines each word is in."""

    def __init__(self, words: list[frozenset[str]]) -> None:
        self.words = words
        self.holding = defaultdict[str, list[int]](list)
        self.equal_to = defaultdict[frozenset[str], list[int]](list)
        for number, line in enumerate(words):
            self.equal_to[line].append(number)
            for word in line:
                self.holding[word].append(number)

    def greatest_likeness(self, words: frozenset[str], apart_from: Container[int] = ()) -> float:
        """That of the most similar line or, where too many would have to be compared, a figure that none exceeds."""
        if any(n not in apart_from for n in self.equal_to.get(words, ())):
            return 1
        held = sorted(map(self.holding.__getitem__, sorted(self.holding.keys() & words)), key=len)
        rare = held[: bisect_right(list(accumulate(map(len, held))), _MOST_COUNTED_WORDS)]
        votes, best = Counter(chain(*rare)).most_common(), 0.0
        others = ((n, count) for n, count in votes if n not in apart_from)
        for done, (number, count) in enumerate(chain(others, [(-1, 0)])):
            shared = count + len(held) - len(rare)  # If it had all the common words too.
            most = 2 * shared / (len(words) + shared or 1)
            if most <= best or not count or done == _MOST_COMPARED_LINES:
                break
            best = max(best, likeness(words, self.words[number]))
        return max(best, most)


class LineIndex(_WordIndex):
    """The lines of a text that are not blank."""

    def __init__(self, text: str) -> None:
        self.text = text
        found = [line for line in re.finditer(r".+", text) if not line[0].isspace()]
        self.starts, self.ends = [line.start() for line in found], [line.end() for line in found]
        super().__init__([words_in(line[0]) for line in found])

    def like(self, words: frozenset[str], near: int) -> list[int]:
        """The few lines that have most of the rarer words."""
        holders = [lines for word in sorted(words) if (lines := self.holding.get(word))]
        votes = Counter[int]()
        for lines in sorted(holders, key=len)[:RAREST_WORDS]:
            first = max(bisect_left(lines, near) - _MOST_VOTES // 2, 0)  # Of a common word, those nearby will do.
            votes.update(lines[first : first + _MOST_VOTES] if len(lines) > _MOST_VOTES else lines)
        return nlargest(_LIKELIEST_LINES, votes, key=lambda n: (votes[n], self.words[n] == words, -abs(n - near)))


_latest_lines: dict[TextPart, LineIndex] = {}


def lines_of(part: TextPart, text: str) -> LineIndex:
    """Remembered for the latest text of each part, since every anchor is compared with it."""
    if not (lines := _latest_lines.get(part)) or lines.text != text:
        lines = _latest_lines[part] = LineIndex(text)
    lines.text = text  # An equal text that is another object would be compared in full each time.
    return lines


class _Library(_WordIndex):
    """The lines of all the texts that words may be moved among, so that no anchor is compared with each text."""

    def __init__(self, texts: Texts, field: str) -> None:
        self.texts = dict(texts)
        self.numbers: dict[TextPart, range] = {}
        self._parts: list[TextPart] = []
        words: list[frozenset[str]] = []
        for part, text in texts.items():
            if part.skill and part.field == field:
                words += (own := lines_of(part, text).words)
                self.numbers[part] = range(len(self._parts), len(words))
                self._parts += [part] * len(own)
        super().__init__(words)

    def parts_with(self, lines: Sequence[frozenset[str]]) -> set[TextPart]:
        """At least those that have all these lines."""
        rarest = min((self.equal_to.get(words, []) for words in lines), key=len, default=None)
        return set(self.numbers if rarest is None else map(self._parts.__getitem__, rarest))


_latest_libraries: dict[str, _Library] = {}


def library_of(texts: Texts, field: str) -> _Library:
    if not (library := _latest_libraries.get(field)) or library.texts != texts:
        library = _latest_libraries[field] = _Library(texts, field)
    return library
