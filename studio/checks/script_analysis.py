"""What a script does, as far as its syntax shows. Comments and text that it only prints count for nothing."""

import ast
import re
import warnings
from collections.abc import Iterator
from enum import Enum, auto
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

from studio.package.content import once_per_version
from studio.skill.model import SkillFile

if TYPE_CHECKING:
    from tree_sitter import Language, Node

NODE_MODULES = frozenset(
    "assert async_hooks buffer child_process cluster console constants crypto events fs module os path perf_hooks "  # noqa: SIM905
    "process punycode querystring readline stream string_decoder timers tty url util v8 vm worker_threads zlib".split()
)
_GRAMMARS = {"js": "js", "mjs": "js", "cjs": "js", "ts": "ts", "mts": "ts", "sh": "sh", "bash": "sh"}
_PYTHON_NETWORK = re.compile(
    r"(?:requests|httpx|aiohttp|urllib3|urllib\.request\.(?:urlopen|urlretrieve|build_opener)|http\.client|smtplib|ftplib"
    r"|imaplib|poplib|socket\.(?:socket|create_connection)|websockets?|paramiko|boto3)\b"
)
_NODE_NETWORK = re.compile(r"https?|http2|net|tls|dns|dgram|axios|node-fetch|got|undici|ws")
_NETWORK_COMMAND = re.compile(r"(?:sudo )?(curl|wget|ssh|scp|sftp|git (?:clone|fetch|pull|push))(?: |$)")
_INSTALL_COMMAND = re.compile(
    r"(?:sudo |\S* ?-m |uv )*((?:pip[3x]?|npm|pnpm|yarn|apt|apt-get|apk|brew|conda|dnf|yum)"
    r"(?: -\S+)* (?:install|add|ci|i))(?: |$)"
)
_RUNS_COMMANDS = re.compile(r"subprocess\.\w+|os\.(?:system|popen)|(?:\w+\.)?(?:exec|spawn)(?:File)?(?:Sync)?")


class ScriptBehaviour(Enum):
    SYNTAX = auto()
    NETWORK = auto()
    INSTALL = auto()
    IMPORT = auto()
    """A package that it cannot do without."""
    MODULE = auto()
    """A part of an imported name."""


class ScriptMatch(NamedTuple):
    kind: ScriptBehaviour
    what: str
    """The module or command. For a syntax error, Python's reason or the token that is missing, if that is known."""
    line: int
    span: tuple[int, int]


_Seen = tuple[ScriptBehaviour, str, int]


def script_matches(file: SkillFile) -> tuple[ScriptMatch, ...]:
    runs = file.suffix == "py" or (file.suffix in _GRAMMARS and not file.path.endswith(".d.ts"))
    return _read(file) if runs else ()


@once_per_version
def _read(file: SkillFile) -> tuple[ScriptMatch, ...]:
    text = file.read_text() or ""
    found = _in_python(text) if file.suffix == "py" else _in_tree(text, _GRAMMARS[file.suffix])
    starts = list(accumulate((len(line) + 1 for line in text.split("\n")), initial=0))
    lines = sorted(((min(line, len(starts) - 1), kind, what) for kind, what, line in found), key=lambda seen: seen[0])
    return tuple(ScriptMatch(kind, what, line, (starts[line - 1], starts[line] - 1)) for line, kind, what in lines)


def _in_command(words: list[str], line: int) -> Iterator[_Seen]:
    for command in re.split(r"&&|[;|]", " ".join(" ".join(words).split())):
        for kind, pattern in ((ScriptBehaviour.NETWORK, _NETWORK_COMMAND), (ScriptBehaviour.INSTALL, _INSTALL_COMMAND)):
            if found := pattern.match(command.strip()[:200]):
                yield kind, found[1], line


def _in_python(text: str) -> Iterator[_Seen]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except SyntaxError as error:
        if not error.msg.startswith("f-string"):  # Newer Pythons allow more inside them than this one may.
            yield ScriptBehaviour.SYNTAX, error.msg.rstrip("."), error.lineno or 1
        return
    except (ValueError, RecursionError, MemoryError):
        yield ScriptBehaviour.SYNTAX, "", 1
        return
    optional = {inner for node in nodes if _has_fallback(node) for inner in ast.walk(node)}
    full_names: dict[str, str] = {}
    for node in nodes:
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            name = ".".join(filter(None, [getattr(node, "module", None), alias.name]))
            top = name.partition(".")[0]
            full_names[alias.asname or alias.name] = name
            yield from ((ScriptBehaviour.MODULE, part, alias.lineno) for part in name.split("."))
            if getattr(node, "level", 0):
                continue
            if found := _PYTHON_NETWORK.match(name):
                yield ScriptBehaviour.NETWORK, found[0], alias.lineno
            elif node not in optional:
                yield ScriptBehaviour.IMPORT, top, alias.lineno
    imported = {name.partition(".")[0] for name in full_names}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        first, dot, rest = _dotted(call.func).partition(".")
        called = full_names.get(first, first) + dot + rest
        if first in imported and (found := _PYTHON_NETWORK.match(called)):
            yield ScriptBehaviour.NETWORK, found[0], call.lineno
        elif call.args and _RUNS_COMMANDS.fullmatch(called):
            yield from _in_command(_texts_in(call.args[0]), call.lineno)
        elif call.args and called.startswith("pandas.read_") and "://" in "".join(_texts_in(call.args[0])):
            yield ScriptBehaviour.NETWORK, called, call.lineno


def _has_fallback(node: ast.AST) -> bool:
    """Whether this is a `try` that carries on after a failed import."""
    handlers = node.handlers if isinstance(node, ast.Try) else []
    catching = [h for h in handlers if h.type and re.search("ImportError|ModuleNotFound", ast.dump(h.type))]
    return any(not re.search(r"Raise\(|'exit'", ast.dump(handler)) for handler in catching)


def _dotted(node: ast.AST) -> str:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([getattr(node, "id", ""), *reversed(parts)])


def _texts_in(node: ast.AST) -> list[str]:
    return [inner.value for inner in ast.walk(node) if isinstance(inner, ast.Constant) and isinstance(inner.value, str)]


@cache
def _language(grammar: str) -> "Language":
    import tree_sitter_bash
    import tree_sitter_javascript
    import tree_sitter_typescript
    from tree_sitter import Language

    load = {
        "sh": tree_sitter_bash.language,
        "js": tree_sitter_javascript.language,
        "ts": tree_sitter_typescript.language_typescript,
    }
    return Language(load[grammar]())


def _in_tree(text: str, grammar: str) -> Iterator[_Seen]:
    from tree_sitter import Parser

    root = Parser(_language(grammar)).parse(f"{text}\n".encode(errors="replace")).root_node
    waiting = [root]
    while waiting:
        node = waiting.pop()
        waiting += node.children
        line = node.start_point[0] + 1
        # The shell's grammar stumbles over much that is valid, so there only a missing end is believed.
        if node.is_missing and (grammar != "sh" or node.type in ("fi", "done", "esac")):
            yield ScriptBehaviour.SYNTAX, node.type, line
        elif node.is_error and grammar != "sh":
            yield ScriptBehaviour.SYNTAX, "", line
        elif node.type == "command":
            yield from _in_command([_text(word) for word in node.children if word.type != "variable_assignment"], line)
        elif source := node.child_by_field_name("source"):
            if not _text(node).startswith(("import type", "export type")):
                yield from _imported(_text(source), line)
        elif node.type == "call_expression":
            yield from _in_call(node, line)


def _in_call(call: "Node", line: int) -> Iterator[_Seen]:
    called, arguments = call.child_by_field_name("function"), call.child_by_field_name("arguments")
    if not called or not arguments or called.end_byte - called.start_byte > 40:
        return
    name, given = _text(called), arguments.named_children
    if name == "fetch":
        yield ScriptBehaviour.NETWORK, name, line
    elif name in ("require", "import") and given and given[0].type == "string":
        yield from _imported(_text(given[0]), line)
    elif _RUNS_COMMANDS.fullmatch(name):
        yield from _in_command(re.findall(r"[^\s\"'`,()\[\]]+", _text(arguments)), line)


def _imported(quoted: str, line: int) -> Iterator[_Seen]:
    parts = quoted[1:-1].removeprefix("node:").split("/")
    yield from ((ScriptBehaviour.MODULE, part, line) for part in parts)
    if _NODE_NETWORK.fullmatch(parts[0]) or parts[0] in ("http:", "https:"):
        yield ScriptBehaviour.NETWORK, parts[0].rstrip(":"), line
    elif parts[0].strip(".") and not quoted[1:].startswith("node:"):
        yield ScriptBehaviour.IMPORT, "/".join(parts[: 2 if parts[0].startswith("@") else 1]), line


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")
