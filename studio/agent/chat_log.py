"""The chat log: a record of every chat run, kept in the database and saved as JSON Lines."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from studio.errors import explained
from studio.store.database import transaction, usual_database
from studio.store.files import write_file
from studio.store.keys import without_key
from studio.wording import shortened

_MOST_RUNS = 1000
_LONGEST_TEXT = 50_000


class ChatFile(NamedTuple):
    """A file whose content may be in a run. An attachment has no folder."""

    folder: str
    path: str
    digest: str


class ChatLog:
    """The chat runs of one workspace."""

    def __init__(self, workspace: Path, database: Path | None = None) -> None:
        self._workspace = str(workspace)
        self._database = database or usual_database()

    def record(self, run: dict[str, Any], sources: Iterable[ChatFile], key: str) -> None:
        row = (self._workspace, json.dumps(_storable(run, key)))
        with transaction(self._database) as database:
            number = database.execute("INSERT INTO chat_runs (workspace, record) VALUES (?, ?)", row).lastrowid
            database.executemany("INSERT INTO chat_run_files VALUES (?, ?, ?, ?)", [(number, *s) for s in sources])
            surplus = "SELECT id FROM chat_runs WHERE workspace = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
            database.execute(f"DELETE FROM chat_runs WHERE id IN ({surplus})", (self._workspace, _MOST_RUNS))

    def runs(self) -> list[dict[str, Any]]:
        """Every run's record, the oldest first."""
        with transaction(self._database) as database:
            rows = database.execute("SELECT record FROM chat_runs WHERE workspace = ? ORDER BY id", (self._workspace,))
            return [json.loads(record) for (record,) in rows]

    def save(self, path: Path) -> None:
        with explained(f"save {path.name}"):
            write_file(path, "".join(f"{json.dumps(run)}\n" for run in self.runs()).encode())

    def clear(self) -> None:
        with transaction(self._database) as database:
            database.execute("DELETE FROM chat_runs WHERE workspace = ?", (self._workspace,))


def _storable(value: Any, key: str) -> Any:
    """A copy of JSON data with the model's key taken out and long texts shortened."""
    match value:
        case str():
            return shortened(without_key(value, key), _LONGEST_TEXT)
        case dict():
            return {_storable(name, key): _storable(item, key) for name, item in value.items()}
        case list() | tuple():
            return [_storable(item, key) for item in value]
    return value
