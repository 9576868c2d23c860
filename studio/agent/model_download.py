"""Fetches a model from Hugging Face, through the system's proxy and with its certificates.

huggingface_hub is not used because it throws away a download that was interrupted."""

import hashlib
import os
import re
import shutil
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2

from studio.agent.errors import UNTRUSTED_CERTIFICATE, causes
from studio.agent.models import LocalModel
from studio.errors import StudioError, explained
from studio.progress import Progress, silently
from studio.wording import file_size

_SECONDS_OF_SILENCE = 30
_MEGABYTE = 1_000_000
_BEST_FIRST = ("q4_k_m", "q4", "q5", "q8", "")


@dataclass(frozen=True)
class ModelDownload:
    url: str
    size: int
    sha256: str
    partial: Path
    """Named by content, so that a file which changed on the hub is not joined to the start of the old one."""

    @property
    def fetched(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0


def plan_download(model: LocalModel) -> ModelDownload:
    """Asks the hub for a model's address, size and checksum, without fetching it."""
    hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
    owner, name, *path = model.source.split("/")
    with _hub_client(model) as client:
        file = "/".join(path) or _best_file(client.get(f"{hub}/api/models/{owner}/{name}").raise_for_status(), model)
        url = f"{hub}/{owner}/{name}/resolve/main/{file}"
        answer = client.head(url).raise_for_status()
    # Where the hub redirects to its storage, the checksum is on the redirect. The storage's own tag is another hash.
    linked = [hop.headers["x-linked-etag"] for hop in (*answer.history, answer) if "x-linked-etag" in hop.headers]
    digest = (linked[0] if linked else answer.headers.get("etag", "")).strip('"')
    size = answer.headers.get("content-length", "")
    if not re.fullmatch("[0-9a-f]{64}", digest) or not size.isdecimal():
        raise StudioError("Something other than the model came back. Your company may block Hugging Face: ask IT.")
    return ModelDownload(url, int(size), digest, model.file.with_name(f"{model.file.name}.{digest[:12]}.part"))


def download(model: LocalModel, progress: Progress = silently) -> Path:
    """Fetches a model, going on from where any earlier try stopped. Progress is in megabytes."""
    if not model.needs_download:
        return model.file
    plan = plan_download(model)
    with explained("save the model"):
        plan.partial.parent.mkdir(parents=True, exist_ok=True)
        if (missing := plan.size - plan.fetched - shutil.disk_usage(plan.partial.parent).free) > 0:
            raise StudioError(f"The model does not fit on the disk. Free {file_size(missing)} and try again.")
        if plan.fetched < plan.size:
            _fetch(model, plan, progress)
        progress("Checking the download", 0, 0)
        with plan.partial.open("rb") as fetched:
            intact = hashlib.file_digest(fetched, "sha256").hexdigest() == plan.sha256
        if not intact:
            plan.partial.unlink()
            raise StudioError("The model was damaged on its way here. Download it again.")
        return plan.partial.replace(model.file)


def _fetch(model: LocalModel, plan: ModelDownload, progress: Progress) -> None:
    rest = {"Range": f"bytes={plan.fetched}-"}
    with _hub_client(model) as client, client.stream("GET", plan.url, headers=rest) as answer:
        resumed = answer.raise_for_status().status_code == httpx2.codes.PARTIAL_CONTENT
        with plan.partial.open("ab" if resumed else "wb") as file:
            for chunk in answer.iter_bytes():
                file.write(chunk)
                progress(f"Downloading {model.title}", file.tell() // _MEGABYTE, plan.size // _MEGABYTE)


def _best_file(listing: httpx2.Response, model: LocalModel) -> str:
    try:
        names = sorted(str(entry["rfilename"]) for entry in listing.json()["siblings"])
    except (ValueError, KeyError, TypeError):
        names = []
    whole = [name for name in names if name.endswith(".gguf") and not re.search(r"mmproj|\d-of-\d", name)]
    if not whole:
        raise StudioError(f"{model.source} has no model that can run here. Look for one whose name ends in GGUF.")
    return next(name for kind in _BEST_FIRST for name in whole if kind in name.lower())


@contextmanager
def _hub_client(model: LocalModel) -> Iterator[httpx2.Client]:
    unpacked = {"Accept-Encoding": "identity"}  # Or sizes and ranges would count other bytes than the file's.
    try:
        with httpx2.Client(follow_redirects=True, timeout=_SECONDS_OF_SILENCE, headers=unpacked) as client:
            yield client
    except httpx2.HTTPStatusError as error:
        if error.response.status_code in (401, 403, 404):
            raise StudioError(
                f"Hugging Face did not hand over {model.source}. The name may be wrong, the model may need an account,"
                " or your company may block it. You can choose a .gguf file on this computer instead."
            ) from error
        raise StudioError("Hugging Face cannot send the model just now. Try again in a few minutes.") from error
    except httpx2.HTTPError as error:
        if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes(error)):
            raise StudioError(UNTRUSTED_CERTIFICATE.format(host="Hugging Face")) from error
        raise StudioError(
            "The connection to Hugging Face failed. Check your network and proxy, then try again."
            " The download will go on from where it stopped."
        ) from error
