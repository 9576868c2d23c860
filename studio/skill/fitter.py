"""Moves sections of over-long instructions into reference files, and leaves a link where each stood.

The text is cut at its headings, the fewest parts that make it fit are chosen, and each gives way to a link. Import
(`fit_document`) takes whole chapters, the longest first. Make it fit (`propose`) cuts finer and goes by what a section
is for, since the author is there to choose.

Paths in the moved text stay as they were. Agents read every path from the top of the skill, and cannot follow `../`.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from operator import add, attrgetter, sub
from typing import NamedTuple

from studio.documents.markdown.fences import with_inner_fences_masked
from studio.documents.markdown.pieces import Heading, outline, pieces
from studio.documents.markdown.tree import Syntax, parse_blocks, parse_inlines, plain_words, walk
from studio.documents.text import estimated_tokens, utf16_length
from studio.errors import StudioError
from studio.skill.edits import with_body
from studio.skill.mentions import link_to
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.names import topic_of, unaccented_name
from studio.skill.paths import free_path
from studio.wording import listed, shortened

ADVISED_CHARACTERS = 20_000
_CHARACTERS_A_LINE, _CHARACTERS_A_TOKEN = 40, 4  # The standard also advises 500 lines and 5,000 tokens.
ROOM_FOR_A_LINK = 450
_MOST_CHAPTER_FILES, _MOST_SECTION_FILES = 15, 12  # Hosts limit the number of files too.
_ROOM_TO_EDIT = 0.95
_ROOM_TO_GROW = 9 / 8  # Into half of what import keeps spare.
_LOOKED_UP = re.compile(
    r"\b(?:example|sample|appendi|annex|reference|template|table|faq|glossar|troubleshoot|background|histor|resource)",
    re.IGNORECASE,
)
_ALWAYS_NEEDED = re.compile(
    r"\b(?:step|workflow|process|procedure|instruction|rule|never|always|must|safety|guardrail|important|when to)",
    re.IGNORECASE,
)

Pointer = Callable[[Sequence[str], str], str]
"""Words the sentence that sends the agent to a link for some topics, in another language than English."""


class Size(NamedTuple):
    """The length of a text in each unit that hosts count. In a limit, 0 means that the unit is not limited."""

    characters: int = 0
    lines: int = 0
    tokens: int = 0

    @staticmethod
    def of(text: str) -> "Size":
        return Size(utf16_length(text), text.count("\n"), estimated_tokens(text))

    def plus(self, other: "Size") -> "Size":
        return Size(*map(add, self, other))

    def minus(self, other: "Size") -> "Size":
        return Size(*map(sub, self, other))

    def share_of(self, limit: "Size") -> float:
        return max(used / most for used, most in zip(self, limit, strict=True) if most)


def weight(text: str) -> int:
    """The size of a text as one number of characters, raised where it has many lines or tokens for its length."""
    characters, lines, tokens = Size.of(text)
    return max(characters, lines * _CHARACTERS_A_LINE, tokens * _CHARACTERS_A_TOKEN)


def reference_path(title: str, suffix: str = "md") -> str:
    """The path for a reference file about `title`, unless the skill already has a file of that name."""
    stem = unaccented_name(topic_of(title))[:48].rstrip("-")
    return f"references/{'part' if stem in ('', 'skill') else stem}.{suffix}"


@dataclass(frozen=True)
class Excerpt:
    """A stretch of the instructions: a section, a run of sections, or text with no heading of its own."""

    start: int
    """Its offset in the instructions, which begin after the header."""
    text: str
    title: str
    headings: tuple[Heading, ...]
    level: int = 0
    """The level of the heading that it starts with, or 0."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def later_titles(self) -> list[str]:
        """The titles of the other sections in a run."""
        return [heading.title for heading in self.headings[1:] if heading.level == self.level]

    @cached_property
    def topics(self) -> list[str]:
        """What its headings name, the highest first."""
        headings = sorted(self.headings, key=attrgetter("level"))
        return list(dict.fromkeys(shortened(topic_of(plain_words(heading.title))) for heading in headings))

    @property
    def path(self) -> str:
        return reference_path(self.topics[0] if self.level else shortened(self.title))

    @cached_property
    def saving(self) -> Size:
        """How much shorter the instructions get if it moves."""
        return Size.of(self.text).minus(Size.of(self.stub(self.path)))

    def stub(self, path: str, pointer: Pointer | None = None) -> str:
        """What stays in its place when it moves to `path`: its heading and a link."""
        return (f"{'#' * min(self.level, 6)} {self.title}\n\n" if self.level else "") + self.link(path, 200, pointer)

    def link(self, path: str, room_for_topics: int, pointer: Pointer | None) -> str:
        """A paragraph that tells the agent when to read `path`."""
        from studio.documents.model.inline import escaped_words  # Every `check` loads this module, and few need that.

        most = len(self.topics[:room_for_topics])
        while most > 2 and len(listed(self.topics, most)) > room_for_topics:
            most -= 1
        if pointer:
            return f"{pointer(self.topics[:most] or [self.title], link_to(path, SKILL_FILE))}\n\n"
        occasion = f"For {escaped_words(listed(self.topics, most))}" if self.level else "Before you answer"
        return f"{occasion}, read {link_to(path, SKILL_FILE)}.\n\n"

    def between(self, start: int, end: int, title: str = "") -> "Excerpt":
        """A part of this excerpt. It is called `title` unless it starts with a heading."""
        first, last = (bisect_left(self.headings, offset, key=attrgetter("offset")) for offset in (start, end))
        text, headings = self.text[start - self.start : end - self.start], self.headings[first:last]
        if headings and headings[0].offset == start:
            return Excerpt(start, text, headings[0].title.replace("\n", " "), headings, headings[0].level)
        return Excerpt(start, text, title or self.title, headings)

    def sections(self) -> list["Excerpt"]:
        """This excerpt, cut at the highest headings under its own."""
        inner = self.headings[bool(self.level) :]
        highest = min((heading.level for heading in inner), default=0)
        cuts = {self.start, self.end, *(heading.offset for heading in inner if heading.level == highest)}
        return [self.between(start, end) for start, end in pairwise(sorted(cuts))]


def _runs(whole: Excerpt, weights: Mapping[Excerpt, int], size: float) -> Iterator[Excerpt]:
    """Joins neighbouring sections of `whole` into runs that weigh about `size`, so that they share a file."""
    starts = zip(weights, accumulate(weights.values(), initial=0), strict=False)
    for _, run in groupby(starts, key=lambda pair: int(pair[1] / size)):
        sections = [section for section, _ in run]
        yield whole.between(sections[0].start, sections[-1].end)


def _choose(savings: Mapping[Excerpt, Size], size: Size, fits: Callable[[Size], bool]) -> tuple[list[Excerpt], Size]:
    """Takes parts in order until the rest fits, then puts back any that need not go. Also gives the size left."""
    taken, chosen = [], []
    for part, saving in savings.items():
        if not fits(size):
            taken.append(part)
            size = size.minus(saving)
    for part in reversed(taken):
        if fits(with_part := size.plus(savings[part])):
            size = with_part
        else:
            chosen.append(part)
    return sorted(chosen, key=attrgetter("start")), size


def _with_stubs(
    text: str, parts: Iterable[Excerpt], store: Callable[[Excerpt], str], pointer: Pointer | None = None
) -> str:
    kept, done = [], 0
    for part in parts:
        if part.start < done or text[part.start : part.end] != part.text:
            raise StudioError("The instructions have changed since these sections were chosen. Choose them again.")
        gap = "" if part.level or not part.start or text.endswith("\n\n", 0, part.start) else "\n"
        kept += [text[done : part.start], gap, part.stub(store(part), pointer)]
        done = part.end
    return "".join(kept) + text[done:]


def fit_document(
    whole: Excerpt, room: int, store: Callable[[Excerpt], str], pointer: Pointer | None, moved: Sequence[str] | None
) -> str:
    """What stays of an imported text that may weigh `room`. `store` keeps a part that moves, and returns its path.

    An update merges each file with what was written there before, so another layout would show as a change that nobody
    made. `moved` has the titles of the chapters that had a file of their own then. That layout stays while it fits.
    """
    if moved is not None:
        wanted, chosen = Counter(moved), []
        for chapter in sorted(whole.sections() if moved else (), key=lambda chapter: -len(chapter.text)):
            wanted[chapter.title] -= 1
            chosen += [chapter] if wanted[chapter.title] >= 0 else []
        chosen.sort(key=attrgetter("start"))
        if weight(_with_stubs(whole.text, chosen, attrgetter("path"), pointer)) <= room * _ROOM_TO_GROW:
            return _with_stubs(whole.text, chosen, store, pointer)
    if weight(whole.text.removesuffix("\n\n")) <= room:
        return whole.text
    weights = {chapter: weight(chapter.text) for chapter in whole.sections()}
    savings = {part: Size(weights[part] - ROOM_FOR_A_LINK) for part in sorted(weights, key=lambda c: -weights[c])}
    total = sum(weights.values())
    chosen, left = _choose(savings, Size(total), lambda size: size.characters <= room)
    if left.characters <= room and len(chosen) <= _MOST_CHAPTER_FILES:
        return _with_stubs(whole.text, chosen, store, pointer)
    count = max(1, min(_MOST_CHAPTER_FILES, room // (2 * ROOM_FOR_A_LINK)))
    runs = _runs(whole, weights, max(total / count, ADVISED_CHARACTERS))
    return "".join(run.link(store(run), max(room // count - 300, 100), pointer) for run in runs)


@dataclass(frozen=True)
class Proposal:
    """What Make it fit offers: the parts that could move, in the order of the text, and those that it suggests."""

    parts: tuple[Excerpt, ...]
    suggested: tuple[Excerpt, ...]
    size: Size
    limit: Size

    def size_after(self, chosen: Iterable[Excerpt]) -> Size:
        """The size of SKILL.md without `chosen`. It is a few characters short if a file's name has to be numbered."""
        size = self.size
        for part in chosen:
            size = size.minus(part.saving)
        return size

    def fits(self, chosen: Iterable[Excerpt]) -> bool:
        return self.size_after(chosen).share_of(self.limit) <= 1


def propose(skill: Skill, limit: Size) -> Proposal:
    size = Size.of(skill.text)
    room = int(len(skill.text) / max(size.share_of(limit), 1))
    shortest = max((len(skill.text) - room) // _MOST_SECTION_FILES, 1)
    cut = _cut(_instructions(skill.body), with_inner_fences_masked(skill.body), max(room // 2, shortest), shortest)
    parts = tuple(part for part in cut if part.saving.characters > 0)
    savings = {part: part.saving for part in sorted(parts, key=_readiness_to_go)}
    suggested, _ = _choose(savings, size, lambda left: left.share_of(limit) <= _ROOM_TO_EDIT)
    return Proposal(parts, tuple(suggested), size, limit)


def _instructions(body: str) -> Excerpt:
    return Excerpt(0, body, "Instructions", outline(with_inner_fences_masked(body)).headings)


def _cut(whole: Excerpt, masked: str, longest: int, shortest: int) -> Iterator[Excerpt]:
    """Cuts at headings until no section is over `longest`. Text with none is cut between its blocks."""
    if whole.headings[bool(whole.level) :]:
        for (is_long, _), alike in groupby(whole.sections(), key=lambda part: (len(part.text) > longest, part.level)):
            if is_long:
                yield from (part for section in alike for part in _cut(section, masked, longest, shortest))
            else:
                yield from _runs(whole, {section: len(section.text) for section in alike}, shortest)
        return
    cuts = [0]
    for piece in pieces(masked[whole.start : whole.end]):
        if not piece.lead and piece.start > cuts[-1] and piece.end - cuts[-1] > longest:
            cuts.append(piece.start)
    for number, (start, end) in enumerate(pairwise([*cuts, len(whole.text)]), 1):
        yield whole.between(whole.start + start, whole.start + end, f"{whole.title}, part {number}" if start else "")


def _readiness_to_go(part: Excerpt) -> tuple[int, int]:
    """What is looked up now and then goes first; the steps, the rules and the opening go last."""
    if not part.start or not part.level:
        return (3 if part.start else 4), -part.start
    return (0 if _LOOKED_UP.search(part.title) else 2 if _ALWAYS_NEEDED.search(part.title) else 1), -len(part.text)


def made_to_fit(skill: Skill, limit: Size) -> Skill:
    return with_parts_moved(skill, propose(skill, limit).suggested)


def with_parts_moved(skill: Skill, parts: Sequence[Excerpt]) -> Skill:
    """Moves each part of the instructions into a new reference file, word for word."""
    if not parts:
        return skill
    definitions = outline(skill.body).definitions
    files: dict[str, bytes] = {}

    def store(part: Excerpt) -> str:
        path = free_path(skill, part.path, files)
        files[path] = with_definitions(part.text.rstrip("\n") + "\n", definitions).encode(errors="replace")
        return path

    parts = sorted(parts, key=attrgetter("start"))
    body = _with_stubs(skill.body, parts, store).removesuffix("\n" if parts[-1].end == len(skill.body) else "")
    return skill.with_files(files).with_text(with_body(skill.text, with_definitions(body, definitions)))


def with_definitions(text: str, definitions: tuple[tuple[str, str], ...]) -> str:
    """Adds the definitions that the text's reference links need, which may now be in another file."""
    if not definitions:
        return text
    blocks = list(walk(parse_blocks(text)))
    inlines = walk(node for block in blocks if "[" in block.text for node in parse_inlines(block, definitions))
    links = (node for node in inlines if node.kind in (Syntax.LINK, Syntax.IMAGE))
    wanted = {link.text for link in links if all(child.kind is not Syntax.DESTINATION for child in link.children)}
    defined = {block.text for block in blocks if block.kind is Syntax.DEFINITION}
    lines = [f"[{label.lower()}]: {href}\n" for label, href in definitions if href in wanted and label not in defined]
    return text.rstrip("\n") + "\n\n" + "".join(lines) if lines else text


def section_at(body: str, offset: int) -> Excerpt:
    """The section of the instructions that `offset` is in, with the sections under it."""
    whole = _instructions(body)
    above = next((heading for heading in reversed(whole.headings) if heading.offset <= offset), None)
    if not above:
        raise StudioError("Put the cursor under a heading first. A section runs from one heading to the next.")
    ends = (
        heading.offset for heading in whole.headings if heading.offset > above.offset and heading.level <= above.level
    )
    return whole.between(above.offset, next(ends, whole.end))
