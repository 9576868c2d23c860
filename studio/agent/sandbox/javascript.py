"""Runs a JavaScript or TypeScript script as Node would: in a confined Deno, on a copy of its files, within limits."""

import json
import re
import stat
import subprocess
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

import psutil

from studio.agent.sandbox import deno, landlock
from studio.agent.sandbox.limits import POLL_SECONDS, LimitWatch, ProcessResult, ScriptLimits
from studio.errors import StudioError, explained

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
_RESTRICTIONS = ("--no-remote", "--no-npm", "--cached-only", "--no-prompt", "--ignore-env", "--deny-import")
_AS_NODE = ("--unstable-detect-cjs", "--unstable-sloppy-imports", f"--import-map={deno.PROGRAMS / 'imports.json'}")


def check_available() -> None:
    """On Windows, a path that Deno is made to open could be a network share, which is given the user's credentials."""
    if not landlock.version():
        raise StudioError(
            "It is written in JavaScript or TypeScript, which this computer cannot keep away from your other files. "
            "Scripts in Python can be tried."
        )


def run(
    name: str,
    script_path: str,
    arguments: list[str],
    files: Mapping[str, bytes],
    limits: ScriptLimits,
    pulse: Callable[[], None],
) -> tuple[ProcessResult, dict[str, bytes]]:
    """Also returns the files that it made or changed. `pulse` is called often, and may raise to stop it."""
    files = _as_under_node(files, script_path)
    with deno.private_folder() as private:
        folder, temporary = private / "skills" / name, private / "tmp"
        temporary.mkdir()
        for path, data in files.items():
            with explained(f"copy “{path}” for the script"):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)
        job = {"script": script_path, "arguments": arguments, "folder": str(folder), "temporary": str(temporary)}
        result = _run_deno(job, private, [folder, temporary], limits, pulse)
        result = replace(result, printed=_without_folder(result.printed, private))
        if result.excess:  # Its files may be half written, or too many.
            return result, {}
        changed = {f"tmp/{path}": data for path, data in _changed_files(temporary, {}).items()}
        return result, changed | _changed_files(folder, files)


def _as_under_node(files: Mapping[str, bytes], script_path: str) -> dict[str, bytes]:
    """Each module starts with what Node and ts-node would give it, and Deno does not."""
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


def _run_deno(
    job: Mapping[str, object], private: Path, folders: list[Path], limits: ScriptLimits, pulse: Callable[[], None]
) -> ProcessResult:
    arguments = _arguments(private, folders, limits)
    watch, disk = LimitWatch(limits), _DiskWatch(private, limits)
    with ThreadPoolExecutor(3) as pipes, deno.running(arguments, private, folders[0], {}, confined=True) as process:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        pipes.submit(_send, process.stdin, json.dumps(job).encode())
        printed = pipes.submit(process.stdout.read, limits.printed_bytes + 1)
        reports = pipes.submit(process.stderr.read, limits.printed_bytes + 1)
        excess = None
        try:
            while not excess and not _ends_soon(process):
                pulse()
                most = max((len(pipe.result()) for pipe in (printed, reports) if pipe.done()), default=0)
                excess = watch.excess(process.pid, most) or disk.excess(process.pid)
        finally:
            process.kill()
        said = reports.result().decode(errors="replace")
        if process.wait() and "out of memory" in said:
            excess = limits.too_much_memory
        excess = limits.excess_of_output(len(printed.result())) or excess or disk.excess(process.pid)
        return ProcessResult(process.returncode, printed.result(), said, excess)


def _arguments(private: Path, folders: list[Path], limits: ScriptLimits) -> list[str]:
    # In a file, because on the command line a comma in a folder's name would make two permissions of one.
    permissions = {"read": [deno.PROGRAMS, *folders], "write": folders}
    settings = private / "deno.json"
    settings.write_text(json.dumps({"permissions": {"job": permissions}}, default=str))
    (private / "package.json").write_text("{}")  # Ends Node's search for one in the folders above.
    chosen = (f"--config={settings}", "--permission-set=job", f"--v8-flags={','.join(limits.v8_flags)}")
    return ["run", *chosen, "--no-lock", "--no-code-cache", *_RESTRICTIONS, *_AS_NODE, str(deno.PROGRAMS / "start.mjs")]


def _send(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(data)


def _ends_soon(process: "subprocess.Popen[bytes]") -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(POLL_SECONDS)
    return process.returncode is not None


class _DiskWatch:
    """Judges what has been added to a folder since this was made."""

    def __init__(self, folder: Path, limits: ScriptLimits) -> None:
        self._folder = folder
        self._limits = limits
        self._files_before, self._bytes_before = self._on_disk()

    def _on_disk(self) -> tuple[int, int]:
        sizes = [facts.st_size for _, facts in deno.entries(self._folder)]
        return len(sizes), sum(sizes)

    def excess(self, pid: int) -> str | None:
        files, size = self._on_disk()
        added = size - self._bytes_before
        with suppress(psutil.Error):  # A file that is deleted while open fills the disk unseen. Rewriting one does not.
            added = max(added, (psutil.Process(pid).io_counters().write_bytes - self._bytes_before) // 4)
        return self._limits.excess_of_files(files - self._files_before, added)


def _without_folder(printed: bytes, private: Path) -> bytes:
    """The path of the run's folder may hold the author's name."""
    return re.sub(rb"file:///\S{0,999}?/" + private.name.encode(), b"", printed).replace(bytes(private), b"")


def _changed_files(folder: Path, before: Mapping[str, bytes]) -> dict[str, bytes]:
    changed = {}
    for path in sorted(Path(path) for path, facts in deno.entries(folder) if stat.S_ISREG(facts.st_mode)):
        name = path.relative_to(folder).as_posix()
        with explained(f"read “{name}”, which the script made"):
            if (data := path.read_bytes()) != before.get(name):
                changed[name] = data
    return changed
