"""Python for the sandbox: Pyodide, fetched once, started once, kept in the user's cache folder, and run on a script."""

import hashlib
import json
import os
import re
import shutil
import time
import urllib.request
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import platformdirs

from studio.agent.sandbox import deno, v8
from studio.agent.sandbox.limits import ProcessResult, ScriptLimits
from studio.errors import StudioError, explained
from studio.progress import Progress
from studio.store.files import rename, temporary_path
from studio.wording import shortened

VERSION = "314.0.8"
SIZE = 14_000_000
"""Unpacked. Less than that travels."""
_DIGESTS = {
    "pyodide.mjs": "1bb8cc14f9405aaa7cd4e00c12edd0a8539de9cc026618d6ee5a9663f367dc70",
    "pyodide.asm.mjs": "22514b8be6980e28a02c8b1d6387ce8dfe666fc4edf8d547cff5dce29ff4d972",
    "pyodide.asm.wasm": "e14d49ceca9b4a0e274ea918f3a898de2d3880b6e5573a6cfe1a2267ecc70329",
    "python_stdlib.zip": "2bd3394a145bfbbe5bbc9d9d6ab9136abbb986c6fef6c142b3a2962227aa5c28",
    "pyodide-lock.json": "5dc2fc119108bc148c7457dc86e7675b5c87e1cafd420b9c34c1eaef7b36c010",
}
# Pyodide compiles its standard library on every import, so what scripts and the lent libraries use is loaded ahead.
_PRELOADED = """
    _colorize _strptime argparse ast base64 calendar collections configparser copy csv dataclasses datetime decimal
    difflib email.message encodings.cp1252 encodings.cp437 encodings.utf_16 encodings.utf_8_sig fractions getpass glob
    gzip hashlib html.parser importlib.metadata importlib.resources json locale logging math mimetypes pathlib pickle
    platform pprint random re secrets shutil statistics string stringprep struct subprocess sysconfig tempfile
    textwrap traceback typing unicodedata urllib.parse uuid xml.dom.expatbuilder xml.dom.minidom xml.etree.ElementTree
    xml.sax.saxutils zipfile
""".split()  # noqa: SIM905
_FETCH_SECONDS = 900
_SET_UP_LIMITS = ScriptLimits(seconds=300, files=20_000)
_NOT_IN_A_NAME = re.compile(r'[<>:"\\|?*\x00-\x1f]|[. ](?=/|$)|(?<![^/])/')


@dataclass(frozen=True)
class PythonEnvironment:
    """The packages that a script can import, besides the standard library."""

    builds: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Entries of Pyodide's lock file, whose files have been fetched."""
    folders: tuple[Path, ...] = ()
    """Each is copied into `site-packages`."""


def cache_folder() -> Path:
    chosen = os.environ.get("SKILL_STUDIO_CACHE")
    cache = Path(chosen) if chosen else platformdirs.user_cache_path("Skill Studio", appauthor=False)
    return cache.resolve() / f"pyodide-{VERSION}"


def pyodide_folder() -> Path:
    return cache_folder() / "pyodide"


def builds_folder() -> Path:
    return cache_folder() / "builds"


def snapshot_folder() -> Path:
    recipe = (v8.PROGRAMS / "jobs.js").read_bytes() + " ".join(_PRELOADED).encode()
    return cache_folder() / f"started-{hashlib.sha256(recipe).hexdigest()[:12]}"


def is_fetched() -> bool:
    return _holds(pyodide_folder(), _DIGESTS)


def is_ready() -> bool:
    return is_fetched() and _holds(snapshot_folder(), ("memory", "facts.json"))


def _holds(folder: Path, names: Iterable[str]) -> bool:
    """Programs that clean caches delete single files."""
    return all((folder / name).is_file() for name in names)


def lock() -> dict[str, Any]:
    """Pyodide's list of the packages that it has builds of."""
    return dict(json.loads((pyodide_folder() / "pyodide-lock.json").read_bytes()))


def facts() -> dict[str, Any]:
    return dict(json.loads((snapshot_folder() / "facts.json").read_bytes()))


def make_ready(progress: Progress) -> None:
    """Fetch Pyodide, and save its memory once it has started, unless that has been done."""

    def save_snapshot(folder: Path) -> None:
        job, doing = {"kind": "snapshot", "preloaded": _PRELOADED}, "Setting up Python"
        _save(*v8.run_job(job, _own_files(), _SET_UP_LIMITS, lambda: progress(doing, 0, 0)), folder, doing)

    keep(pyodide_folder(), lambda folder: _fetch(folder, progress), is_fetched)
    keep(snapshot_folder(), save_snapshot, is_ready)


def _own_files() -> dict[str, bytes | Path]:
    return {f"/pyodide/{name}": pyodide_folder() / name for name in _DIGESTS}


def run(
    name: str,
    script_path: str,
    arguments: list[str],
    files: Mapping[str, bytes],
    environment: PythonEnvironment,
    limits: ScriptLimits,
    pulse: Callable[[], None],
) -> tuple[ProcessResult, dict[str, bytes]]:
    """Run a script among `files`, and return those that it made or changed. `pulse` may raise to stop it."""
    home = f"/skills/{name}"
    given = _own_files() | {"/snapshot": snapshot_folder() / "memory"}
    for build in environment.builds.values():
        given[build["file_name"]] = builds_folder() / build["file_name"]
    for folder in environment.folders:
        given |= {f"/libraries/{path}": source for path, source in files_below(folder).items()}
    given |= {f"{home}/{path}": data for path, data in files.items()}
    job = {"kind": "script", "home": home, "script": script_path, "arguments": arguments}
    listed = {"info": lock()["info"], "packages": environment.builds}
    result, left = v8.run_job({**job, "lock": listed}, given, limits, pulse)
    changed = {
        # The script chose these names, which Windows might refuse or read as a way out of a folder.
        _NOT_IN_A_NAME.sub("_", path.removeprefix(home).removeprefix("/")): data
        for path, data in sorted(left.items())
        if data != given.get(path)
    }
    excess = result.excess or limits.excess_of_files(len(changed), sum(map(len, changed.values())))
    return replace(result, excess=excess), {} if excess else changed


def files_below(folder: Path) -> dict[str, Path]:
    return {
        Path(above, name).relative_to(folder).as_posix(): Path(above, name)
        for above, _, names in os.walk(folder)
        for name in names
    }


def keep(goal: Path, fill: Callable[[Path], None], is_whole: Callable[[], bool]) -> None:
    """Put a filled folder at `goal` in one step, unless it is there already or another run gets there first."""
    if is_whole():
        return
    scratch = temporary_path(goal.parent)
    try:
        with explained(f"save what scripts need in {goal.parent}"):
            scratch.mkdir(parents=True)
            fill(scratch)
            if not is_whole():
                shutil.rmtree(goal, ignore_errors=True)
                rename(scratch, goal)
    except StudioError:
        if not is_whole():
            raise
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def set_up(
    program: str, arguments: list[str], environment: PythonEnvironment, folder: Path, doing: str, progress: Progress
) -> None:
    """Run one of the app's own programs on the files in `folder`, and save what it makes there."""
    files = {path: source.read_bytes() for path, source in files_below(folder).items()}
    files[program] = (v8.PROGRAMS / program).read_bytes()
    ran = run("set-up", program, arguments, files, environment, _SET_UP_LIMITS, lambda: progress(doing, 0, 0))
    _save(*ran, folder, doing)


def _save(result: ProcessResult, files: Mapping[str, bytes], folder: Path, doing: str) -> None:
    if result.status or result.excess:
        why = result.excess or shortened(result.printed.decode(errors="replace").strip() or result.reports, 200)
        raise StudioError(f"{doing} failed ({why}). Delete the folder {cache_folder()} and try again.")
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def _fetch(folder: Path, progress: Progress) -> None:
    proxies = {f"{scheme.upper()}_PROXY": address for scheme, address in urllib.request.getproxies().items()}
    environment = {"DENO_TLS_CA_STORE": "system,mozilla", **proxies, **os.environ}
    arguments = ["cache", "--quiet", *deno.NO_PROJECT, f"npm:pyodide@{VERSION}"]
    deadline = time.monotonic() + _FETCH_SECONDS
    with (
        deno.private_folder() as private,
        deno.running(arguments, private, private, environment, confined=False) as process,
    ):
        while process.poll() is None and time.monotonic() < deadline:
            arrived = sum(facts.st_size for _, facts in deno.entries(private / "deno" / "npm"))
            progress("Downloading Python", min(arrived, SIZE), SIZE)
            time.sleep(0.05)
        if process.poll() != 0:
            raise StudioError(
                "Could not download Python, which is needed once to try scripts. Check your internet connection and "
                "try again. If your company blocks downloads, show IT the page “Scripts” in Help."
            )
        for name, digest in _DIGESTS.items():
            data = b"".join(path.read_bytes() for path in private.glob(f"deno/npm/**/pyodide/{VERSION}/{name}"))
            if hashlib.sha256(data).hexdigest() != digest:
                raise StudioError("The download of Python was damaged or altered, so it was not kept. Try again.")
            (folder / name).write_bytes(data)
