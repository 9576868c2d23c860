"""Moves what does not fit in SKILL.md into references, each linked from where it stood."""

from collections.abc import Collection, Sequence
from itertools import groupby

from studio.documents.model.inline import escaped_words
from studio.documents.model.renderer import RenderedBlock, joined
from studio.documents.text import estimated_tokens, utf16_length
from studio.importer.splits import topic_of, words_of
from studio.skill.mentions import link_to
from studio.skill.model import SKILL_FILE
from studio.skill.names import derive_name
from studio.skill.paths import path_apart_from
from studio.targets import Target
from studio.wording import listed, shortened

_ADVISED_CHARACTERS = 20_000
_CHARACTERS_A_LINE, _CHARACTERS_A_TOKEN = 40, 4
"""The standard advises 500 lines and 5,000 tokens, so text weighs at least this much."""
_MOST_REFERENCES = 15
_POINTER = 450


def room_in(target: Target) -> int:
    """Short of the limit, to leave space for the header and for the author's own words."""
    return min(target.limits.characters or _ADVISED_CHARACTERS, _ADVISED_CHARACTERS) * 4 // 5


def weight(text: str) -> int:
    return max(utf16_length(text), text.count("\n") * _CHARACTERS_A_LINE, estimated_tokens(text) * _CHARACTERS_A_TOKEN)


class Files:
    """The references that one conversion writes, under paths that the skill does not have yet."""

    def __init__(self, taken: Collection[str]) -> None:
        self.texts: dict[str, str] = {}
        self._taken = {path.lower() for path in taken}

    def add(self, title: str, suffix: str, text: str) -> str:
        stem = derive_name(topic_of(title))[:48].rstrip("-")
        stem = "part" if stem in ("", "skill") else stem
        path = path_apart_from(self._taken, f"references/{stem}.{suffix}")
        self._taken.add(path)
        self.texts[path] = text
        return path


def under(level: int, parts: Sequence[RenderedBlock]) -> list[RenderedBlock]:
    """With the headings renumbered to follow one of `level`, leaving no gaps."""
    levels = sorted({part.heading for part in parts} - {0})
    return [p._replace(heading=level + 1 + levels.index(p.heading)) if p.heading else p for p in parts]


def fitted(title: str, parts: Sequence[RenderedBlock], room: int, files: Files) -> list[RenderedBlock]:
    """The longest chapters move out first, so that as many as possible stay whole."""
    if weight(joined(parts)) <= room:
        return list(parts)
    chapters = _chapters(parts)
    weights = [weight(joined(chapter) + "\n\n") for chapter in chapters]
    moved: set[int] = set()
    total = sum(weights)
    for number in sorted(range(len(chapters)), key=lambda number: -weights[number]):
        if total > room:
            moved.add(number)
            total += _POINTER - weights[number]
    if total > room or len(moved) > _MOST_REFERENCES:
        return _in_volumes(title, chapters, weights, room, files)
    kept = (_pointer(title, chapter, files) if n in moved else chapter for n, chapter in enumerate(chapters))
    return [part for chapter in kept for part in chapter]


def _chapters(parts: Sequence[RenderedBlock]) -> list[list[RenderedBlock]]:
    top = min((part.heading for part in parts if part.heading), default=None)
    chapters: list[list[RenderedBlock]] = []
    for part in parts:
        if not chapters or part.heading == top:
            chapters.append([])
        chapters[-1].append(part)
    return chapters


def _in_volumes(
    title: str, chapters: list[list[RenderedBlock]], weights: list[int], room: int, files: Files
) -> list[RenderedBlock]:
    """Neighbouring chapters share a file, since hosts limit the number of files."""
    count = max(1, min(_MOST_REFERENCES, room // (2 * _POINTER)))
    size, filled, volumes = max(sum(weights) / count, _ADVISED_CHARACTERS), 0, []
    for chapter_weight in weights:
        volumes.append(int(filled / size))
        filled += chapter_weight
    pointers = []
    for _, group in groupby(zip(volumes, chapters, strict=True), key=lambda pair: pair[0]):
        parts = [part for _, chapter in group for part in chapter]
        pointers += _pointer(title, parts, files, longest=max(room // count - 300, 100))[-1:]
    return pointers


def _pointer(title: str, parts: list[RenderedBlock], files: Files, longest: int = 200) -> list[RenderedBlock]:
    headings = sorted((part for part in parts if part.heading), key=lambda part: part.heading)
    topics = list(dict.fromkeys(shortened(topic_of(words_of(part))) for part in headings)) or [shortened(title)]
    name = topics[0] if parts[0].heading else shortened(title)
    is_one_chapter = parts[0].heading and [part.heading for part in headings].count(parts[0].heading) == 1
    text = under(0, parts) if is_one_chapter else [RenderedBlock(escaped_words(title), 1), *under(1, parts)]
    path = files.add(name, "md", f"{joined(text)}\n")
    most = len(topics[:longest])
    while most > 2 and len(listed(topics, most)) > longest:
        most -= 1
    about = f"For {escaped_words(listed(topics, most))}" if parts[0].heading else "Before you answer"
    return [*parts[: bool(parts[0].heading)], RenderedBlock(f"{about}, read {link_to(path, SKILL_FILE)}.")]
