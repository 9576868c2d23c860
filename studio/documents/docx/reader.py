"""Word documents, read from their XML: converters drop the numbers, changes and hidden text that matter here."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, partial
from itertools import groupby

from studio.documents.docx.hidden import MATH, Looks
from studio.documents.docx.layout import ANY_COLOUR, WHITE, FloatingShapes
from studio.documents.docx.leftovers import Leftover, adds_to, leftovers, words_of
from studio.documents.docx.story import NOTE_MARKS, PAGE_NUMBER, TRACKED, Story
from studio.documents.docx.styles import WordStyles, is_on, properties
from studio.documents.docx.tabbed_tables import with_tabbed_tables
from studio.documents.html.archive import is_web_archive, is_web_page, unpacked
from studio.documents.model.blocks import Block, Content, Paragraph, Span, When
from studio.documents.model.failures import DamagedError
from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.model.inline import raised
from studio.documents.model.questions import QuestionCollector, paragraphs_in
from studio.documents.office.containers import OfficeParts, Relation
from studio.documents.office.graphics import graphic_blocks
from studio.documents.office.relations import Element, R, W, kinds_of, related, relations, tree, with_one_alternative
from studio.documents.office.shapes import picture_test
from studio.documents.office.text import DRAWN_PARTS, all_text
from studio.progress import Progress, silently
from studio.wording import counted, listed

_PLACES = {
    **dict.fromkeys(("officeDocument", "glossaryDocument", *DRAWN_PARTS), ""),
    "header": "a page header",
    "footer": "a page footer",
    "footnotes": "a footnote",
    "endnotes": "an endnote",
    "comments": "a comment",
}
"""The kinds of part that hold words, and what the review calls each."""
_PAGE_NUMBERS = re.compile(
    rf"(?i)[ |–-]*(?:\b(?:page|seite|pagina|página)\s*)?{PAGE_NUMBER}(?:\s*(?:\w{{2,3}}|/)\s*{PAGE_NUMBER})?[ |–-]*"
)


def convert(data: bytes, questions: QuestionCollector, progress: Progress) -> Content:
    """A Word file's content, for import. Hidden text, tracked changes and comments become questions."""
    return _Converter(_WordFile(OfficeParts(data), progress), questions, progress).content()


def inspect(parts: OfficeParts) -> Iterator[Found]:
    """All the words of a Word file, then its tracked changes, comments and hidden text, for the review."""
    file, changes, comments, words = _WordFile(parts), 0, 0, 0
    for name, kind in kinds_of(parts).items():
        if kind in _PLACES or (not kind and name.endswith(".xml")):
            yield Passage(_PLACES.get(kind, ""), all_text(root := tree(parts, name)))
            file.trees.setdefault(name, with_one_alternative(root))
            changes += sum(1 for _ in root.iter(*TRACKED))
            comments += len(root) if kind == "comments" else 0
            words += file.hidden_words(name)
    yield from (Passage(f"its {left.what}", left.text) for left in file.leftovers if left.text.strip())
    yield from (HiddenContent(HiddenKind.TEXT, what) for what in file.unseen())
    if file.layout(file.main).has_blacked_out_picture:
        yield HiddenContent(HiddenKind.DATA, "the part of a picture that is under a black box")
    if changes:
        yield HiddenContent(HiddenKind.CHANGES, counted(changes, "tracked change"))
    if comments:
        yield HiddenContent(HiddenKind.COMMENTS, counted(comments, "comment"))
    if words:
        yield HiddenContent(HiddenKind.TEXT, f"{counted(words, 'word')} of hidden text")


class _WordFile:
    """The main part of a Word file, with the styles and notes that it refers to."""

    def __init__(self, parts: OfficeParts, progress: Progress = silently) -> None:
        self.parts, self.main, self._progress = parts, related(parts, "", "officeDocument"), progress
        self.trees: dict[str, Element] = {}
        self.layout = cache(self._layout)
        self.styles = WordStyles(self.tree_of("styles"), self.tree_of("numbering"))
        self.notes = {
            (kind, note.get(f"{W}id", "")): note for kind in NOTE_MARKS.values() for note in self.tree_of(f"{kind}s")
        }

    def tree_of(self, kind: str) -> Element:
        return self.tree(related(self.parts, self.main, kind))

    def tree(self, name: str) -> Element:
        if name not in self.trees:
            self.trees[name] = with_one_alternative(tree(self.parts, name, self._progress))
        return self.trees[name]

    @cached_property
    def margins(self) -> list[Relation]:
        """The page headers and footers that are in use."""
        body, links = self.tree(self.main), relations(self.parts, self.main)
        has_first_page = any(is_on(properties(section), "titlePg") for section in body.iter(f"{W}sectPr"))
        in_use = {"first": has_first_page, "even": is_on(properties(self.tree_of("settings")), "evenAndOddHeaders")}
        references = body.iter(f"{W}headerReference", f"{W}footerReference")
        ids = (
            reference.get(f"{R}id", "") for reference in references if in_use.get(reference.get(f"{W}type", ""), True)
        )
        return [links[key] for key in dict.fromkeys(ids) if key in links]

    def looks(self, name: str) -> Looks:
        return Looks(self.layout(name), self.styles, self._page_colour)

    def _layout(self, name: str) -> FloatingShapes:
        last_section = properties(self.tree(self.main).find(f"{W}body/{W}sectPr"))
        return FloatingShapes(self.tree(name), self.styles, picture_test(self.parts, name), last_section)

    @cached_property
    def _page_colour(self) -> str:
        """A page header may hold a picture that lies behind every page."""
        return ANY_COLOUR if any(self.layout(link.target).has_backdrop for link in self.margins) else WHITE

    @cached_property
    def leftovers(self) -> list[Leftover]:
        return list(leftovers(self.parts, self.main, self.tree_of("settings")))

    def unseen(self) -> list[str]:
        """The kinds of thing that the file stores, with words that are on none of its pages."""
        body, links = self.tree(self.main), relations(self.parts, self.main).values()
        unused = sorted({link for link in links if link.kind in ("header", "footer")} - set(self.margins))
        marked = {(NOTE_MARKS[str(mark.tag)], mark.get(f"{W}id")) for mark in body.iter(*NOTE_MARKS)}
        unmarked = (
            n for key, n in self.notes.items() if key not in marked and key[0] != "comment" and not n.get(f"{W}type")
        )
        stored = [
            *self.leftovers,
            *(
                Leftover("a page header or footer that is switched off", _typed(self.tree(link.target)))
                for link in unused
            ),
            *(Leftover("a note that has lost its mark", _typed(note)) for note in unmarked),
        ]
        if not (telling := [left for left in stored if left.is_telling and left.text.strip()]):
            return []
        shown = words_of(" ".join(map(all_text, [body, *(self.tree(link.target) for link in self.margins)])))
        return list(dict.fromkeys(left.what for left in telling if adds_to(shown, left.text)))

    def hidden_words(self, name: str) -> int:
        """How many words the hidden runs and drawings of a part hold, with the notes that they mark."""
        hidden = list(self.looks(name).hidden_in(self.tree(name)))
        marks = (mark for holder in hidden for mark in holder.iter(*NOTE_MARKS))
        keys = dict.fromkeys((NOTE_MARKS[str(mark.tag)], mark.get(f"{W}id", "")) for mark in marks)
        hidden += [self.notes[key] for key in keys if key in self.notes and key[0] != "comment"]
        texts = dict.fromkeys(
            text for holder in hidden for text in holder.iter(f"{W}t", f"{W}delText", f"{W}sym", f"{MATH}t")
        )
        paragraphs = groupby(texts, lambda text: next(text.iterancestors(f"{W}p"), None))
        return sum(len("".join(t.text or t.get(f"{W}char", "") for t in own).split()) for _, own in paragraphs)


class _Converter:
    """Puts the stories of a Word file together: the body with its notes in place, and the page headers and footers."""

    def __init__(self, file: _WordFile, questions: QuestionCollector, progress: Progress) -> None:
        self._file, self._questions, self._progress, self._unread = file, questions, progress, dict(file.notes)
        kinds = {kind for kind, _ in file.notes}
        self._note_stories = {kind: self._story(related(file.parts, file.main, f"{kind}s")) for kind in kinds}
        self._counts: Counter[str] = Counter()
        self._done = self._total = 0

    def _story(self, part: str) -> Story:
        file, looks = self._file, self._file.looks(part)
        links = relations(file.parts, part)
        graphic = partial(graphic_blocks, file.parts, part)
        return Story(
            file.styles, self._questions, links, self._note_spans, self._inserted_file, graphic, looks, self._step
        )

    def _step(self) -> None:
        if self._done % 100 == 0:
            self._progress("Reading the document", min(self._done, self._total), self._total)
        self._done += 1

    def _inserted_file(self, link: Relation) -> tuple[Block, ...] | None:
        """A web page that Word would bring in on opening, which is how many programs write a Word file."""
        from studio.documents.html import reader as html

        data = self._file.parts.read(link.target) if link.target in self._file.parts.names else b""
        if not (is_web_archive(data) or is_web_page(data)):
            return None
        return html.convert(unpacked(data), self._questions).blocks

    def content(self) -> Content:
        body = self._file.tree(self._file.main).find(f"{W}body")
        if body is None:
            raise DamagedError("No body")
        story, self._total = self._story(self._file.main), sum(1 for _ in body.iter(f"{W}p"))
        blocks = list(with_tabbed_tables(story.blocks(body), self._questions))
        if next(body.iter(f"{W}pPrChange", f"{W}rPrChange", f"{W}cellIns", f"{W}cellDel"), None) is not None:
            self._questions.note(
                "tracked-layout", "Tracked changes to formatting, numbering or columns are read as made."
            )
        unanchored = [key for key in self._unread if key[0] == "comment"]
        blocks += [Paragraph(tuple(self._note_spans(*key, ()))) for key in unanchored]
        with self._questions.reading("Data that is stored beside the text"):
            if unseen := self._file.unseen():
                self._questions.note(
                    "hidden-text", f"It holds {listed(unseen)}, which no reader sees. That was left out."
                )
        return Content(tuple(blocks), self._margins(), title=story.title)

    def _note_spans(self, kind: str, note_id: str, when: When) -> list[Span]:
        """A note in brackets, to go where its mark is: it then stays with its paragraph if the document is split."""
        if (kind, note_id) not in self._unread:
            return []
        story, note = self._note_stories[kind], self._unread.pop((kind, note_id))
        self._counts[kind] += 1
        label = raised(str(self._counts[kind]))  # No word, since the text may be in any language.
        if kind == "comment":
            author = note.get(f"{W}author")
            label = "Comment:"
            when += self._questions.left_out("comment", f"A comment{f' by {author}' if author else ''} was left out")
        else:
            self._questions.note("footnote", f"{kind.capitalize()}s were kept, in brackets where their marks stood.")
        paragraphs = paragraphs_in(story.blocks(note, when))
        spans = [span for paragraph in paragraphs for span in (Span(" ", when), *paragraph.spans)]
        return [Span(f" ({label}", when, added=True), *spans, Span(")", when, added=True)]

    def _margins(self) -> tuple[Paragraph, ...]:
        margins: dict[str, Paragraph] = {}
        for link in self._file.margins:
            for paragraph in paragraphs_in(self._story(link.target).blocks(self._file.tree(link.target))):
                spans = _without_page_numbers(paragraph.spans)
                if (text := "".join(span.text for span in spans).strip()) and text not in margins:
                    when = self._questions.kept(f"page-{link.kind}", f"A page {link.kind} was kept, at the top")
                    margins[text] = Paragraph(tuple(span._replace(when=when + span.when) for span in spans))
        return tuple(margins.values())


def _without_page_numbers(spans: tuple[Span, ...]) -> list[Span]:
    runs = groupby(spans, lambda span: Span("", span.when, struck=span.struck, link=span.link))
    return [look._replace(text=_PAGE_NUMBERS.sub(" ", "".join(span.text for span in run))) for look, run in runs]


def _typed(root: Element) -> str:
    """The words of a part, without its fields' instructions or page numbers."""
    texts = ("".join(text.text or "" for text in paragraph.iter(f"{W}t")) for paragraph in root.iter(f"{W}p"))
    return re.sub(r"(?im)^(?:page\s*)?\d{1,4}$", "", "\n".join(texts))
