"""Turns one story of a Word file into blocks. A story is Word's term for the body, a page header, or the notes."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from studio.documents.docx.hidden import Look, looks_in
from studio.documents.docx.styles import Properties, WordStyles, is_on, properties, whole_number
from studio.documents.model.blocks import Block, Condition, Paragraph, Row, Series, Span, Table, When, plain_text
from studio.documents.model.inline import raised
from studio.documents.model.merged_cells import check_size
from studio.documents.model.numbering import KNOWN_STYLES
from studio.documents.model.questions import OBJECTS_LEFT_OUT, PICTURES_LEFT_OUT, QuestionCollector, paragraphs_in
from studio.documents.office.containers import Relation, local_name
from studio.documents.office.relations import Element, R, W

TRACKED = {f"{W}ins": True, f"{W}moveTo": True, f"{W}del": False, f"{W}moveFrom": False}
"""The marks of tracked changes, each with whether its content is there once the change is accepted."""
_MOVE_STARTS = {f"{W}{end}RangeStart": f"{W}{end}" for end in ("moveFrom", "moveTo")}
_NOT_CONTENT = {f"{W}{name}" for name in ("pPr", "sdtPr", "sdtEndPr", "sectPr", "tcPr", "trPr", "tblPr", "tblPrEx")}
_NOT_CONTENT |= {"{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"}

_RUN_SETTINGS = f"{W}rPr"
_CHARACTERS = {f"{W}tab": " ", f"{W}ptab": " ", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
_TEXT, _INSTRUCTIONS = (f"{W}t", f"{W}delText"), (f"{W}instrText", f"{W}delInstrText")
NOTE_MARKS = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}
_SYMBOLS = {
    "Wingdings": {0xFC: "✓", 0xFB: "✗", 0xFE: "☑", 0xFD: "☒", 0xA8: "☐", 0x6F: "☐", 0xE0: "→", 0xE8: "→", 0xDF: "←"},
    "Wingdings 2": {0x50: "✓", 0x4F: "✗", 0x52: "☑", 0x54: "☒", 0xA3: "☐"},
    "Symbol": {0xA3: "≤", 0xB3: "≥", 0xB1: "±", 0xB4: "×", 0xB8: "÷", 0xB9: "≠", 0xB0: "°", 0xAE: "→", 0xB7: "•"},
}
_IN_SYMBOL_FONT = re.compile("[\uf020-\uf0ff]")
_EQUATION_PARTS = {"num": "({})", "den": "/({})", "sup": "^({})", "sub": "_({})", "d": "({})", "rad": "√({})"}
_PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b")
_EQUATION_NOTE = "Equations were written out on one line. Check them against the document."
_CONTENTS_STYLE = re.compile(r"toc (?:\d|heading)")
_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+"([^"]+)"')
PAGE_NUMBER = "\x01"
"""Stands for a number that differs from page to page. Like any control character, it is never written."""


@dataclass
class _Field:
    instruction: str = ""
    showing: bool = False


@dataclass
class Story:
    """Reads the paragraphs of one story in order, since a field or a change may run over several."""

    styles: WordStyles
    questions: QuestionCollector
    links: Mapping[str, Relation]
    note_spans: Callable[[str, str, When], list[Span]]
    title: str = ""
    """The words of the first paragraph in the Title style."""
    _looks: dict[Element, Look] = field(default_factory=dict)
    _boxes: list[tuple[Element, When]] = field(default_factory=list)
    """Text boxes that were met, to be read after their paragraph."""
    _contents: When = ()
    _fields: list[_Field] = field(default_factory=list)
    _change: tuple[str, int] | None = None
    _hidden: When = ()
    _move_names: dict[str, str] = field(default_factory=dict)
    _moves: dict[str, int] = field(default_factory=dict)

    def blocks(self, element: Element, when: When = ()) -> list[Block]:
        """The paragraphs and tables in an element of the story, to be shown where `when` holds."""
        outer, self._looks = self._looks, looks_in(element, self.styles)  # A note may refer to another.
        blocks, self._looks = list(self._blocks(element, when)), outer
        return blocks

    def _blocks(self, element: Element, when: When) -> Iterator[Block]:
        if element.tag == f"{W}p":
            yield self._paragraph(element, when)
            boxes, self._boxes = self._boxes, []
            for box, box_when in boxes:
                self.questions.note("text-box", "Text boxes were kept, each after the paragraph that it is tied to.")
                yield from self._blocks(box, box_when)
        elif element.tag == f"{W}tbl":
            yield self._table(element, when)
        elif element.tag == f"{W}altChunk":
            self.questions.note("object", "An inserted file was left out. Save the document in Word to include it.")
        elif element.tag in _MOVE_STARTS:
            self._start_move(element)
        elif element.tag not in _NOT_CONTENT:
            inner = self._tracked(element, when) if element.tag in TRACKED else when
            for child in element:
                yield from self._blocks(child, inner)

    def _paragraph(self, element: Element, when: When) -> Paragraph:
        settings = element[0] if len(element) and element[0].tag == f"{W}pPr" else None
        own = properties(settings)
        style = own.get("pStyle", "")
        shape, name = self.styles.inherited(style, "pPr") | own, self.styles.name(style)
        if _CONTENTS_STYLE.fullmatch(name):
            self._contents = self._contents or self.questions.left_out("contents", "The list of contents was left out")
            when += self._contents
        spans = tuple(self._spans(element, when))
        mark, ends = settings.find(_RUN_SETTINGS) if settings is not None and "rPr" in own else None, when
        for change in () if mark is None else mark.iterchildren(*TRACKED):
            ends = self._tracked(change, ends)
        is_emptied = spans and not plain_text(spans).strip()
        if is_emptied and is_on(self.styles.inherited(style, "rPr") | properties(mark), "vanish"):
            ends = self._as_hidden(ends)
        item = self.styles.item(shape)
        if item and isinstance(item.label, Series) and item.label.levels[item.depth].style not in KNOWN_STYLES:
            self.questions.note("numbering", "A list that is numbered in words or another script now reads 1, 2, 3.")
        if name == "title" and not self.title:
            self.title = " ".join(plain_text(spans).split())
        return Paragraph(spans, _heading_level(name, shape), item, ends, quoted=name.endswith("quote"))

    def _table(self, table: Element, when: When) -> Table:
        rows: list[Row] = []
        for row in _within(table, f"{W}tr"):
            settings, row_when = next(row.iterchildren(f"{W}trPr"), None), when
            for change in () if settings is None else settings.iterchildren(*TRACKED):
                row_when = self._tracked(change, row_when)
            skipped = whole_number(properties(settings).get("gridBefore"))
            check_size(1, skipped)
            cells: list[tuple[Block, ...]] = [()] * skipped
            for cell in _within(row, f"{W}tc"):
                merging = properties(next(cell.iterchildren(f"{W}tcPr"), None))
                content = tuple(self._blocks(cell, row_when))
                is_empty = not any(paragraph.spans for paragraph in paragraphs_in(content))
                if is_empty and merging.get("vMerge") in ("", "continue") and rows:
                    content = rows[-1].cells[len(cells)] if len(cells) < len(rows[-1].cells) else content
                elif is_empty and merging.get("hMerge") in ("", "continue") and cells:
                    content = cells[-1]
                columns = whole_number(merging.get("gridSpan"), 1)
                check_size(len(rows), len(cells) + columns)
                cells += [content] * max(columns, 1)
            rows.append(Row(tuple(cells), row_when))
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

    def _spans(self, parent: Element, when: When, link: str = "") -> Iterator[Span]:
        for child in parent:
            tag = str(child.tag)
            if tag == f"{W}r":
                yield from self._run(child, when, link)
            elif tag in TRACKED:
                yield from self._spans(child, self._tracked(child, when), link)
            elif tag in _MOVE_STARTS:
                self._start_move(child)
            elif tag == f"{W}hyperlink":
                address = self.links.get(child.get(f"{R}id", ""), Relation("", "")).target
                anchor = child.get(f"{W}anchor")
                yield from self._spans(child, when, f"{address}#{anchor}" if anchor else address)
            elif tag == f"{W}fldSimple":
                self._fields.append(_Field(child.get(f"{W}instr", ""), showing=True))
                yield from self._spans(child, when, link)
                del self._fields[-1:]
            elif tag.endswith("}oMath"):
                self.questions.note("equation", _EQUATION_NOTE)
                yield Span(_equation(child), when)
            elif tag not in _NOT_CONTENT:
                yield from self._spans(child, when, link)

    def _run(self, run: Element, when: When, link: str) -> Iterator[Span]:
        look = self._looks[run]
        when = self._as_hidden(when) if look.hidden else when
        for child in run:
            if (tag := str(child.tag)) == _RUN_SETTINGS:
                continue
            if tag in NOTE_MARKS:
                yield from self.note_spans(NOTE_MARKS[tag], child.get(f"{W}id", ""), when)
            elif (text := self._text(child, tag, when)) and (not self._fields or all(f.showing for f in self._fields)):
                for open_field in self._fields:
                    link = found[1] if (found := _HYPERLINK.match(open_field.instruction)) else link
                    text = PAGE_NUMBER if _PAGE_FIELD.match(open_field.instruction) else text
                if not text.isspace():
                    self._change = self._change if self._change and self._change[1] in dict(when) else None
                    self._hidden = self._hidden if look.hidden else ()
                if not text.isascii():
                    text = _IN_SYMBOL_FONT.sub(lambda found: self._symbol(look.font, ord(found[0])), text)
                yield Span(raised(text) if look.raised else text, when, look.bold, look.italic, look.struck, link=link)

    def _text(self, element: Element, tag: str, when: When) -> str:
        if tag in _TEXT:
            return element.text or ""
        if tag in _CHARACTERS:
            return _CHARACTERS[tag]
        if tag in _INSTRUCTIONS and self._fields:
            self._fields[-1].instruction += element.text or ""
        elif tag == f"{W}fldChar":
            return self._field_mark(element)
        elif tag == f"{W}sym":
            return self._symbol(element.get(f"{W}font", ""), int(element.get(f"{W}char", "0"), 16))
        elif tag == f"{W}ruby":
            return "".join(text.text or "" for text in element.iterfind(f"{W}rubyBase//{W}t"))
        elif tag.endswith(("}drawing", "}pict", "}object", "}AlternateContent")):
            return self._drawing(element[0] if tag.endswith("Content") and len(element) else element, when)
        return ""

    def _symbol(self, font: str, code: int) -> str:
        if not (known := _SYMBOLS.get(font, {}).get(code & 0xFF)):
            self.questions.note("symbol", "A character from a symbol font has no equal in text, and reads “(symbol)”.")
        return known or "(symbol)"

    def _field_mark(self, mark: Element) -> str:
        kind = mark.get(f"{W}fldCharType")
        if kind == "begin":
            self._fields.append(_Field())
            if (chosen := _form_value(mark)) is not None:
                self._fields[-1].showing = True
                return chosen
        elif kind == "separate" and self._fields:
            self._fields[-1].showing = True
        elif self._fields:
            self._fields.pop()
        return ""

    def _drawing(self, drawing: Element, when: When) -> str:
        if is_hidden := any(self._looks[own].hidden for own in (drawing, *drawing) if own.tag == f"{W}drawing"):
            when = self._as_hidden(when)
        boxes = list(drawing.iter(f"{W}txbxContent"))
        inner = {box for outer in boxes for box in outer.iterdescendants(f"{W}txbxContent")}
        self._boxes += [(box, when) for box in boxes if box not in inner]
        if watermark := " ".join(path.get("string", "") for path in drawing.iter("{*}textpath")).strip():
            return f" {watermark} "
        if next(drawing.iter("{*}chart", "{*}relIds", "{*}OLEObject"), None) is not None:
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


def _heading_level(style_name: str, shape: Properties) -> int:
    """1 for the title, 2 and up for headings, and 0 for any other paragraph."""
    named = _HEADING_STYLE.fullmatch(style_name)
    outline = whole_number(shape.get("outlineLvl"), int(named[1]) - 1 if named else 9)
    return 1 if style_name == "title" else outline + 2 if outline < 9 else 0


def _form_value(mark: Element) -> str | None:
    """The value of a tick box or a drop-down list, which is kept in its field's settings. None for other fields."""
    if (box := mark.find(f".//{W}checkBox")) is not None:
        state = properties(box)
        return "☒" if is_on(state, "checked" if "checked" in state else "default") else "☐"
    if (choices := mark.find(f".//{W}ddList")) is not None:
        entries = [entry.get(f"{W}val", "") for entry in choices.iter(f"{W}listEntry")]
        return "".join(entries[int(properties(choices).get("result", "0")) :][:1])
    return None


def _equation(element: Element) -> str:
    name = local_name(element)
    inside = element.text or "" if name == "t" else "".join(map(_equation, element))
    return inside and _EQUATION_PARTS.get(name, "{}").format(inside)
