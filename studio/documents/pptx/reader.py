"""PowerPoint decks: a heading for each slide, with its text and tables in reading order."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape
from pptx.shapes.picture import Picture

from studio.documents.model.blocks import BULLET, Block, Content, Item, Paragraph, Span, Table, When
from studio.documents.model.inline import raised
from studio.documents.model.merged_cells import MergedCell, laid_out
from studio.documents.model.numbering import spelled
from studio.documents.model.questions import QuestionCollector
from studio.documents.office.containers import OfficeParts
from studio.documents.office.relations import relations, tree
from studio.documents.office.shapes import is_hidden
from studio.documents.pptx.hidden import SlideFormats
from studio.progress import Progress

_NUMBER_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def read_slides(data: bytes, asker: QuestionCollector, progress: Progress) -> Content:
    parts = OfficeParts(data)
    for name in parts.names:  # python-pptx would unpack every part whatever its size.
        parts.read(name)
    deck, parts = Presentation(io.BytesIO(data)), OfficeParts(data)
    # Asking for `slides` renames the parts, so their names in the file are taken first.
    names = {
        link.target_part: link.target_part.partname[1:] for link in deck.part.rels.values() if not link.is_external
    }
    blocks: list[Block] = []
    looks = SlideFormats(parts)
    for number, slide in enumerate(deck.slides, 1):
        progress("Reading slides", number, len(deck.slides))
        is_skipped = slide.element.get("show") in ("0", "false")
        when = asker.left_out("hidden-slide", f"The hidden slide {number} was left out") if is_skipped else ()
        reader = _SlideReader(deck, looks.hidden_runs(names[slide.part], slide.element), asker)
        title = reader.title_of(slide)
        blocks.append(Paragraph((Span(title.text_frame.text if title else f"Slide {number}", when),), heading=2))
        blocks += reader.blocks([shape for shape in slide.shapes if shape != title], when)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None and notes.text.strip():
            left_out = asker.left_out("speaker-notes", f"The speaker’s notes on slide {number} were left out")
            blocks += reader.paragraphs(notes, when + left_out)
        for link in relations(parts, names[slide.part]).values():
            for comment in tree(parts, link.target) if link.kind == "comments" else ():
                text = " ".join(run.text or "" for run in comment.iter("{*}text", "{*}t"))
                left_out = asker.left_out("comment", f"A comment on slide {number} was left out")
                blocks.append(Paragraph((Span(f"Comment: {text}", when + left_out),)))
    return Content(tuple(blocks))


@dataclass
class _SlideReader:
    deck: Any
    unseen_runs: set[Any]
    asker: QuestionCollector

    def title_of(self, slide: Any) -> Any:
        """None unless it has one that shows in full."""
        title = slide.shapes.title
        if title is None or not title.text_frame.text.strip() or is_hidden(title.element, self.deck.element):
            return None
        return title if self.unseen_runs.isdisjoint(title.element.iter("{*}r")) else None

    def blocks(self, shapes: list[Any], outer: When) -> Iterator[Block]:
        for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
            kind = shape.placeholder_format.type if shape.is_placeholder else None
            when = outer + self._left_out() if is_hidden(shape.element, self.deck.element) else outer
            if isinstance(shape, GroupShape):
                yield from self.blocks(list(shape.shapes), when)
            elif shape.has_text_frame:
                if kind != PP_PLACEHOLDER.SLIDE_NUMBER:
                    yield from self.paragraphs(shape.text_frame, when, bulleted=kind in _BULLETED)
            elif getattr(shape, "has_table", False):
                rows = [[self._cell(c, when) for c in row.cells if not c.is_spanned] for row in shape.table.rows]
                yield Table(laid_out(rows))
            elif isinstance(shape, Picture):
                self.asker.note("picture", "Pictures were left out.")
            elif shape.element.tag.endswith("}graphicFrame"):
                self.asker.note("object", "Charts, diagrams and embedded files were left out. Type in what they say.")

    def paragraphs(self, frame: Any, when: When, bulleted: bool = False) -> Iterator[Paragraph]:
        counts: dict[int, int] = {}
        written = [paragraph for paragraph in frame.paragraphs if paragraph.text.strip()]
        unseen = [run for paragraph in written for run in paragraph._element if run in self.unseen_runs]
        when_unseen = when + self._left_out() if unseen else when
        for paragraph in written:
            runs = paragraph._element.iterchildren("{*}r", "{*}fld", "{*}br")
            spans = (_span(run, frame.part, when_unseen if run in self.unseen_runs else when) for run in runs)
            yield Paragraph(tuple(spans), item=_item(paragraph, counts, bulleted))

    def _cell(self, cell: Any, when: When) -> MergedCell[tuple[Block, ...]]:
        return MergedCell(tuple(self.paragraphs(cell.text_frame, when)), cell.span_width, cell.span_height)

    def _left_out(self) -> When:
        return self.asker.left_out("hidden-text", "Text that does not show on its slide was left out")


def _item(paragraph: Any, counts: dict[int, int], bulleted: bool) -> Item | None:
    """Advances `counts`, the last number at each depth."""
    element, depth = paragraph._element, paragraph.level
    for deeper in [level for level in counts if level > depth]:
        del counts[deeper]
    label = BULLET if bulleted or element.find("{*}pPr/{*}buChar") is not None else ""
    if (numbering := element.find("{*}pPr/{*}buAutoNum")) is not None:
        counts[depth] = counts.get(depth, int(numbering.get("startAt", 1)) - 1) + 1
        scheme = numbering.get("type", "")
        number = spelled(counts[depth], _NUMBER_STYLES.get(scheme[:7], "decimal"))
        label = f"({number})" if "ParenBoth" in scheme else f"{number})" if "ParenR" in scheme else f"{number}."
    else:
        counts.pop(depth, None)
    return Item(depth, label) if label and element.find("{*}pPr/{*}buNone") is None else None


def _span(run: Any, part: Any, when: When) -> Span:
    look = dict(found.attrib) if (found := run.find("{*}rPr")) is not None else {}
    text = "\n" if run.tag.endswith("}br") else run.findtext("{*}t", "")
    link = next((part.target_ref(link.rId) for link in run.iter("{*}hlinkClick") if link.rId), "")
    text = raised(text) if look.get("baseline", "0")[0] not in "0-" else text
    is_struck = look.get("strike", "noStrike") != "noStrike"
    return Span(text, when, look.get("b") == "1", look.get("i") == "1", is_struck, link=link)
