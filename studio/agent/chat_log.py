"""A record of every chat run, kept in the database. Quick to import."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from studio.errors import explained
from studio.store.database import transaction, usual_database
from studio.store.files import write_file
from studio.store.keys import without_key
from studio.wording import shortened

MOST_RUNS = 1000
_LONGEST_TEXT = 50_000
_ERASED = "[erased]"


class ChatFile(NamedTuple):
    """A file whose content may be in a run. An attachment has no folder."""

    folder: str
    path: str
    digest: str


class ChatLog:
    """The runs of one workspace."""

    def __init__(self, workspace: Path, database: Path | None = None) -> None:
        self._workspace = str(workspace)
        self._database = database or usual_database()

    def record(self, run: dict[str, Any], sources: Iterable[ChatFile], key: str) -> None:
        row = (self._workspace, json.dumps(_fit_to_keep(run, key)))
        with transaction(self._database) as database:
            number = database.execute("INSERT INTO chat_runs (workspace, record) VALUES (?, ?)", row).lastrowid
            database.executemany("INSERT INTO chat_run_files VALUES (?, ?, ?, ?)", [(number, *s) for s in sources])
            surplus = "SELECT id FROM chat_runs WHERE workspace = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
            database.execute(f"DELETE FROM chat_runs WHERE id IN ({surplus})", (self._workspace, MOST_RUNS))

    def runs(self) -> list[dict[str, Any]]:
        """The oldest first."""
        with transaction(self._database) as database:
            rows = database.execute("SELECT record FROM chat_runs WHERE workspace = ? ORDER BY id", (self._workspace,))
            return [json.loads(record) for (record,) in rows]

    def save(self, path: Path) -> None:
        """As JSON Lines."""
        with explained(f"save {path.name}"):
            write_file(path, "".join(f"{json.dumps(run)}\n" for run in self.runs()).encode())

    def clear(self) -> None:
        with transaction(self._database) as database:
            database.execute("DELETE FROM chat_runs WHERE workspace = ?", (self._workspace,))

    def erase_file(self, folder: Path, path: str) -> None:
        """From the runs of every workspace, in any version, also where the same content had another name.

        Call this before `History.erase_file`, because the history knows the file from before its skill was renamed."""
        self._erase("folder = :folder AND path = :path", folder=str(folder), path=path)

    def erase_skill(self, folder: Path) -> None:
        self._erase("folder = :folder", folder=str(folder))

    def _erase(self, which: str, **values: str) -> None:
        runs = f"""SELECT DISTINCT run FROM chat_run_files WHERE digest IN (
            SELECT digest FROM chat_run_files WHERE {which}
            UNION SELECT digest FROM version_files JOIN versions ON version = id WHERE {which})"""
        with transaction(self._database) as database:
            for (number,) in database.execute(runs, values).fetchall():
                _blank(database, number)


def _blank(database: sqlite3.Connection, number: int) -> None:
    """A model may quote or reword a file anywhere after reading it, so all that it wrote in that run goes too."""
    run = json.loads(database.execute("SELECT record FROM chat_runs WHERE id = ?", (number,)).fetchone()[0])
    run |= {"answer": _ERASED, "failure": run["failure"] and _ERASED}
    for step in run["steps"]:
        names = {name: value for name, value in step["arguments"].items() if name.endswith("_name")}
        step |= {"arguments": names, "result": _ERASED, "files": []}
    database.execute("UPDATE chat_runs SET record = ? WHERE id = ?", (json.dumps(run), number))


def _fit_to_keep(value: Any, key: str) -> Any:
    match value:
        case str():
            return shortened(without_key(value, key), _LONGEST_TEXT)
        case dict():
            return {_fit_to_keep(name, key): _fit_to_keep(item, key) for name, item in value.items()}
        case list() | tuple():
            return [_fit_to_keep(item, key) for item in value]
    return value
