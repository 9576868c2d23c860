"""What the app remembers for one person, such as the theme and the workspaces that were opened last."""

import json
import logging
from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from studio.store.files import write_file
from studio.store.folders import data_folder

T = TypeVar("T")
log = logging.getLogger(__name__)
_MOST_RECENT = 6


class Preferences:
    """Values in a JSON file. They are conveniences, so a failure to read or write them never stops the work."""

    def __init__(self, path: Path | None = None) -> None:
        self._path = path or data_folder() / "preferences.json"
        self._values = self._read()
        self._unwritten: dict[str, object] = {}
        self._lock = Lock()
        self.schedule: Callable[[Callable[[], None]], object] = lambda write: write()
        """Runs each write of the file. The window has another thread do it."""

    def get(self, key: str, default: T) -> T:
        value = self._values.get(key)
        return value if isinstance(value, type(default)) else default

    def set(self, **values: object) -> None:
        with self._lock:
            self._values |= values
            self._unwritten |= values
        self.schedule(self._write)

    def _write(self) -> None:
        stored = self._read()  # Another window may have written since.
        with self._lock:
            self._values |= stored | self._unwritten
            self._unwritten, data = {}, json.dumps(self._values, indent=1).encode()
        try:
            write_file(self._path, data)
        except OSError:
            log.warning("Preferences were not saved", exc_info=True)

    def _read(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}


def recent_workspaces(preferences: Preferences) -> dict[Path, str]:
    """The folders of the workspaces that were opened last, with their titles, the latest first."""
    titles = preferences.get("recent_titles", dict[str, object]())
    paths = (path for path in preferences.get("recent", list[object]()) if isinstance(path, str))
    return {Path(path): str(titles.get(path) or Path(path).name) for path in paths}


def remember_workspace(preferences: Preferences, root: Path, title: str) -> None:
    others = [(path, name) for path, name in recent_workspaces(preferences).items() if path != root]
    titles = {str(path): name for path, name in [(root, title), *others][:_MOST_RECENT]}
    preferences.set(recent=list(titles), recent_titles=titles)
