"""Fetches files from Hugging Face, through the system's proxy and with its certificates.

huggingface_hub is not used because it throws away a download that was interrupted."""

import hashlib
import os
import shutil
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

from studio.errors import UNTRUSTED_CERTIFICATE, StudioError, causes, explained
from studio.progress import Progress, silently
from studio.wording import file_size

_SECONDS_OF_SILENCE = 30
_MEGABYTE = 1_000_000


@dataclass(frozen=True)
class HubFile:
    """A file on the hub, and where it is to go."""

    url: str
    size: int
    sha256: str
    destination: Path

    @property
    def partial(self) -> Path:
        """Named by content, so that a file which changed on the hub is not joined to the start of the old one."""
        return self.destination.with_name(f"{self.destination.name}.{self.sha256[:12]}.part")

    @property
    def fetched(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0


def hub_address() -> str:
    return os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")


def address_of(repository: str, file: str, revision: str = "main") -> str:
    return f"{hub_address()}/{repository}/resolve/{revision}/{file}"


def fetch(file: HubFile, title: str, refusal: str, progress: Progress = silently) -> Path:
    """Fetches a file, going on from where any earlier try stopped. Progress is in megabytes."""
    with explained("save the model"):
        file.partial.parent.mkdir(parents=True, exist_ok=True)
        if (missing := file.size - file.fetched - shutil.disk_usage(file.partial.parent).free) > 0:
            raise StudioError(f"The model does not fit on the disk. Free {file_size(missing)} and try again.")
        if file.fetched < file.size:
            _fetch_rest(file, title, refusal, progress)
        progress("Checking the download", 0, 0)
        with file.partial.open("rb") as fetched:
            intact = hashlib.file_digest(fetched, "sha256").hexdigest() == file.sha256
        if not intact:
            file.partial.unlink()
            raise StudioError("The model was damaged on its way here. Download it again.")
        return file.partial.replace(file.destination)


def _fetch_rest(file: HubFile, title: str, refusal: str, progress: Progress) -> None:
    rest = {"Range": f"bytes={file.fetched}-"}
    with hub_client(refusal) as client, client.stream("GET", file.url, headers=rest) as answer:
        resumed = answer.raise_for_status().status_code == httpx2.codes.PARTIAL_CONTENT
        with file.partial.open("ab" if resumed else "wb") as written:
            for chunk in answer.iter_bytes():
                written.write(chunk)
                progress(f"Downloading {title}", written.tell() // _MEGABYTE, file.size // _MEGABYTE)


@contextmanager
def hub_client(refusal: str) -> Iterator[httpx2.Client]:
    """A client whose failures are put in plain words. `refusal` is what to say if the hub withholds a file."""
    unpacked = {"Accept-Encoding": "identity"}  # Or sizes and ranges would count other bytes than the file's.
    try:
        with httpx2.Client(follow_redirects=True, timeout=_SECONDS_OF_SILENCE, headers=unpacked) as client:
            yield client
    except httpx2.HTTPStatusError as error:
        if error.response.status_code in (401, 403, 404):
            raise StudioError(refusal) from error
        raise StudioError("Hugging Face cannot send the model just now. Try again in a few minutes.") from error
    except httpx2.HTTPError as error:
        if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes(error)):
            raise StudioError(UNTRUSTED_CERTIFICATE.format(host="Hugging Face")) from error
        raise StudioError(
            "The connection to Hugging Face failed. Check your network and proxy, then try again."
            " The download will go on from where it stopped."
        ) from error
