"""What two people's changes leave behind when they meet: git's markers in a text, and a sync client's second file."""

import re

_MARKED = re.compile(
    r"^<{7}(?: [^\n]*)?\n(?P<ours>(?:(?!<{7}|={7}\n|\|{7})[^\n]*\n)*+)"
    r"(?:\|{7}(?: [^\n]*)?\n(?:(?!<{7}|={7}\n)[^\n]*\n)*+)?"
    r"={7}\n(?P<theirs>(?:(?!<{7}|>{7})[^\n]*\n)*+)>{7}(?: [^\n]*)?(?:\n|\Z)",
    re.MULTILINE,
)


def marked_conflicts(text: str) -> list[re.Match[str]]:
    return list(_MARKED.finditer(text)) if "<<<<<<<" in text else []


def sides_of(text: str) -> tuple[str, ...]:
    """The two versions that git's markers set side by side, or the text alone if it has none."""
    if not marked_conflicts(text):
        return (text,)
    return _MARKED.sub(r"\g<ours>", text), _MARKED.sub(r"\g<theirs>", text)
