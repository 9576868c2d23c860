"""Pure-Python packages that are installed with the app and lent to scripts."""

import importlib.metadata
import importlib.util
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from studio.agent.sandbox import pyodide
from studio.progress import Progress


@dataclass(frozen=True)
class Library:
    module: str
    distribution: str
    imports: tuple[str, ...] = ()


_LIBRARIES = (
    Library("openpyxl", "openpyxl", ("et_xmlfile",)),
    Library("et_xmlfile", "et-xmlfile"),
    Library("pypdf", "pypdf"),
    Library("xlsxwriter", "XlsxWriter"),
    Library("docx", "python-docx", ("lxml", "typing_extensions")),
    Library("pptx", "python-pptx", ("lxml", "PIL", "typing_extensions", "xlsxwriter")),
)


@cache
def installed() -> Mapping[str, Library]:
    return {library.module: library for library in _LIBRARIES if importlib.util.find_spec(library.module)}


def with_their_imports(modules: Iterable[str]) -> set[str]:
    wanted = set(modules)
    for module in wanted & installed().keys():
        wanted |= with_their_imports(installed()[module].imports)
    return wanted


def folder_of(library: Library, progress: Progress) -> Path:
    """A copy of the library with bytecode for Pyodide, made on first use."""
    version = importlib.metadata.version(library.distribution)
    goal = pyodide.cache_folder() / "libraries" / f"{library.module}-{version}"

    def fill(folder: Path) -> None:
        spec = importlib.util.find_spec(library.module)
        assert spec
        assert spec.submodule_search_locations
        source = spec.submodule_search_locations[0]
        shutil.copytree(source, folder / library.module, ignore=shutil.ignore_patterns("__pycache__", "*.pyc"))
        record = folder / f"{library.distribution.replace('-', '_')}-{version}.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: {library.distribution}\nVersion: {version}\n")
        doing = f"Setting up {library.module}"
        pyodide.set_up("compile_all.py", [library.module], pyodide.PythonEnvironment(), folder, doing, progress)

    pyodide.keep(goal, fill, (goal / library.module / "__init__.py").is_file)
    return goal
