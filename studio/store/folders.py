"""The app's own folders on this computer."""

import os
from functools import cache
from pathlib import Path

import platformdirs


def data_folder() -> Path:
    chosen = os.environ.get("SKILL_STUDIO_DATA")
    return Path(chosen) if chosen else platformdirs.user_data_path("Skill Studio", appauthor=False)


def documents_folder() -> Path:
    return platformdirs.user_documents_path()


def is_personal_folder(folder: Path) -> bool:
    """Whether `folder` is home, or one in which everything lands, such as Downloads."""
    return folder.name in ("Desktop", "Documents", "Downloads") or folder in _personal_folders()


@cache
def _personal_folders() -> set[Path]:
    usual = (platformdirs.user_desktop_path(), platformdirs.user_documents_path(), platformdirs.user_downloads_path())
    return {Path.home(), *usual}
