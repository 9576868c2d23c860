"""PDFs: `convert` works out paragraphs, headings and tables from placed lines, and `inspect` gives every word."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from pypdfium2 import PdfMatrix  # type: ignore[import-untyped]

from studio.documents.model.blocks import Block, Content, Paragraph, Span
from studio.documents.model.hidden import EmbeddedFile, Found, HiddenContent, HiddenKind, Passage
from studio.documents.model.questions import QuestionCollector
from studio.documents.office.containers import ReadLimit
from studio.documents.pdf.document import Annotation, OpenPage, opened, pages_of
from studio.documents.pdf.drawing import Drawing
from studio.documents.pdf.fragments import PageText
from studio.documents.pdf.hidden import Visibility
from studio.documents.pdf.layout import Fragment, PlacedTable, TextLine, lines_of
from studio.documents.pdf.paragraphs import paragraphs, table_of
from studio.documents.pdf.tables.page_breaks import join_tables
from studio.documents.pdf.tables.ruled import frames_on, ruled_table
from studio.documents.pdf.tables.tagged import Tags
from studio.documents.pdf.tables.unruled import unruled_tables
from studio.documents.zips import RefusedError
from studio.progress import Progress
from studio.wording import counted, listed

MOST_PAGES = 5_000

_LONGEST_STAMP = 100
_PAGE_NUMBER = re.compile(r"\W*(?:page|seite|pagina|página|p\.)?\s*\d+(?:\s*(?:of|/|von|sur|de)\s*\d+)?\W*", re.I)


@dataclass
class _Page:
    fragments: list[Fragment]
    tables: dict[Fragment, PlacedTable]
    """The tables that ruling lines or tags mark, by each of their fragments."""
    visibility: Visibility
    annotations: list[Annotation]

    @property
    def lines(self) -> list[TextLine]:
        return list(lines_of(self.fragments))

    def passages(self) -> Iterator[PlacedTable | list[TextLine]]:
        """Tables and running text, in order. Ask once the page header is gone, which could pass for a row."""
        tables = dict(self.tables)
        for is_taken, fragments in groupby(self.fragments, self.tables.__contains__):
            if not is_taken:
                tables |= _by_fragment(PlacedTable(rows, is_certain=False) for rows in unruled_tables(list(fragments)))
        given: set[PlacedTable] = set()
        for table, fragments in groupby(self.fragments, tables.get):
            if not table:
                yield list(lines_of(fragments))
            elif table not in given:
                given.add(table)
                yield table


def inspect(data: bytes, allowance: ReadLimit) -> Iterator[Found | EmbeddedFile]:
    """Every word of a PDF, what is out of sight in it, and the files attached to it."""
    found: list[Found | EmbeddedFile] = []  # Gathered first, since an attached PDF cannot be opened while this one is.
    hiding, notes = [], Counter[str]()
    with opened(data) as document:
        for number, page in enumerate(pages_of(document), 1):
            text = page.text_page.get_text_range().replace("\r\n", "\n")
            allowance.spend(len(text))
            with_notes = "\n".join([text, *(note.text for note in page.annotations)])
            found.append(Passage(f"page {number}", with_notes, is_page=True))
            hiding += [str(number)] if page.visibility.unseen else []
            notes.update(note.kind for note in page.annotations)
        for attached in map(document.get_attachment, range(document.count_attachments())):
            found.append(EmbeddedFile(attached.get_name(), content := bytes(attached.get_data())))
            allowance.spend(len(content))
    yield from found
    if hiding:
        pages = "pages" if len(hiding) > 1 else "page"
        yield HiddenContent(HiddenKind.TEXT, f"invisible, tiny or covered text on {pages} {listed(hiding)}")
    if notes["hidden field"]:
        yield HiddenContent(HiddenKind.TEXT, counted(notes["hidden field"], "hidden form field"))
    if notes["comment"]:
        yield HiddenContent(HiddenKind.COMMENTS, counted(notes["comment"], "comment"))


def convert(data: bytes, asker: QuestionCollector, progress: Progress) -> Content:
    """A PDF's text and tables."""
    pages = _pages(data, progress)
    if all(_is_scan(page) or not page.fragments for page in pages):
        raise RefusedError(
            "has no text, only pictures of pages, as a scan does. Import the document that it was made from, "
            "or open it in Word, which recognises the text, and save it as .docx"
        )
    asker.note("layout", "A PDF records only where its words lie. Check its tables and columns in the result.")
    if scans := [str(number) for number, page in enumerate(pages, 1) if _is_scan(page)]:
        asker.note("scan", f"These pages are pictures, so what they show was not read: {listed(scans, 12)}.")
    elif any(page.visibility.pictured for page in pages):
        asker.note("picture", "Pictures were left out.")
    if any(page.visibility.is_recognised for page in pages):
        asker.note("scan", "The text was recognised from a scan. Check its figures against the original.")
    margins = [
        Paragraph((Span(text, asker.kept("page-header", "A page header or footer was kept, at the top")),))
        for text in _take_margins(pages)
    ]
    return Content(tuple(_blocks(pages, asker, progress)), tuple(margins))


def _is_scan(page: _Page) -> bool:
    """Whether a page is only a picture. A scanner may stamp a page number, a date or its own name on the picture."""
    if page.visibility.pictured > 0.5 and not page.visibility.is_recognised:
        return len(page.lines) <= 2 and sum(len(line.text) for line in page.lines) < _LONGEST_STAMP
    return bool(page.visibility.pictured) and all(_PAGE_NUMBER.fullmatch(line.text) for line in page.lines)


def _pages(data: bytes, progress: Progress) -> list[_Page]:
    pages = []
    with opened(data) as document:
        if len(document) > MOST_PAGES:
            raise RefusedError(f"has more than {MOST_PAGES:,} pages, which is the limit. Split it into smaller files")
        for number, page in enumerate(pages_of(document)):
            progress("Reading pages", number, len(document))
            pages.append(_read_page(page))
    return pages


def _read_page(source: OpenPage) -> _Page:
    tags = Tags(source.page)
    fragments = list(PageText(source.text_page, source.visibility.unseen, source.drawing, tags.cells).fragments())
    tables = _ruled_tables(source.drawing, fragments)
    tables |= _by_fragment(tags.tables([fragment for fragment in fragments if fragment not in tables]))
    return _Page(fragments, tables, source.visibility, source.annotations)


def _ruled_tables(drawing: Drawing, fragments: list[Fragment]) -> dict[Fragment, PlacedTable]:
    angles = Counter(round(math.degrees(fragment.angle)) for fragment in fragments)
    turn = PdfMatrix().rotate(max(angles, key=angles.__getitem__, default=0))
    tables: dict[Fragment, PlacedTable] = {}
    for frame in frames_on(drawing, turn):
        if table := ruled_table(frame, [fragment for fragment in fragments if fragment not in tables], turn):
            tables |= _by_fragment([table])
    return tables


def _by_fragment(tables: Iterable[PlacedTable]) -> dict[Fragment, PlacedTable]:
    return {fragment: table for table in tables for row in table.rows for cell in row for fragment in cell}


def _take_margins(pages: list[_Page]) -> list[str]:
    """Removes lines that stand at the same height on most pages, and gives each once, bar mere page numbers."""

    def key(line: TextLine, page: int) -> tuple[str, int]:
        is_number = _PAGE_NUMBER.fullmatch(line.text)
        return "" if is_number else re.sub(rf"(?i)\bpage {page}(?: of \d+)?\b", "", line.text), round(line.baseline)

    def is_apart(line: TextLine, lines: list[TextLine]) -> bool:
        """Whether a line stands clear of the rest, as the repeated first row of a table does not."""
        return all(
            not 0.5 < abs(other.baseline - line.baseline) < (3 if line.wide_gaps and other.wide_gaps else 2) * line.size
            for other in lines
        )

    edges = []
    for number, page in enumerate(pages, 1):
        ordered = sorted(page.lines, key=lambda line: line.baseline)
        outer = [line for line in [*ordered[:1], *ordered[-1:]] if line.fragments[0] not in page.tables]
        edges.append({line: key(line, number) for line in outer if line.text and is_apart(line, ordered)})
    counts = Counter(found for edge in edges for found in set(edge.values()))
    repeated = [found for found, count in counts.items() if count > max(len(pages) / 2, 1)]
    for page, edge in zip(pages, edges, strict=True):
        taken = {fragment for line, found in edge.items() if found in repeated for fragment in line.fragments}
        page.fragments = [fragment for fragment in page.fragments if fragment not in taken]
    return sorted({text.strip() for text, _ in repeated if text.strip()})


def _blocks(pages: list[_Page], asker: QuestionCollector, progress: Progress) -> Iterator[Block]:
    heading_sizes, passages = _heading_sizes(pages), []
    for done, page in enumerate(pages):
        progress("Finding tables", done, len(pages))
        passages.append(list(page.passages()))
    join_tables(passages, asker)
    for number, page in enumerate(pages, 1):
        for passage in passages[number - 1]:
            if isinstance(passage, PlacedTable):
                yield table_of(passage.rows, asker)
            else:
                yield from paragraphs(passage, heading_sizes, asker)
        for kind, ask, question, subject in (
            ("comment", asker.left_out, "comment", f"A comment on page {number} was left out"),
            ("field", asker.kept, "form-field", f"A form field on page {number} was kept"),
            ("hidden field", asker.left_out, "hidden-text", f"A hidden form field on page {number} was left out"),
        ):
            notes = (note.text for note in page.annotations if note.kind == kind)
            yield from (Paragraph((Span(text, ask(question, subject)),)) for text in notes)


def _heading_sizes(pages: list[_Page]) -> list[float]:
    """The type sizes that stand out from the running text, the largest first."""
    sizes: Counter[float] = Counter()
    for fragment in (fragment for page in pages for fragment in page.fragments):
        sizes[fragment.size] += len(fragment.text)
    usual = max(sizes, key=sizes.__getitem__, default=0)
    return sorted((size for size in sizes if size > usual * 1.12), reverse=True)
