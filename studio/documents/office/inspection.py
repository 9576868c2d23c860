"""Word and PowerPoint files. Both hold paragraphs and tables, under the same local names."""

import re
from collections import Counter
from collections.abc import Iterator

from studio.documents.docx.hidden import RunFormats
from studio.documents.model.hidden import Found, HiddenContent, HiddenKind, Passage
from studio.documents.office import shapes
from studio.documents.office.containers import OfficeParts, elements, local_name
from studio.documents.office.relations import listed_in, tree
from studio.documents.pptx.hidden import SlideFormats
from studio.wording import counted, listed

_CHANGES = ("ins", "del", "moveFrom", "moveTo")
_MARKS = {"tab": " ", "br": " ", "noBreakHyphen": "-", "tc": "\t", "tr": "\n", "tblPr": "\n", "tbl": "\n"}
_TAGS = ("p", "t", "delText", "instrText", "comment", *_MARKS, *_CHANGES)
_WORD_PART = re.compile(r"word/(?:\w+/)?(document|header|footer|footnotes|endnotes|comments|data|chart)\d*\.xml")
_WORD_PLACES = {
    "header": "a page header",
    "footer": "a page footer",
    "footnotes": "a footnote",
    "endnotes": "an endnote",
    "comments": "a comment",
}
_SLIDE_PART = re.compile(r"ppt/(slides|notesSlides|comments|diagrams|charts|slideMasters)/[^/]+\.xml")


def in_word_file(parts: OfficeParts) -> Iterator[Found]:
    tally: Counter[str] = Counter()
    looks, hidden_words = RunFormats(tree(parts, "word/styles.xml")), 0
    for name in parts.names:
        if part := _WORD_PART.fullmatch(name):
            yield Passage(_WORD_PLACES.get(part[1], ""), text_of(parts, name, tally))
            hidden_words += looks.hidden_words(tree(parts, name))
    if changes := sum(tally[tag] for tag in _CHANGES):
        yield HiddenContent(HiddenKind.CHANGES, counted(changes, "tracked change"))
    if tally["comment"]:
        yield HiddenContent(HiddenKind.COMMENTS, counted(tally["comment"], "comment"))
    if hidden_words:
        yield HiddenContent(HiddenKind.TEXT, f"{counted(hidden_words, 'word')} of hidden text")


def text_of(parts: OfficeParts, name: str, tally: Counter[str]) -> str:
    """Also counts each kind of element, in `tally`."""
    text: list[str] = []
    aside: list[str] = []  # Deleted words and field codes, which would run into their neighbours.
    for element in elements(parts.read(name), *_TAGS):
        tag = local_name(element)
        if tag == "t":
            text.append(element.text or "")
        elif tag == "p":
            text.append("\n" if next(element.iterancestors("{*}tc"), None) is None else " ")
        elif tag in ("delText", "instrText"):
            aside.append(element.text or "")
        else:
            text.append(_MARKS.get(tag, ""))
            tally[tag] += 1
    return "".join(text) + "\n" + "\n".join(aside)


def in_presentation(parts: OfficeParts, main: str) -> Iterator[Found]:
    numbers = {name: number for number, name in enumerate(listed_in(parts, main, "sldId"), 1)}
    presentation, looks = tree(parts, main), SlideFormats(parts)
    hidden, hidden_words, notes, comments = [], 0, 0, 0
    for name in parts.names:
        if not (part := _SLIDE_PART.fullmatch(name)):
            continue
        if part[1] == "comments":
            said = ["".join(comment.itertext()) for comment in parts.elements(name, "cm")]
            comments += len(said)
            yield Passage("a comment", "\n".join(said))
        elif part[1] == "notesSlides":
            bodies = (shape for shape in parts.elements(name, "sp") if shape.find(".//{*}ph[@type='body']") is not None)
            notes += any("".join(shape.itertext()).strip() for shape in bodies)
            yield Passage("the speaker notes", text_of(parts, name, Counter()))
        else:
            yield Passage(f"slide {numbers[name]}" if name in numbers else "", text_of(parts, name, Counter()))
            if name not in numbers:
                continue
            if (slide := tree(parts, name)).get("show") in ("0", "false"):
                hidden.append(numbers[name])
            else:
                hidden_words += shapes.hidden_words(slide, presentation, looks.hidden_runs(name, slide))
    if hidden_words:
        yield HiddenContent(HiddenKind.TEXT, f"{counted(hidden_words, 'word')} hidden on a slide or left beside it")
    if hidden:
        which = listed([str(number) for number in sorted(hidden)])
        yield HiddenContent(HiddenKind.TEXT, f"{counted(len(hidden), 'hidden slide')} (number {which})")
    if comments:
        yield HiddenContent(HiddenKind.COMMENTS, counted(comments, "comment"))
    if notes:
        yield HiddenContent(HiddenKind.COMMENTS, f"speaker notes on {counted(notes, 'slide')}")
