"""PowerPoint decks: a heading for each slide, with its text and tables in reading order."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

from studio.documents.geometry import Bounds
from studio.documents.model.blocks import Block, Content, Paragraph, Span, Table, When
from studio.documents.model.coloured_cells import note_colours_in
from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.model.merged_cells import MergedCell, laid_out, look_of
from studio.documents.model.questions import OBJECTS_LEFT_OUT, QuestionCollector
from studio.documents.office.containers import OfficeParts, local_name
from studio.documents.office.drawn_text import RUNS, ShapeText, written
from studio.documents.office.graphics import GRAPHICS, graphic_blocks
from studio.documents.office.relations import ON, Element, kinds_of, related, relations, tree, with_one_alternative
from studio.documents.office.text import DRAWN_PARTS, all_text
from studio.documents.pptx.connectors import flowchart
from studio.documents.pptx.hidden import SlideSight
from studio.documents.pptx.order import PlacedBlocks, in_reading_order
from studio.documents.pptx.slides import SHAPES, Slide, placeholder, slides_in
from studio.progress import Progress
from studio.wording import counted, listed


def convert(data: bytes, questions: QuestionCollector, progress: Progress) -> Content:
    """A deck's content, for import. Hidden slides and text, speaker notes and comments become questions."""
    parts = OfficeParts(data)
    blocks: list[Block] = []
    slides = []
    for slide in slides_in(parts):
        progress("Opening slides", slide.number, slide.total)
        slides.append(slide)
    backdrops = _Backdrops(parts, slides, questions)
    for slide in slides:
        progress("Reading slides", number := slide.number, slide.total)
        when = questions.left_out("hidden-slide", f"The hidden slide {number} was left out") if slide.is_skipped else ()
        links = relations(parts, slide.part)
        drawn = ShapeText(links, questions, SlideSight(parts, slide).hidden())
        blocks += _SlideConverter(parts, slide, drawn, questions).blocks(when)
        blocks += backdrops.blocks_on(slide, when)
        for part in (link.target for link in links.values() if link.kind == "notesSlide"):
            if notes := _speaker_notes(with_one_alternative(tree(parts, part))):
                left_out = questions.left_out("speaker-notes", f"The speaker’s notes on slide {number} were left out")
                with questions.reading("The speaker’s notes", f"on slide {number}"):
                    drawn = ShapeText(relations(parts, part), questions)
                    blocks += [paragraph for body in notes for paragraph in drawn.paragraphs(body, when + left_out)]
        for part in (link.target for link in links.values() if link.kind == "comments"):
            for text in _comments(tree(parts, part)):
                left_out = questions.left_out("comment", f"A comment on slide {number} was left out")
                blocks.append(Paragraph((Span(f"Comment: {text}", when + left_out),)))
    return Content(tuple(blocks), backdrops.margins)


def inspect(parts: OfficeParts) -> Iterator[Found]:
    """All the words of a deck, then its hidden text and slides, comments and speaker notes, for the review."""
    others, skipped, words, comments, notes = kinds_of(parts), [], 0, 0, 0
    graphics = 0
    for slide in slides_in(parts):
        others.pop(slide.part, None)
        yield Passage(f"slide {slide.number}", slide.stored_text, is_page=True)
        if slide.is_skipped:
            skipped.append(str(slide.number))
        else:
            hidden = (sight := SlideSight(parts, slide)).hidden()
            graphics += len({graphic for holder in hidden for graphic in holder.iter(*GRAPHICS)})
            if sight.has_blacked_out_picture():
                yield HiddenContent(HiddenKind.DATA, f"the blacked-out part of a picture on slide {slide.number}")
            texts = {text for holder in hidden for text in holder.iter("{*}t")}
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
    if graphics:
        yield HiddenContent(HiddenKind.TEXT, counted(graphics, "hidden chart or diagram", "hidden charts or diagrams"))
    if skipped:
        yield HiddenContent(HiddenKind.TEXT, f"{counted(len(skipped), 'hidden slide')} (number {listed(skipped)})")
    if comments:
        yield HiddenContent(HiddenKind.COMMENTS, counted(comments, "comment"))
    if notes:
        yield HiddenContent(HiddenKind.COMMENTS, f"speaker notes on {counted(notes, 'slide')}")


def _speaker_notes(page: Element) -> list[Element]:
    """The shapes of a notes page in which the speaker has written."""
    return [shape for shape in page.iter("{*}sp") if _placeholder_kind(shape) == "body" and written(shape)]


def _comments(part: Element) -> list[str]:
    return [" ".join(run.text or "" for run in comment.iter("{*}text", "{*}t")) for comment in part]


@dataclass
class _SlideConverter:
    """Turns the shapes of one slide into blocks."""

    parts: OfficeParts
    slide: Slide
    text: ShapeText
    questions: QuestionCollector
    _placed: dict[str, PlacedBlocks] = field(default_factory=dict)
    """The shapes that have been read, by id."""

    def blocks(self, when: When) -> Iterator[Block]:
        """A heading, which is the slide's title if that shows in full, and then its other shapes."""
        shapes = [shape for drawing in self.slide.root.iter("{*}spTree") for shape in drawing.iterchildren(*SHAPES)]
        title = next((shape for shape in shapes if _placeholder_kind(shape) in ("title", "ctrTitle")), None)
        heading = [Span(f"Slide {self.slide.number}", when)]
        if title is not None and written(title) and not any(inner in self.text.hidden for inner in title.iter()):
            shapes.remove(title)
            with self._reading():
                lines = [(Span("\n", when), *paragraph.spans) for paragraph in self._paragraphs(title, when)]
                heading = [span._replace(bold=False, italic=False) for line in lines for span in line][1:]
        yield Paragraph(tuple(heading), heading=2)
        yield from self._shapes(shapes, when)
        steps = []
        with self._reading():
            steps = self._connections(when)
        yield from steps

    def _connections(self, when: When) -> list[Paragraph]:
        number, shapes = self.slide.number, self.slide.root.iter("{*}cxnSp", "{*}sp")
        drawn = [shape for shape in shapes if shape not in self.text.hidden]
        steps, has_other_arrows = flowchart(self.slide, drawn, self._placed, when)
        if steps:
            message = f"The lines between shapes on slide {number} were read as a list. Check their labels."
            self.questions.note("layout", message)
        if has_other_arrows:
            message = f"Arrows on slide {number} that do not join two texts were left out. Type in what they mean."
            self.questions.note("layout", message)
        return steps

    def own_text(self, when: When) -> list[Block]:
        """What a layout or a master itself says. Its placeholders only prompt, and a lone field is a slide's number."""
        shapes = (shape for drawing in self.slide.root.iter("{*}spTree") for shape in drawing.iterchildren(*SHAPES))
        return self._shapes(
            (shape for shape in shapes if _has_own_words(shape) and shape not in self.text.hidden), when
        )

    def _reading(self) -> AbstractContextManager[None]:
        return self.questions.reading("A shape", f"on slide {self.slide.number}")

    def _shapes(self, shapes: Iterable[Element], when: When) -> list[Block]:
        placed = []
        for shape in shapes:
            with self._reading():
                if blocks := self._shape(shape, when + self._left_out() if shape in self.text.hidden else when):
                    placed.append(PlacedBlocks(self.slide.bounds(shape) or Bounds(0, 0, 0, 0), blocks))
                    if (name := shape.find("{*}nvSpPr/{*}cNvPr")) is not None:
                        self._placed[name.get("id", "")] = placed[-1]
        return [block for shape in in_reading_order(placed) for block in shape.blocks]

    def _shape(self, shape: Element, when: When) -> list[Block]:
        name = local_name(shape)
        if name == "grpSp":
            return self._shapes(shape.iterchildren(*SHAPES), when)
        if name == "sp" and _placeholder_kind(shape) != "sldNum":
            return list(self._paragraphs(shape, when))
        if (table := shape.find("{*}graphic/*/{*}tbl")) is not None:
            rows = [list(self._cells(row, when)) for row in table.iterchildren("{*}tr")]
            note_colours_in(rows, f"a table on slide {self.slide.number}", self.questions)
            return [Table(laid_out(rows))]
        if (graphic := next(shape.iter(*GRAPHICS), None)) is not None:
            return graphic_blocks(self.parts, self.slide.part, graphic, self.questions, when)
        if name == "pic" and shape.find("*/*/{*}videoFile") is None:
            self.questions.note("picture", "Pictures were left out.")
        elif name == "graphicFrame":
            self.questions.note("object", OBJECTS_LEFT_OUT)
        return []

    def _paragraphs(self, holder: Element, when: When) -> Iterator[Paragraph]:
        """The paragraphs of one shape or cell, whose hidden runs are one question."""
        unseen = self._left_out() if any(run in self.text.hidden for run in holder.iter(*RUNS)) else ()
        return self.text.paragraphs(holder, when, self.slide.list_styles(holder), unseen)

    def _cells(self, row: Element, when: When) -> Iterator[MergedCell[tuple[Block, ...]]]:
        for cell in row.iterchildren("{*}tc"):
            if cell.get("hMerge") not in ON and cell.get("vMerge") not in ON:
                content = tuple(self._paragraphs(cell, when))
                look = look_of("".join(fill.get("val", "") for fill in cell.iterfind("{*}tcPr/{*}solidFill/*")))
                yield MergedCell(content, int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1)), look)

    def _left_out(self) -> When:
        return self.questions.left_out("hidden-text", "Text that does not show on its slide was left out")


class _Backdrops:
    """The words that layouts and masters draw on slides. Those on every slide but the first are the deck's footer."""

    def __init__(self, parts: OfficeParts, slides: list[Slide], questions: QuestionCollector) -> None:
        self._parts, self._questions = parts, questions
        self._converters: dict[str, _SlideConverter | None] = {}
        shown = [dict(self._under(slide)) for slide in slides if not slide.is_skipped]
        everywhere = [
            part for own in shown[-1:] for part in own if len(shown) > 2 and all(part in s for s in shown[1:])
        ]
        self._in_margins = [part for part in everywhere if shown[-1][part].slide.root.find(".//{*}tbl") is None]
        self.margins = tuple(
            block
            for part in self._in_margins
            for block in shown[-1][part].own_text(
                questions.kept("page-header", "Text on every slide was kept, at the top")
            )
            if isinstance(block, Paragraph)
        )

    def blocks_on(self, slide: Slide, when: When) -> list[Block]:
        own = (converter for part, converter in self._under(slide) if part not in self._in_margins)
        return [block for converter in own for block in converter.own_text(when)]

    def _under(self, slide: Slide) -> Iterator[tuple[str, _SlideConverter]]:
        """The slide's layout and master, as far as their shapes show on it and have words."""
        part, above = slide.part, slide.root
        for kind, root in (("slideLayout", slide.layout), ("slideMaster", slide.master)):
            if above.get("showMasterSp", "1") not in ON:
                return
            part, above = related(self._parts, part, kind), root
            if part not in self._converters:
                self._converters[part] = self._converter(slide._replace(part=part, root=root))
            if converter := self._converters[part]:
                yield part, converter

    def _converter(self, sheet: Slide) -> _SlideConverter | None:
        if not any(map(_has_own_words, sheet.root.iter(*SHAPES))):
            return None
        text = ShapeText(relations(self._parts, sheet.part), self._questions, SlideSight(self._parts, sheet).hidden())
        return _SlideConverter(self._parts, sheet, text, self._questions)


def _has_own_words(shape: Element) -> bool:
    return placeholder(shape) is None and any(run.findtext("{*}t", "").strip() for run in shape.iter("{*}r"))


def _placeholder_kind(shape: Element) -> str:
    return "" if (mark := placeholder(shape)) is None else mark.get("type", "obj")
