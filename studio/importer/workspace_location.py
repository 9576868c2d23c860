"""Where new skills go when no workspace is open."""

import re
from itertools import count
from pathlib import Path

from studio.skill.names import storable_name
from studio.store.folders import documents_folder

_LONGEST_TITLE = 60
_APPS_OWN = ("example", "exports")


def new_workspace_folder(title: str) -> Path:
    """A folder in Documents that does not exist yet, with a name that any disk can store and shows."""
    name = " ".join(re.sub(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]', " ", title).split())[:_LONGEST_TITLE].strip(". ")
    if name.lower() in _APPS_OWN or storable_name(name) != name:
        name = f"Skills {name}".strip()
    parent = documents_folder() / "Skill Studio"
    folders = (parent / (name if number == 1 else f"{name} ({number})") for number in count(1))
    return next(folder for folder in folders if not folder.exists())
