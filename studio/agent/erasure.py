"""Erasing a file or a skill for good, from the chat log of every workspace and from the history."""

import json
from pathlib import Path

from studio.skill.history import History
from studio.store.database import transaction

_ERASED = "[erased]"


def erase_file(history: History, folder: Path, path: str) -> None:
    """Erases every version of a skill's file, and chat runs that saw the same content under any name."""
    _blank_chat_runs(history, "folder = :folder AND path = :path", folder=str(folder), path=path)
    history.erase_file(folder, path)


def erase_skill(history: History, folder: Path) -> None:
    _blank_chat_runs(history, "folder = :folder", folder=str(folder))
    history.erase_skill(folder)


def _blank_chat_runs(history: History, which: str, **values: str) -> None:
    """A model may reword a file anywhere after reading it, so all that it wrote in such a run goes.

    This must come before the history is erased, which knows the files from before their skill was renamed."""
    runs = f"""SELECT id, record FROM chat_runs WHERE id IN (SELECT run FROM chat_run_files WHERE digest IN (
        SELECT digest FROM chat_run_files WHERE {which}
        UNION SELECT digest FROM version_files JOIN versions ON version = versions.id WHERE {which}))"""
    with transaction(history.path) as database:
        for number, record in database.execute(runs, values).fetchall():
            run = json.loads(record)
            run |= {"answer": _ERASED, "failure": run["failure"] and _ERASED}
            for step in run["steps"]:
                names = {name: value for name, value in step["arguments"].items() if name.endswith("_name")}
                step |= {"arguments": names, "result": _ERASED, "files": []}
            database.execute("UPDATE chat_runs SET record = ? WHERE id = ?", (json.dumps(run), number))
