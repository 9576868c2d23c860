"""Rules for scripts, which are read and never run: syntax, use of the network, and packages."""

import posixpath
import sys
from collections.abc import Iterator

from studio.checks.finding import Finding
from studio.checks.script_analysis import NODE_MODULES, ScriptBehaviour, ScriptMatch, script_matches
from studio.package import Package
from studio.package.content import shipped_digest
from studio.skill.file_operations import SCRIPT_TYPES
from studio.skill.model import SkillFile

_PROGRAM_TYPES = SCRIPT_TYPES.union("cs csx dll exe jar lua php pl psm1 pyw r rb vbs zsh".split())  # noqa: SIM905


def is_program(file: SkillFile) -> bool:
    """Whether the file could be run, even if no target would run it."""
    return file.suffix in _PROGRAM_TYPES or file.read().startswith(b"#!")


def syntax(package: Package) -> Iterator[Finding]:
    for file, seen in _first_of_each(package, ScriptBehaviour.SYNTAX):
        if file.suffix == "py":
            why = seen.what or "Python cannot read it"
        else:
            why = f"“{seen.what}” is missing" if seen.what else "something is missing or out of place"
        message = f"{file.path} has a mistake near line {seen.line} and will not run: {why}."
        yield Finding(message, file.path, seen.line, seen.span, about=(file.path, shipped_digest(file)))


def network(package: Package) -> Iterator[Finding]:
    for file, seen in _first_of_each(package, ScriptBehaviour.NETWORK) if package.target.sandbox else ():
        message = f"{file.path} uses the network ({seen.what}), and scripts in {package.target.short_title} have none."
        yield _at(file, seen, f"{message} Put what it fetches in a file of the skill.")


def installs(package: Package) -> Iterator[Finding]:
    for file, seen in _first_of_each(package, ScriptBehaviour.INSTALL) if package.target.sandbox else ():
        message = f"{file.path} installs packages ({seen.what}), which {package.target.short_title} does not allow."
        yield _at(file, seen, message)


def imports(package: Package) -> Iterator[Finding]:
    sandbox = package.target.sandbox
    if not sandbox or not (found := list(_first_of_each(package, ScriptBehaviour.IMPORT))):
        return
    modules = [file.path for file in package.companions if file.suffix == "py"]
    own = {posixpath.splitext(part)[0] for path in modules for part in path.split("/")}
    python, node = {*sandbox.python, *sys.stdlib_module_names, *own}, {*sandbox.node, *NODE_MODULES}
    for file, seen in found:
        if seen.what not in (python if file.suffix == "py" else node):
            message = f"{file.path} needs “{seen.what}”, which is not among the packages that Microsoft lists."
            yield _at(file, seen, f"{message} A script cannot install it, so it will probably fail.")


def modules_imported_by(file: SkillFile) -> list[str]:
    """Every part of every imported name, since any of them may be one of the skill's own files."""
    return [seen.what for seen in script_matches(file) if seen.kind is ScriptBehaviour.MODULE]


def _first_of_each(package: Package, kind: ScriptBehaviour) -> Iterator[tuple[SkillFile, ScriptMatch]]:
    for file in package.companions:
        first: dict[str, ScriptMatch] = {}
        for seen in script_matches(file):
            if seen.kind is kind:
                first.setdefault(seen.what if kind is ScriptBehaviour.IMPORT else "", seen)
        yield from ((file, seen) for seen in first.values())


def _at(file: SkillFile, seen: ScriptMatch, message: str) -> Finding:
    return Finding(message, file.path, seen.line, seen.span, about=(file.path, seen.what))
