"""Runs a skill's script in Deno, Python through Pyodide, on a copy of the package. There is no other way to run one."""

import asyncio
import threading
from collections.abc import Mapping
from pathlib import PurePosixPath

from studio.agent.sandbox import javascript, python, report
from studio.agent.sandbox.arguments import Arguments, command_line
from studio.agent.sandbox.imports import outside_imports
from studio.agent.sandbox.limits import DEFAULT_LIMITS, ScriptLimits
from studio.agent.sandbox.runner import ScriptResult, run
from studio.errors import StudioError, explained
from studio.package import Package
from studio.progress import Cancelled, Progress, silently
from studio.skill.model import SkillFile
from studio.wording import listed

__all__ = ["download_notice", "run_script", "script_arguments", "why_not_runnable"]

_SHELL = ("sh", "bash", "zsh", "ps1", "bat", "cmd")


def why_not_runnable(package: Package, script_path: str) -> str | None:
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
                return run(package, _runnable(package, script_path), args, attachments, limits, tell, pulse)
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
    return script
