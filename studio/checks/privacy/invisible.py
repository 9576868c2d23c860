"""Characters that an agent reads and a person does not see. Those that emoji and scripts need are left alone."""

import re
from collections.abc import Iterator

from studio.checks.privacy.matches import PrivateMatch, SearchableText
from studio.wording import counted

RULE = "invisible-text"

_ZERO_WIDTH = "\u180e\u200b-\u200d\u2060-\u2064\u3164\ufeff"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_TAGS = "\U000e0000-\U000e007f"
_DIRECTIONS = "\u200e\u200f\u202a-\u202e\u2066-\u2069"
_RUN = re.compile(f"[{_ZERO_WIDTH}{_SELECTORS}{_TAGS}{_DIRECTIONS}]+")
_TAG = re.compile(f"[{_TAGS}]")
_FLAG_OF_A_REGION = re.compile("[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e0039\U000e0061-\U000e007a]{1,3}\U000e007f")
_NO_WIDTH = re.compile(f"[{_ZERO_WIDTH}{_SELECTORS}]")
_BETWEEN_LETTERS = re.compile(f"(?:[{_ZERO_WIDTH}]{{1,7}}[ -~]){{6,}}")
_REVERSES = re.compile("[\u202b\u202e\u2067]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_SHORTEST_MESSAGE = 8
"""Pasting from the web leaves a few in a row. It takes eight to spell one letter in zeros and ones."""


def find_invisible(text: SearchableText) -> Iterator[PrivateMatch]:
    done = 0
    for run in () if text.text.isascii() else _RUN.finditer(text.text):
        start, end = run.span()
        if start < done:
            continue
        if _TAG.search(run[0]):
            if not (text.text[start - 1 : start] == "🏴" and _FLAG_OF_A_REGION.fullmatch(run[0].rstrip("\ufe0f"))):
                yield PrivateMatch(RULE, "invisible writing", start, end, counted(end - start, "character"))
        elif len(_NO_WIDTH.findall(run[0])) >= _SHORTEST_MESSAGE and len(set(run[0])) > 1:
            yield PrivateMatch(RULE, "invisible writing", start, end, counted(end - start, "character"))
        elif _REVERSES.search(run[0]) and not _RIGHT_TO_LEFT.search(text.before(start, 200) + text.after(end, 200)):
            yield PrivateMatch(
                RULE, "an invisible character that shows the words after it in another order", start, end
            )
        elif woven := _BETWEEN_LETTERS.match(text.text, start):
            done = woven.end()
            yield PrivateMatch(RULE, "invisible characters between its letters", start, done)


def visible(words: str) -> str:
    return _RUN.sub("", words)
