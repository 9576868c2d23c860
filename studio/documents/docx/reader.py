"""Word documents, read from their XML: converters drop the numbers, changes and hidden text that matter here."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from studio.documents.docx.hidden import looks_in
from studio.documents.docx.story import NOTE_MARKS, PAGE_NUMBER, TRACKED, Story
from studio.documents.docx.styles import WordStyles, is_on, properties
from studio.documents.model.blocks import Block, Content, Paragraph, Span, When
from studio.documents.model.failures import DamagedError
from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.model.questions import QuestionCollector, paragraphs_in
from studio.documents.office.containers import OfficeParts
from studio.documents.office.relations import Element, R, W, kinds_of, related, relations, tree
from studio.documents.office.text import DRAWN_PARTS, all_text
from studio.progress import Progress
from studio.wording import counted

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
    return _Converter(_WordFile(OfficeParts(data)), questions).content(progress)


def inspect(parts: OfficeParts) -> Iterator[Found]:
    """All the words of a Word file, then its tracked changes, comments and hidden text, for the review."""
    file, changes, comments, words = _WordFile(parts), 0, 0, 0
    for name, kind in kinds_of(parts).items():
        if kind in _PLACES or (not kind and name.endswith(".xml")):
            yield Passage(_PLACES.get(kind, ""), all_text(root := tree(parts, name)))
            changes += sum(1 for _ in root.iter(*TRACKED))
            comments += len(root) if kind == "comments" else 0
            words += file.hidden_words(root)
    if changes:
        yield HiddenContent(HiddenKind.CHANGES, counted(changes, "tracked change"))
    if comments:
        yield HiddenContent(HiddenKind.COMMENTS, counted(comments, "comment"))
    if words:
        yield HiddenContent(HiddenKind.TEXT, f"{counted(words, 'word')} of hidden text")


class _WordFile:
    """The main part of a Word file, with the styles and notes that it refers to."""

    def __init__(self, parts: OfficeParts) -> None:
        self.parts, self.main = parts, related(parts, "", "officeDocument")
        self.styles = WordStyles(self.tree_of("styles"), self.tree_of("numbering"))
        self.notes = {
            (kind, note.get(f"{W}id", "")): note for kind in NOTE_MARKS.values() for note in self.tree_of(f"{kind}s")
        }

    def tree_of(self, kind: str) -> Element:
        return tree(self.parts, related(self.parts, self.main, kind))

    def hidden_words(self, root: Element) -> int:
        """How many words the hidden runs and drawings under an element hold, with the notes that they mark."""
        hidden = [holder for holder, look in looks_in(root, self.styles).items() if look.hidden]
        marks = (mark for holder in hidden for mark in holder.iter(*NOTE_MARKS))
        keys = dict.fromkeys((NOTE_MARKS[str(mark.tag)], mark.get(f"{W}id", "")) for mark in marks)
        hidden += [self.notes[key] for key in keys if key in self.notes and key[0] != "comment"]
        texts = dict.fromkeys(text for holder in hidden for text in holder.iter(f"{W}t", f"{W}delText", f"{W}sym"))
        paragraphs = groupby(texts, lambda text: next(text.iterancestors(f"{W}p"), None))
        return sum(len("".join(t.text or t.get(f"{W}char", "") for t in own).split()) for _, own in paragraphs)


class _Converter:
    """Puts the stories of a Word file together: the body with its notes in place, and the page headers and footers."""

    def __init__(self, file: _WordFile, questions: QuestionCollector) -> None:
        self._file, self._questions, self._unread = file, questions, dict(file.notes)
        self._note_stories = {k: self._story(related(file.parts, file.main, f"{k}s")) for k in NOTE_MARKS.values()}
        self._counts: Counter[str] = Counter()

    def _story(self, part: str) -> Story:
        return Story(self._file.styles, self._questions, relations(self._file.parts, part), self._note_spans)

    def content(self, progress: Progress) -> Content:
        body = tree(self._file.parts, self._file.main).find(f"{W}body")
        if body is None:
            raise DamagedError("No body")
        blocks: list[Block] = []
        story, total = self._story(self._file.main), len(body)
        for number, element in enumerate(body):
            if number % 100 == 0:
                progress("Reading the document", number, total)
            blocks += story.blocks(element)
        if next(body.iter(f"{W}pPrChange", f"{W}rPrChange", f"{W}cellIns", f"{W}cellDel"), None) is not None:
            self._questions.note(
                "tracked-layout", "Tracked changes to formatting, numbering or columns are read as made."
            )
        unanchored = [key for key in self._unread if key[0] == "comment"]
        blocks += [Paragraph(tuple(self._note_spans(*key, ()))) for key in unanchored]
        return Content(tuple(blocks), self._margins(body), title=story.title)

    def _note_spans(self, kind: str, note_id: str, when: When) -> list[Span]:
        """A note in brackets, to go where its mark is: it then stays with its paragraph if the document is split."""
        if (kind, note_id) not in self._unread:
            return []
        story, note = self._note_stories[kind], self._unread.pop((kind, note_id))
        self._counts[kind] += 1
        label = f"{kind.capitalize()} {self._counts[kind]}"
        if kind == "comment":
            author = note.get(f"{W}author")
            label = "Comment"
            when += self._questions.left_out("comment", f"A comment{f' by {author}' if author else ''} was left out")
        else:
            self._questions.note("footnote", f"{kind.capitalize()}s were kept, in brackets where their marks stood.")
        paragraphs = paragraphs_in(story.blocks(note, when))
        spans = [span for paragraph in paragraphs for span in (Span(" ", when), *paragraph.spans)]
        return [Span(f" ({label}:", when, added=True), *spans, Span(")", when, added=True)]

    def _margins(self, body: Element) -> tuple[Paragraph, ...]:
        links = dict(relations(self._file.parts, self._file.main))
        settings = properties(self._file.tree_of("settings"))
        has_first_page = any(is_on(properties(section), "titlePg") for section in body.iter(f"{W}sectPr"))
        in_use = {"first": has_first_page, "even": is_on(settings, "evenAndOddHeaders")}
        margins: dict[str, Paragraph] = {}
        for reference in body.iter(f"{W}headerReference", f"{W}footerReference"):
            link = links.pop(reference.get(f"{R}id", ""), None)
            if not link or not in_use.get(reference.get(f"{W}type", ""), True):
                continue
            for paragraph in paragraphs_in(self._story(link.target).blocks(tree(self._file.parts, link.target))):
                spans = _without_page_numbers(paragraph.spans)
                if (text := "".join(span.text for span in spans).strip()) and text not in margins:
                    when = self._questions.kept(f"page-{link.kind}", f"A page {link.kind} was kept, at the top")
                    margins[text] = Paragraph(tuple(span._replace(when=when + span.when) for span in spans))
        return tuple(margins.values())


def _without_page_numbers(spans: tuple[Span, ...]) -> list[Span]:
    runs = groupby(spans, lambda span: span.when)
    return [Span(_PAGE_NUMBERS.sub(" ", "".join(span.text for span in run)), when) for when, run in runs]
