"""Rules for links and paths in a skill's text: a missing file, a backslash, or a place outside the skill."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from studio.checks.finding import Finding, Fix
from studio.checks.mention_cache import is_for_people, placed, placed_in, possible_mentions_in, possible_mentions_of
from studio.errors import StudioError, explained
from studio.package import Package
from studio.skill.file_operations import with_file_added, with_mentions_repointed
from studio.skill.mentions import STANDARD_FOLDERS, Mention, MentionForm, readings
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.reader import LARGEST_SKILL
from studio.wording import shortened

_ON_A_COMPUTER = re.compile(r"[A-Za-z]:[\\/]|\\\\\w|file:|/(?:Users|home)/")
_NOT_A_REAL_NAME = re.compile(r"[{}<>\[\]*$…|]|\.\.\.|%\w+%|path/to/|\b(?:xxx+|NNN+|YYYY)", re.IGNORECASE)
_DOCUMENT = re.compile(r".*\.(?:docx?|xlsx?|pptx?|pdf|csv|md|txt|png|jpe?g)", re.IGNORECASE)
_FORM = re.compile(r"template|example", re.IGNORECASE)
_READ_THIS = re.compile(r"\b(?:see|read|open|consult|refer to|(?:look|are|is) (?:\w+ ){0,4}in) `\Z", re.IGNORECASE)
_HAS_ENDING = re.compile(r"\.[A-Za-z]\w{0,7}\Z")


def missing(package: Package) -> Iterator[Finding]:
    skill = package.skill
    own_folders = {file.path.partition("/")[0] for file in skill.files if "/" in file.path}
    folders = tuple(f"{folder}/" for folder in {*STANDARD_FOLDERS, *own_folders})

    def is_meant(mention: Mention, written_in: str) -> bool:
        """Whether it names a file of the skill. `src/app.py` is usually the user's, and a file may be a template."""
        nearby, from_top = readings(mention.path, written_in)
        if _leads_outside(mention, written_in) or from_top.startswith("/"):
            return False
        if from_top in skill.choices.left_out or nearby in skill.choices.left_out:
            return True
        if written_in == SKILL_FILE:
            return (
                mention.form is MentionForm.LINK or from_top.startswith(folders) or _is_to_be_read(skill.text, mention)
            )
        return mention.form is MentionForm.LINK and nearby.startswith("references/") and not _FORM.search(written_in)

    by_name: defaultdict[str, list[str]] = defaultdict(list)
    for file in package.companions:
        by_name[_name_of(file.path)].append(file.path)
    for written_in, mention, line in _broken(package, is_meant):
        yield _with_remedies(package, written_in, mention, line, by_name[_name_of(mention.path)])


def _is_to_be_read(text: str, mention: Mention) -> bool:
    """Whether the text sends the agent to a document, as in “See `rates.xlsx`”. Others may be files that it makes."""
    is_document = mention.path.lower().endswith((".docx", ".xlsx", ".pptx", ".pdf", ".csv"))
    return is_document and bool(_READ_THIS.search(text, max(mention.start - 60, 0), mention.start))


def _name_of(path: str) -> str:
    return path.lower().replace("\\", "/").rpartition("/")[2]


def _with_remedies(package: Package, written_in: str, mention: Mention, line: int, namesakes: list[str]) -> Finding:
    paths, finding = readings(mention.path, written_in), partial(_finding, written_in, mention, line)
    if item := next((item for item in package.left_out if item.path in paths), None):
        include = Fix("Include it", lambda skill: skill.with_left_out(item.path, False), needs_decision=True)
        if item.path in package.skill.choices.left_out:
            return finding("is left out, but the text still sends the agent to it.", include, case="left-out")
        return finding(f"will not be exported. {item.reason}.", case="left-out")
    fixes = [_choose_file(written_in, mention.path)]
    if len(namesakes) == 1:
        only_capitals = namesakes[0].lower() in map(str.lower, paths)
        repoint = partial(with_mentions_repointed, written_in=written_in, old=mention.path, new=namesakes[0])
        fixes.insert(0, Fix(f"Use {shortened(namesakes[0], 40)}", repoint, needs_decision=not only_capitals))
        if only_capitals:
            problem = f"is spelled {namesakes[0]} in this skill, and capitals matter to most agents."
            return replace(finding(problem, *fixes), about=("capitals", mention.path, written_in, namesakes[0]))
    return finding("is not in this skill, so the agent cannot read it.", *fixes)


def backslashes(package: Package) -> Iterator[Finding]:
    text, files = package.skill.text, package.skill.files_by_path
    found = tuple(m for m in possible_mentions_of(text) if "\\" in m.path and m.path.replace("\\", "/") in files)
    for mention, line in placed(text, found):
        path = mention.path.replace("\\", "/")
        repoint = partial(with_mentions_repointed, written_in=SKILL_FILE, old=mention.path, new=path)
        fix = Fix(f"Use {shortened(path, 40)}", repoint)
        yield _finding(SKILL_FILE, mention, line, "has a backslash, and agents know files by forward slashes.", fix)


def outside(package: Package) -> Iterator[Finding]:
    def is_meant(mention: Mention, written_in: str) -> bool:
        is_link = mention.form is MentionForm.LINK
        if written_in != SKILL_FILE and not (is_link and written_in.startswith("references/")):
            return False
        return _leads_outside(mention, written_in) and (is_link or bool(_DOCUMENT.fullmatch(mention.path)))

    for written_in, mention, line in _broken(package, is_meant):
        copy_in = partial(_copied_from_outside, written_in=written_in, written=mention.path)
        copy = Fix("Copy it in", copy_in, needs_decision=True)
        problem = "is outside this skill, so it will not be exported with it."
        yield _finding(written_in, mention, line, problem, copy, _choose_file(written_in, mention.path))


def _leads_outside(mention: Mention, written_in: str) -> bool:
    return bool(_ON_A_COMPUTER.match(mention.path)) or readings(mention.path, written_in)[0].startswith("../")


def _broken(package: Package, is_meant: Callable[[Mention, str], bool]) -> Iterator[tuple[str, Mention, int]]:
    shipped = frozenset(file.path for file in package.files)

    def suspects(found: tuple[Mention, ...], written_in: str) -> tuple[Mention, ...]:
        meant = ((m, _files_meant(m.path, written_in)) for m in found if m.path not in shipped)
        return tuple(m for m, paths in meant if paths and shipped.isdisjoint(paths) and is_meant(m, written_in))

    text = package.skill.text
    for mention, line in placed(text, suspects(possible_mentions_of(text), SKILL_FILE)):
        yield SKILL_FILE, mention, line
    for file in package.companions:
        if file.suffix == "md" and not is_for_people(file.path):
            found = suspects(possible_mentions_in(file), file.path)
            yield from ((file.path, mention, line) for mention, line in (placed_in(file, found) if found else ()))


@lru_cache(maxsize=30_000)
def _files_meant(path: str, written_in: str) -> tuple[str, ...]:
    return readings(path, written_in) if _HAS_ENDING.search(path) and not _NOT_A_REAL_NAME.search(path) else ()


def _finding(written_in: str, mention: Mention, line: int, problem: str, *fixes: Fix, case: str = "") -> Finding:
    message, about = f"{shortened(mention.path, 100)} {problem}", (case, mention.path, written_in)
    return Finding(message, written_in, line, (mention.start, mention.end), about=about, fixes=fixes)


def _choose_file(written_in: str, written: str) -> Fix:
    def without_a_file(skill: Skill) -> Skill:
        raise StudioError("Choose the file first.")

    with_file = partial(_copied_in, written_in=written_in, written=written)
    return Fix("Choose the file", without_a_file, needs_decision=True, with_file=with_file)


def _copied_from_outside(skill: Skill, written_in: str, written: str) -> Skill:
    path = re.sub(r"\Afile:(?:/*(?=[A-Za-z]:)|//(?=/))?", "", written).replace("\\", "/")
    return _copied_in(skill, (skill.folder / written_in).parent / path, written_in, written)


def _copied_in(skill: Skill, source: Path, written_in: str, written: str) -> Skill:
    with explained(f"copy {source.name}"):
        if not source.is_file():
            raise StudioError(f"{source.name} was not found on this computer. Choose the file instead.")
        if source.stat().st_size > LARGEST_SKILL:
            raise StudioError(f"{source.name} is over 1 GB, which is the limit for a skill.")
        skill, path = with_file_added(skill, source.name, source.read_bytes())
    return with_mentions_repointed(skill, written_in, written, path)
