"""Puts a text in a few words: its heading as a short name, and the words that it keeps coming back to."""

import math
import re
import string
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain, groupby, islice, pairwise

from studio.documents.markdown.tree import plain_words
from studio.skill.names import subject_of
from studio.topics.vocabulary import ENGLISH, WORD, Vocabulary, vocabulary_for
from studio.wording import shortened

LONGEST_NAME = 60
_MOST_KEY_WORDS, _STEM = 8, 5
_LONGEST_ABBREVIATION = 6
_MOST_READ = 30_000
LINK = re.compile(r"\[[^\[\]\n]*\]\(([^()\s]+)\)")
_NOT_PROSE = re.compile(rf"```.*?(?:```|\Z)|`[^`\n]*`|{LINK.pattern}|(?<!\S)\S*[\d@/_]\S*|<[^<>\n]*>", re.DOTALL)
_TOKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\S")
_GENDER_MARK = re.compile(r"(?<=\w)(?:(?:\\?[*_]|[:·]|/-?)(in(?:nen)?)\b|\((in|inn|innen)\))")  # “Kolleg*innen”
_PERSON = re.compile(r"\b(?:Frau|Herrn?|Dr\.|Prof\.)(?: (?:Dr\.|Prof\.|von|[A-ZÄÖÜ][\w-]+)){1,4}")
_GENITIVE = re.compile(r"\b(?:des|eines) (?:[a-zäöü]\w+en )?([A-ZÄÖÜ]\w+s)\b")
_DATIVE = re.compile(r"(?:[nd]|[^ls]t)ern$")  # “Partnern”, “Kindern” and “Leitern”, but not “Eltern”.
_NEIGHBOURS = re.compile(r"\b([^\W\d_]+) (?=([^\W\d_]+))")
_CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z][a-z]+(?: [A-Z][a-z]+)+")
_NOUN_ENDING = re.compile(r"(?:[st]ion|ment|ity|ness|[ae]nc[ey]|ship|ure|[ai]ge)s?$")
_OTHER_ENDING = re.compile(r"(?:ed|ly|ous|ful|less|\w{3}[ai]ble|[ct]ial|ical)$")
_BEFORE_NOUNS = re.compile(
    r"an?|the|y?our|their|his|her|its|my|any|each|every|all|no|of|for|[io]n|with|about|from|by|at|per"
)
_AFTER_VERBS = ("a", "an", "the", "to", "you", "your", "it", "that")
_BEFORE_ITEMS, _AFTER_ITEMS = (",", "-", "•", "|"), (",", ".", "and", "or", ":", "|")
_HEADING = re.compile(r"^#.*", re.MULTILINE)


def in_a_sentence(title: str, language: str = "en") -> str:
    """A title as it reads within a sentence, without the angle brackets that hosts refuse in a description."""
    words = shortened(" ".join(re.sub(r"[<>]", " ", subject_of(title)).split()), 90)
    if words.isupper() and len(words) > _LONGEST_ABBREVIATION:
        words = string.capwords(words)
    if language == "de":  # Its nouns keep their capitals.
        return words
    return WORD.sub(lambda word: word[0].lower() if word[0].istitle() and not _is_letter(word) else word[0], words)


def _is_letter(word: re.Match[str]) -> bool:
    """Such as those of “Plan B” and “M&IE”, but not an article."""
    return len(word[0]) == 1 and not (word[0] in "AÀY" and word.string[word.end() :].startswith(" "))


def stem(word: str) -> str:
    return word.lower().removesuffix("s")[:_STEM]


@lru_cache(maxsize=1024)
def phrases_in(text: str, language: str) -> Counter[str]:
    """How often each telling word occurs, and each pair of them. Do not change the result, which is shared."""
    vocabulary, text = vocabulary_for(language), text[:_MOST_READ]
    if language == "de":  # A name would pass for a noun.
        text = _PERSON.sub(" . ", _GENDER_MARK.sub(r"\1\2", text))
    tokens = _TOKEN.findall(_NOT_PROSE.sub(" . ", text))
    if language == "de":
        nouns = _german_nouns(tokens, vocabulary)
        tokens = [word if word in nouns else "." for word in tokens]
    else:
        tokens = [word if word.isupper() and len(word) <= _STEM else word.lower() for word in tokens]
    telling = {word for word in set(tokens) if len(word) < LONGEST_NAME and vocabulary.is_telling(word.lower())}
    pairs = (f"{first} {second}" for first, second in pairwise(tokens) if first in telling and second in telling)
    return Counter(chain((word for word in tokens if word in telling), pairs))


def _german_nouns(tokens: Sequence[str], vocabulary: Vocabulary) -> set[str]:
    """A capital shows a noun where no sentence starts. Forms such as “des Betrags” would read badly in a list."""
    capitalised = [(before, word) for before, word in pairwise([".", *tokens]) if word[0].isupper()]
    nouns = {word for before, word in capitalised if before[0].isalpha() or vocabulary.subjects_in(word)}
    genitives = _GENITIVE.findall(" ".join(tokens))
    return {word for word in nouns.difference(genitives) if not _DATIVE.search(word)}


def _nouns_in(text: str, vocabulary: Vocabulary) -> set[str]:
    """The English words and pairs that end a phrase such as “the written summary”, or are an item of a list."""
    tokens = [".", *_TOKEN.findall(_NOT_PROSE.sub(" . ", text[:_MOST_READ]).replace("\n", " . ").lower()), "."]
    nouns = set[str]()
    telling = {word for word in set(tokens) if word[0].isalpha() and vocabulary.is_telling(word)}
    runs = [list(run) for _, run in groupby(tokens, telling.__contains__)]
    for (*_, before), run, (after, *_) in zip(runs[::2], runs[1::2], runs[2::2], strict=False):
        ends_in_verb = run[-1].endswith("ed") or (run[-1].endswith("s") and after in _AFTER_VERBS)
        words = run[:-1] if ends_in_verb and len(run) > 1 else run
        is_item = (before in _BEFORE_ITEMS and after in _AFTER_ITEMS) or before == "*" == after
        if _BEFORE_NOUNS.fullmatch(before) or is_item:
            nouns.update((words[-1], *map(" ".join, pairwise(words[-2:]))))
    return nouns


def common_words(texts: Iterable[str], language: str) -> frozenset[str]:
    """The words that run through a document, such as the company's name, and so tell none of its sections apart."""
    counts, sections = Counter[str](), 0
    for text in texts:
        counts.update(phrases_in(text, language).keys())
        sections += 1
    least = max(sections * 0.3, 3)
    return frozenset(phrase for phrase, count in counts.items() if count > least)


def key_words(text: str, vocabulary: Vocabulary, common: Collection[str] = ()) -> list[str]:
    """What a text keeps coming back to, the most telling first."""
    if not vocabulary.language:  # Nothing tells its small words from the others, so its first ones have to do.
        lines = (line for line in text[:_MOST_READ].splitlines() if line[:1].isalpha() and "](" not in line)
        return [short_name(plain_words(line), vocabulary) for line in islice(lines, 1)]
    counts, scores = phrases_in(text, vocabulary.language), {}
    nouns = _nouns_in(text, vocabulary) if vocabulary.language == ENGLISH else None
    for phrase, count in counts.items():
        words = phrase.split()
        if any(word in common for word in words) or (count < 2 and len(words) > 1) or vocabulary.is_vague(phrase):
            continue
        is_known = len(words) == 1 and bool(vocabulary.subjects_in(phrase))
        is_noun = nouns is None or phrase.lower() in nouns or is_known or _NOUN_ENDING.search(phrase)
        is_subject = is_noun or (len(words) == 1 and phrase[-1] != "s")  # People ask with “send”, but not “sends”.
        is_other_form = nouns is not None and _OTHER_ENDING.search(phrase)
        if is_subject and not is_other_form and (count > 1 or is_known or vocabulary.language == "de"):
            scores[phrase] = math.log1p(count) * (1.8 if len(words) > 1 else 1 + is_known / 2) + len(phrase) / 100
    return sorted(scores, key=lambda phrase: -scores[phrase])[: 2 * _MOST_KEY_WORDS]


def short_name(title: str, vocabulary: Vocabulary) -> str:
    """A heading as an item of the list, without the marks that divide the list."""
    words = " ".join(re.sub(r"[();]", " ", in_a_sentence(title, vocabulary.language)).split()).replace(" ,", ",")
    return shortened(words.rstrip("?!… "), LONGEST_NAME)


@lru_cache(maxsize=1024)
def words_within_sentences(text: str) -> Counter[str]:
    """How often each word or longer name follows one in small letters, outside headings. Not words in capitals."""
    prose = _NOT_PROSE.sub(" . ", _HEADING.sub("", text[:_MOST_READ]))
    words = (word for before, word in _NEIGHBOURS.findall(prose) if before.islower() and not word.isupper())
    return Counter(chain(words, _CAPITALISED.findall(prose)))
