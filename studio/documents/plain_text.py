"""Markdown, which is kept as it is written, and plain text, which must not turn into markup."""

import re
from collections.abc import Iterator

from studio.documents.markdown.pieces import outline
from studio.documents.model.blocks import Block, Content, Item, Paragraph, Row, Span, Table, Verbatim
from studio.documents.model.inline import fenced
from studio.documents.model.questions import QuestionCollector

_HEADER = re.compile(r"---[ \t]*\n(?=[\w-]+:).*?\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_CODE_OR_COMMENT = re.compile(r"^ {0,3}(`{3,}|~{3,}).*?(?:^ {0,3}\1|\Z)|`[^`\n]+`|(<!--.*?(?:-->|\Z))", re.S | re.M)
_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t].*)?$|(?:.+\n)+? {0,3}(?:=+|-+)[ \t]*$", re.MULTILINE)
_TYPED_ITEM = re.compile(r"([ \t]*)(?:[-*•]|(\d{1,3}[.)]))[ \t]+(?=\S)")
_CLAUSE = re.compile(r"\s*\(?(?:[a-z]|[ivx]+)[.)]\s+|\s*\d+(?:\.\d+)+\.?\s+(?=[^\W\d])")
_IN_COLUMNS = re.compile(r"\S *\t|[^\s.!?] {3,}\S")


def read_markdown(text: str, asker: QuestionCollector) -> Content:
    header = _HEADER.match(text)
    blocks: list[Block] = []
    if header:
        blocks.append(Paragraph((Span(header[0], asker.left_out("header", "The file’s own header was left out")),)))
        text = text[header.end() :]
    comments = [found[2] for found in _CODE_OR_COMMENT.finditer(text) if found[2] and found[2].endswith("-->")]
    text = _CODE_OR_COMMENT.sub(lambda found: "" if (found[2] or "").endswith("-->") else found[0], text)
    position = 0
    for heading in outline(text).headings:
        if found := _HEADING.match(text, heading.offset):
            title = re.sub(r"^ *#+|[ \t]#+[ \t]*$|\n *[=-]+[ \t]*$", "", found[0])
            blocks += [
                Verbatim(text[position : heading.offset].strip("\n")),
                Verbatim(" ".join(title.split()), heading.level),
            ]
            position = found.end()
    blocks.append(Verbatim(text[position:].strip("\n")))
    for comment in comments:
        blocks.append(Paragraph((Span(comment[4:-3], asker.left_out("comment", "A comment was left out")),)))
    return Content(tuple(block for block in blocks if not isinstance(block, Verbatim) or block.markdown.strip()))


def read_text(text: str) -> Content:
    return Content(tuple(block for passage in re.split(r"\n\s*\n", text) for block in _passage(passage.split("\n"))))


def _passage(lines: list[str]) -> Iterator[Block]:
    lines = [line for line in lines if line.strip()]
    if len(lines) > 1 and re.fullmatch(r"={3,}|-{3,}", lines[1].strip()):
        yield Paragraph((Span(lines[0]),), heading=1 + ("-" in lines[1]))
        lines = lines[2:]
    rows = [at for at, line in enumerate(lines) if _IN_COLUMNS.search(_without_label(line))]
    if len(rows) > 1 and len(rows) > (rows[-1] - rows[0]) / 2 and _IN_COLUMNS.search(lines[rows[0]].rstrip()):
        first, end = rows[0], rows[-1] + 1
        yield from (*_paragraphs(lines[:first]), _columns(lines[first:end]), *_paragraphs(lines[end:]))
    else:
        yield from _paragraphs(lines)


def _without_label(line: str) -> str:
    return line[found.end() :] if (found := _TYPED_ITEM.match(line) or _CLAUSE.match(line)) else line


def _columns(lines: list[str]) -> Block:
    """A table where each tab starts a cell. Text that is only lined up keeps its layout."""
    tabs = lines[0].count("\t")
    if tabs and all(line.count("\t") == tabs for line in lines):
        return Table(tuple(Row(tuple((Paragraph((Span(cell),)),) for cell in line.split("\t"))) for line in lines))
    return Verbatim(fenced("\n".join(line.expandtabs().rstrip() for line in lines)))


def _paragraphs(lines: list[str]) -> Iterator[Paragraph]:
    paragraphs: list[tuple[Item | None, list[str]]] = []
    for line in lines:
        if found := _TYPED_ITEM.match(line):
            depth = len(found[1].expandtabs(4))
            paragraphs.append((Item(depth, found[2]) if found[2] else Item(depth), [line[found.end() :]]))
        elif paragraphs:
            paragraphs[-1][1].append(line)
        else:
            paragraphs.append((None, [line]))
    yield from (Paragraph((Span("\n".join(text)),), item=item) for item, text in paragraphs)
