"""Code blocks as their author meant them, where Markdown, and so the tree, reads them otherwise."""

import re

_FENCE = re.compile(r"^[ \t]*(```)[ \t]*([^`\n]*)$", re.MULTILINE)


def with_inner_fences_masked(text: str) -> str:
    """The text with the fences inside each `markdown` code block turned into apostrophes.

    Such a template often holds a code block, whose end Markdown takes for the template's own.
    The result has the same length, so offsets carry over. Where the fences do not pair up, it is the text itself.
    """
    languages: list[str] = []
    inner = []
    for fence in _FENCE.finditer(text):
        language = fence[2].strip().lower()
        if not languages:
            languages.append(language)
        elif language and languages[-1] in ("md", "markdown"):
            languages.append(language)
            inner.append(fence.start(1))
        elif not language:
            languages.pop()
            inner += [fence.start(1)] if languages else []
    masked = set() if languages else set(inner)
    return _FENCE.sub(lambda fence: fence[0].replace("`", "'") if fence.start(1) in masked else fence[0], text)
