"""Runs Pyodide in a bare V8 engine, in a child process that is stopped at a limit.

The engine has no way to reach a file, the network or a program, on any system. It is handed the content of every file
that it needs, and hands back content in the same way.
"""

import asyncio
import json
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import accumulate
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from studio.agent.sandbox.limits import POLL_SECONDS, LimitWatch, ProcessResult, ScriptLimits
from studio.errors import explained
from studio.resources import RESOURCES

PROGRAMS = RESOURCES / "sandbox" / "python"
_RANDOM_BYTES = 4_000_000

EngineFiles = Mapping[str, bytes | Path]
"""By the path that the engine knows: the content, or the file on disk that has it."""


class _Ending(NamedTuple):
    status: int = 1
    reports: str = ""
    files: Mapping[str, bytes] = {}


def run_job(
    job: Mapping[str, object], files: EngineFiles, limits: ScriptLimits, pulse: Callable[[], None]
) -> tuple[ProcessResult, Mapping[str, bytes]]:
    """Do one of the jobs in `jobs.js`, and return the files that it left. `pulse` may raise to stop it."""
    spawning = multiprocessing.get_context("spawn")  # A fork would inherit the locks that other threads hold.
    pipe, to_parent = spawning.Pipe(duplex=False)
    process = spawning.Process(target=_child, args=(job, files, limits, to_parent), daemon=True)
    with explained("start the part of Skill Studio that runs scripts"), to_parent:
        process.start()
    assert process.pid
    watch, printed = LimitWatch(limits), bytearray()
    ending: _Ending | None = None
    excess = None
    try:
        while not (ending or excess):
            pulse()
            try:
                message = pipe.recv() if pipe.poll(POLL_SECONDS) or not process.is_alive() else b""
            except (EOFError, OSError):
                message = _Ending()
            if isinstance(message, _Ending):
                ending = message
            else:
                printed += message
                excess = watch.excess(process.pid, len(printed))
    finally:
        process.kill()
        process.join()
        pipe.close()
    ending = ending or _Ending(reports="started")
    return ProcessResult(ending.status, bytes(printed), ending.reports, excess), ending.files


def _child(job: Mapping[str, object], files: EngineFiles, limits: ScriptLimits, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to handle.
    for stream in (1, 2):
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    asyncio.run(_run_engine(job, files, limits, pipe))


async def _run_engine(job: Mapping[str, object], files: EngineFiles, limits: ScriptLimits, pipe: Connection) -> None:
    from py_mini_racer import MiniRacer, init_mini_racer

    init_mini_racer(flags=limits.v8_flags)
    engine: Any = MiniRacer()
    try:
        for name in ("shell.js", "jobs.js"):
            engine.eval((PROGRAMS / name).read_text(encoding="utf-8"))
        _hand_over(engine, {**files, "/as_main.py": PROGRAMS / "as_main.py", "/random": os.urandom(_RANDOM_BYTES)})
        output = engine.eval(f"openOutput({limits.printed_bytes + 1})")
        running = asyncio.ensure_future(_result(engine, job))
        parent, sent = multiprocessing.parent_process(), 0
        while parent and parent.is_alive():
            done, _ = await asyncio.wait([running], timeout=POLL_SECONDS)
            count = int.from_bytes(output[:4], sys.byteorder)
            pipe.send(bytes(output[4 + sent : 4 + count]))
            sent = count
            if done:
                pipe.send(running.result())
                break
    finally:
        psutil.Process().kill()  # An exit would wait for a script that never ends.


def _hand_over(engine: Any, files: EngineFiles) -> None:
    contents = {path: source.read_bytes() if isinstance(source, Path) else source for path, source in files.items()}
    memory = engine.eval(f"receive({json.dumps(json.dumps({path: len(data) for path, data in contents.items()}))})")
    start = 0
    for data in contents.values():
        memory[start : (start := start + len(data))] = data


async def _result(engine: Any, job: Mapping[str, object]) -> _Ending:
    described, content = await (await engine.eval_cancelable(f"start({json.dumps(json.dumps(job))})"))
    facts = json.loads(described)
    ends = accumulate(size for _, size in facts["sizes"])
    files = {
        str(path): bytes(content[end - size : end]) for (path, size), end in zip(facts["sizes"], ends, strict=True)
    }
    return _Ending(int(facts["status"]), str(facts["reports"]), files)
