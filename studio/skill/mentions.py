"""Places where a skill's text points at a file. Examples in code blocks are not among them.

An agent reads the raw text, so a path counts even in a link that Markdown would not accept. One quick pattern finds
what may be a mention, and the parser, which is far slower, is asked only about those that matter.
"""

import posixpath
import re
from collections.abc import Container, Iterable, Iterator
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

from studio.documents.markdown.pieces import PieceIndex
from studio.skill.titles import in_words

STANDARD_FOLDERS = ("references", "assets", "scripts")

_MENTION = re.compile(
    rf"(?=[`\].A-Z{''.join(folder[0] for folder in STANDARD_FOLDERS)}])(?:"  # Spares trying each form everywhere.
    r"(?<!`)(?P<ticks>`++)(?P<code>[^`\n]{1,400})(?P=ticks)(?!`)"
    r"|\](?:\(|:[ \t])[ \t]*(?:<(?P<angled>[^<>\n]{1,400})>|(?P<link>(?:[^\s()<>]|\([^\s()]{0,80}\)){1,400}))"
    rf"|(?<![\w/\\.~$-])(?P<bare>(?:\./)?(?:{'|'.join(STANDARD_FOLDERS)})/[\w./%-]{{1,400}}\.[A-Za-z]\w{{0,7}})"
    r"|\b(?P<windows>[A-Z]:\\[^\n`<>|\"*?:]{1,250}?\.(?:docx?|xlsx?|pptx?|pdf|csv|txt|md|png|jpe?g)\b))"
)
_ENDING = re.compile(r"\.[A-Za-z]")
_DEFINITION = re.compile(r"^ {0,3}\[[^\]^][^\]\n]*\]:\Z", re.MULTILINE)
_LOOKS_LIKE_A_FILE = re.compile(r"[^<>*?\"|]*[^\s./\\]\.[A-Za-z]\w{0,7}")
_HAS_SCHEME = re.compile(r"(?!file:)[A-Za-z][A-Za-z0-9+.-]+:|//")


class MentionForm(Enum):
    """How a path is written: as a link's address, between backticks, or as plain words."""

    LINK = auto()
    CODE = auto()
    BARE = auto()


class Mention(NamedTuple):
    """A path in a text, and where it stands."""

    start: int
    end: int
    path: str
    """As written, with `%20` as a space and without a `#section`."""
    form: MentionForm


def mentions(text: str) -> Iterator[Mention]:
    """Every mention of a file that is not an example in code."""
    return outside_code(text, possible_mentions(text))


def outside_code(text: str, found: Iterable[Mention]) -> Iterator[Mention]:
    """Those of `found` that are not examples in code. The text is parsed only as far as the last of them."""
    index = PieceIndex(text)
    outside_blocks = (mention for mention in found if not index.is_code(mention.start))
    return (m for m in outside_blocks if m.form is not MentionForm.LINK or not index.is_inline_code(m.start))


def possible_mentions(text: str) -> Iterator[Mention]:
    """Every mention of a file, with those in code blocks too. Nothing is parsed."""
    offset = 0
    for paragraph in text.split("\n\n"):
        for start, end, path, form in _mentions_in(paragraph):
            yield Mention(offset + start, offset + end, path, form)
        offset += len(paragraph) + 2


def _may_mention(source: str) -> bool:
    has_path = ("`" in source or "/" in source or "\\" in source) and _ENDING.search(source)
    return bool(has_path) or "](" in source or "]:" in source


@lru_cache(maxsize=12_000)
def _mentions_in(source: str) -> tuple[Mention, ...]:
    found = []
    for match in _MENTION.finditer(source) if _may_mention(source) else ():
        kind = match.lastgroup or ""
        written, start = match[kind], match.start(kind)
        if _HAS_SCHEME.match(written):
            continue
        if kind in ("link", "angled"):
            written = re.split(r"[#?]", written)[0]
            if written and (
                match[0].startswith("](") or _DEFINITION.search(source, max(start - 300, 0), match.start() + 2)
            ):
                found.append(Mention(start, start + len(written), unquote(written), MentionForm.LINK))
        elif _LOOKS_LIKE_A_FILE.fullmatch(written):
            form = MentionForm.CODE if kind == "code" else MentionForm.BARE
            found.append(Mention(start, match.end(kind), written, form))
    return tuple(found)


@lru_cache(maxsize=30_000)
def readings(path: str, written_in: str) -> tuple[str, str]:
    """The files that a path may mean: seen from the file that holds it, and from the top of the skill."""
    path = path.replace("\\", "/")
    return posixpath.normpath(posixpath.join(posixpath.dirname(written_in), path)), posixpath.normpath(path)


def linked_path(address: str, written_in: str, paths: Container[str]) -> str:
    """Which of `paths` a link leads to. Empty if none."""
    return next((path for path in readings(unquote(address.partition("#")[0]), written_in) if path in paths), "")


def link_target(path: str, written_in: str) -> str:
    """`path` as a link in the file `written_in` has to spell it."""
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(written_in)}")
    return re.sub(r"[\s()<>#?%]", lambda character: quote(character[0]), relative)


def link_to(path: str, written_in: str, label: str = "") -> str:
    """A Markdown link to `path` from the file `written_in`. Its words are `label`, or else the file's name: in words,
    for a text or a table."""
    stem, suffix = posixpath.splitext(name := posixpath.basename(path))
    label = re.sub(r"([\[\]\\])", r"\\\1", label or (in_words(stem) if suffix in (".md", ".csv") else name))
    return f"[{label}]({link_target(path, written_in)})"
