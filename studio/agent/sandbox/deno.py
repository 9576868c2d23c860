"""Starts Deno so that it cannot outlive the app."""

import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from deno import find_deno_bin  # type: ignore[import-untyped]

from studio.errors import StudioError, explained
from studio.resources import RESOURCES
from studio.store.temporary import own_prefix

PROGRAMS = (RESOURCES / "sandbox").resolve()
NO_PROJECT = ("--no-config", "--no-lock")
_SETTINGS = {"NO_COLOR": "1", "DENO_NO_UPDATE_CHECK": "1", "DENO_NO_PROMPT": "1", "DENO_NO_PACKAGE_JSON": "1"}


@contextmanager
def private_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=own_prefix(), ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


@contextmanager
def running(
    arguments: Sequence[str], private: Path, folder: Path, environment: Mapping[str, str] | None = None
) -> Iterator["subprocess.Popen[bytes]"]:
    """Deno at work in `folder`, with its caches in `private`. If the app dies, a guard ends it and deletes those."""
    guard = ["run", *NO_PROJECT, "--allow-run", "--allow-write", "--allow-read", str(PROGRAMS / "guard.mjs")]
    with (
        _started(arguments, private / "deno", folder, environment or {}) as process,
        _started([*guard, str(process.pid), str(private)], private / "guard", PROGRAMS, {}),
    ):
        try:
            yield process
        finally:
            process.kill()  # Before its guard goes.


@contextmanager
def _started(
    arguments: Sequence[str], caches: Path, folder: Path, environment: Mapping[str, str]
) -> Iterator["subprocess.Popen[bytes]"]:
    try:
        program = find_deno_bin()
    except FileNotFoundError as error:
        raise StudioError("The part of Skill Studio that runs scripts is missing. Install the app again.") from error
    places = dict.fromkeys(("DENO_DIR", "HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"), str(caches))
    system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}  # Windows cannot do without.
    with explained("start the part of Skill Studio that runs scripts"):
        caches.mkdir(exist_ok=True)
        process = subprocess.Popen(
            [program, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env={**places, **environment, **system, **_SETTINGS, "DENO_DIR": str(caches)},
            start_new_session=True,  # Ctrl+C in a terminal must not end the guard first.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    with suppress(BrokenPipeError), process:
        try:
            yield process
        finally:
            process.kill()
