"""Python for the sandbox: Pyodide, fetched once, started once, and kept in the user's cache folder."""

import hashlib
import json
import os
import shutil
import time
import urllib.request
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import platformdirs

from studio.agent.sandbox import deno
from studio.agent.sandbox.confinement import confined, entries
from studio.agent.sandbox.limits import ScriptLimits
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


def cache_folder() -> Path:
    chosen = os.environ.get("SKILL_STUDIO_CACHE")
    cache = Path(chosen) if chosen else platformdirs.user_cache_path("Skill Studio", appauthor=False)
    return cache.resolve() / f"pyodide-{VERSION}"


def pyodide_folder() -> Path:
    return cache_folder() / "pyodide"


def snapshot_folder() -> Path:
    recipe = (deno.PROGRAMS / "snapshot.mjs").read_bytes() + " ".join(_PRELOADED).encode()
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


def job_basics() -> dict[str, object]:
    return {"pyodide": str(pyodide_folder()), "snapshot": str(snapshot_folder() / "memory")}


def make_ready(progress: Progress) -> None:
    keep(pyodide_folder(), lambda folder: _fetch(folder, progress), is_fetched)
    job = {"runner": "snapshot", "pyodide": str(pyodide_folder()), "preloaded": _PRELOADED}
    keep(snapshot_folder(), lambda folder: set_up(job, folder, "Setting up Python", progress), is_ready)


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


def set_up(job: Mapping[str, object], folder: Path, doing: str, progress: Progress) -> None:
    """Do one of the app's own jobs, which writes to `folder`."""
    with deno.private_folder() as private:
        job = {**job, "folder": str(folder)}
        outcome = confined(
            job, private, [folder], [cache_folder()], ScriptLimits(seconds=300), lambda: progress(doing, 0, 0)
        )
    if outcome.status or outcome.excess:
        why = outcome.excess or shortened(outcome.reports.strip(), 200)
        raise StudioError(f"{doing} failed ({why}). Delete the folder {cache_folder()} and try again.")


def _fetch(folder: Path, progress: Progress) -> None:
    proxies = {f"{scheme.upper()}_PROXY": address for scheme, address in urllib.request.getproxies().items()}
    environment = {"DENO_TLS_CA_STORE": "system,mozilla", **proxies, **os.environ}
    arguments = ["cache", "--quiet", *deno.NO_PROJECT, f"npm:pyodide@{VERSION}"]
    deadline = time.monotonic() + _FETCH_SECONDS
    with deno.private_folder() as private, deno.running(arguments, private, private, environment) as process:
        while process.poll() is None and time.monotonic() < deadline:
            arrived = sum(facts.st_size for _, facts in entries(private / "deno" / "npm"))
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
