"""The workspaces that were opened last."""

from pathlib import Path

from studio.store.preferences import Preferences

_MOST = 6


def recent_workspaces(preferences: Preferences) -> dict[Path, str]:
    """With their titles, the latest first."""
    titles = preferences.get("recent_titles", dict[str, object]())
    paths = (path for path in preferences.get("recent", list[object]()) if isinstance(path, str))
    return {Path(path): str(titles.get(path) or Path(path).name) for path in paths}


def remember_workspace(preferences: Preferences, root: Path, title: str) -> None:
    others = [(path, name) for path, name in recent_workspaces(preferences).items() if path != root]
    titles = {str(path): name for path, name in [(root, title), *others][:_MOST]}
    preferences.set(recent=list(titles), recent_titles=titles)
