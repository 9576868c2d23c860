"""Turns one story of a Word file into blocks. A story is Word's term for the body, a page header, or the notes."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, product

from studio.documents.docx.fields import WordField, form_value
from studio.documents.docx.hidden import MATH, Look, Looks, Surroundings, is_switched_off
from studio.documents.docx.styles import WordStyles, is_on, properties, whole_number
from studio.documents.docx.tabbed_tables import TAB
from studio.documents.model.blocks import Block, Condition, Paragraph, Row, Series, Span, Table, When, plain_text
from studio.documents.model.coloured_cells import note_colours_in
from studio.documents.model.equations import office_equation
from studio.documents.model.inline import with_heights_spelled
from studio.documents.model.merged_cells import MergedCell, check_size, look_of, shared_look
from studio.documents.model.numbering import KNOWN_STYLES
from studio.documents.model.questions import (
    OBJECTS_LEFT_OUT,
    PICTURES_LEFT_OUT,
    QuestionCollector,
    paragraphs_in,
    place_of,
)
from studio.documents.model.symbols import in_unicode, tick_box
from studio.documents.office.containers import Relation
from studio.documents.office.graphics import GRAPHICS
from studio.documents.office.relations import ON, Element, R, W
from studio.documents.office.shapes import has_arrow
from studio.wording import shortened

TRACKED = {f"{W}ins": True, f"{W}moveTo": True, f"{W}del": False, f"{W}moveFrom": False}
"""The marks of tracked changes, each with whether its content is there once the change is accepted."""
_MOVE_STARTS = {f"{W}{end}RangeStart": f"{W}{end}" for end in ("moveFrom", "moveTo")}
_NOT_CONTENT = {f"{W}{name}" for name in ("pPr", "sdtPr", "sdtEndPr", "sectPr", "tcPr", "trPr", "tblPr", "tblPrEx")}
_NOT_CONTENT |= {f"{W}{name}" for name in ("tblGrid", "bookmarkStart", "bookmarkEnd", "proofErr")}

_PARAGRAPH, _RUN, _RUN_SETTINGS = f"{W}p", f"{W}r", f"{W}rPr"
_EQUATIONS = (f"{MATH}oMath", f"{MATH}oMathPara")
_CHARACTERS = {f"{W}tab": TAB, f"{W}ptab": TAB, f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_TEXT, _INSTRUCTIONS = (f"{W}t", f"{W}delText"), (f"{W}instrText", f"{W}delInstrText")
NOTE_MARKS = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_CONTENTS_STYLE = re.compile(r"toc (?:\d|heading)")
_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_LONGEST_NUDGED = 8
PAGE_NUMBER = "\x01"
"""Stands for a number that differs from page to page. Like any control character, it is never written."""


@dataclass
class Story:
    """Reads the paragraphs of one story in order, since a field or a change may run over several."""

    styles: WordStyles
    questions: QuestionCollector
    links: Mapping[str, Relation]
    note_spans: Callable[[str, str, When], list[Span]]
    inserted_file: Callable[[Relation], tuple[Block, ...] | None]
    graphic: Callable[[Element, QuestionCollector, When], list[Block]]
    looks: Looks
    step: Callable[[], None]
    """Called for each paragraph."""
    title: str = ""
    """The words of the first paragraph in the Title style."""
    _heading: str = ""
    _previous: tuple[Span, ...] = ()
    _initial: tuple[Span, ...] = ()
    """A drop cap, which Word stores as a paragraph of its own."""
    _boxes: list[tuple[Element, When]] = field(default_factory=list)
    """Text boxes that were met, to be read after their paragraph."""
    _graphics: list[Block] = field(default_factory=list)
    """The same for what charts and diagrams say."""
    _contents: When = ()
    _fields: list[WordField] = field(default_factory=list)
    _change: tuple[str, int] | None = None
    _hidden: When = ()
    _move_names: dict[str, str] = field(default_factory=dict)
    _moves: dict[str, int] = field(default_factory=dict)

    def blocks(self, element: Element, when: When = ()) -> Iterator[Block]:
        """The paragraphs and tables in an element of the story, to be shown where `when` holds."""
        if element.tag == _PARAGRAPH:
            self.step()
            yield self._paragraph(element, when)
            if self._graphics:
                yield from self._graphics
                self._graphics = []
            if self._boxes:
                boxes, self._boxes = dict(self._boxes), []
                self.questions.note("text-box", "Text boxes were kept, each after the paragraph that it is tied to.")
                for box in self.looks.layout.in_reading_order(list(boxes)):
                    yield from self.blocks(box, boxes[box])
        elif element.tag == f"{W}tbl":
            yield self._table(element, when)
        elif element.tag in _EQUATIONS:
            yield Paragraph(tuple(self._equation(element, when, Surroundings())))
        elif element.tag == f"{W}altChunk":
            link = self.links.get(element.get(f"{R}id", ""))
            if (inserted := self.inserted_file(link) if link and not when else None) is None:
                self.questions.note("object", "An inserted file was left out. Save the document in Word to include it.")
            yield from inserted or ()
        elif element.tag in _MOVE_STARTS:
            self._start_move(element)
        elif element.tag not in _NOT_CONTENT:
            inner = self._tracked(element, when) if element.tag in TRACKED else when
            for child in element:
                yield from self.blocks(child, inner)

    def _paragraph(self, element: Element, when: When) -> Paragraph:
        style, shape = self.styles.shape(element)
        name = self.styles.name(style)
        if _CONTENTS_STYLE.fullmatch(name):
            self._contents = self._contents or self.questions.left_out("contents", "The list of contents was left out")
            when += self._contents
        around = self.looks.of_paragraph(element, style, shape)
        spans = with_heights_spelled([*self._initial, *self._spans(element, when, around)])
        self._initial, ends = (), when
        if shape.get("framePr.dropCap", "none") != "none":
            self._initial = spans
            return Paragraph(())
        mark = element.find(f"{W}pPr/{W}rPr") if "rPr" in shape else None
        for change in () if mark is None else mark.iterchildren(*TRACKED):
            ends = self._tracked(change, ends)
        is_emptied = spans and not (shown := plain_text(spans).strip())
        if is_emptied and is_on(self.styles.inherited(style, "rPr") | properties(mark), "vanish"):
            ends = self._as_hidden(ends)
        item = self.styles.item(shape)
        if item and isinstance(item.label, Series) and item.label.levels[item.depth].style not in KNOWN_STYLES:
            self.questions.note("numbering", "A list that is numbered in words or another script now reads 1, 2, 3.")
        if name == "title" and not self.title:
            self.title = " ".join(plain_text(spans).split())
        level = _heading_level(name, shape.get("outlineLvl"))
        if spans and shown:
            self._heading, self._previous = shown if level else self._heading, spans
        return Paragraph(spans, level, item, ends, quoted=name.endswith("quote"))

    def _table(self, table: Element, when: When) -> Table:
        rows: list[Row] = []
        drawn: list[list[MergedCell[tuple[Block, ...]]]] = []
        for row in _within(table, f"{W}tr"):
            settings, row_when = next(row.iterchildren(f"{W}trPr"), None), when
            for change in () if settings is None else settings.iterchildren(*TRACKED):
                row_when = self._tracked(change, row_when)
            skipped = whole_number(properties(settings).get("gridBefore"))
            check_size(1, skipped)
            cells: list[tuple[Block, ...]] = [()] * skipped
            drawn.append([MergedCell(())] * skipped)
            is_header = is_on(properties(settings), "tblHeader")
            for cell in _within(row, f"{W}tc"):
                merging = properties(next(cell.iterchildren(f"{W}tcPr"), None))
                content = tuple(self.blocks(cell, row_when))
                is_merged = "vMerge" in merging or "hMerge" in merging
                is_empty = is_merged and not any(paragraph.spans for paragraph in paragraphs_in(content))
                if is_empty and merging.get("vMerge") in ("", "continue") and rows:
                    content = rows[-1].cells[len(cells)] if len(cells) < len(rows[-1].cells) else content
                elif is_empty and merging.get("hMerge") in ("", "continue") and cells:
                    content = cells[-1]
                columns = whole_number(merging.get("gridSpan"), 1)
                check_size(len(rows), len(cells) + columns)
                cells += [content] * max(columns, 1)
                drawn[-1].append(MergedCell(content, columns, look=look_of(merging.get("shd.fill", ""), is_header)))
            rows.append(Row(tuple(cells), row_when, shared_look([cell.look for cell in drawn[-1][skipped:]])))
        note_colours_in(drawn, "a table" + f" under “{shortened(self._heading)}”" * bool(self._heading), self.questions)
        return Table(tuple(rows))

    def _start_move(self, start: Element) -> None:
        self._move_names[_MOVE_STARTS[str(start.tag)]] = start.get(f"{W}name", "")

    def _tracked(self, mark: Element, when: When) -> When:
        """Changes by one author with nothing between them are one decision: the 5 that goes and the 10 that comes."""
        author = mark.get(f"{W}author", "")
        if mark.tag in _MOVE_STARTS.values():  # Deciding the two ends of a move apart would lose or double the text.
            name = self._move_names.get(str(mark.tag), author)
            if name not in self._moves:
                self._moves[name] = self.questions.tracked_change(author)
            return (*when, Condition(self._moves[name], TRACKED[str(mark.tag)]))
        if not self._change or self._change[0] != author or self._change[1] in dict(when):
            self._change = (author, self.questions.tracked_change(author))
        return (*when, Condition(self._change[1], TRACKED[str(mark.tag)]))

    def _as_hidden(self, when: When) -> When:
        self._hidden = self._hidden or self.questions.left_out("hidden-text", "Hidden text was left out")
        return when + self._hidden

    def _spans(self, parent: Element, when: When, around: Surroundings, link: str = "") -> Iterator[Span]:
        for child in parent:
            if (tag := child.tag) in _NOT_CONTENT:
                continue
            try:
                if tag == _RUN:
                    yield from self._run(child, when, self.looks.of_run(child, around), link)
                else:
                    yield from self._wrapped(child, when, around, link)
            except Exception:
                with self.questions.reading("Part of a paragraph", place_of(self._heading, Paragraph(self._previous))):
                    raise

    def _wrapped(self, element: Element, when: When, around: Surroundings, link: str) -> Iterator[Span]:
        """The spans of anything in a paragraph that is not a run."""
        tag = element.tag
        if tag in TRACKED:
            yield from self._spans(element, self._tracked(element, when), around, link)
        elif tag in _MOVE_STARTS:
            self._start_move(element)
        elif tag == f"{W}hyperlink":
            anchor = element.get(f"{W}anchor")
            yield from self._spans(element, when, around, self._address(element) + f"#{anchor}" * bool(anchor))
        elif tag == f"{W}fldSimple":
            simple = WordField(element.get(f"{W}instr", ""))
            simple.show()
            self._fields.append(simple)
            spans = list(self._spans(element, when, around, link))
            del self._fields[-1:]
            yield from spans or [
                Span(simple.drawn("", self.questions), self._as_hidden(when) if around.hidden else when)
            ]
        elif tag in _EQUATIONS:
            yield from self._equation(element, when, around)
        else:
            spans = list(self._spans(element, when, around, link))
            box = element.find("*/{*}checkbox") if tag == f"{W}sdt" else None
            if box is not None and not any(span.text.strip() for span in spans):
                states = (value for state in box.iterfind("{*}checked") for value in state.values())
                spans = [Span(tick_box(next(states, "") in ON), when)]
            yield from spans

    def _address(self, link: Element) -> str:
        return self.links.get(link.get(f"{R}id", ""), Relation("", "")).target

    def _equation(self, equation: Element, when: When, around: Surroundings) -> Iterator[Span]:
        """An equation is written whole under each answer, since a change to a part can change the brackets."""
        looks = {run: self.looks.of_run(run, around) for run in equation.iter(f"{MATH}r")}
        struck = {run for run, look in looks.items() if look.struck}
        marks = list(equation.iter(*TRACKED))
        changed = self._tracked(marks[0], when)[-1].question if marks else None
        hidden = self._as_hidden(())[0].question if any(look.hidden for look in looks.values()) else None
        for accepted, revealed in product([False, True][: 1 + bool(marks)], [False, True][: 2 - (hidden is None)]):
            skipped = {mark for mark in marks if TRACKED[str(mark.tag)] != accepted}
            skipped |= {run for run, look in looks.items() if look.hidden and not revealed}
            answers = ((changed, accepted), (hidden, revealed))
            own = when + tuple(Condition(question, other) for question, other in answers if question is not None)
            if struck:
                yield Span(office_equation(equation, self.questions, skipped.__contains__), own, struck=True)
            if looks.keys() - skipped - struck:
                yield Span(office_equation(equation, self.questions, (skipped | struck).__contains__), own)

    def _run(self, run: Element, when: When, look: Look, link: str) -> Iterator[Span]:
        when = self._as_hidden(when) if look.hidden else when
        for child in run:
            if (tag := str(child.tag)) == _RUN_SETTINGS:
                continue
            if tag in NOTE_MARKS:
                yield from self.note_spans(NOTE_MARKS[tag], child.get(f"{W}id", ""), when)
            elif (text := self._text(child, tag, when, look)) and all(f.showing for f in self._fields):
                for open_field in self._fields:
                    link, text = open_field.link or link, PAGE_NUMBER if open_field.is_page_number else text
                if not text.isspace():
                    self._change = self._change if self._change and self._change[1] in dict(when) else None
                    self._hidden = self._hidden if look.hidden else ()
                height = look.height or (look.nudge if len(text) <= _LONGEST_NUDGED else 0)
                click = next(child.iter("{*}hlinkClick"), None) if len(child) else None
                address = link if click is None else self._address(click)
                yield Span(text, when, look.bold, look.italic, look.struck, link=address, height=height)

    def _text(self, element: Element, tag: str, when: When, look: Look) -> str:
        if tag in _TEXT:
            text = element.text or ""
            if look.font == look.accented_font or text.isascii():
                return in_unicode(text, look.font, self.questions)
            fonts = groupby(text, lambda letter: look.accented_font if "\x7f" < letter < "\uf000" else look.font)
            return "".join(in_unicode("".join(letters), font, self.questions) for font, letters in fonts)
        if tag in _CHARACTERS:
            return _CHARACTERS[tag]
        if tag in _INSTRUCTIONS and self._fields:
            self._fields[-1].instruction += element.text or ""
        elif tag == f"{W}fldChar":
            return self._field_mark(element, look)
        elif tag == f"{W}sym":
            return in_unicode(chr(int(element.get(f"{W}char", "0"), 16)), element.get(f"{W}font", ""), self.questions)
        elif tag == f"{W}ruby":
            return "".join(text.text or "" for text in element.iterfind(f"{W}rubyBase//{W}t"))
        elif tag.endswith(("}drawing", "}pict", "}object")):
            return self._drawing(element, when)
        return ""

    def _field_mark(self, mark: Element, look: Look) -> str:
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.append(WordField(value=form_value(mark) if len(mark) else None))
        elif kind == "separate" and self._fields:
            self._fields[-1].show()
        elif self._fields and not (ended := self._fields.pop()).showing:
            return ended.drawn(look.font, self.questions)
        return ""

    def _drawing(self, drawing: Element, when: When) -> str:
        if is_hidden := is_switched_off(drawing):
            when = self._as_hidden(when)
        boxes = list(drawing.iter(f"{W}txbxContent"))
        inner = {box for outer in boxes for box in outer.iterdescendants(f"{W}txbxContent")}
        self._boxes += [(box, when) for box in boxes if box not in inner]
        for graphic in drawing.iter(*GRAPHICS):
            if set(boxes).isdisjoint(graphic.iterancestors()):
                self._graphics += self.graphic(graphic, self.questions, when)
        if not is_hidden and has_arrow(drawing):
            message = "Drawn arrows were left out, so the text does not say what leads to what. Type that in."
            self.questions.note("layout", message)
        if watermark := " ".join(path.get("string", "") for path in drawing.iter("{*}textpath")).strip():
            return f" {watermark} "
        if next(drawing.iter(f"{W}control"), None) is not None:
            self.questions.note("object", "Buttons and tick boxes that are ActiveX controls were left out.")
        elif next(drawing.iter("{*}OLEObject"), None) is not None:
            self.questions.note("object", OBJECTS_LEFT_OUT)
        elif next(drawing.iter("{*}blip", "{*}imagedata"), None) is not None:
            self.questions.note("picture", PICTURES_LEFT_OUT)
        description = next((about.get("descr") for about in drawing.iter("{*}docPr")), None)
        return f" (Picture: {' '.join(description.split())}) " if description and not is_hidden else ""


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """The rows of a table or the cells of a row, which may be wrapped in content controls."""
    for child in parent:
        if child.tag not in _NOT_CONTENT:
            yield from [child] if child.tag == tag else _within(child, tag)


@lru_cache(maxsize=256)
def _heading_level(style_name: str, outline_level: str | None) -> int:
    """1 for the title, 2 and up for headings, and 0 for any other paragraph."""
    named = _HEADING_STYLE.fullmatch(style_name)
    outline = whole_number(outline_level, int(named[1]) - 1 if named else 9)
    return 1 if style_name == "title" else outline + 2 if outline < 9 else 0
