"""Collects a reader's questions, and words each with the passage that it concerns."""

import hashlib
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from studio.documents.model.blocks import (
    Block,
    Condition,
    Content,
    ImportQuestion,
    Paragraph,
    Reading,
    Span,
    Table,
    Verbatim,
    When,
    holds,
    plain_text,
)
from studio.documents.model.inline import tidied
from studio.documents.splice import Splice
from studio.documents.zips import RefusedError
from studio.errors import StudioError
from studio.progress import Cancelled, Progress, silently
from studio.wording import shortened

LEAVE_OUT, INCLUDE, KEEP = Reading("Leave it out"), Reading("Include it"), Reading("Keep it")
OBJECTS_LEFT_OUT = "Embedded files and objects were left out. Type in what they say."
STRUCK_OUT = "Text that is struck out was kept, and is marked so. Delete it if it no longer applies."
PICTURES_LEFT_OUT = "Pictures were left out. Where one has a description, that was kept."
_CONTEXT = 60
_NEIGHBOURS = 40


@dataclass(frozen=True)
class _Asked:
    kind: str
    message: str
    cautious: Reading | None = None
    other: Reading | None = None
    evidence: str = ""
    quote: bool = False
    variant: str = ""
    times: int = 1
    """How many like passages it decides on."""


class QuestionCollector:
    """Gathers what a reader leaves out or could read two ways, and numbers each question for its conditions."""

    def __init__(self) -> None:
        self._asked: list[_Asked] = []
        self._noted: set[str] = set()
        self._alike: dict[tuple[str, str], int] = {}
        self.in_symbol_fonts: list[tuple[str, str]] = []
        """Each text in a symbol font as it is stored and as it shows, which explains that difference."""
        self.restored: list[str] = []
        """Text that the file shows, and that a plain reading of it misses."""
        self.shading: set[bool] = set()
        """For the tables that may have fills below their header, whether those are more than stripes or columns."""

    def note(self, kind: str, message: str, evidence: str = "") -> None:
        """Adds a note, once. `evidence` is the document's own content that it is about, if any."""
        if message not in self._noted:
            self._noted.add(message)
            self._asked.append(_Asked(kind, message, evidence=evidence))

    def unreadable(self, what: str, place: str = "") -> None:
        """Notes that one thing, such as `A shape`, was lost at a place, such as `on slide 3`."""
        subject = f"{what} {place}".strip()
        self.note("unreadable", f"{subject} could not be read, and was left out. Type in what it says.")

    @contextmanager
    def reading(self, what: str, place: str = "") -> Iterator[None]:
        """Lets a failure in the block cost only the one thing that it reads. Limits and cancelling still stop all."""
        try:
            yield
        except (StudioError, RefusedError, Cancelled, ImportError, MemoryError):
            raise
        except Exception:
            logging.getLogger(__name__).info("%s could not be read", what, exc_info=True)
            self.unreadable(what, place)

    def ask(self, kind: str, message: str, cautious: Reading, other: Reading, evidence: str, variant: str = "") -> int:
        """Adds a fully worded question, and returns its number. `evidence` is the content that it decides on."""
        self._asked.append(_Asked(kind, message, cautious, other, evidence, variant=variant))
        return len(self._asked) - 1

    def _about_passage(self, kind: str, subject: str, cautious: Reading, other: Reading, variant: str = "") -> int:
        """Adds a question about spans. Its message will be `subject`, then the place and the words themselves."""
        self._asked.append(_Asked(kind, subject, cautious, other, quote=True, variant=variant))
        return len(self._asked) - 1

    def left_out(self, kind: str, subject: str, likeness: str = "") -> When:
        """Passages with the same subject and `likeness`, if they have one, are one question."""
        if likeness and (number := self._alike.get((subject, likeness))) is not None:
            self._asked[number] = replace(self._asked[number], times=self._asked[number].times + 1)
        else:
            number = self._alike[subject, likeness] = self._about_passage(kind, subject, LEAVE_OUT, INCLUDE)
        return (Condition(number, True),)

    def kept(self, kind: str, subject: str) -> When:
        return (Condition(self._about_passage(kind, subject, KEEP, LEAVE_OUT, "kept"), False),)

    def tracked_change(self, author: str) -> int:
        subject = f"A tracked change{f' by {author}' if author else ''} is not yet accepted"
        return self._about_passage("tracked-change", subject, Reading("Keep the old wording"), Reading("Accept it"))

    def worded(self, content: Content, progress: Progress = silently) -> tuple[ImportQuestion, ...]:
        """All the notes and questions in order, with their ids. One about no words at all has an empty message."""
        passages: defaultdict[int, list[Paragraph]] = defaultdict(list)
        places: dict[int, str] = {}
        neighbours: defaultdict[int, dict[bool, tuple[str, str]]] = defaultdict(dict)
        heading, previous = "", Paragraph(())
        remarks = [remark for sheet in content.sheets for remark in sheet.remarks]
        quotes = any(asked.quote for asked in self._asked)
        for paragraph in paragraphs_in([*content.margins, *remarks, *content.blocks] if quotes else ()):
            for number, passage in _passages_in(paragraph):
                if number % 100 == 99:
                    progress("Finding the passages", number, len(self._asked))
                passages[number].append(passage)
                places.setdefault(number, heading)
                if self._asked[number].kind == "tracked-change":
                    for side, words in _sides_in(passage, number):
                        neighbours[number].setdefault(side, (heading, words or _ending(previous)))
            previous = paragraph if any(not span.when for span in paragraph.spans) else previous
            if paragraph.heading:
                heading = plain_text(paragraph.spans).strip() or heading
        seen: Counter[str] = Counter()
        questions = []
        for number, asked in enumerate(self._asked):
            if number % 100 == 99:
                progress("Listing what was found", number, len(self._asked))
            if asked.quote:
                asked = _worded(asked, number, passages[number], places.get(number, ""), neighbours[number])
            key = f"{asked.kind}\0{asked.evidence}"
            seen[key] += 1
            digest = hashlib.sha256(f"{key}\0{seen[key]}".encode(errors="replace")).hexdigest()[:16]
            questions.append(
                ImportQuestion(digest, asked.kind, asked.message, asked.cautious, asked.other, asked.variant)
            )
        return tuple(questions)


def paragraphs_in(blocks: Iterable[Block]) -> Iterator[Paragraph]:
    for block in blocks:
        if isinstance(block, Table):
            cells = {id(cell): cell for row in block.rows for cell in row.cells}
            yield from paragraphs_in(inner for cell in cells.values() for inner in cell)
        elif isinstance(block, Verbatim):
            yield Paragraph((Span(block.markdown, block.when),), block.heading)
        else:
            yield block


def _passages_in(paragraph: Paragraph) -> Iterator[tuple[int, Paragraph]]:
    """For each question, its own spans and their neighbours: a web page may be one paragraph with thousands."""
    positions: defaultdict[int, list[int]] = defaultdict(list)
    for position, when in enumerate([*(span.when for span in paragraph.spans), paragraph.ends]):
        for condition in when:
            positions[condition.question].append(position)
    for number, found in positions.items():
        spans = paragraph.spans[max(found[0] - _NEIGHBOURS, 0) : found[-1] + _NEIGHBOURS]
        yield number, paragraph._replace(spans=spans)


def _sides_in(passage: Paragraph, number: int) -> Iterator[tuple[bool, str]]:
    """Whether a change adds or removes words here, or both, each with the settled words that come before."""
    for side in (False, True):
        own = (at for at, span in enumerate(passage.spans) if (number, side) in span.when and span.text.strip())
        if (first := next(own, None)) is not None:
            yield side, _ending(passage._replace(spans=passage.spans[:first]))


def _ending(paragraph: Paragraph) -> str:
    text = "".join(span.text for span in paragraph.spans[-_NEIGHBOURS:] if not span.when).strip()
    return text if len(text) <= _CONTEXT else "…" + text[-_CONTEXT:].split(" ", 1)[-1]


def place_of(heading: str, previous: Paragraph) -> str:
    """A place for a note to name, by its heading and the paragraph before it."""
    return _place(heading, _ending(previous))


def _place(heading: str, previous: str) -> str:
    under = f"under “{shortened(heading)}”" * bool(heading)
    after = f"after “{' '.join(tidied(previous).split())}”" * (previous not in ("", heading))
    return ", ".join(filter(None, (under, after))) or "at the start"


def _worded(
    asked: _Asked, number: int, paragraphs: list[Paragraph], heading: str, neighbours: dict[bool, tuple[str, str]]
) -> _Asked:
    """`neighbours` has the heading and the words before what a tracked change removes (False) and adds (True)."""
    assert asked.cautious
    assert asked.other
    # Hidden text inside a tracked change, say, shows only once both questions are decided for it.
    spans = [span for paragraph in paragraphs for span in paragraph.spans]
    outer = [span.when for span in spans if span.when and span.when[-1].question == number]
    granted = {question for when in outer for question, other in when[:-1] if other} - {number}
    before, after = (_passage(paragraphs, taken) for taken in (granted, granted | {number}))
    removed, added = (" ".join(s.text for s in spans if (number, side) in s.when).split() for side in (False, True))
    if len(set(neighbours.values())) == 2 and "".join(removed) == "".join(added):
        moved = "".join(span.text for span in spans if (number, True) in span.when)
        was, will_be = _place(*neighbours[False]), _place(*neighbours[True])
        move = f"It moves words that are now {was}, to stand {will_be}. They say {_quoted(moved, 240)}"
        if before == after:  # Whole paragraphs have moved, so only their surroundings differ.
            cautious, other = (Reading(reading.label, before) for reading in (asked.cautious, asked.other))
            evidence = "\0".join((before, *neighbours[False], *neighbours[True]))
            return replace(asked, message=f"{asked.message}. {move}", cautious=cautious, other=other, evidence=evidence)
    elif before == after:
        return _Asked(asked.kind, "")
    else:
        move = ""
    change = Splice.between(before, after)
    start = before.rfind(" ", 0, max(change.start - _CONTEXT, 0)) + 1
    old, new = _excerpt(before, start, change.old_end), _excerpt(after, start, change.new_end)
    place = f", under “{shortened(heading)}”" if heading else ""
    if asked.times > 1:
        place = f" in {asked.times:,} places{place.replace(',', ', first', 1)}"
    if asked.kind == "tracked-change":
        words = move or f"Without it: {_quoted(old, 240)} With it: {_quoted(new, 240)}"
    else:
        texts = ["".join(s.text for s in p.spans if _is_subject(s, number)) for p in paragraphs]
        own = " … ".join(dict.fromkeys(texts)) if asked.times > 1 else " ".join(texts)
        words = f"It says {_quoted(own, 120)}"
    cautious, other = Reading(asked.cautious.label, old), Reading(asked.other.label, new)
    message = f"{asked.message}{'' if move else place}. {words}"
    return replace(asked, message=message, cautious=cautious, other=other, evidence=f"{before}\0{after}")


def _is_subject(span: Span, number: int) -> bool:
    """Whether a question decides on a span, other than the frame that was added round the question's own comment."""
    return number in dict(span.when) and not (span.added and span.when[-1].question == number)


def _passage(paragraphs: list[Paragraph], taken: set[int]) -> str:
    return "".join(plain_text(p.spans, taken) + "\n" * holds(p.ends, taken) for p in paragraphs).strip()


def _excerpt(text: str, start: int, end: int) -> str:
    stop = text.find(" ", end + _CONTEXT)
    return "…" * bool(start) + (text[start:] if stop < 0 else f"{text[start:stop]}…")


def _quoted(text: str, most: int) -> str:
    """As the end of a sentence."""
    text = shortened(" ".join(tidied(text).split()), most)
    return f"“{text}”{'.' * (text[-1] not in '.!?…')}" if text else "nothing."
