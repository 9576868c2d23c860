"""Pyodide's own builds of compiled packages, which the app downloads once and checks against Pyodide's hashes."""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import httpx2

from studio.agent.sandbox import pyodide
from studio.errors import StudioError, explained
from studio.progress import Progress
from studio.store.files import write_file

Build = Mapping[str, Any]
"""An entry of Pyodide's lock file."""

_LARGEST = 200_000_000
_PATIENCE_SECONDS = 20


def builds_for(modules: Iterable[str], catalogue: Mapping[str, Build]) -> dict[str, Build]:
    """The builds that provide these modules, and all that those depend on."""
    wanted = set(modules)
    waiting = [name for name, build in catalogue.items() if wanted.intersection(build["imports"])]
    found: dict[str, Build] = {}
    while waiting:
        name = waiting.pop().lower().replace("_", "-").replace(".", "-")
        if name not in found:
            found[name] = catalogue[name]
            waiting += found[name]["depends"]
    return found


def bytecode_for(module: str, chosen: Mapping[str, Build], progress: Progress) -> Path:
    """A folder of bytecode for a module, made on first use. Without it, most of a run goes on compiling."""
    goal = pyodide.cache_folder() / "bytecode" / module

    def fill(folder: Path) -> None:
        environment = pyodide.PythonEnvironment(chosen)
        pyodide.set_up("compile_imported.py", [module], environment, folder, f"Setting up {module}", progress)

    pyodide.keep(goal, fill, goal.is_dir)
    return goal


def is_fetched(build: Build) -> bool:
    return (pyodide.builds_folder() / str(build["file_name"])).is_file()


def fetch(build: Build, progress: Progress) -> None:
    name = build["name"]
    address = os.environ.get("SKILL_STUDIO_PYODIDE_MIRROR") or pyodide.facts()["builds_address"]
    url, data = f"{address.rstrip('/')}/{build['file_name']}", bytearray()
    progress(f"Downloading {name}", 0, 0)
    try:
        with httpx2.stream("GET", url, timeout=_PATIENCE_SECONDS, follow_redirects=True) as response:
            size = int(response.raise_for_status().headers.get("Content-Length", 0))
            for piece in response.iter_bytes():
                data += piece
                progress(f"Downloading {name}", response.num_bytes_downloaded, size)
                if len(data) > _LARGEST:
                    break
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise StudioError(
            f"It needs the package {name}, which could not be downloaded. Check your internet connection and try again."
        ) from error
    if hashlib.sha256(data).hexdigest() != build["sha256"]:
        raise StudioError(f"The download of the package {name} was damaged or altered, so it was not kept. Try again.")
    with explained(f"save the package {name} in {pyodide.builds_folder()}"):
        write_file(pyodide.builds_folder() / build["file_name"], bytes(data))
