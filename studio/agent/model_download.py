"""Finds a chat model's file on Hugging Face, and fetches it."""

import re
from pathlib import Path

import httpx2

from studio.agent.models import LocalModel
from studio.errors import StudioError
from studio.progress import Progress, silently
from studio.store.hub import HubFile, address_of, fetch, hub_address, hub_client

_BEST_FIRST = ("q4_k_m", "q4", "q5", "q8", "")


def plan_download(model: LocalModel) -> HubFile:
    """Asks the hub for a model's address, size and checksum, without fetching it."""
    owner, name, *path = model.source.split("/")
    listing = f"{hub_address()}/api/models/{owner}/{name}"
    with hub_client(_refusal(model)) as client:
        file = "/".join(path) or _best_file(client.get(listing).raise_for_status(), model)
        url = address_of(f"{owner}/{name}", file)
        answer = client.head(url).raise_for_status()
    # Where the hub redirects to its storage, the checksum is on the redirect. The storage's own tag is another hash.
    linked = [hop.headers["x-linked-etag"] for hop in (*answer.history, answer) if "x-linked-etag" in hop.headers]
    digest = (linked[0] if linked else answer.headers.get("etag", "")).strip('"')
    size = answer.headers.get("content-length", "")
    if not re.fullmatch("[0-9a-f]{64}", digest) or not size.isdecimal():
        raise StudioError("Something other than the model came back. Your company may block Hugging Face: ask IT.")
    return HubFile(url, int(size), digest, model.file)


def download(model: LocalModel, progress: Progress = silently) -> Path:
    """Fetches a model, going on from where any earlier try stopped. Progress is in megabytes."""
    return fetch(plan_download(model), model.title, _refusal(model), progress) if model.needs_download else model.file


def _best_file(listing: httpx2.Response, model: LocalModel) -> str:
    try:
        names = sorted(str(entry["rfilename"]) for entry in listing.json()["siblings"])
    except (ValueError, KeyError, TypeError):
        names = []
    whole = [name for name in names if name.endswith(".gguf") and not re.search(r"mmproj|\d-of-\d", name)]
    if not whole:
        raise StudioError(f"{model.source} has no model that can run here. Look for one whose name ends in GGUF.")
    return next(name for kind in _BEST_FIRST for name in whole if kind in name.lower())


def _refusal(model: LocalModel) -> str:
    return (
        f"Hugging Face did not hand over {model.source}. The name may be wrong, the model may need an account,"
        " or your company may block it. You can choose a .gguf file on this computer instead."
    )
