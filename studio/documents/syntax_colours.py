"""Colours for code, as a few roles that any theme can paint."""

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pygments.lexer import Lexer

_ROLES = {
    "Token.Comment": "comment",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "number",
    "Token.Keyword": "keyword",
    "Token.Operator.Word": "keyword",
    "Token.Name.Tag": "keyword",
    "Token.Name.Function": "symbol",
    "Token.Name.Class": "symbol",
    "Token.Name.Builtin": "symbol",
    "Token.Name.Attribute": "symbol",
    "Token.Name.Variable": "symbol",
}
CODE_ROLES = sorted(set(_ROLES.values()))
_ALIASES = {"mjs": "js", "cjs": "js", "mts": "ts", "yml": "yaml", "htm": "html", "svg": "xml", "config": "xml"}


@cache
def _languages() -> frozenset[str]:
    from pygments.lexers import get_all_lexers

    return frozenset(alias for _, aliases, _, _ in get_all_lexers(plugins=False) for alias in aliases)


@cache
def _lexer(language: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(language)


@cache
def _role(token_type: object) -> str:
    return next((role for prefix, role in _ROLES.items() if str(token_type).startswith(prefix)), "")


def coloured(code: str, language: str) -> Iterator[tuple[str, str]]:
    """The code in parts, each with its role or an empty one. `language` is a name or a file's suffix."""
    language = _ALIASES.get(language.lower(), language.lower())
    if not language or language not in _languages():  # An unknown name would start a slow search for plug-ins.
        yield code, ""
        return
    for _, token_type, part in _lexer(language).get_tokens_unprocessed(code):
        yield part, _role(token_type)
