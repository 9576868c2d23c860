"""Carries out a plan: builds it aside, reads it all back, and only then moves it into place."""

import os
import zipfile
import zlib
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing
from pathlib import Path

from studio.errors import StudioError, explained
from studio.export.plan import Archive, Content, ExportPlan, Folder, content_of, files_under
from studio.package.zip_writer import write_zip
from studio.progress import Progress, silently
from studio.store.files import scratch_folder, swap_in
from studio.wording import file_size, over_by


def write_plan(plan: ExportPlan, progress: Progress = silently) -> None:
    """A failure or a cancellation leaves the destination as it was."""
    sizes = [len(o.entries) if isinstance(o, Archive | Folder) else 1 for o in plan.outputs.values() if o is not None]
    steps, total = iter(range(2 * sum(sizes))), 2 * sum(sizes)

    def contents(entries: Mapping[str, Content], sums: dict[str, int]) -> Iterator[tuple[str, bytes]]:
        for name, content in entries.items():
            progress(f"Writing {name}", next(steps), total)
            data = content_of(content)
            sums[name] = zlib.crc32(data)
            yield name, data

    def verify(path: str, written: dict[str, int], found: Iterator[tuple[str, bytes]]) -> None:
        read = {}
        for name, data in found:
            progress(f"Checking {name}", next(steps, total), total)
            read[name] = zlib.crc32(data)
        if read != written:
            raise StudioError(f"{path} did not read back as it was written, so nothing was exported. Try another disk.")

    with explained(f"export to {plan.destination}"), scratch_folder(plan.destination) as scratch:
        for path, output in plan.outputs.items():
            sums: dict[str, int] = {}
            if isinstance(output, Archive):
                _write_archive(scratch / path, contents(output.entries, sums), output.size_limit)
                with closing(_read_archive(scratch / path)) as found:  # Windows cannot delete an open file.
                    verify(path, sums, found)
            elif output is not None:
                inside = (
                    {f"{path}/{name}": c for name, c in output.entries.items()}
                    if isinstance(output, Folder)
                    else {path: output}
                )
                _write_files(scratch, contents(inside, sums))
                verify(path, sums, ((name, (scratch / name).read_bytes()) for name in files_under(scratch, path)))
        swap_in(scratch, plan.destination, plan.outputs)


def _write_files(folder: Path, files: Iterator[tuple[str, bytes]]) -> None:
    for name, data in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
        if data.startswith(b"#!"):  # Coding agents start such a script directly.
            (folder / name).chmod(0o755)


def _write_archive(path: Path, entries: Iterator[tuple[str, bytes]], size_limit: int | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_zip(path, entries)
    with path.open("r+b") as file:
        os.fsync(file.fileno())
    if size_limit and (size := path.stat().st_size) > size_limit:
        raise StudioError(f"{path.name} would be {over_by(size, size_limit)} and the limit is {file_size(size_limit)}.")


def _read_archive(path: Path) -> Generator[tuple[str, bytes], None, None]:
    try:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                yield name, archive.read(name)
    except (zipfile.BadZipFile, zlib.error):
        return  # What is missing then fails the comparison.
