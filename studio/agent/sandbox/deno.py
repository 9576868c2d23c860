"""Starts Deno, confined by the system if it is to run a script, and so that it cannot outlive the app."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from deno import find_deno_bin  # type: ignore[import-untyped]

from studio.agent.sandbox import landlock
from studio.errors import StudioError, explained
from studio.resources import RESOURCES
from studio.store.temporary import own_prefix

PROGRAMS = (RESOURCES / "sandbox" / "javascript").resolve()
NO_PROJECT = ("--no-config", "--no-lock")
_SYSTEM_FILES = "/lib /lib64 /usr/lib /usr/lib64 /usr/share/zoneinfo /etc/ld.so.cache /etc/localtime /dev/urandom"
_SETTINGS = {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1", "DENO_NO_PROMPT": "1", "DENO_NO_PACKAGE_JSON": "1"}


@contextmanager
def private_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=own_prefix(), ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


@contextmanager
def running(
    arguments: Sequence[str], private: Path, folder: Path, environment: Mapping[str, str], confined: bool
) -> Iterator["subprocess.Popen[bytes]"]:
    """Deno at work in `folder`, with its caches in `private`. If the app dies, a guard ends it and deletes those.

    If `confined`, it can open only `private` and the files that make up Deno. Its own permissions are not enough: to
    describe an error it opens whatever file the code names.
    """
    guard = ["run", *NO_PROJECT, "--allow-run", "--allow-write", "--allow-read", str(PROGRAMS / "guard.mjs")]
    with (
        _started(arguments, private / "deno", folder, environment, confined) as process,
        _started([*guard, str(process.pid), str(private)], private / "guard", PROGRAMS, {}, confined=False),
    ):
        try:
            yield process
        finally:
            process.kill()  # Before its guard goes.


@contextmanager
def _started(
    arguments: Sequence[str], caches: Path, folder: Path, environment: Mapping[str, str], confined: bool
) -> Iterator["subprocess.Popen[bytes]"]:
    try:
        program = find_deno_bin()
    except FileNotFoundError as error:
        raise StudioError("The part of Skill Studio that runs scripts is missing. Install the app again.") from error
    places = dict.fromkeys(("DENO_DIR", "HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"), str(caches))
    system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}  # Windows cannot do without.

    def start() -> "subprocess.Popen[bytes]":
        caches.mkdir(exist_ok=True)
        if confined:
            readable = [Path(program), PROGRAMS, *map(Path, _SYSTEM_FILES.split())]
            landlock.confine_thread(readable, [caches.parent, Path(os.devnull)])
        return subprocess.Popen(
            [program, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={**places, **environment, **system, **_SETTINGS, "DENO_DIR": str(caches)},
            start_new_session=True,  # Ctrl+C in a terminal must not end the guard first.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )

    # On a thread of its own, because the one that confines Deno stays confined itself.
    with explained("start the part of Skill Studio that runs scripts"), ThreadPoolExecutor(1) as thread:
        process = thread.submit(start).result()
    with suppress(BrokenPipeError), process:
        try:
            yield process
        finally:
            process.kill()


def entries(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    """Everything below `folder`, which may be changing. Links are not followed."""
    waiting = [str(folder)]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as listing:
            for entry in listing:
                with suppress(OSError):
                    yield entry.path, os.lstat(entry.path)  # On Windows a listing has stale sizes for open files.
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
