"""A three-way merge by structure: sections by heading, columns by header, rows by key, list items, then words.

Each version is read as a tree of `parts`. `matching` finds which part is which, `tree` decides where each goes, and
`writer` merges their words. An edit of mine whose place is gone or in doubt is a clash, and is never moved silently.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from studio.documents.merge.parts import read_parts, with_last_break
from studio.documents.merge.tree import MergedTree
from studio.documents.merge.writer import Clash, ClashCause, ClashSite, HeadingPath, OwnEdit, Pieces, Writer, resolved

__all__ = ["Clash", "ClashCause", "ClashSite", "HeadingPath", "Merge", "OwnEdit", "merge", "resolved"]


@dataclass(frozen=True)
class Merge:
    """The result of merging two edits of a set of files."""

    files: Mapping[str, Pieces]
    """Each file that differs from mine, as text and clashes."""
    sites: tuple[ClashSite, ...] = ()
    """One for each clash, in the order of the files."""
    edits: tuple[OwnEdit, ...] = ()


def merge(
    base: Mapping[str, str], mine: Mapping[str, str], theirs: Mapping[str, str], private: Collection[str] = ()
) -> Merge:
    """Merges Markdown and CSV files, by path. The first has the document's title.

    A section may move from one file to another, but never out of one that is `private`.
    """
    paths = list({**base, **theirs, **mine})
    old, own, new = ({path: with_last_break(side.get(path, "")) for path in paths} for side in (base, mine, theirs))
    if old == own and not private:
        return Merge({path: [new[path]] for path in paths if new[path] != own[path]})
    before, my_parts, their_parts = ({path: read_parts(path, side[path]) for path in paths} for side in (old, own, new))
    tree = MergedTree(before, my_parts, their_parts, private)
    writer = Writer(tree)
    files = {path: writer.file(file) for path, file in tree.files.items()}
    changed = {
        path: pieces
        for path, pieces in files.items()
        if any(isinstance(piece, Clash) for piece in pieces) or "".join(map(str, pieces)) != own[path]
    }
    return Merge(changed, tuple(writer.sites), tuple(writer.edits))
