"""Erasing for good, from everywhere that the app keeps copies."""

from pathlib import Path

from studio.agent.chat_log import ChatLog
from studio.skill.history import History


def erase_file(history: History, folder: Path, path: str) -> None:
    ChatLog(folder, history.path).erase_file(folder, path)  # First, since it asks the history for the file's versions.
    history.erase_file(folder, path)


def erase_skill(history: History, folder: Path) -> None:
    ChatLog(folder, history.path).erase_skill(folder)
    history.erase_skill(folder)
