"""The rule for text that is not UTF-8 and is too short to tell how it was saved, so that £ might ship as Ł."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from studio.checks.finding import Finding, Fix
from studio.documents.text import doubtful_encoding, line_at, line_span
from studio.package import Package
from studio.package.content import PLAIN_TEXT_TYPES, once_per_version
from studio.skill.model import SKILL_FILE, Skill, SkillFile
from studio.wording import shortened

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def unsure(package: Package) -> Iterator[Finding]:
    if encoding := package.skill.doubtful_encoding:
        yield from _doubt(SKILL_FILE, package.skill.text, encoding)
    for file in package.companions:
        yield from _in_file(file) if file.suffix in PLAIN_TEXT_TYPES else ()


@once_per_version
def _in_file(file: SkillFile) -> tuple[Finding, ...]:
    encoding = doubtful_encoding(file.read())
    return tuple(_doubt(file.path, file.read_text() or "", encoding)) if encoding else ()


def _doubt(path: str, text: str, encoding: str) -> Iterator[Finding]:
    for found in _BEYOND_ASCII.finditer(text):
        if _as_western(found[0], encoding) != found[0]:
            start, end = line_span(text, found.start())
            line = shortened(text[max(start, found.start() - 25) : end])
            problem, advice = f"{path} is not saved as UTF-8, so some letters had to be guessed.", f"Is “{line}” right?"
            about = (path, encoding, *_BEYOND_ASCII.findall(text))
            fix = Fix("No, read it as Western", partial(_read_as_western, path, encoding), needs_decision=True)
            yield Finding(problem, path, line_at(text, start), found.span(), advice=advice, about=about, fixes=(fix,))
            return


def _as_western(text: str, encoding: str) -> str:
    """The text read again: as UTF-8 wherever its bytes are that, as after a paste, and else as Windows-1252."""
    mixed = text.encode(encoding, errors="xmlcharrefreplace").decode(errors="surrogateescape")
    return re.sub("[\udc80-\udcff]", lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), mixed)


def _read_as_western(path: str, encoding: str, skill: Skill) -> Skill:
    if path == SKILL_FILE:
        return replace(skill, text=_as_western(skill.text, encoding), doubtful_encoding="")
    text = skill.files_by_path[path].read().decode(encoding, "replace")
    return skill.with_files({path: _as_western(text, encoding).encode()})
