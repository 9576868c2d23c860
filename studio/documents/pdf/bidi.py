"""Puts a line with Hebrew or Arabic in it from the order in which it is seen into the order in which it is read."""

import re
import unicodedata
from collections.abc import Sequence

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LAM, _ALEFS, _ALLAH = "\u0644", "\u0622\u0623\u0625\u0627", "\u0644\u0644\u0647"
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "CS": ",", "ES": "-", "ET": "$"}
_RUNS_RIGHTWARDS = re.compile(r"\$*(?:N[N,-]*)?L(?:[^R]*[LN])?\$*|\$*N+(?:[,-]N+)*\$*")
_RUNS_LEFTWARDS = re.compile(r"R(?:[^L]*R)?")
_OPENING, _CLOSING = "([{«", ")]}»"
_BRACKET = re.compile(f"[{re.escape(_OPENING + _CLOSING)}]")


def is_right_to_left(text: str) -> bool:
    """Whether most of a text's letters are."""
    return bool(RIGHT_TO_LEFT.search(text)) and 2 * len(RIGHT_TO_LEFT.findall(text)) > sum(map(str.isalpha, text))


def reading_order(seen: str, page_runs_leftwards: bool) -> list[int]:
    """The positions of characters that stand from left to right. Figures and Latin words always run rightwards."""
    kinds = [unicodedata.bidirectional(character) for character in seen]
    # Among Arabic letters, a sign or a hyphen is not laid out as part of a number.
    classes = _CLASSES | {"ES": " ", "ET": " "} if "AL" in kinds else _CLASSES
    line = "".join(" " if seen[at].isspace() else classes.get(kind, " ") for at, kind in enumerate(kinds))
    letters = re.sub("[^LR]", "", line)
    leftwards = "R" in letters and (page_runs_leftwards or letters[0] == letters[-1] == "R" or is_right_to_left(seen))
    order = list(range(len(seen)))
    for start, end in [(0, len(line))] if leftwards else [run.span() for run in _RUNS_LEFTWARDS.finditer(line)]:
        for run in _RUNS_RIGHTWARDS.finditer(line, start, end):
            order[run.start() : run.end()] = reversed(order[run.start() : run.end()])
        order[start:end] = reversed(order[start:end])
    return order


def is_reversed_ligature(letters: Sequence[str]) -> bool:
    """Whether PDFium turned round the letters of one glyph. It does, unless Unicode has a code for the glyph."""
    said = "".join(letters)
    is_in_order = (said[0] == _LAM and said[-1] in _ALEFS) or said.endswith(_ALLAH)
    return bool(RIGHT_TO_LEFT.match(said)) and not is_in_order


def with_brackets_facing(text: str) -> str:
    """Turns each bracket towards its words. Some PDFs record the shape that is seen, and others what was typed."""

    def facing(found: re.Match[str]) -> str:
        before, after = text[: found.start()][-1:].strip(), text[found.end() :][:1]
        pair = (_OPENING + _CLOSING).index(found[0]) % len(_OPENING)
        if after.isalnum():
            return _OPENING[pair]
        return _CLOSING[pair] if before else found[0]

    return _BRACKET.sub(facing, text)
