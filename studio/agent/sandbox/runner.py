"""One run from start to finish: get ready, copy the files in, run, and gather what came of it."""

import stat
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from studio.agent.sandbox import deno, javascript, pyodide, python, report
from studio.agent.sandbox.arguments import Arguments, command_line
from studio.agent.sandbox.confinement import confined, entries
from studio.agent.sandbox.imports import outside_imports
from studio.agent.sandbox.javascript import as_under_node
from studio.agent.sandbox.limits import ScriptLimits
from studio.errors import StudioError, explained
from studio.package import Package
from studio.package.content import shipped_content
from studio.progress import Progress
from studio.skill.model import SkillFile


def given_files(package: Package, attachments: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
    """The package with the attachments beside SKILL.md, and a note for each that had to take another name."""
    files = {file.path: shipped_content(file) for file in package.files}
    taken = {path.casefold() for path in files}
    folders = {str(parent).casefold() for path in files for parent in PureWindowsPath(path).parents}
    notes = []
    for name, data in attachments.items():
        # Only an earlier script's result has a folder. Code is never replaced: what was approved is what runs.
        if "/" in name and name in files and not name.lower().endswith((".py", *javascript.SUFFIXES)):
            files[name] = data
            continue
        wanted = PureWindowsPath(name)  # Takes both kinds of slash.
        if not wanted.name or wanted.name == "..":
            raise StudioError(f"The attached file “{name}” has no usable name. Rename it and attach it again.")
        path = wanted.name if wanted.anchor or ".." in wanted.parts else wanted.as_posix()
        while path.casefold() in taken or str(PureWindowsPath(path)).casefold() in folders:
            path = f"attached/{path}"
        if path != name:
            notes.append(f"The attached file {name} is at {path}.")
        taken.add(path.casefold())
        files[path] = data
    return files, notes


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for path, data in files.items():
        with explained(f"copy “{path}” for the script"):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(data)


def changed_files(folder: Path, before: Mapping[str, bytes]) -> dict[str, bytes]:
    changed = {}
    for path in sorted(Path(path) for path, facts in entries(folder) if stat.S_ISREG(facts.st_mode)):
        name = path.relative_to(folder).as_posix()
        with explained(f"read “{name}”, which the script made"):
            if (data := path.read_bytes()) != before.get(name):
                changed[name] = data
    return changed


@dataclass(frozen=True)
class ScriptResult:
    output: str
    """For the model: what the script printed, then why it failed and which files it made."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Made or changed, by relative path."""
    succeeded: bool = False


def run(
    package: Package,
    script: SkillFile,
    args: Arguments,
    attachments: Mapping[str, bytes],
    limits: ScriptLimits,
    progress: Progress,
    pulse: Callable[[], None],
) -> ScriptResult:
    given, notes = given_files(package, attachments)
    job: dict[str, object] = {"runner": "javascript"}
    not_fetched: dict[str, str] = {}
    readable = []
    if script.suffix == "py":
        job, not_fetched = python.make_ready(outside_imports(package, script), progress)
        readable.append(pyodide.cache_folder())
    else:
        given = as_under_node(given, script.path)
    with deno.private_folder() as private:
        folder, temporary = private / "skills" / package.name, private / "tmp"
        temporary.mkdir()
        write_files(folder, given)
        job |= {"name": package.name, "script": script.path, "arguments": command_line(script, args)}
        job |= {"folder": str(folder), "temporary": str(temporary)}
        outcome = confined(job, private, [folder, temporary], readable, limits, pulse)
        files: dict[str, bytes] = {}
        if not outcome.excess:  # Otherwise they may be half written, or too many.
            files = {f"tmp/{name}": data for name, data in changed_files(temporary, {}).items()}
            files |= changed_files(folder, given)
    failure = report.failure(outcome, not_fetched, limits)
    printed = report.printed_text(outcome, private, limits)
    parts = [printed, failure, *notes, report.files_note(files)]
    return ScriptResult(
        "\n\n".join(filter(None, parts)) or "The script finished and printed nothing.", files, not failure
    )
