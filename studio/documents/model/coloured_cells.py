"""Notes a document that says something by colour: by that alone, as a rota does, or by a legend."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import chain, dropwhile, islice
from typing import NamedTuple

from studio.documents.model.blocks import Block, Content, Paragraph, Table, plain_text
from studio.documents.model.merged_cells import HEADER, MergedCell, spread
from studio.documents.model.questions import QuestionCollector, paragraphs_in
from studio.wording import shortened

ROWS_JUDGED = 60
_COLOUR = (
    r"(?:(?:light |dark )?(?:red|amber|orange|yellow|green|blue|purple|pink|gr[ae]y)|"
    r"rot|gelb|grün|blau|grau|rouge|jaune|vert|bleu|gris|rojo|amarillo|verde|azul)"
)
_SHADED = rf"(?:{_COLOUR}|shaded|shading|highlighted|colou?red|greyed(?:[ -]out)?)"
_ABOUT_CELLS = re.compile(
    rf"(?i)\b(?:{_SHADED} (?:rows?|cells?|columns?|entries|shading|background)|(?:shaded|highlighted) (?:in )?{_COLOUR}"
    rf"|(?:rows?|cells?) (?:that are |marked |shown )?(?:in )?{_SHADED})\b"
)
_DEFINITION = re.compile(
    rf"(?i)(?:^|[.:;,(] ?)(?:{_SHADED} ?(?:=|:|[–—-] |means |indicates |shows |denotes )|"
    rf"(?:\w+ ){{1,3}}(?:marked|shown) (?:in )?{_COLOUR}\b)|^(?:colou?r )?(?:key|legende?|légende|leyenda)(?::|$)"
)
_ABOUT_LETTERS = re.compile(
    rf"(?i)\b(?:(?:marked|shown|printed|written|highlighted|text|wording|words|figures|amounts|items|changes)"
    rf"(?: are| is)? in {_COLOUR}\b(?! (?:tape|zones?|areas?|bins?))|{_COLOUR} (?:text|font|type|lettering)\b"
    rf"|{_COLOUR} (?:markiert|hinterlegt|gedruckt|hervorgehoben)"
    rf"|(?:surlign|indiqu|marqu|marcad|resaltad|text)\w* en {_COLOUR}\b)"
)
_EQUATION = re.compile(rf"(?i)\b{_SHADED} ?= ?[^\W\d]")
_NAMES_A_COLOUR = re.compile(rf"(?i){_COLOUR}")
_WORD_FOR_COLOUR = re.compile(rf"\b(?:{_SHADED}|key|l[eé]gende?|leyenda)\b")
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s|\n")


class Shade(NamedTuple):
    """How a cell looks."""

    has_text: bool = False
    fill: frozenset[str] = frozenset()


def note_colours(rows: Iterable[Sequence[Shade]], place: str, questions: QuestionCollector) -> None:
    """Stripes colour whole rows, and a form one column in one colour. Neither says anything."""
    worded = [row for row in islice(rows, ROWS_JUDGED) if any(cell.has_text for cell in row)]
    header, *body = list(dropwhile(lambda row: sum(cell.has_text for cell in row) < 2, worded)) or [()]
    own = [next(cell.fill for cell in row if cell.has_text) for row in body]
    columns: list[set[frozenset[str]]] = []
    for at in (at for at, cell in enumerate(header) if cell.has_text):
        cells = [(row[at] if at < len(row) else Shade(), fill) for row, fill in zip(body, own, strict=True)]
        if not any(cell.has_text for cell, _ in cells):
            columns.append({cell.fill if cell.fill != fill else frozenset() for cell, fill in cells})
    if any(len(fills) > 1 for fills in columns) and sum(bool(fill) for fills in columns for fill in fills) > 1:
        message = f"In {place}, some cells have only a colour, and now read as empty. Type in what each colour means."
        questions.note("colour", message)


def note_colours_in(
    rows: Sequence[Sequence[MergedCell[tuple[Block, ...]]]], place: str, questions: QuestionCollector
) -> None:
    """The same for a table of paragraphs."""
    if not any(cell.look - {HEADER} for row in rows[1:] for cell in row):
        return

    def shade(cell: MergedCell[tuple[Block, ...]]) -> MergedCell[Shade]:
        has_text = any(span.text.strip() for paragraph in paragraphs_in(cell.content) for span in paragraph.spans)
        return MergedCell(Shade(has_text, cell.look - {HEADER}), cell.columns, cell.rows)

    shades = spread([list(map(shade, row)) for row in rows], Shade())
    note_colours(shades, place, questions)
    record_shading(([cell.fill for cell in row if cell.has_text] for row in shades), questions)


def record_shading(rows: Iterable[Sequence[Hashable]], questions: QuestionCollector) -> None:
    """`rows` has the fills of the cells that have text. Titles, and rows that look like the header, do not count."""
    looks = [tuple(row[:1] if len(set(row)) == 1 else row) for row in rows if len(row) > 1]
    body = [look for look in looks[1:] if look != looks[0] or not any(look)]
    if any(map(any, body)):
        questions.shading.add(body[2:] != body[:-2] or (len(body) < 4 and len(set(body)) > 1))


def note_legend(content: Content, questions: QuestionCollector) -> None:
    """Colours are mostly for show, so it takes the document's own word that they mean something."""
    lines = list(_lines(content))
    # Searching each distinct word once is several times quicker than searching all the text.
    telling = set(filter(_WORD_FOR_COLOUR.search, set(" ".join(chain.from_iterable(lines)).lower().split())))
    lines = [line for line in lines if not telling.isdisjoint(" ".join(line).lower().split())] if telling else []
    # “Red: act today” may be about something else, or about cells that say “Red”.
    is_spelled_out = any(_NAMES_A_COLOUR.fullmatch(text) for line in lines if len(line) > 2 for text in line)
    patterns = [_ABOUT_LETTERS, *[_ABOUT_CELLS] * bool(questions.shading)]
    if not is_spelled_out:
        patterns += [_EQUATION, *[_DEFINITION] * (True in questions.shading)]
    texts = dict.fromkeys(
        text for line in lines for text in ([": ".join(dict.fromkeys(line))] if len(line) < 3 else line)
    )
    for sentence in _SENTENCE_BREAK.split("\n".join(texts)):
        if any(pattern.search(sentence) for pattern in patterns):
            message = (
                f"It says “{shortened(sentence, 100)}”, but colours are not kept. "
                "Type what its colour means beside each thing that has one."
            )
            questions.note("colour", message, sentence)
            return


def _lines(content: Content) -> Iterator[list[str]]:
    """The texts of each paragraph and row."""
    for sheet in content.sheets:
        rows = () if sheet.when else sheet.rows.values()
        yield from ([text for text in row.values() if text and isinstance(text, str)] for row in rows)
    for block in (*content.margins, *content.blocks, *(each for sheet in content.sheets for each in sheet.remarks)):
        if isinstance(block, Paragraph):
            yield [plain_text(block.spans).strip()]
        elif isinstance(block, Table):
            for row in block.rows:
                texts = (" ".join(plain_text(each.spans) for each in paragraphs_in(cell)) for cell in row.cells)
                yield list(filter(None, map(str.strip, texts)))
