"""What a Python script needs before it can run, and getting that ready."""

from collections.abc import Iterable
from pathlib import Path

from studio.agent.sandbox import libraries, pyodide, pyodide_packages
from studio.agent.sandbox.imports import Imports
from studio.agent.sandbox.report import lacking
from studio.errors import StudioError
from studio.progress import Progress
from studio.wording import file_size

# Pyodide publishes no sizes. These are estimates, and take in what each package depends on.
_ROUGH_MEGABYTES = {"numpy": 5, "pandas": 12, "scipy": 22, "sklearn": 30, "matplotlib": 16, "PIL": 2, "lxml": 2}
_BRIDGE = {"js", "pyodide", "pyodide_js"}


def check_available(imports: Imports) -> None:
    """Refuse a script that cannot start for lack of a package. That is not known until Python has been fetched."""
    if not imports.certain or not pyodide.is_ready():
        return
    built = {module for build in pyodide.lock()["packages"].values() for module in build["imports"]}
    missing = imports.certain - built - libraries.installed().keys() - set(pyodide.facts()["modules"]) - _BRIDGE
    if missing:
        raise StudioError(lacking(sorted(missing)))


def downloads(imports: Imports) -> list[str]:
    """What would have to be downloaded for these imports, each with its size if that is known."""
    modules = sorted(libraries.with_their_imports(imports.possible) - libraries.installed().keys() - _BRIDGE)
    if not pyodide.is_fetched():
        return [f"Python (about {file_size(pyodide.SIZE)})", *map(_with_size, modules)]
    catalogue = pyodide.lock()["packages"]
    return [
        _with_size(module)
        for module in modules
        if not all(map(pyodide_packages.is_fetched, pyodide_packages.builds_for([module], catalogue).values()))
    ]


def _with_size(module: str) -> str:
    return f"{module} (about {_ROUGH_MEGABYTES[module]} MB)" if module in _ROUGH_MEGABYTES else module


def make_ready(imports: Imports, progress: Progress) -> tuple[pyodide.PythonEnvironment, dict[str, str]]:
    """Fetch what a script imports. Also returns, for each module that it may manage without, why it is not there."""
    pyodide.make_ready(progress)
    check_available(imports)
    catalogue = pyodide.lock()["packages"]
    modules = libraries.with_their_imports(imports.possible)
    essential = libraries.with_their_imports(imports.certain)
    chosen: dict[str, pyodide_packages.Build] = {}
    bytecode: list[Path] = []
    failures: dict[str, str] = {}
    for module in sorted(modules - libraries.installed().keys()):
        needed = pyodide_packages.builds_for([module], catalogue)
        try:
            _fetch_missing(needed.values(), progress)
            bytecode += [pyodide_packages.bytecode_for(module, needed, progress)] if needed else []
            chosen |= needed
        except StudioError as error:
            if module in essential:
                raise
            failures[module] = str(error)
    lent = [
        libraries.folder_of(library, progress) for name, library in libraries.installed().items() if name in modules
    ]
    return pyodide.PythonEnvironment(chosen, (*bytecode, *lent)), failures


def _fetch_missing(needed: Iterable[pyodide_packages.Build], progress: Progress) -> None:
    for build in needed:
        if not pyodide_packages.is_fetched(build):
            pyodide_packages.fetch(build, progress)
