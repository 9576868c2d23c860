"""The note that an export leaves in its folder, so that its copies are never taken for the author's skills."""

import json
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

EXPORT_RECORD = ".skill-studio-export.json"


@dataclass(frozen=True)
class ExportRecord:
    folders: tuple[str, ...] = ()
    """The skills' folders that were written, relative to the record."""
    agent: dict[str, Any] = field(default_factory=dict)
    """What was last written into a Toolkit project's manifests, to tell the author's changes from a developer's."""

    def to_bytes(self) -> bytes:
        return json.dumps({"format": 1, "folders": self.folders, "agent": self.agent}, indent=2).encode() + b"\n"


def read_export_record(folder: Path) -> ExportRecord:
    try:
        return export_record_from((folder / EXPORT_RECORD).read_bytes())
    except OSError:
        return ExportRecord()


def export_record_from(data: bytes) -> ExportRecord:
    try:
        record = json.loads(data)
        return ExportRecord(tuple(filter(is_inner_path, record["folders"])), dict(record["agent"]))
    except (ValueError, KeyError, TypeError, RecursionError):
        return ExportRecord()


def is_inner_path(path: str) -> bool:
    """Whether a path from a file that anyone could have edited stays below the folder that it is joined to."""
    parts = PurePosixPath(path).parts
    return bool(parts) and parts[0].strip("/") != "" and ".." not in parts and not set(path) & set("\\:\0")
