"""What a kill at each write would leave on the disk.

An audit hook reads the folder just before each call that changes it. That is what a kill there leaves: no clean-up
code has run, and nothing that Python still holds in a buffer is there.
"""

import os
import shutil
import sys
import threading

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.link", "os.truncate"}
_watch = threading.local()


def _hook(event, arguments):
    is_write = event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))
    if is_write and (note := getattr(_watch, "note", None)):
        note()


sys.addaudithook(_hook)


def killed_at_each_write(folder, work):
    """Runs `work`. Then puts `folder` back into each state that it went through, the last included, and yields."""
    states = []

    def note():
        state = {path: path.read_bytes() if path.is_file() else None for path in sorted(folder.rglob("*"))}
        if state not in states[-1:]:
            states.append(state)

    _watch.note = note
    try:
        work()
    finally:
        _watch.note = None
    note()
    assert len(states) > 2
    for number, state in enumerate(states):
        shutil.rmtree(folder)
        folder.mkdir()
        for path, content in state.items():
            path.mkdir() if content is None else path.write_bytes(content)
        yield number
