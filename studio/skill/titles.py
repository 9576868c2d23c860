"""The words of a heading, and the topic that they name."""

import re

_MARKUP = re.compile(r"\\(.)|\]\([^()\s]*\)|\[(?=[^\[\]]*\]\()|\*+|~~|`")
_NUMBER = re.compile(
    r"(?:(?:chapter|part|section|article)\s+\w{1,4}\b[.:)]?|\d{1,2}(?:\.\d+)*[.)]?|[A-Z][.)])\s+(?:[-–—:]\s*)?(?=\S)",
    re.I,
)


def words_of(markdown: str) -> str:
    return _MARKUP.sub(lambda found: found[1] or "", markdown).strip()


def topic_of(title: str) -> str:
    """A title without its number, which changes from one edition to the next."""
    return (title[found.end() :] if (found := _NUMBER.match(title)) else title).rstrip(":. ") or title
