"""The sentences that are written in a document's language, and the everyday words of work, from `resources/topics`."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

import yaml

from studio.resources import RESOURCES
from studio.skill.names import subject_of
from studio.spelling.languages import language_of

ENGLISH = "en"
WORD = re.compile(r"[^\W\d_]+")

_LANGUAGES = (ENGLISH, "de", "fr", "es")
_EDITION = re.compile(r"(?i)\bversi[oó]n \d+\.\d+\W*$")
_FEW_WORDS, _SAMPLE = 60, 20_000
_WORDLESS = {
    "pair": "{first}, {second}",
    "either": "{first}, {second}",
    "including": "{topics}",
    "answers": "{title}: {topics}.",
    "looks_up": "{title}: {topics}.",
    "also": "{topics}.",
    "example": "“{question}”",
    "source": "“{title}”",
    "guidance": "",
    "read": "{topics}: {link}",
    "table": "{link} ({rows}): {columns}",
    "row": "{count}",
    "rows": "{count}",
}


@dataclass(frozen=True)
class Vocabulary:
    """What is known of a language. One that has no file gets sentences of punctuation alone."""

    language: str
    phrases: Mapping[str, str]
    generic: str = ""
    """The first words of headings that any document could have."""
    dull: str = ""
    """Words that say nothing of a section's subject, though they are not the language's commonest."""
    vague: str = ""
    """Words that say too little on their own to stand in a description, though they help to compare texts."""
    subjects: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """The subjects that most organisations write about, each with a `title` and its `words`."""
    synonyms: tuple[str, ...] = ()
    """Lists of the ways in which people name one thing."""

    def say(self, phrase: str, **values: str) -> str:
        return self.phrases[phrase].format(**values)

    def listed(self, names: Sequence[str], phrase: str = "pair") -> str:
        """Names as a sentence lists them, with `phrase` joining the last."""
        return self.say(phrase, first=", ".join(names[:-1]), second=names[-1]) if names[1:] else "".join(names)

    def is_generic(self, title: str) -> bool:
        """Whether any document could have this heading, so that it names no subject."""
        words = len((topic := subject_of(title)).split())
        return bool((self._generic.match(topic) and words <= 3) or (_EDITION.search(title) and words <= 6))

    def is_telling(self, word: str) -> bool:
        """Whether a word, in small letters, could say what a text is about."""
        if (len(word) < 3 and word.isascii()) or self._dull.fullmatch(word):
            return False
        return word not in self._commonest or bool(self._subject_words.fullmatch(word))

    def is_vague(self, phrase: str) -> bool:
        return bool(self._vague.fullmatch(phrase))

    def subjects_in(self, text: str) -> Counter[str]:
        """How often the words of each subject occur."""
        return Counter(found.lastgroup for found in self._subject_words.finditer(text) if found.lastgroup)

    def other_names(self, text: str) -> list[str]:
        """Other ways to say what `text` names."""
        return [name for pattern, names in self._synonyms if pattern.search(text) for name in names]

    @cached_property
    def _commonest(self) -> set[str]:
        from stopwordsiso import stopwords

        return set(stopwords(self.language))

    @cached_property
    def _generic(self) -> re.Pattern[str]:
        return _whole_words(_any_of(self.generic))

    @cached_property
    def _dull(self) -> re.Pattern[str]:
        return _whole_words(_any_of(self.dull))

    @cached_property
    def _vague(self) -> re.Pattern[str]:
        return _whole_words(_any_of(self.vague))

    @cached_property
    def _subject_words(self) -> re.Pattern[str]:
        groups = (f"(?P<{key}>{_any_of(subject['words'])})" for key, subject in self.subjects.items())
        return _whole_words("|".join(groups))

    @cached_property
    def _synonyms(self) -> list[tuple[re.Pattern[str], list[str]]]:
        return [(_whole_words(f"(?:{_any_of(names)})s?"), names.split(", ")) for names in self.synonyms]


def _any_of(words: str) -> str:
    return "|".join(re.escape(word).replace(r"\*", r"\w{0,30}") for word in words.split(", ") if word)


def _whole_words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?=\w)(?:{pattern or '(?!)'})\b", re.IGNORECASE)


@cache
def vocabulary_for(language: str) -> Vocabulary:
    if language not in _LANGUAGES:
        return Vocabulary(language, _WORDLESS)
    text = (RESOURCES / "topics" / f"{language}.yaml").read_text(encoding="utf-8")
    return Vocabulary(language, **yaml.load(text, yaml.CSafeLoader))


def is_guidance(paragraph: str) -> bool:
    """Whether this only says where the text is from and that an agent must keep to it, in any language."""
    for vocabulary in map(vocabulary_for, _LANGUAGES):
        source = re.escape(vocabulary.say("source", title="TITLE")).replace("TITLE", ".*")
        if re.fullmatch(f"(?:{source} )?{re.escape(vocabulary.say('guidance'))}", paragraph):
            return True
    return False


def language_in(text: str, is_table: bool = False) -> str:
    """A tag such as `de`, or nothing if it is not known. A few words or a table, in a to z alone, count as English."""
    if language := language_of(text):
        return language.partition("-")[0]
    words = set(WORD.findall(text[:_SAMPLE]))
    if is_table:  # It has none of the small words that give a language away.
        sample = " ; ".join(sorted(words))
        (best, most), (_, fewer) = Counter(
            {each: vocabulary_for(each).subjects_in(sample).total() for each in _LANGUAGES}
        ).most_common(2)
        if best != ENGLISH and most > 2 * fewer and most > 1:
            return best
    is_plain = sum(not word.isascii() for word in words) <= len(words) // 50
    return ENGLISH if is_plain and (is_table or len(words) < _FEW_WORDS) else ""
