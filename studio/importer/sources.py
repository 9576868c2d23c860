"""A document that has been read from disk, ready for the author's decisions."""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from studio.documents.converter import check_readable, collection_paused, is_document, read_document, type_of
from studio.documents.model.blocks import Document, ImportQuestion
from studio.documents.model.grids import Grid, grid_of
from studio.documents.model.renderer import LAYING_OUT, RenderedBlock, Renderer
from studio.documents.text import decode
from studio.errors import StudioError, explained
from studio.importer.network_paths import note_as_chosen
from studio.importer.seen_editions import note_as_seen
from studio.progress import Progress, reported, silently
from studio.skill.header import Header, read_header
from studio.skill.reader import litter_reason
from studio.topics.vocabulary import language_in

_MOST_DOCUMENTS = 1_000
_DRAFT_MARKS = re.compile(
    r"\((?:\d+|[^()]*\b(?:final|draft|copy|v\d+)\b[^()]*)\)|\b(?:v\d+(?:\.\d+)*|(?:final|draft|copy)\s*$)", re.I
)


@dataclass(frozen=True)
class RenderedSource:
    """A source as Markdown blocks and tables, under one set of the author's readings."""

    margins: tuple[RenderedBlock, ...]
    parts: tuple[RenderedBlock, ...]
    grids: tuple[Grid, ...]


@dataclass(frozen=True, eq=False)
class Source:
    """A document, with what is needed to notice later that its file has changed."""

    path: Path
    digest: str
    size: int
    modified: int
    document: Document
    header: Header
    """The header of a Markdown file that was written as a skill. Otherwise empty."""
    _versions: dict[frozenset[int], RenderedSource] = field(default_factory=dict, init=False, repr=False)

    def id_of(self, key: str) -> str:
        """An id for a question, split point or table that no other source shares."""
        return f"{self.path}|{key}"

    def keys_among(self, ids: Iterable[str]) -> tuple[str, ...]:
        prefix = self.id_of("")
        return tuple(sorted(full.removeprefix(prefix) for full in ids if full.startswith(prefix)))

    @cached_property
    def questions(self) -> tuple[ImportQuestion, ...]:
        return tuple(replace(asked, id=self.id_of(asked.id)) for asked in self.document.questions if asked.message)

    @property
    def title(self) -> str:
        return self.document.content.title or self.file_title

    @property
    def file_title(self) -> str:
        """The file's name in words, without marks such as "final" or "v2"."""
        return " ".join(_DRAFT_MARKS.sub(" ", self.path.stem.replace("_", " ")).split()).strip(" -") or self.path.stem

    @cached_property
    def language(self) -> str:
        version = self.version()
        cells = (cell for grid in version.grids for table in grid.tables for row in table.rows[:20] for cell in row)
        return language_in("\n".join([*(part.markdown for part in version.parts), *cells]), bool(version.grids))

    def version(self, other: Iterable[str] = (), progress: Progress = silently) -> RenderedSource:
        """The source rendered with the other reading for the questions whose keys are in `other`."""
        keys, content = set(other), self.document.content
        taken = frozenset(number for number, asked in enumerate(self.document.questions) if asked.id in keys)
        if not (version := self._versions.get(taken)):
            margins, parts = (tuple(Renderer(taken, progress).parts(own)) for own in (content.margins, content.blocks))
            sheets = reported(content.sheets, LAYING_OUT, progress, 1)
            grids = tuple(filter(None, (grid_of(sheet, taken) for sheet in sheets)))
            version = RenderedSource(margins, parts, grids)
            self._versions.clear()  # Ticking a split asks for the same version again; an earlier one is seldom wanted.
            self._versions[taken] = version
        return version


def documents_in(folder: Path) -> list[Path]:
    """The documents in a folder and in those within it, without hidden files, Office's locks and our own notes."""
    found = []
    for place, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        wanted = (name for name in names if is_document(name) and not name.startswith(".") and not litter_reason(name))
        found += [Path(place, name) for name in wanted]
        if len(found) > _MOST_DOCUMENTS:
            raise StudioError(f"{folder.name} holds over {_MOST_DOCUMENTS:,} documents. Choose a folder with fewer.")
    return sorted(found)


@collection_paused()
def read_source(path: Path, progress: Progress = silently) -> Source:
    """Reads and parses a document. This is the one slow step of an import."""
    if not path.is_file():
        raise StudioError(f"{path} is not a file." if path.exists() else f"{path} does not exist.")
    with explained(f"read {path.name}"), path.open("rb") as file:
        status = os.fstat(file.fileno())
        check_readable(path.name, status.st_size)
        data = file.read()
    document = read_document(path.name, data, progress)
    header = read_header(decode(data) or "") if type_of(path.name) in ("md", "markdown") else Header()
    source = Source(path.resolve(), hashlib.sha256(data).hexdigest(), len(data), status.st_mtime_ns, document, header)
    note_as_chosen(source.path)
    note_as_seen(source.digest)
    progress(LAYING_OUT, 0, 0)
    version = source.version(progress=progress)
    if not (version.parts or version.grids or version.margins or any(asked.other for asked in source.questions)):
        only_pictures = any(asked.kind in ("picture", "object") for asked in source.questions)
        cause = "holds only pictures, and no text" if only_pictures else "is empty"
        raise StudioError(f"{path.name} {cause}, so there is nothing to import.")
    return source
