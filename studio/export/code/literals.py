"""Text as a string in Python or C#. A literal for each line stays exact when it is indented or saved with CRLF."""

import re

_SHORT_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_MAY_NEED_ESCAPING = re.compile(r"[^ !#-\[\]-~]")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def quoted(text: str) -> str:
    """A string literal for either language. Whatever cannot be seen is escaped, so the code hides nothing."""
    return f'"{_MAY_NEED_ESCAPING.sub(lambda found: _escaped(found[0]), text)}"'


def _escaped(character: str) -> str:
    if character in _SHORT_ESCAPES or character.isprintable():
        return _SHORT_ESCAPES.get(character, character)
    return f"\\u{ord(character):04x}" if ord(character) <= 0xFFFF else f"\\U{ord(character):08x}"


def quoted_lines(text: str) -> list[str]:
    return [quoted(line) for line in _LINE.findall(text) or [""]]


def indented(code: str, depth: int) -> str:
    """The code with its lines indented, but for the first, which goes on from what stands before it."""
    return code.replace("\n", "\n" + "    " * depth)
