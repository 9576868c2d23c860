"""Search by words, in any language.

A word is indexed whole and as its runs of four letters, which its inflections and compounds share. Scripts that put
no spaces between words are indexed as characters and pairs of them. Texts are scored with BM25.
"""

import math
import re
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from studio.passages.cutting import SENTENCE_END
from studio.passages.figures import figures_in, values_in
from studio.progress import give_way
from studio.wording import shortened

Terms = NDArray[np.int64]
Scores = NDArray[np.float32]

_RUN, _TERMS_OF_SHORT_WORD = 4, 5
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.6  # BM25's k1 and b.
_LONGEST_WORD = 40
_COMMON_WORD_WEIGHT = 0.6
_LANGUAGES = ("en", "de", "fr", "es", "it", "nl", "pt")
_ACCENTS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u200b-\u200d]")
_STROKED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_THOUSANDS = re.compile(r"(?<=\d)[,.'’](?=\d{3}(?!\d))|(?<=\d)[.,]00(?![.,]?\d)")  # And no cents.
# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, whose syllables are as telling as a Han character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003ffff"
_INDIC = "\u0900-\u0963\u0970-\u0dff"  # Python does not count their vowel signs as letters.
_WORD = re.compile(rf"([{_UNSPACED}])(?=([{_UNSPACED}]?))|(\d+(?:[.,]\d+)?|(?:[^\W\d_{_UNSPACED}]|[{_INDIC}])+)")


def words_of(text: str) -> list[str]:
    """The words and figures of a text, without capitals or accents. `1.500,00` and `1,500` are both `1500`."""
    give_way()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_STROKED)
    found = _WORD.findall(_THOUSANDS.sub("", unicodedata.normalize("NFC", bare)))
    return [word[:_LONGEST_WORD].replace(",", ".") or character + following for character, following, word in found]


@lru_cache(maxsize=100_000)
def _terms_of_word(word: str) -> tuple[int, ...]:
    if word[0].isdigit():
        return (hash(word),)
    if re.match(f"[{_UNSPACED}]", word):
        return tuple({hash(word), hash(word[0])})
    padded = f" {word} "
    return tuple({hash(padded), *(hash(padded[at : at + _RUN]) for at in range(len(padded) - _RUN + 1))})


@lru_cache(maxsize=20_000)
def terms_of(text: str) -> Terms:
    """What a text is indexed under. The numbers mean nothing outside this process."""
    return np.array([term for word in words_of(text) for term in _terms_of_word(word)], np.int64)


@cache
def _commonest_words() -> list[frozenset[str]]:
    from stopwordsiso import stopwords

    return [frozenset(words_of(" ".join(filter(str.isalpha, stopwords(language))))) for language in _LANGUAGES]


def _common_among(words: Sequence[str]) -> frozenset[str]:
    """Those that are common in the language that has most of them. A handbook seldom says "I" or "much"."""
    return max((common.intersection(words) for common in _commonest_words()), key=len)


class WordIndex:
    """Texts, given by their `terms_of`, ready to be scored against a question."""

    def __init__(self, texts: Sequence[Terms]) -> None:
        lengths = np.array([len(terms) for terms in texts], np.int64)
        terms = np.concatenate([np.empty(0, np.int64), *texts])
        order = np.argsort(terms)
        self._terms, self._owners = terms[order], np.repeat(np.arange(len(texts), dtype=np.int32), lengths)[order]
        self._with_words = int(np.count_nonzero(lengths))
        usual = max(len(terms), 1) / max(self._with_words, 1)
        self._damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * lengths / usual)

    def scores(self, question: str, rarity_power: int = 1) -> Scores:
        """How well each text matches: 0 if it shares nothing, and about 2 for each rare word that it shares."""
        total, scores = self._with_words, np.zeros(len(self._damping), np.float32)
        words = list(dict.fromkeys(words_of(question)))
        common = _common_among(words)
        for word in words:
            terms, gained, shared = _terms_of_word(word), np.zeros_like(scores), np.zeros_like(scores)
            for term in terms:
                first, last = self._terms.searchsorted(term), self._terms.searchsorted(term, "right")
                counts = np.bincount(self._owners[first:last])
                if len(owners := counts.nonzero()[0]):
                    rarity = math.log1p((total - len(owners) + 0.5) / (len(owners) + 0.5)) / math.log1p(total)
                    gained[owners] += rarity**rarity_power * counts[owners] / (counts[owners] + self._damping[owners])
                    shared[owners] += 1
            # Long words share one run by chance. They say more than short ones, but not in step with their length.
            weight = _COMMON_WORD_WEIGHT if word in common else 1
            scores += weight * gained * (shared > (len(terms) > _TERMS_OF_SHORT_WORD)) / math.sqrt(len(terms))
        return scores * (_SATURATION + 1)


def excerpt(words: str, question: str, longest: int = 500) -> str:
    """A passage's words or, if they are too long to show, those from the sentence that best fits the question.

    A sentence with one of the question's figures beats any without."""
    if len(words) <= longest:
        return words
    starts = [0, *(found.end() for found in SENTENCE_END.finditer(words) if found.end() < len(words))]
    sentences, asked = [words[start:end] for start, end in pairwise([*starts, len(words)])], values_in(question)
    scores = WordIndex([terms_of(sentence) for sentence in sentences]).scores(question)
    has_figure = [any(figure.values & asked for figure in figures_in(sentence)) for sentence in sentences]
    best = starts[max(range(len(starts)), key=lambda n: (has_figure[n], scores[n]))]
    start = next(start for start in starts if best - start <= longest // 3 or len(words) - start <= longest)
    return quoted_from(words, start, longest)


def quoted_from(words: str, start: int, longest: int) -> str:
    """Cut between words, since the first digits of a figure read as another figure."""
    rest = words[start:]
    if len(rest) > longest:
        end = rest.rfind(" ", longest // 2, longest)
        rest = rest[:end] + (" …" if rest[end - 1] == "." else "…") if end > 0 else shortened(rest, longest)
    return "… " * (start > 0) + rest
