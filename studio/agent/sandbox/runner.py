"""Tries a skill's script on a copy of the files that ship. There is no other way to run one."""

import asyncio
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath, PureWindowsPath

from studio.agent.sandbox import javascript, pyodide, python, report
from studio.agent.sandbox.arguments import Arguments, command_line
from studio.agent.sandbox.imports import outside_imports
from studio.agent.sandbox.limits import DEFAULT_LIMITS, ScriptLimits
from studio.errors import StudioError, explained
from studio.package import Package
from studio.package.content import shipped_content
from studio.progress import Cancelled, Progress, silently
from studio.skill.model import SkillFile
from studio.wording import listed

_SHELL = ("sh", "bash", "zsh", "ps1", "bat", "cmd")


@dataclass(frozen=True)
class ScriptResult:
    output: str
    """For the model: what the script printed, then why it failed and which files it made."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """Made or changed, by relative path."""
    succeeded: bool = False


def why_not_runnable(package: Package, script_path: str) -> str | None:
    """The reason, in the author's words, or None if the script can be tried."""
    try:
        _runnable(package, script_path)
    except StudioError as error:
        return report.cannot_be_tried(str(error))
    return None


def download_notice(package: Package, script_path: str) -> str | None:
    """What `run_script` would fetch first, for whoever is asked to approve it. Asks nothing of the network."""
    try:
        script = _runnable(package, script_path)
    except StudioError:
        return None
    names = python.downloads(outside_imports(package, script)) if script.suffix == "py" else []
    return f"Skill Studio will first download {listed(names, most=8)}. This happens only once." if names else None


def script_arguments(package: Package, script_path: str, args: Arguments) -> list[str]:
    """The command line that the script would get."""
    return command_line(_script(package, script_path), args)


async def run_script(
    package: Package,
    script_path: str,
    args: Arguments,
    attachments: Mapping[str, bytes],
    progress: Progress = silently,
    limits: ScriptLimits = DEFAULT_LIMITS,
) -> ScriptResult:
    """Every failure is a result. `progress` hears of downloads and setting up, from another thread."""
    cancelled = threading.Event()

    def pulse() -> None:
        if cancelled.is_set():
            raise Cancelled

    def tell(doing: str, done: int, total: int) -> None:
        pulse()
        progress(doing, done, total)

    def work() -> ScriptResult:
        try:
            with explained("prepare the script"):
                return _run(package, _runnable(package, script_path), args, attachments, limits, tell, pulse)
        except StudioError as error:
            return ScriptResult(report.cannot_be_tried(str(error)))

    running = asyncio.get_running_loop().run_in_executor(None, work)
    try:
        return await asyncio.shield(running)
    except asyncio.CancelledError:
        cancelled.set()
        running.add_done_callback(asyncio.Future.exception)
        await asyncio.wait([running], timeout=2)  # A stalled download may take longer, but has no process.
        raise


def _script(package: Package, script_path: str) -> SkillFile:
    path = PurePosixPath(script_path.replace("\\", "/")).as_posix()
    for file in package.companions:
        if file.path == path:
            return file
    raise StudioError(f"“{script_path}” is not among the files that this skill ships.")


def _runnable(package: Package, script_path: str) -> SkillFile:
    script = _script(package, script_path)
    if not package.target.runs_scripts:
        raise StudioError(f"With the target “{package.target.title}”, agents never run scripts.")
    if script.suffix in _SHELL:
        raise StudioError("It is a shell script, and the test chat runs only Python, JavaScript and TypeScript.")
    if f".{script.suffix}" not in (".py", *javascript.SUFFIXES):
        raise StudioError("The test chat runs only Python, JavaScript and TypeScript.")
    if script.suffix == "py":
        python.check_available(outside_imports(package, script))
    else:
        javascript.check_available()
    return script


def _run(
    package: Package,
    script: SkillFile,
    args: Arguments,
    attachments: Mapping[str, bytes],
    limits: ScriptLimits,
    progress: Progress,
    pulse: Callable[[], None],
) -> ScriptResult:
    given, notes = _given_files(package, attachments)
    arguments = command_line(script, args)
    if script.suffix == "py":
        environment, not_fetched = python.make_ready(outside_imports(package, script), progress)
        outcome, files = pyodide.run(package.name, script.path, arguments, given, environment, limits, pulse)
    else:
        not_fetched = {}
        outcome, files = javascript.run(package.name, script.path, arguments, given, limits, pulse)
    failure = report.failure(outcome, not_fetched, limits)
    parts = [report.printed_text(outcome, limits), failure, *notes, report.files_note(files)]
    output = "\n\n".join(filter(None, parts)) or "The script finished and printed nothing."
    return ScriptResult(output, files, not failure)


def _given_files(package: Package, attachments: Mapping[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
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
