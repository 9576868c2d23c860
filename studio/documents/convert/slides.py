"""PowerPoint decks: a heading for each slide, with its text and tables in reading order."""

import io
from collections.abc import Iterator
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from studio.documents.convert.asking import Asker
from studio.documents.convert.inline import raised
from studio.documents.convert.model import BULLET, Block, Content, Item, Paragraph, Span, Table, When
from studio.documents.convert.numbering import spelled
from studio.documents.convert.tables import Placed, laid_out
from studio.documents.inspection.containers import Parts
from studio.documents.inspection.ooxml import relations, tree
from studio.documents.inspection.unseen.shapes import is_hidden
from studio.progress import Progress

_NUMBER_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def read_slides(data: bytes, asker: Asker, progress: Progress) -> Content:
    parts = Parts(data)
    for name in parts.names:  # python-pptx would unpack every part whatever its size.
        parts.read(name)
    deck, parts = Presentation(io.BytesIO(data)), Parts(data)
    # Asking for `slides` renames the parts, so their names in the file are taken first.
    names = {
        link.target_part: link.target_part.partname[1:] for link in deck.part.rels.values() if not link.is_external
    }
    blocks: list[Block] = []
    for number, slide in enumerate(deck.slides, 1):
        progress("Reading slides", number, len(deck.slides))
        is_skipped = slide.element.get("show") in ("0", "false")
        when = asker.left_out("hidden-slide", f"The hidden slide {number} was left out") if is_skipped else ()
        title = slide.shapes.title
        has_title = title is not None and title.text_frame.text.strip() and not is_hidden(title.element, deck.element)
        blocks.append(Paragraph((Span(title.text_frame.text if has_title else f"Slide {number}", when),), heading=2))
        blocks += _shapes([shape for shape in slide.shapes if not has_title or shape != title], deck, asker, when)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None and notes.text.strip():
            left_out = asker.left_out("speaker-notes", f"The speaker’s notes on slide {number} were left out")
            blocks += _paragraphs(notes, when + left_out)
        for link in relations(parts, names[slide.part]).values():
            for comment in tree(parts, link.target) if link.kind == "comments" else ():
                text = " ".join(run.text or "" for run in comment.iter("{*}text", "{*}t"))
                left_out = asker.left_out("comment", f"A comment on slide {number} was left out")
                blocks.append(Paragraph((Span(f"Comment: {text}", when + left_out),)))
    return Content(tuple(blocks))


def _shapes(shapes: list[Any], deck: Any, asker: Asker, outer: When) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        kind = shape.placeholder_format.type if shape.is_placeholder else None
        when = outer
        if is_hidden(shape.element, deck.element):
            when += asker.left_out("hidden-text", "Text that does not show on its slide was left out")
        if isinstance(shape, GroupShape):
            yield from _shapes(list(shape.shapes), deck, asker, when)
        elif shape.has_text_frame:
            if kind != PP_PLACEHOLDER.SLIDE_NUMBER:
                yield from _paragraphs(shape.text_frame, when, bulleted=kind in _BULLETED)
        elif getattr(shape, "has_table", False):
            yield Table(laid_out([[_cell(c, when) for c in row.cells if not c.is_spanned] for row in shape.table.rows]))
        elif isinstance(shape, Picture):
            asker.note("picture", "Pictures were left out.")
        elif shape.element.tag.endswith("}graphicFrame"):
            asker.note("object", "Charts, diagrams and embedded files were left out. Type in what they say.")


def _cell(cell: Any, when: When) -> Placed[tuple[Block, ...]]:
    return Placed(tuple(_paragraphs(cell.text_frame, when)), cell.span_width, cell.span_height)


def _paragraphs(frame: Any, when: When, bulleted: bool = False) -> Iterator[Paragraph]:
    counts: dict[int, int] = {}
    for paragraph in frame.paragraphs:
        if not paragraph.text.strip():
            continue
        element, depth = paragraph._element, paragraph.level
        counts = {level: count for level, count in counts.items() if level <= depth}
        label = BULLET if bulleted or element.find("{*}pPr/{*}buChar") is not None else ""
        if (numbering := element.find("{*}pPr/{*}buAutoNum")) is not None:
            counts[depth] = counts.get(depth, int(numbering.get("startAt", 1)) - 1) + 1
            scheme = numbering.get("type", "")
            number = spelled(counts[depth], _NUMBER_STYLES.get(scheme[:7], "decimal"))
            label = f"({number})" if "ParenBoth" in scheme else f"{number})" if "ParenR" in scheme else f"{number}."
        else:
            counts.pop(depth, None)
        is_item = label and element.find("{*}pPr/{*}buNone") is None
        yield Paragraph(tuple(_spans(element, frame.part, when)), item=Item(depth, label) if is_item else None)


def _spans(paragraph: Any, part: Any, when: When) -> Iterator[Span]:
    for run in paragraph.iterchildren("{*}r", "{*}fld", "{*}br"):
        look = dict(found.attrib) if (found := run.find("{*}rPr")) is not None else {}
        text = "\n" if run.tag.endswith("}br") else run.findtext("{*}t", "")
        link = next((part.target_ref(link.rId) for link in run.iter("{*}hlinkClick") if link.rId), "")
        text = raised(text) if look.get("baseline", "0")[0] not in "0-" else text
        yield Span(
            text,
            when,
            look.get("b") == "1",
            look.get("i") == "1",
            look.get("strike", "noStrike") != "noStrike",
            link=link,
        )
