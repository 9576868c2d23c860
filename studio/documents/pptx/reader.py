"""PowerPoint decks: a heading for each slide, with its text and tables in reading order."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from studio.documents.model.blocks import BULLET, Block, Content, Item, Paragraph, Span, Table, When
from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.model.inline import raised
from studio.documents.model.merged_cells import MergedCell, laid_out
from studio.documents.model.numbering import spelled
from studio.documents.model.questions import OBJECTS_LEFT_OUT, QuestionCollector
from studio.documents.office.containers import OfficeParts, Relation, local_name
from studio.documents.office.relations import ON, Element, R, kinds_of, relations, tree
from studio.documents.office.text import DRAWN_PARTS, all_text
from studio.documents.pptx.hidden import hidden_on
from studio.documents.pptx.slides import SHAPES, Slide, placeholder, slides_in
from studio.progress import Progress
from studio.wording import counted, listed

_ID, _RUNS = f"{R}id", ("{*}r", "{*}fld", "{*}br")
_NUMBER_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}


def convert(data: bytes, questions: QuestionCollector, progress: Progress) -> Content:
    """A deck's content, for import. Hidden slides and text, speaker notes and comments become questions."""
    parts = OfficeParts(data)
    blocks: list[Block] = []
    for slide in slides_in(parts):
        progress("Reading slides", number := slide.number, slide.total)
        when = questions.left_out("hidden-slide", f"The hidden slide {number} was left out") if slide.is_skipped else ()
        links = relations(parts, slide.part)
        blocks += _SlideConverter(slide, hidden_on(slide), links, questions).blocks(when)
        for part in (link.target for link in links.values() if link.kind == "notesSlide"):
            if notes := _speaker_notes(tree(parts, part)):
                left_out = questions.left_out("speaker-notes", f"The speaker’s notes on slide {number} were left out")
                converter = _SlideConverter(slide, set(), relations(parts, part), questions)
                blocks += converter.paragraphs(notes, when + left_out)
        for part in (link.target for link in links.values() if link.kind == "comments"):
            for text in _comments(tree(parts, part)):
                left_out = questions.left_out("comment", f"A comment on slide {number} was left out")
                blocks.append(Paragraph((Span(f"Comment: {text}", when + left_out),)))
    return Content(tuple(blocks))


def inspect(parts: OfficeParts) -> Iterator[Found]:
    """All the words of a deck, then its hidden text and slides, comments and speaker notes, for the review."""
    others, skipped, words, comments, notes = kinds_of(parts), [], 0, 0, 0
    for slide in slides_in(parts):
        others.pop(slide.part, None)
        yield Passage(f"slide {slide.number}", all_text(slide.root), is_page=True)
        if slide.is_skipped:
            skipped.append(str(slide.number))
        else:
            texts = {text for holder in hidden_on(slide) for text in holder.iter("{*}t")}
            words += sum(len((text.text or "").split()) for text in texts)
    for name, kind in others.items():
        if kind == "comments":
            comments += len(_comments(root := tree(parts, name)))
            yield Passage("a comment", all_text(root))
        elif kind == "notesSlide":
            notes += bool(_speaker_notes(root := tree(parts, name)))
            yield Passage("the speaker notes", all_text(root))
        elif kind in ("slide", "slideMaster", *DRAWN_PARTS) or (not kind and name.endswith(".xml")):
            yield Passage("", all_text(tree(parts, name)))
    if words:
        yield HiddenContent(HiddenKind.TEXT, f"{counted(words, 'word')} hidden on a slide or left beside it")
    if skipped:
        yield HiddenContent(HiddenKind.TEXT, f"{counted(len(skipped), 'hidden slide')} (number {listed(skipped)})")
    if comments:
        yield HiddenContent(HiddenKind.COMMENTS, counted(comments, "comment"))
    if notes:
        yield HiddenContent(HiddenKind.COMMENTS, f"speaker notes on {counted(notes, 'slide')}")


def _speaker_notes(page: Element) -> list[Element]:
    """The paragraphs that the speaker wrote on a notes page."""
    bodies = (shape for shape in page.iter("{*}sp") if _placeholder_kind(shape) == "body")
    return [paragraph for body in bodies for paragraph in _written(body)]


def _comments(part: Element) -> list[str]:
    return [" ".join(run.text or "" for run in comment.iter("{*}text", "{*}t")) for comment in part]


@dataclass
class _SlideConverter:
    """Turns the shapes of one slide into blocks."""

    slide: Slide
    hidden: set[Element]
    links: Mapping[str, Relation]
    questions: QuestionCollector

    def blocks(self, when: When) -> Iterator[Block]:
        """A heading, which is the slide's title if that shows in full, and then its other shapes."""
        shapes = [shape for drawing in self.slide.root.iter("{*}spTree") for shape in drawing.iterchildren(*SHAPES)]
        title = next((s for s in shapes if (mark := placeholder(s)) is not None and mark.get("idx", "0") == "0"), None)
        heading = f"Slide {self.slide.number}"
        if title is not None and _written(title) and self.hidden.isdisjoint(title.iter()):
            heading = "\n".join(map(_plain_text, title.iter("{*}p")))
            shapes.remove(title)
        yield Paragraph((Span(heading, when),), heading=2)
        yield from self._shapes(shapes, when)

    def _shapes(self, shapes: Iterable[Element], outer: When) -> Iterator[Block]:
        for shape in sorted(shapes, key=self._reading_order):
            name, kind = local_name(shape), _placeholder_kind(shape)
            when = outer + self._left_out() if shape in self.hidden else outer
            if name == "grpSp":
                yield from self._shapes(shape.iterchildren(*SHAPES), when)
            elif name == "sp" and kind != "sldNum":
                yield from self.paragraphs(_written(shape), when, bulleted=kind in ("body", "obj"))
            elif (table := shape.find("{*}graphic/*/{*}tbl")) is not None:
                yield Table(laid_out([list(self._cells(row, when)) for row in table.iterchildren("{*}tr")]))
            elif name == "pic" and shape.find("*/*/{*}videoFile") is None:
                self.questions.note("picture", "Pictures were left out.")
            elif name == "graphicFrame":
                self.questions.note("object", OBJECTS_LEFT_OUT)

    def _reading_order(self, shape: Element) -> tuple[float, float]:
        corner = None if (frame := self.slide.frame(shape)) is None else frame.find("{*}off")
        return (0, 0) if corner is None else (float(corner.get("y", 0)), float(corner.get("x", 0)))

    def paragraphs(self, written: list[Element], when: When, bulleted: bool = False) -> Iterator[Paragraph]:
        """The paragraphs of one shape or cell, whose hidden runs are one question."""
        counts: dict[int, int] = {}
        unseen = when + self._left_out() if any(run in self.hidden for p in written for run in p) else when
        for paragraph in written:
            runs = paragraph.iterchildren(*_RUNS)
            spans = (_span(run, self.links, unseen if run in self.hidden else when) for run in runs)
            yield Paragraph(tuple(spans), item=_item(paragraph, counts, bulleted))

    def _cells(self, row: Element, when: When) -> Iterator[MergedCell[tuple[Block, ...]]]:
        for cell in row.iterchildren("{*}tc"):
            if cell.get("hMerge") not in ON and cell.get("vMerge") not in ON:
                content = tuple(self.paragraphs(_written(cell), when))
                yield MergedCell(content, int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1)))

    def _left_out(self) -> When:
        return self.questions.left_out("hidden-text", "Text that does not show on its slide was left out")


def _placeholder_kind(shape: Element) -> str:
    return "" if (mark := placeholder(shape)) is None else mark.get("type", "obj")


def _written(holder: Element) -> list[Element]:
    """The paragraphs of a shape or a cell that are not blank."""
    return [paragraph for paragraph in holder.iterfind("{*}txBody/{*}p") if _plain_text(paragraph).strip()]


def _plain_text(paragraph: Element) -> str:
    """A paragraph's words, with a vertical tab for a line break: the ids of stored questions are made from this."""
    return "".join(run.findtext("{*}t", "\v") for run in paragraph.iterchildren(*_RUNS))


def _item(paragraph: Element, counts: dict[int, int], bulleted: bool) -> Item | None:
    """A paragraph's place in a list, if it is in one. Advances `counts`, the last number at each depth."""
    depth = next((int(settings.get("lvl", 0)) for settings in paragraph.iterchildren("{*}pPr")), 0)
    for deeper in [level for level in counts if level > depth]:
        del counts[deeper]
    label = BULLET if bulleted or paragraph.find("{*}pPr/{*}buChar") is not None else ""
    if (numbering := paragraph.find("{*}pPr/{*}buAutoNum")) is not None:
        counts[depth] = counts.get(depth, int(numbering.get("startAt", 1)) - 1) + 1
        scheme = numbering.get("type", "")
        number = spelled(counts[depth], _NUMBER_STYLES.get(scheme[:7], "decimal"))
        label = f"({number})" if "ParenBoth" in scheme else f"{number})" if "ParenR" in scheme else f"{number}."
    else:
        counts.pop(depth, None)
    return Item(depth, label) if label and paragraph.find("{*}pPr/{*}buNone") is None else None


def _span(run: Element, links: Mapping[str, Relation], when: When) -> Span:
    look = dict(found.attrib) if (found := run.find("{*}rPr")) is not None else {}
    text = run.findtext("{*}t", "\n")
    link = next((links[key].target for click in run.iter("{*}hlinkClick") if (key := click.get(_ID, "")) in links), "")
    text = raised(text) if look.get("baseline", "0")[0] not in "0-" else text
    is_struck = look.get("strike", "noStrike") != "noStrike"
    return Span(text, when, look.get("b") == "1", look.get("i") == "1", is_struck, link=link)
