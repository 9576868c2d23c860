"""Word documents, read from their XML: converters drop the numbers, changes and hidden text that matter here."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from studio.documents.docx.hidden import Properties, is_on, properties
from studio.documents.docx.runs import MOVE_STARTS, NOT_CONTENT, PAGE_NUMBER, TRACKED, TextReader
from studio.documents.docx.styles import WordStyles, whole
from studio.documents.model.blocks import Block, Content, Paragraph, Row, Series, Span, Table, When, plain_text
from studio.documents.model.merged_cells import check_size
from studio.documents.model.numbering import KNOWN_STYLES
from studio.documents.model.questions import QuestionCollector, paragraphs_in
from studio.documents.office.containers import OfficeParts
from studio.documents.office.relations import Element, R, W, related, relations, tree
from studio.progress import Progress

_PAGE_NUMBERS = re.compile(
    rf"(?i)[ |–-]*(?:\b(?:page|seite|pagina|página)\s*)?{PAGE_NUMBER}(?:\s*(?:\w{{2,3}}|/)\s*{PAGE_NUMBER})?[ |–-]*"
)


def read_word(data: bytes, asker: QuestionCollector, progress: Progress) -> Content:
    return _File(OfficeParts(data), asker).content(progress)


class _File:
    def __init__(self, parts: OfficeParts, asker: QuestionCollector) -> None:
        self.parts, self.asker = parts, asker
        self._main = related(parts, "", "officeDocument")
        self.styles = WordStyles(*(tree(parts, related(parts, self._main, kind)) for kind in ("styles", "numbering")))
        self.title = ""
        self._counts: Counter[str] = Counter()
        self._notes: dict[tuple[str, str], tuple[_Story, Element]] = {}
        for kind in ("footnote", "endnote", "comment"):
            part = related(parts, self._main, f"{kind}s")
            story = _Story(self, part)
            self._notes |= {(kind, note.get(f"{W}id", "")): (story, note) for note in tree(parts, part)}

    def content(self, progress: Progress) -> Content:
        document = tree(self.parts, self._main)
        body = document.find(f"{W}body")
        if body is None:
            raise ValueError("No body")
        blocks: list[Block] = []
        story, total = _Story(self, self._main), len(body)
        for number, element in enumerate(body):
            if number % 100 == 0:
                progress("Reading the document", number, total)
            blocks += story.blocks(element, ())
        if next(body.iter(f"{W}pPrChange", f"{W}rPrChange", f"{W}cellIns", f"{W}cellDel"), None) is not None:
            self.asker.note("tracked-layout", "Tracked changes to formatting, numbering or columns are read as made.")
        unanchored = [key for key in self._notes if key[0] == "comment"]
        blocks += [Paragraph(tuple(self.note_spans(*key, ()))) for key in unanchored]
        return Content(tuple(blocks), self._margins(body), title=self.title)

    def note_spans(self, kind: str, note_id: str, when: When) -> list[Span]:
        """A note goes where its mark is, so that it stays with its paragraph however the document is split."""
        if (kind, note_id) not in self._notes:
            return []
        story, note = self._notes.pop((kind, note_id))
        self._counts[kind] += 1
        label = f"{kind.capitalize()} {self._counts[kind]}"
        if kind == "comment":
            author = note.get(f"{W}author")
            label = "Comment"
            when += self.asker.left_out("comment", f"A comment{f' by {author}' if author else ''} was left out")
        else:
            self.asker.note("footnote", f"{kind.capitalize()}s were kept, in brackets where their marks stood.")
        paragraphs = paragraphs_in(story.blocks(note, when))
        spans = [span for paragraph in paragraphs for span in (Span(" ", when), *paragraph.spans)]
        return [Span(f" ({label}:", when), *spans, Span(")", when)]

    def _margins(self, body: Element) -> tuple[Paragraph, ...]:
        links = relations(self.parts, self._main)
        settings = properties(tree(self.parts, related(self.parts, self._main, "settings")))
        has_first_page = any(is_on(properties(section), "titlePg") for section in body.iter(f"{W}sectPr"))
        in_use = {"first": has_first_page, "even": is_on(settings, "evenAndOddHeaders")}
        margins: dict[str, Paragraph] = {}
        for reference in body.iter(f"{W}headerReference", f"{W}footerReference"):
            link = links.pop(reference.get(f"{R}id", ""), None)
            if not link or not in_use.get(reference.get(f"{W}type", ""), True):
                continue
            for paragraph in paragraphs_in(_Story(self, link.target).blocks(tree(self.parts, link.target), ())):
                spans = _without_page_numbers(paragraph.spans)
                if (text := "".join(span.text for span in spans).strip()) and text not in margins:
                    when = self.asker.kept(f"page-{link.kind}", f"A page {link.kind} was kept, at the top")
                    margins[text] = Paragraph(tuple(span._replace(when=when + span.when) for span in spans))
        return tuple(margins.values())


def _without_page_numbers(spans: tuple[Span, ...]) -> list[Span]:
    runs = groupby(spans, lambda span: span.when)
    return [Span(_PAGE_NUMBERS.sub(" ", "".join(span.text for span in run)), when) for when, run in runs]


class _Story:
    """The body, a page header or the footnotes: text that flows by itself."""

    def __init__(self, file: _File, part: str) -> None:
        self._file, self._styles = file, file.styles
        self._text = TextReader(file.styles, file.asker, relations(file.parts, part), file.note_spans)
        self._contents: When = ()

    def blocks(self, element: Element, when: When) -> Iterator[Block]:
        if element.tag == f"{W}p":
            yield self._paragraph(element, when)
            boxes, self._text.boxes = self._text.boxes, []
            for box, box_when in boxes:
                self._file.asker.note("text-box", "Text boxes were kept, each after the paragraph that it is tied to.")
                yield from self.blocks(box, box_when)
        elif element.tag == f"{W}tbl":
            yield self._table(element, when)
        elif element.tag == f"{W}altChunk":
            self._file.asker.note("object", "An inserted file was left out. Save the document in Word to include it.")
        elif element.tag in MOVE_STARTS:
            self._text.start_move(element)
        elif element.tag not in NOT_CONTENT:
            inner = self._text.tracked(element, when) if element.tag in TRACKED else when
            for child in element:
                yield from self.blocks(child, inner)

    def _paragraph(self, element: Element, when: When) -> Paragraph:
        settings = element[0] if len(element) and element[0].tag == f"{W}pPr" else None
        own = properties(settings)
        style = own.get("pStyle", "")
        shape, name = self._styles.inherited(style, "pPr") | own, self._styles.name(style)
        if re.fullmatch(r"toc (?:\d|heading)", name):
            self._contents = self._contents or self._file.asker.left_out(
                "contents", "The list of contents was left out"
            )
            when += self._contents
        look = self._styles.inherited(style, "rPr")
        spans = tuple(self._text.spans(element, look, when))
        mark, ends = None if settings is None else settings.find(f"{W}rPr"), when
        for change in () if mark is None else mark.iterchildren(*TRACKED):
            ends = self._text.tracked(change, ends)
        if spans and is_on(look | properties(mark), "vanish") and not plain_text(spans).strip():
            ends = self._text.hidden(ends)
        item = self._styles.item(shape)
        if item and isinstance(item.label, Series) and item.label.levels[item.depth].style not in KNOWN_STYLES:
            self._file.asker.note("numbering", "A list that is numbered in words or another script now reads 1, 2, 3.")
        if name == "title" and not self._file.title:
            self._file.title = " ".join(plain_text(spans).split())
        return Paragraph(spans, _heading_level(name, shape), item, ends, quoted=name.endswith("quote"))

    def _table(self, table: Element, when: When) -> Table:
        rows: list[Row] = []
        for row in _within(table, f"{W}tr"):
            settings, row_when = row.find(f"{W}trPr"), when
            for change in () if settings is None else settings.iterchildren(*TRACKED):
                row_when = self._text.tracked(change, row_when)
            skipped = whole(properties(settings).get("gridBefore"))
            check_size(1, skipped)
            cells: list[tuple[Block, ...]] = [()] * skipped
            for cell in _within(row, f"{W}tc"):
                merging = properties(cell.find(f"{W}tcPr"))
                content = tuple(self.blocks(cell, row_when))
                is_empty = not any(paragraph.spans for paragraph in paragraphs_in(content))
                if is_empty and merging.get("vMerge") in ("", "continue") and rows:
                    content = rows[-1].cells[len(cells)] if len(cells) < len(rows[-1].cells) else content
                elif is_empty and merging.get("hMerge") in ("", "continue") and cells:
                    content = cells[-1]
                columns = whole(merging.get("gridSpan"), 1)
                check_size(len(rows), len(cells) + columns)
                cells += [content] * max(columns, 1)
            rows.append(Row(tuple(cells), row_when))
        return Table(tuple(rows))


def _within(parent: Element, tag: str) -> Iterator[Element]:
    """Rows and cells may be wrapped in content controls."""
    for child in parent:
        if child.tag not in NOT_CONTENT:
            yield from [child] if child.tag == tag else _within(child, tag)


def _heading_level(style_name: str, shape: Properties) -> int:
    """Counted from 2, below the title."""
    named = re.fullmatch(r"heading ?([1-9])", style_name)
    outline = whole(shape.get("outlineLvl"), int(named[1]) - 1 if named else 9)
    return 1 if style_name == "title" else outline + 2 if outline < 9 else 0
