"""The model that searches by meaning: where it is kept, and how it gets there. Words alone work without it."""

import hashlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from studio.errors import StudioError, explained
from studio.progress import Progress, silently
from studio.store.files import write_file
from studio.store.folders import data_folder

if TYPE_CHECKING:
    from studio.passages.encoder import Encoder

SOURCE = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
_VOCABULARY, _WEIGHTS = "sentencepiece.bpe.model", "model.safetensors"
_FILES = {
    _VOCABULARY: (5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"),
    _WEIGHTS: (214_000_232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"),
}
"""The size and SHA-256 of each. The encoder is written for exactly these."""
SEARCH_MODEL_BYTES = sum(size for size, _ in _FILES.values())


def model_folder() -> Path:
    return data_folder() / "models" / SOURCE


def vector_file() -> Path:
    return data_folder() / "cache" / "passages.sqlite"


def forget_vectors() -> None:
    with suppress(OSError):
        vector_file().unlink()


def _missing_files() -> list[str]:
    files = {name: model_folder() / name for name in _FILES}
    return [name for name, file in files.items() if not file.is_file() or file.stat().st_size != _FILES[name][0]]


def has_search_model() -> bool:
    return not _missing_files()


def download_search_model(progress: Progress = silently) -> None:
    """Fetches the model from Hugging Face, unless it is here. Ask the author first."""
    from studio.store.hub import HubFile, address_of, fetch

    refusal = "Hugging Face did not hand over the search model. Your company may block it: take it from a folder."
    for name in _missing_files():
        file = HubFile(address_of(SOURCE, name, REVISION), *_FILES[name], model_folder() / name)
        fetch(file, "the search model", refusal, progress)


def copy_search_model(folder: Path, progress: Progress = silently) -> None:
    """Takes the model from a folder that holds its files, for a computer that cannot reach Hugging Face."""
    for name, (size, digest) in _FILES.items():
        progress("Copying the search model", 0, 0)
        with explained(f"copy {name}"):
            file = folder / name
            data = file.read_bytes() if file.is_file() and file.stat().st_size == size else b""
            if hashlib.sha256(data).hexdigest() != digest:
                raise StudioError(
                    f"{folder.name} does not hold the search model. It needs the files {_WEIGHTS} and {_VOCABULARY}"
                    f" from huggingface.co/{SOURCE}, whole and unchanged."
                )
            model_folder().mkdir(parents=True, exist_ok=True)
            write_file(model_folder() / name, data)


def load_encoder() -> "Encoder | None":
    """The search model, or None if it is not on this computer. The first call takes a second."""
    return _encoder_in(model_folder()) if has_search_model() else None


@lru_cache(maxsize=1)
def _encoder_in(folder: Path) -> "Encoder":
    from studio.passages.encoder import Encoder

    try:
        with explained("read the search model"):
            return Encoder(folder / _WEIGHTS, folder / _VOCABULARY)
    except (ValueError, KeyError, RuntimeError) as error:
        raise StudioError(f"The search model is damaged. Delete {folder}, and get the model again.") from error
