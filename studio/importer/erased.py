"""Keeps what the author erased for good out of a new edition of its source."""

import posixpath
from dataclasses import replace

from studio.checks.privacy import without_matches
from studio.importer.bundles import Note
from studio.skill.model import SKILL_FILE
from studio.skill.source_record import Origin
from studio.wording import listed


def without_erased(new: Origin, old: Origin) -> tuple[Origin, list[Note]]:
    """A new edition's record, less what was erased from the last, and a note on each thing that is kept out.

    Nothing is stored of erased content, so it is known only by its path, or by the rule that found it."""
    old = old.with_paths_found(new.baseline)
    notes, erased = [], new.baseline.keys() & old.erased
    lost, added = set(old.erased) - erased, new.baseline.keys() - old.baseline.keys() - {SKILL_FILE}
    # A file that is no longer under its name may be any new one of its type.
    if renamed := {path for path in added - erased if _suffix(path) in map(_suffix, lost)}:
        erased, lost = erased | renamed, set()
    if erased:
        message = f"Kept out {listed(sorted(erased))}, since you erased a file that came from this document."
        notes.append(Note("erased", f"{message} To have it back, add the document to the skill afresh."))
    whole = baseline = {path: text for path, text in new.baseline.items() if path not in erased}
    allowed = "\n".join(old.baseline.values())
    for rule in old.removed:
        baseline = {p: without_matches(text, rule, lambda words: words not in allowed) for p, text in baseline.items()}
    if baseline != whole:
        notes.append(Note("erased", "Kept out private text of a kind that you removed from this skill before."))
    return replace(new, baseline=baseline, erased=tuple(sorted(erased | lost)), removed=old.removed), notes


def _suffix(path: str) -> str:
    return posixpath.splitext(path)[1]
