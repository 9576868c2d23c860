"""The passages of some packages, ready to be searched."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import chain
from pathlib import PurePosixPath
from threading import Lock
from typing import NamedTuple

import numpy as np

from studio.errors import StudioError
from studio.package import Package
from studio.passages.cutting import SENTENCE_END, SkillPassage, passages_in
from studio.passages.encoder import Encoder, Vectors
from studio.passages.figures import CENTS, STRIKE, figures_in
from studio.passages.lookup_tables import LookupTable, lookup_tables
from studio.passages.vector_cache import vectors_of
from studio.passages.words import Scores, Terms, WordIndex, terms_of
from studio.progress import Progress, silently
from studio.skill.model import SKILL_FILE, SkillFile
from studio.skill.titles import skill_title

MOST_CHARACTERS = 20_000_000
LONGEST_QUESTION = 2000

_QUESTION_TOKENS = 96
_SHORTEST_SENTENCE = 60
_WORD_WEIGHT = 0.015  # Similarities lie between 0.5 and 0.9, so a little goes far.
_FAINT_MATCH = 0.15
_SEARCHED_FOR_AMOUNTS = 200
_NEXT_WORD = re.compile(r"[ \u00a0\u202f-]?([$£€¥₹%]|[^\W\d]{0,3})")
_SIGNS = {"eur": "€", "dol": "$", "usd": "$", "pou": "£", "gbp": "£"}
_UNRELATED = 0.62  # Nonsense is this close to some sentence.
_TURN = Lock()  # Of two threads that index one file, the later then finds its sections and terms remembered.


class PassageMatch(NamedTuple):
    passage: SkillPassage
    score: float
    """Orders the matches of one search."""
    similarity: float | None
    """Of the passage's closest sentence to the question, up to 1. None without the search model."""


@dataclass(frozen=True)
class _IndexedFile:
    passages: tuple[SkillPassage, ...] = ()
    terms: tuple[Terms, ...] = ()
    sentences: tuple[tuple[str, ...], ...] = ()
    """What the search model reads of each passage."""
    lookup_tables: tuple[LookupTable, ...] = ()
    characters: int = 0
    problem: str = ""


@dataclass(frozen=True)
class _Meanings:
    encoder: Encoder
    vectors: Vectors
    """One for each different sentence."""
    sentences: Terms
    starts: Terms
    """The vector's row for every sentence of every passage, and where each passage starts among those."""

    def similarities(self, question: str) -> Scores:
        asked = self.encoder.encode([question], most_tokens=_QUESTION_TOKENS)[0]
        return np.maximum.reduceat((self.vectors @ asked)[self.sentences], self.starts)


@dataclass(frozen=True, eq=False)
class PassageIndex:
    """It never changes, so one thread can search it while another builds the next."""

    passages: tuple[SkillPassage, ...]
    problems: tuple[str, ...]
    """A sentence on each file that could not be searched."""
    titles: Mapping[str, str]
    """What to call each passage's `skill`."""
    _files: Mapping[tuple[str, SkillFile], _IndexedFile] = field(repr=False)
    _words: WordIndex = field(repr=False)
    _lookup_tables: tuple[tuple[int, LookupTable], ...] = field(repr=False)
    """Each with the place of its file's first passage."""
    _known: Mapping[str, Vectors] = field(repr=False)
    _meanings: _Meanings | None = field(default=None, repr=False)

    @property
    def has_meaning(self) -> bool:
        return self._meanings is not None

    def with_meaning(self, encoder: Encoder | None, progress: Progress = silently) -> "PassageIndex":
        """An index that searches by meaning too. Only sentences that were never read before take time."""
        if not encoder or not self.passages or self._meanings:
            return self
        each = [sentences for file in self._files.values() for sentences in file.sentences]
        rows = {sentence: row for row, sentence in enumerate(dict.fromkeys(chain(*each)))}
        vectors = vectors_of(list(rows), encoder, progress, self._known)
        sentences = np.array([rows[sentence] for sentence in chain(*each)])
        meanings = _Meanings(encoder, vectors, sentences, np.cumsum([0, *map(len, each[:-1])]))
        return replace(self, _known=dict(zip(rows, vectors, strict=True)), _meanings=meanings)

    def search(self, question: str, most: int = 10, skill: str | None = None) -> list[PassageMatch]:
        """The passages that best fit a question or a statement, best first. With `skill`, only that package's."""
        question = question.strip()[:LONGEST_QUESTION]
        if not self.passages or not any(map(str.isalnum, question)):
            return []
        scores = self._words.scores(question)
        wanted = np.array([p.skill == skill for p in self.passages]) if skill else np.ones(len(scores), bool)
        for first, table in self._lookup_tables:
            rows, (by_cells, named) = table.rows + first, table.scores(question)
            scores[rows] = scores[rows[0]] + by_cells
            wanted[rows] &= named
        similarities = self._meanings.similarities(question) if self._meanings else None
        if similarities is None:
            wanted &= scores > _FAINT_MATCH * scores.max()
        else:
            wanted &= scores.any() or similarities.max() >= _UNRELATED
            scores = similarities + _WORD_WEIGHT * scores
        found = wanted.nonzero()[0]
        return [
            PassageMatch(self.passages[n], float(scores[n]), None if similarities is None else float(similarities[n]))
            for n in found[np.argsort(-scores[found], kind="stable")[:most]]
        ]

    def find(self, text: str, most: int = 10) -> list[SkillPassage]:
        """For the author. Where an answer is pasted, the passages that have its amounts come first.

        The amounts in a question are the asker's own, and count for no more than its words."""
        statements = (each for each in SENTENCE_END.split(text[:LONGEST_QUESTION]) if not each.rstrip().endswith("?"))
        amounts = {amount for statement in statements for amount in _amounts(statement)}
        found = [match.passage for match in self.search(text, max(most, _SEARCHED_FOR_AMOUNTS * bool(amounts)))]
        if amounts:  # A passage may have the amount and hardly another word.
            having = self._words.scores(" ".join(f"{value:f}" for value, _ in amounts)).nonzero()[0]
            others = (self.passages[n] for n in having[:_SEARCHED_FOR_AMOUNTS])
            shared = {passage: len(amounts & _amounts(passage.words)) for passage in chain(found, others)}
            found = list(dict.fromkeys([*sorted(filter(shared.get, shared), key=lambda p: -shared[p]), *found]))
        return found[:most]


def _amounts(text: str) -> set[tuple[Decimal, str]]:
    """Each figure with its sign, or else the start of the word after it: 20 days are not $20 or 20 miles."""
    found: set[tuple[Decimal, str]] = set()
    for figure in figures_in(text):
        after = _NEXT_WORD.match(text, figure.end)
        if CENTS.match(text, figure.end):
            found.update((min(figure.values), sign) for sign in "$£€")
        elif unit := "".join(re.findall("[$£€¥₹%]", figure.text)) or (after and after[1].casefold()):
            found.update((value, _SIGNS.get(unit, unit)) for value in figure.values)
    return found


def build_index(
    packages: Sequence[Package], progress: Progress = silently, earlier: PassageIndex | None = None
) -> PassageIndex:
    """An index by words of all that the packages ship. What an `earlier` one holds is not worked out again."""
    files: dict[tuple[str, SkillFile], _IndexedFile] = {}
    problems, room = [], MOST_CHARACTERS
    waiting = [(package, file) for package in packages for file in package.files]
    for done, (package, file) in enumerate(waiting):
        if room < 0:
            problems.append(f"The search stops at {MOST_CHARACTERS:,} characters, before {package.name}/{file.path}.")
            break
        key = (package.name, file)
        if not (indexed := earlier._files.get(key) if earlier else None):
            progress(f"Reading {package.name}", done, len(waiting))
            with _TURN:
                indexed = _indexed(package, file)
        files[key], room = indexed, room - indexed.characters
    passages: list[SkillPassage] = []
    tables = []
    for indexed in files.values():
        tables += [(len(passages), table) for table in indexed.lookup_tables]
        passages += indexed.passages
    problems += [indexed.problem for indexed in files.values() if indexed.problem]
    words = WordIndex([terms for indexed in files.values() for terms in indexed.terms])
    titles = {package.name: skill_title(package.skill) for package in packages}
    return PassageIndex(
        tuple(passages), tuple(problems), titles, files, words, tuple(tables), earlier._known if earlier else {}
    )


def _indexed(package: Package, file: SkillFile) -> _IndexedFile:
    try:
        passages = passages_in(package, file)
    except StudioError as error:
        return _IndexedFile(problem=f"{package.name}: {error}")
    title = package.name if file.path == SKILL_FILE else PurePosixPath(file.path).stem
    tables = lookup_tables(passages)
    first_rows = {row: table.rows[0] for table in tables for row in table.rows.tolist()}
    terms, sentences = [], []
    for number, passage in enumerate(passages):
        headings = passage.headings or (title.replace("-", " ").replace("_", " "),)
        words = ", ".join(passage.columns) if number in first_rows else passage.words
        terms.append(terms_of("\n".join([*headings, words]) if first_rows.get(number, number) == number else ""))
        # A script is run and never read, so it should not outrank the text. Its words still find it.
        parts = [""] if file.path.startswith("scripts/") else [words] if passage.cells else _sentences(words)
        sentences.append(tuple(f"{' › '.join(headings[-2:])}\n{part}".replace(STRIKE, "") for part in parts))
    return _IndexedFile(passages, tuple(terms), tuple(sentences), tables, sum(len(p.words) for p in passages))


def _sentences(words: str) -> list[str]:
    """A passage is as close to a question as its closest sentence. As one vector it would blur what it says."""
    found: list[str] = []
    for sentence in filter(None, SENTENCE_END.split(words)):
        if found and len(found[-1].encode(errors="replace")) < _SHORTEST_SENTENCE:
            found[-1] += f" {sentence}"
        else:
            found.append(sentence)
    return found
