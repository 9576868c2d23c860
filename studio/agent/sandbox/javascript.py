"""What Node and ts-node give a module and Deno does not, put at the start of the sandbox's copy of it."""

import re
from collections.abc import Mapping

SUFFIXES = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_START_OF_CODE = re.compile(rb"(\xef\xbb\xbf)?(#!.*\n)?")
_ASKS_IF_MAIN = re.compile(rb"import\.meta\.main|\}\s*=\s*import\.meta\b")
_SOURCE_MAP = re.compile(rb"(?<=[#@]) *sourceMappingURL")
_IS_MODULE = re.compile(rb"^(import|export)\b(?!\s*\w*\s*=)", re.MULTILINE)
_USES_COMMONJS = re.compile(rb"\b(__dirname|__filename|require[(.])")
_COMMONJS = (
    b"var __filename = import.meta.filename, __dirname = import.meta.dirname, module = { exports: {} }, "
    b'require = globalThis.process.getBuiltinModule("module").createRequire(import.meta.url);'
)


def as_under_node(files: Mapping[str, bytes], script_path: str) -> dict[str, bytes]:
    return {
        path: _adapted(data, _prefix(path, data, path == script_path)) if path.endswith(SUFFIXES) else data
        for path, data in files.items()
    }


def _prefix(path: str, source: bytes, is_main: bool) -> bytes:
    if is_main and _ASKS_IF_MAIN.search(source):  # To Deno, the launcher is the main module.
        return b"import.meta.main = true;"
    if not path.endswith(".ts") or b"import.meta" in source:
        return b""
    if _IS_MODULE.search(source) and _USES_COMMONJS.search(source):  # ts-node turns imports into require().
        return _COMMONJS + (b"require.main = module;" if is_main else b"")
    return b""


def _adapted(source: bytes, prefix: bytes) -> bytes:
    """The prefix goes on the first line of code, so that line numbers stay right."""
    source = source.replace(b"node:worker_threads", b"worker_threads")  # The import map applies only to this spelling.
    source = _SOURCE_MAP.sub(b" source map", source)  # The sandbox refuses code that names one.
    return _START_OF_CODE.sub(lambda start: start[0] + prefix, source, count=1)
