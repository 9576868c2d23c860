"""What a model on this computer gets of a skill for one question: its opening rules, and the passages that fit best.

Such a model reads some forty tokens a second, so a whole handbook would take it minutes.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from studio.agent.provider import listed_in
from studio.package import Package
from studio.passages.cutting import SENTENCE_END, SkillPassage
from studio.passages.figures import STRIKE
from studio.passages.index import PassageIndex, PassageMatch
from studio.skill.model import SKILL_FILE
from studio.wording import counted

LONGEST_WHOLE_INSTRUCTIONS = 2999
_LONGEST_WHOLE_FILE, _LONGEST_OPENING = 800, 600
_CANDIDATES, _MOST_PASSAGES, _ROWS_IN_A_PASSAGE, _MOST_CHARACTERS = 60, 3, 2, 2000
_NEARLY_AS_CLOSE, _SHARE_OF_BEST_WORDS = 0.1, 0.3


class PartialText(NamedTuple):
    text: str
    part: str
    """How much that is, in words."""


class Excerpts:
    """Chooses the passages when the skill is loaded. `earlier` is the message that the question may follow on from."""

    def __init__(self, index: PassageIndex, question: str, earlier: str = "") -> None:
        self._index, self._question, self._earlier = index, question, earlier
        self._chosen: list[SkillPassage] = []
        self.files: list[str] = []
        """The files that matter, the best first."""
        self.short_files: list[str] = []
        """Those that would be given whole."""

    def of_instructions(self, package: Package, loaded: str) -> PartialText | None:
        """What to give in place of `loaded`, the provider's text for the skill. None if it is short enough."""
        resources, opening = listed_in(loaded, "resource"), opening_of(package)
        sizes = {name: package.skill.files_by_path[name].size for name in resources}
        self.short_files = [name for name in resources if sizes[name] <= _LONGEST_WHOLE_FILE]
        in_view = len(package.skill.text) if opening is None else package.skill.body_start + len(opening)
        self._chosen = self._best(package.name, [SKILL_FILE, *resources], in_view)
        self.files = list(dict.fromkeys(passage.file for passage in self._chosen if passage.file != SKILL_FILE))
        if not self.files and not self._index.has_meaning and sum(sizes.values()) <= _MOST_CHARACTERS:
            self.files = self.short_files  # Words alone cannot tell that a file does not matter.
        if opening is None:
            return None
        further = self._from(SKILL_FILE)
        part = f"the opening and {_amount(further)}" if further else "the opening"
        return PartialText(f"{opening.strip()}\n\n{_quoted(further)}".strip(), part)

    def of_file(self, path: str, text: str) -> PartialText | None:
        """What to give in place of a file's text. None if it is short enough."""
        passages = self._from(path)
        return (
            PartialText(_quoted(passages), _amount(passages)) if passages and len(text) > _LONGEST_WHOLE_FILE else None
        )

    def _from(self, path: str) -> list[SkillPassage]:
        """Prose keeps its order. Of rows the best comes first, since a small model takes the first that looks right."""
        own = [passage for passage in self._chosen if passage.file == path]
        return own if all(p.cells for p in own) else sorted(own, key=lambda passage: passage.span or (0, 0))

    def _best(self, skill: str, files: Sequence[str], in_view: int) -> list[SkillPassage]:
        """`in_view` is how much of the instructions the model gets in any case."""
        questions = [self._question, *([f"{self._question} {self._earlier}"] if self._earlier else [])]
        rankings = [
            _near_the_best([m for m in self._index.search(text, _CANDIDATES, skill) if m.passage.file in files])
            for text in questions
        ]
        in_turns = sorted((pair for ranking in rankings for pair in enumerate(ranking)), key=lambda pair: pair[0])
        chosen: list[SkillPassage] = []
        places, room = _MOST_PASSAGES * _ROWS_IN_A_PASSAGE, _MOST_CHARACTERS
        for passage in dict.fromkeys(passage for _, passage in in_turns):
            seen = passage.file == SKILL_FILE and passage.span and passage.span[1] <= in_view
            cost = 1 if passage.cells else _ROWS_IN_A_PASSAGE
            if not seen and cost <= places and (len(passage.words) <= room or not chosen):
                chosen.append(passage)
                places, room = places - cost, room - len(passage.words)
        return chosen


def opening_of(package: Package) -> str | None:
    """The start of long instructions, up to the end of a paragraph or a sentence. None if they go whole."""
    if len((body := package.skill.body).strip()) <= LONGEST_WHOLE_INSTRUCTIONS:
        return None
    ends = [found.start() for found in SENTENCE_END.finditer(body, 0, _LONGEST_OPENING)]
    paragraph = body.rfind("\n\n", _LONGEST_OPENING // 4, _LONGEST_OPENING)
    opening = body[: paragraph if paragraph > 0 else max(ends, default=0)]
    before, _, last_line = opening.rpartition("\n")
    return before if last_line.startswith("#") else opening


def _near_the_best(matches: Sequence[PassageMatch]) -> list[SkillPassage]:
    if not matches:
        return []
    best = matches[0]
    least = best.score * _SHARE_OF_BEST_WORDS if best.similarity is None else best.score - _NEARLY_AS_CLOSE
    return [match.passage for match in matches if match.score >= least]


def _quoted(passages: Sequence[SkillPassage]) -> str:
    """Each cell of a row comes after its column's name, since a small model loses count of commas."""
    sections = []
    for heading, under in groupby(passages, lambda passage: " › ".join(passage.headings[-2:])):
        texts = (passage.text if STRIKE in passage.words else passage.words for passage in under)
        sections.append("\n".join([*([f"## {heading}"] if heading else []), *texts]))
    return "\n\n".join(sections)


def _amount(passages: Sequence[SkillPassage]) -> str:
    return counted(len(passages), "row" if all(passage.cells for passage in passages) else "passage")
