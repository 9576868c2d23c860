"""The words that a workspace's authors have added to the dictionary: one a line, sorted, so that git merges them."""

from pathlib import Path

from studio.documents.text import decode
from studio.errors import StudioError, explained
from studio.skill.reader import WORD_LIST_FILE
from studio.store.files import write_file

_LARGEST_FILE = 2_000_000


def read_words(folder: Path) -> set[str]:
    path = folder / WORD_LIST_FILE
    if not path.is_file():
        return set()
    with explained(f"read {WORD_LIST_FILE}"), path.open("rb") as file:
        data = file.read(_LARGEST_FILE + 1)
    if len(data) > _LARGEST_FILE or (text := decode(data) if data else "") is None:
        raise StudioError(f"{path} is not a list of words under 2 MB. Correct it, or delete it.")
    return {word for line in text.split("\n") if (word := line.strip())}


def add_word(folder: Path, word: str) -> set[str]:
    """Adds a word to the list as it is on disk now, and returns all its words."""
    words = read_words(folder) | {word}
    with explained(f"save {WORD_LIST_FILE}"):
        lines = sorted(words, key=lambda word: (word.lower(), word))
        write_file(folder / WORD_LIST_FILE, "".join(f"{line}\n" for line in lines).encode())
    return words
