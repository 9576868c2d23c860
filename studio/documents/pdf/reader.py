"""Imports a PDF, by working out paragraphs, headings and tables from where its words lie."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from pypdfium2 import PdfMatrix  # type: ignore[import-untyped]

from studio.documents.model.blocks import Block, Content, Paragraph, Span
from studio.documents.model.failures import DamagedError
from studio.documents.model.questions import QuestionCollector
from studio.documents.pdf.annotations import Annotation, AnnotationKind
from studio.documents.pdf.document import OpenPage, opened, pages_of, structure_of
from studio.documents.pdf.drawing import Cover, touch
from studio.documents.pdf.footnotes import with_footnotes_joined
from studio.documents.pdf.fragments import PageText
from studio.documents.pdf.glyphs import words_round
from studio.documents.pdf.hidden import Visibility
from studio.documents.pdf.hyphens import Hyphens
from studio.documents.pdf.layout import (
    UNREADABLE,
    Fragment,
    Page,
    PlacedTable,
    TableOrText,
    TextLine,
    by_fragment,
    lines_of,
)
from studio.documents.pdf.margins import PAGE_NUMBER, take_margins
from studio.documents.pdf.order import passages_of
from studio.documents.pdf.paragraphs import Flow, body_size
from studio.documents.pdf.tables.page_breaks import join_tables
from studio.documents.pdf.tables.ruled import frames_on, ruled_table
from studio.documents.pdf.tables.tagged import Tags
from studio.documents.pdf.words import turned
from studio.documents.zips import RefusedError
from studio.progress import Progress, reported
from studio.wording import listed

MOST_PAGES = 5_000

_LONGEST_STAMP, _MOST_FILLS = 100, 1_000
_MOST_PAGES_NAMED = 12
_ODD_LAYOUT = (ArithmeticError, LookupError, ValueError, RecursionError)
"""What a page that is laid out as no other could make our own reckoning raise."""


@dataclass
class _Sheet:
    """A page, with what else was found on it."""

    page: Page
    visibility: Visibility
    notes: list[Annotation]
    is_unread: bool = False
    has_drawn_ticks: bool = False
    has_equation: bool = False
    first_guess: str = ""
    """The words round the first character that the file gives no text for, and that was read by its code."""
    is_odd: bool = False
    """Whether its tables or its order could not be worked out."""


def convert(data: bytes, asker: QuestionCollector, progress: Progress) -> Content:
    """A PDF's text and tables."""
    sheets = _read(data, asker, progress)
    if all(sheet.is_unread for sheet in sheets):
        raise DamagedError
    if all(_is_scan(sheet) or not sheet.page.fragments for sheet in sheets):
        raise RefusedError(
            "has no text, only pictures of pages, as a scan does. Import the document that it was made from, "
            "or open it in Word, which recognises the text, and save it as .docx"
        )
    asker.note("layout", "A PDF records only where its words lie. Check its tables and columns in the result.")
    _note_what_was_not_read(sheets, asker)
    pages = [sheet.page for sheet in sheets]
    margins = take_margins(pages, body_size(pages), progress)
    passages = []
    for done, sheet in enumerate(sheets):
        progress("Finding tables", done, len(sheets))
        passages.append(_passages(sheet))
    odd = "The layout of {} could not be worked out. Check the order of the words there."
    _note_pages(sheets, asker, "table", lambda sheet: sheet.is_odd, odd)
    flow = Flow(Hyphens(_texts(passages, progress)), body_size(pages), asker)
    join_tables(passages, asker, progress)
    for number, sheet in enumerate(sheets, 1):
        progress("Joining lines", number - 1, len(sheets))
        flow.start_page()
        flow.add_asides(sheet.page.headers)
        for passage in passages[number - 1]:
            if isinstance(passage, PlacedTable):
                flow.add_table(passage)
                asker.shading.add(False)  # Its fills are not read, so it may have some.
            else:
                flow.add_text(passage)
        flow.add_asides(sheet.page.footers)
        if sheet.notes:
            flow.add_notes(_loose_notes(sheet.notes, number, asker))
    return Content(tuple(flow.blocks(progress)), tuple(_margin(line, flow, asker) for line in margins))


def _read(data: bytes, asker: QuestionCollector, progress: Progress) -> list[_Sheet]:
    sheets = []
    with opened(data) as document:
        if len(document) > MOST_PAGES:
            raise RefusedError(f"has more than {MOST_PAGES:,} pages, which is the limit. Split it into smaller files")
        for number, open_page in enumerate(pages_of(document, structure_of(data))):
            progress("Reading pages", number, len(document))
            sheet = _Sheet(Page([], {}, 0, 0, 1), Visibility(set(), 0, False, False), [], is_unread=True)
            with asker.reading(f"Page {number + 1}"), open_page() as page:
                sheet = _read_page(page)
                if page.has_restored_text:
                    asker.restored.append(page.text_page.get_text_range())
            sheets.append(sheet)
    return sheets


def _read_page(source: OpenPage) -> _Sheet:
    tags = Tags(source.page)
    text = PageText(source, tags)
    fragments = list(text.fragments())
    angles = Counter(fragment.angle for fragment in fragments if fragment.text)
    angle, box = max(angles, key=angles.__getitem__, default=0), source.page.get_bbox()
    bottom, top = sorted((turned(box[0], box[1], angle)[1], turned(box[2], box[3], angle)[1]))
    page = Page(fragments, {}, angle, bottom, max(top, bottom + 1))
    sheet = _Sheet(
        page, source.visibility, text.loose_notes, has_drawn_ticks=text.drawn_ticks > 0, has_equation=text.has_equation
    )
    sheet.first_guess = text.first_guess
    turn = PdfMatrix().rotate(angle).mirror(text.is_mirrored, False)
    try:
        for frame in frames_on(source.drawing, turn):
            if table := ruled_table(frame, [fragment for fragment in fragments if fragment not in page.tables], turn):
                page.tables |= by_fragment([table])
        page.tables |= by_fragment(tags.tables([fragment for fragment in fragments if fragment not in page.tables]))
    except _ODD_LAYOUT:
        sheet.is_odd = True
    page.fragments = with_footnotes_joined(page)
    if fills := [cover for cover in reversed(source.drawing.covers[-_MOST_FILLS:]) if cover.colour]:
        for table in {id(table): table for table in page.tables.values()}.values():
            for row in table.rows:
                _mark_fill([fragment for cell in row for fragment in cell], fills)
    return sheet


def _mark_fill(row: list[Fragment], fills: list[Cover]) -> None:
    """Gives a row the colour that lies behind both its ends. `fills` has the uppermost first."""
    points = [(x + 1, y + 1, x + 1, y + 1) for x, y in (fragment.origin for fragment in row[:1] + row[-1:])]
    colours = {next((fill.colour for fill in fills if touch(point, fill.box)), None) for point in points}
    if len(colours) == 1 and (colour := colours.pop()):
        for fragment in row:
            fragment.fill = bytes(colour).hex()


def _passages(sheet: _Sheet) -> list[TableOrText]:
    try:
        return passages_of(sheet.page)
    except _ODD_LAYOUT:
        sheet.is_odd = True
        return [list(lines_of(sheet.page.fragments))]


def _texts(pages: list[list[TableOrText]], progress: Progress) -> Iterator[str]:
    for passage in (passage for page in reported(pages, "Finding broken words", progress, 50) for passage in page):
        if isinstance(passage, PlacedTable):
            yield from (fragment.text for row in passage.rows for cell in row for fragment in cell)
        else:
            yield from (line.text for line in passage if line.text)


def _note_what_was_not_read(sheets: list[_Sheet], asker: QuestionCollector) -> None:
    note = partial(_note_pages, sheets, asker)
    note("scan", _is_scan, "There are only pictures on {}, so what they show was not read.")
    note(
        "picture",
        lambda sheet: sheet.visibility.pictured > 0 and not _is_scan(sheet),
        "Pictures on {} were left out. Type in any words or figures that they show.",
    )
    if any(sheet.visibility.is_recognised for sheet in sheets):
        asker.note("scan", "The text was recognised from a scan. Check its figures against the original.")
    note(
        "symbol",
        lambda sheet: sheet.has_drawn_ticks,
        "Ticks, crosses or boxes on {} are drawings, and were read by shape. Check them.",
    )
    note(
        "equation",
        lambda sheet: sheet.has_equation,
        "An equation on {} may have lost its layout. Check it, above all any fraction.",
    )
    lines = (line for sheet in sheets if _has_unreadable(sheet) for line in lines_of(sheet.page.fragments))
    shown = ("".join(piece.text for piece in line.pieces if not piece.hidden) for line in lines)
    place = next((words_round(text, text.index(UNREADABLE)) for text in shown if UNREADABLE in text), "")
    unknown = "The file does not say what some characters on {} are."
    note("symbol", _has_unreadable, f"{unknown} Each shows as {UNREADABLE}{f', as in “{place}”' * bool(place)}.")
    guess = next((sheet.first_guess for sheet in sheets if sheet.first_guess), "")
    note("symbol", lambda sheet: bool(sheet.first_guess), f"{unknown} Check the guesses, as in “{guess}”.")


def _has_unreadable(sheet: _Sheet) -> bool:
    return any(UNREADABLE in fragment.text for fragment in sheet.page.fragments)


def _note_pages(
    sheets: list[_Sheet], asker: QuestionCollector, kind: str, applies: Callable[[_Sheet], bool], message: str
) -> None:
    """Adds a note, if it applies to any page. Words such as `pages 2 and 5` take the place of its braces."""
    if numbers := [str(number) for number, sheet in enumerate(sheets, 1) if applies(sheet)]:
        pages = f"page{'s' * (len(numbers) > 1)} {listed(numbers, _MOST_PAGES_NAMED)}"
        asker.note(kind, message.replace("{}", pages, 1), " ".join(numbers))


def _is_scan(sheet: _Sheet) -> bool:
    """Whether a page is only a picture. A scanner may stamp a page number, a date or its own name on the picture."""
    if not sheet.visibility.pictured:
        return False
    lines = [line for line in lines_of(sheet.page.fragments) if line.text]
    if sheet.visibility.pictured > 0.5 and not sheet.visibility.is_recognised:
        return len(lines) <= 2 and sum(len(line.text) for line in lines) < _LONGEST_STAMP
    return all(PAGE_NUMBER.fullmatch(line.text) for line in lines)


def _margin(line: TextLine, flow: Flow, asker: QuestionCollector) -> Paragraph:
    kept = asker.kept("page-header", "A page header or footer was kept, at the top") if line.text else ()
    return Paragraph(tuple(span._replace(when=kept + span.when, bold=False) for span in flow.spans([line])))


def _loose_notes(notes: list[Annotation], page: int, asker: QuestionCollector) -> Iterator[Block]:
    for note in notes:
        if note.kind is AnnotationKind.COMMENT:
            when = asker.left_out("comment", f"A comment on page {page} was left out")
        elif note.kind is AnnotationKind.HIDDEN_FIELD:
            when = asker.left_out("hidden-text", f"A hidden form field on page {page} was left out")
        elif note.kind in (AnnotationKind.FIELD, AnnotationKind.TICK_BOX):
            when = asker.kept("form-field", f"A form field on page {page} was kept")
        else:
            continue
        yield Paragraph((Span(note.labelled, when),))
