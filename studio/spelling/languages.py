"""Tells a text's language by its commonest words, and British English from American by its spellings."""

import re
from collections import Counter

BRITISH, AMERICAN, ENGLISH = "en-GB", "en-US", "en"

_SAMPLE = 12_000
_LEAST_SHARE = 0.07  # The commonest words make about a quarter of prose, and far less of a language that is not listed.
_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|://\S+", re.DOTALL)
_WORD = re.compile(r"[^\W\d_]+")
# Words that neighbouring languages share are listed for each, so that those of one alone decide.
_COMMONEST = {
    "en": "the and of to in is for that with you your are this be it or on not if from when use will can by an as a",
    "de": "der die das und ist nicht mit von zu den für auf ein eine sie im dem des werden wird oder bei wenn in an es",
    "fr": "le la les de des du et est un une pour que qui dans en vous sur par pas au aux ou avec sont ce il ne à se",
    "es": "el la los las de del y es un una para que en por con no se su sus al o como lo si más debe puede a",
    "it": "il la le di del della e è un una per che in con non si al o come sono dei gli nel alla se a i da",
    "pt": "o a os as de do da dos das e é um uma para que em por com não se ao ou como no na são seu sua",
    "nl": "de het een en van is niet met voor op dat die te zijn je wordt of bij als aan in worden er naar",
    "sv": "och att det som en ett är av för på med till den inte har de om du kan eller ska vid i",
    "da": "og at det som en et er af av for på med til den ikke har de om du kan eller skal ved i",
    "pl": "i w z na do nie się jest że to o od po dla lub oraz przez jak są być może a",
    "ro": "și în de la cu pe un o este nu pentru că din sau se care sunt să a al",
    "ca": "el la els les de del i és un una per que en amb no es al o com dels són a",
}
_WORDS_OF = {language: words.split() for language, words in _COMMONEST.items()}
_BRITISH_SPELLING = re.compile(
    r"(?:colo|favo|behavio|hono|labo|neighbo|harbo|endeavo)ur\w*|(?:cent|met|lit|theat)res?|licences?|programmes?"
    r"|\w{3,}isations?|(?:organ|author|recogn|priorit|summar|minim|maxim|optim|final|apolog|custom)is(?:e|ed|es|ing)"
    r"|analys(?:e|ed|ing)|(?:travel|cancel|label|model)l(?:ed|ing)|(?:de|of)fences?|cheques?|whilst|enrolment|grey"
)
_AMERICAN_SPELLING = re.compile(
    r"(?:colo|favo|behavio|hono|labo|neighbo|harbo|endeavo)r(?:s|ed|ing|al|able|ites?)?|(?:cent|lit|theat)ers?"
    r"|\w{3,}iz(?:e|ed|es|ing|ations?)|analyz\w+|(?:travel|cancel|label|model)(?:ed|ing)|(?:de|of)fenses?"
    r"|enroll(?:ment)?|gray"
)


def language_of(text: str) -> str | None:
    """The language as a tag such as `de` or `en-GB`. None if it is not known, or there is too little to go by.

    It is `ENGLISH` for a text that could be either British or American.
    """
    half = _SAMPLE // 2
    prose = _CODE.sub(" ", text[: 20 * _SAMPLE])
    sample = prose if len(prose) <= _SAMPLE else f"{prose[:half]} {prose[len(prose) // 2 :][:half]}"
    counts = Counter(_WORD.findall(sample.lower()))
    scores = {language: sum(counts[word] for word in words) for language, words in _WORDS_OF.items()}
    best = max(scores, key=scores.__getitem__)
    variety = sum(word in counts for word in _WORDS_OF[best])
    # Tables and lists of names dilute the share, but then many of the commonest words still turn up.
    if variety < 2 or (scores[best] < _LEAST_SHARE * counts.total() and variety < len(_WORDS_OF[best]) * 0.6):
        return None
    return best if best != ENGLISH else english_of(sample)


def english_of(text: str) -> str:
    """`BRITISH` or `AMERICAN`, or `ENGLISH` if the spellings do not tell."""
    counts = Counter(_WORD.findall(text.lower()))
    british = sum(n for word, n in counts.items() if _BRITISH_SPELLING.fullmatch(word)) + ("£" in text)
    american = sum(n for word, n in counts.items() if _AMERICAN_SPELLING.fullmatch(word))
    return ENGLISH if british == american else BRITISH if british > american else AMERICAN
