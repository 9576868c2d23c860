"""Merges two edits of one line, if they are to words that have nothing to do with each other."""

import re
from difflib import SequenceMatcher

from studio.documents.merge.parts import likeness, words_in

_LONGEST_COMPARED = 5_000
_RECOGNISABLE = 0.5
_TOKENS = re.compile(r"\d+(?:[.,:/]\d+)*|\w+|\s+|.", re.DOTALL)


def merged_words(base: str, mine: str, theirs: str) -> str | None:
    """None if they clash. Changes to neighbouring words do: `5 days` as `6 days` and `5 weeks` is not `6 weeks`."""
    if mine in (base, theirs):
        return theirs
    if theirs.split() in (base.split(), mine.split()):
        return mine
    if mine.split() == base.split():
        return theirs
    known = words_in(base)
    for text in (mine, theirs):
        is_recognisable = known <= (words := words_in(text)) or likeness(known, words) >= _RECOGNISABLE
        if not known or not is_recognisable or max(len(base), len(text)) > _LONGEST_COMPARED:
            return None
    old = _TOKENS.findall(base)
    edits = {
        (start, end, "".join(new[new_start:new_end]), side)
        for side, new in enumerate(map(_TOKENS.findall, (mine, theirs)))
        for kind, start, end, new_start, new_end in SequenceMatcher(str.isspace, old, new, False).get_opcodes()
        if kind != "equal"
    }
    pieces: list[str] = []
    last: tuple[int, int, str, int] | None = None
    for edit in sorted(edits):
        start, _, text, side = edit
        if last and last[:3] == edit[:3]:
            continue
        between = "".join(old[last[1] if last else 0 : start])
        if last and last[3] != side and not between.strip():
            return None
        pieces += [between, text]
        last = edit
    return "".join([*pieces, *old[last[1] if last else 0 :]])
