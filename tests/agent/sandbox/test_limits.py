import asyncio
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest

from studio.agent.sandbox.limits import ScriptLimits
from studio.agent.sandbox.runner import run_script
from tests.support.scripts import package_with, run_in
from tests.support.systems import needs_deno, needs_javascript

pytestmark = needs_deno

SMALL = ScriptLimits(memory_bytes=600_000_000, file_bytes=5_000_000, files=50, printed_bytes=100_000)
FOREVER = "require('fs').writeFileSync('started', ''); for (;;);"
WRITES = "const fs = require('fs'), block = Buffer.alloc(1e6, 1);"
CACHES = "await (await caches.open('a')).put('http://127.0.0.1/key', new Response(new Uint8Array(9e6)))"
STAYS = "setInterval(() => {}, 1000)"


@pytest.mark.parametrize(
    ("name", "script", "why"),
    [
        ("a.js", f"const all = []; for (let i = 0; i < 100; i++) all.push(Buffer.alloc(1e7, 1)); {STAYS}", "memory"),
        ("a.js", "const all = []; for (;;) all.push(new Array(1e6).fill(1.5))", "memory"),
        ("a.py", "bytearray(700_000_000)", "memory"),
        ("a.py", "for n in range(100): open(f'/{n}', 'wb').write(b'x' * 10_000_000)\nwhile True: pass", "memory"),
        ("a.js", f"{WRITES} for (let i = 0; i < 20; i++) fs.appendFileSync('a', block); {STAYS}", "5 MB of files"),
        ("a.mjs", f"{CACHES}; {STAYS}", "5 MB of files"),
        ("a.py", "open('a', 'wb').write(bytes(6_000_000))", "5 MB of files"),
        ("a.js", f"{WRITES} for (let i = 0; i < 99; i++) fs.mkdirSync('d' + i)", "50 files"),
        ("a.py", "for n in range(99): open(f'f{n}', 'w').close()", "50 files"),
        ("a.js", "for (;;) console.log('again')", "printed more than 100 KB"),
        ("a.py", "while True: print('again')", "printed more than 100 KB"),
    ],
)
def test_a_script_is_stopped_at_a_limit(tmp_path, name, script, why):
    result = run_in(tmp_path, name, script, limits=SMALL)
    assert "The script was stopped because it" in result.output
    assert why in result.output.splitlines()[-1]
    assert not result.succeeded
    assert not result.files


@pytest.mark.skipif(sys.platform != "linux", reason="Needs a count of a process's writes")
def test_writing_to_a_deleted_file_counts(tmp_path):
    script = f"""{WRITES} const file = fs.openSync('a', 'w'); fs.unlinkSync('a');
        for (let i = 0; i < 30; i++) fs.writeSync(file, block); {STAYS}"""
    assert "5 MB of files" in run_in(tmp_path, "a.js", script, limits=SMALL).output


def test_time_runs_out_and_what_was_printed_is_kept(tmp_path):
    result = run_in(tmp_path, "a.js", "console.log('so far'); for (;;);", limits=ScriptLimits(seconds=2))
    assert result.output == "so far\n\nThe script was stopped because it ran for more than 2 seconds."


def test_python_that_never_ends_is_heard_and_stopped(tmp_path):
    script = "print('so far')\nwhile True: print('.' * 2000) or __import__('time').sleep(0.01)"
    before = set(psutil.Process().children())
    assert run_in(tmp_path, "a.py", script, limits=SMALL).output.startswith("so far\n...")
    assert [child for child in set(psutil.Process().children()) - before if "spawn_main" in str(child.cmdline())] == []


def test_long_output_keeps_its_start_and_end(tmp_path):
    result = run_in(tmp_path, "a.js", "console.log('first' + 'é'.repeat(500000) + 'last')")
    assert result.succeeded
    assert result.output.startswith("firsté")
    assert result.output.endswith("élast")
    assert "[480,010 characters left out]" in result.output


def denos_of(process):
    return [child for child in process.children(recursive=True) if child.name().startswith("deno")]


def has_started(folder):
    return any(folder.glob("*/skills/leave/started"))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@needs_javascript
def test_cancelling_ends_the_process_and_deletes_its_files(tmp_path, monkeypatch):
    package = package_with(tmp_path, {"scripts/a.js": FOREVER})
    (runs := tmp_path / "runs").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(runs))

    async def cancelled():
        task = asyncio.create_task(run_script(package, "scripts/a.js", None, {}))
        await asyncio.to_thread(wait_until, lambda: has_started(runs))
        children = denos_of(psutil.Process())
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert children
        assert all(map(has_ended, children))
        assert not list(runs.iterdir())

    asyncio.run(cancelled())


@needs_javascript
def test_the_script_and_its_files_go_when_the_app_is_killed(tmp_path):
    (runs := tmp_path / "runs").mkdir()
    program = (
        f"import sys, pathlib, tests.support.scripts as s; s.run_in(pathlib.Path(sys.argv[1]), 'a.js', {FOREVER!r})"
    )
    environment = {**os.environ, "TMPDIR": str(runs)}
    with subprocess.Popen(
        [sys.executable, "-c", program, tmp_path], cwd=Path(__file__).parents[3], env=environment
    ) as app:
        try:
            wait_until(lambda: has_started(runs))
            children = denos_of(psutil.Process(app.pid))
        finally:
            app.kill()
    assert children
    wait_until(lambda: all(map(has_ended, children)) and not list(runs.iterdir()))
