"""Finds where pasted text came from. It goes by words, since an editor may write the same Markdown another way."""

import re
from dataclasses import dataclass

from studio.documents.splice import Splice
from studio.documents.text import line_span
from studio.errors import StudioError
from studio.organise.sections import FileSpan
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.paths import is_content
from studio.skill.search import LARGEST_EDITED_FILE

_FEWEST_WORDS = 10  # Less is a phrase that any two skills may share.
_WORD = re.compile(r"^[ \t>]*\d+[.)] |([^\W_]+)", re.MULTILINE)  # Steps are numbered afresh where they are pasted.


@dataclass(frozen=True)
class Paste:
    giver: Skill
    original: FileSpan
    receiver: Skill
    pasted: FileSpan


def _words(text: str) -> list[re.Match[str]]:
    return [found for found in _WORD.finditer(text) if found[1]]


def find_paste(text: str, giver: Skill, receiver: Skill, path: str) -> Paste | None:
    """Where text that is now in the receiver's file `path` stands in the giver, if it does."""
    original = _find_words(text, giver)
    pasted = original and _find_words(text, receiver, path)
    return Paste(giver, original, receiver, pasted) if original and pasted else None


def found_again(paste: Paste, giver: Skill, receiver: Skill) -> Paste:
    """The same paste in later values of the two skills."""
    if not (found := find_paste(paste.pasted.text_in(paste.receiver), giver, receiver, paste.pasted.path)):
        raise StudioError("The two copies are no longer the same, so both were left as they are.")
    return found


def _find_words(text: str, skill: Skill, only_in: str = "") -> FileSpan | None:
    """The place in a skill's Markdown with the same words as `text`, taking in whole lines where it can."""
    wanted = [found[1] for found in _words(text)]
    if sum(1 if word.isascii() else max(len(word) // 4, 1) for word in wanted) < _FEWEST_WORDS:
        return None
    files = (f for f in skill.files if f.suffix == "md" and is_content(f.path) and f.size <= LARGEST_EDITED_FILE)
    for path in [only_in] if only_in else [SKILL_FILE, *(file.path for file in files)]:
        whole = skill.text_of(path) or ""
        if max(wanted, key=len) not in whole:
            continue
        words = [word for word in _words(whole) if path != SKILL_FILE or word.start() >= skill.body_start]
        joined = f" {' '.join(word[1] for word in words)} "
        if (at := joined.find(f" {' '.join(wanted)} ")) >= 0:
            first = joined.count(" ", 0, at)
            return FileSpan(path, *_widened(whole, words[first].start(), words[first + len(wanted) - 1].end()))
    return None


def _widened(text: str, start: int, end: int) -> tuple[int, int]:
    """A stretch from word to word, with the marks and punctuation that are its own."""
    line_start, line_end = line_span(text, start, end)
    opens_line, closes_line = not _words(text[line_start:start]), not _words(text[end:line_end])
    if opens_line and closes_line:
        follows_gap = not line_start or text.endswith("\n\n", 0, line_start)
        rest = text[line_end:]
        return line_start, line_end + min(len(rest) - len(rest.lstrip("\n")), len(rest) if follows_gap else 1)
    tail = re.match(r"[^\w\s]* ?", text[end:line_end])
    return start, end + (tail.end() if tail else 0)


def inserted_text(shorter: str, longer: str) -> str:
    """What one edit put into a text."""
    splice = Splice.between(shorter, longer)
    start, end = splice.start, splice.new_end
    # The shortest splice may be turned round: “## Pay” put before “## Parking” comes out as “y … ## Pa”.
    while 0 < start < end and longer[start - 1] == longer[end - 1] and longer[start - 1] != "\n":
        start, end = start - 1, end - 1
    return longer[start:end]
