"""Answer tests, as kept in `evals/evals.json`."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Any

from studio.agent.attachments import Attachment
from studio.agent.setup import json_digest
from studio.agent.steps import LOAD, READ, RUN
from studio.documents.text import whole_characters
from studio.errors import StudioError
from studio.evals import files
from studio.skill.model import Skill
from studio.skill.paths import TESTS_FOLDER, with_new_file

CASES_FILE = f"{TESTS_FOLDER}/evals.json"
_QUOTED = r' (?:"((?:[^"]|"")+)"|“([^“”]+)”)\.?'
_LIST_KEYS = ("assertions", "expectations")


class ExpectationKind(Enum):
    """What an expectation checks.

    `evals.json` is shared with other tools, which take only sentences for a model to judge. So an exact kind is stored
    as its value here and a quoted text, and is read back by those words. They are a file format: never reword them."""

    CONTAINS = "The answer contains"
    LACKS = "The answer does not contain"
    FIGURE = "The answer gives the figure"
    LOADED = "The agent loaded the skill"
    NOT_LOADED = "The agent did not load the skill"
    READ = "The agent read the file"
    RAN = "The agent ran the script"
    DOES_NOT_KNOW = "It says that it does not know"
    JUDGED = "A model judges that"

    @property
    def about_the_answer(self) -> bool:
        return self is not ExpectationKind.NOT_LOADED and self not in KIND_OF_TOOL.values()


KIND_OF_TOOL = {LOAD: ExpectationKind.LOADED, READ: ExpectationKind.READ, RUN: ExpectationKind.RAN}


@dataclass(frozen=True)
class Expectation:
    kind: ExpectationKind
    text: str = ""
    entry: Any = field(default=None, compare=False, repr=False)
    """The JSON that it was read from."""

    @property
    def sentence(self) -> str:
        if self.kind is ExpectationKind.DOES_NOT_KNOW:
            return ExpectationKind.DOES_NOT_KNOW.value
        quoted = self.text.replace('"', '""')
        return self.text if self.kind is ExpectationKind.JUDGED else f'{self.kind.value} "{quoted}"'


@dataclass(frozen=True)
class Case:
    """One answer test: a message, its files, and what is expected of the answer."""

    prompt: str
    expectations: tuple[Expectation, ...] = ()
    files: tuple[str, ...] = ()
    expected_output: str = ""
    entry: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)
    """The JSON that it was read from, with any keys of other tools."""

    @property
    def to_check(self) -> tuple[Expectation, ...]:
        if self.expectations or not self.expected_output.strip():
            return self.expectations
        return (agreeing_with(self.expected_output),)

    @property
    def key(self) -> str:
        """A hash of the test as it is stored and judged. Stored results belong to it only while this is the same."""
        return json_digest([self.prompt, self.files, [expectation.sentence for expectation in self.to_check]])


def agreeing_with(answer: str) -> Expectation:
    return Expectation(ExpectationKind.JUDGED, f"The answer agrees with this: {answer}")


def read_cases(skill: Skill) -> list[Case]:
    cases = _cases_in(skill, CASES_FILE)
    for copy in files.copies_of(skill, CASES_FILE):
        for case in [case for case in _cases_in(skill, copy) if case not in cases]:
            # Both people's new tests have the same numbers, so these get others when they are saved.
            cases.append(replace(case, entry={key: value for key, value in case.entry.items() if key != "id"}))
    return cases


def _cases_in(skill: Skill, path: str) -> list[Case]:
    entries = files.entries_of(skill, path, _document(skill, path).get("evals"), "prompt")
    return [_case(skill, path, number, entry) for number, entry in enumerate(entries, 1)]


def with_cases(skill: Skill, cases: Sequence[Case]) -> Skill:
    before = read_cases(skill)
    if list(cases) == before:
        return skill
    files.refuse_too_many(len(cases))
    usual_key = next((key for case in before for key in _LIST_KEYS if key in case.entry), _LIST_KEYS[0])
    last_id = max((case.entry["id"] for case in before if isinstance(case.entry.get("id"), int)), default=0)
    entries, has_ids = [], all("id" in case.entry for case in _cases_in(skill, CASES_FILE))
    for case in cases:
        is_new = not case.entry or ("id" not in case.entry and has_ids)
        last_id += is_new
        entries.append(_entry(case, usual_key, {"id": last_id, **case.entry} if is_new else case.entry))
    text = json.dumps(_document(skill, CASES_FILE) | {"evals": entries}, indent=2, ensure_ascii=False)
    return files.with_tests(skill, CASES_FILE, f"{text}\n")


def with_case(skill: Skill, case: Case, new_files: Sequence[Attachment] = (), replacing: Case | None = None) -> Skill:
    """The skill with one test added or replaced. It goes at the end if the one that it replaces has gone."""
    cases = read_cases(skill)
    for attachment in new_files:  # Copied among the tests, where they never ship.
        skill, path = with_new_file(skill, f"{TESTS_FOLDER}/files/{attachment.name}", attachment.data)
        case = replace(case, files=(*case.files, path))
    at = next((at for at, old in enumerate(cases) if replacing and old.entry == replacing.entry), len(cases))
    return with_cases(skill, [*cases[:at], case, *cases[at + 1 :]])


def attachments_of(skill: Skill, case: Case) -> list[Attachment]:
    """A test's files. Tools differ on whether paths start at the skill or at its tests; none leads outside it."""
    attachments = []
    for path in case.files:
        places = (posixpath.normpath(start + path.replace("\\", "/")) for start in ("", f"{TESTS_FOLDER}/"))
        found = (skill.files_by_path.get(files.path_as_spelled(skill, place)) for place in places)
        if not (file := next(filter(None, found), None)):
            raise StudioError(f"This test needs {path}, which is not in {skill.folder.name}. Add the file again.")
        attachments.append(Attachment(posixpath.basename(file.path), file.read()))
    return attachments


def _document(skill: Skill, path: str) -> dict[str, Any]:
    document = files.read_json(skill, path)
    if document is None or document == {}:
        return {"skill_name": skill.folder.name, "evals": []}
    if not isinstance(document, dict):
        raise files.UnreadableTestsError(skill, path, "its tests must be listed under “evals”")
    return document


def _list_key(entry: Mapping[str, Any], usual: str = _LIST_KEYS[0]) -> str:
    return max((key for key in _LIST_KEYS if key in entry), key=lambda key: bool(entry[key]), default=usual)


def _case(skill: Skill, path: str, number: int, entry: dict[str, Any]) -> Case:
    def refusal(cause: str) -> StudioError:
        return files.UnreadableTestsError(skill, path, f"test {number} {cause}")

    def texts_under(key: str) -> list[tuple[str, Any]]:
        listed = entry.get(key) or []
        items = listed if isinstance(listed, list) else [listed]
        texts = [item.get("text") or item.get("description") if isinstance(item, dict) else item for item in items]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise refusal(f"has something other than text under “{key}”")
        return [(whole_characters(str(text)), item) for text, item in zip(texts, items, strict=True)]

    if all(entry.get(key) for key in _LIST_KEYS):
        raise refusal("has both “assertions” and “expectations”, and may have only one of them")
    return Case(
        whole_characters(entry["prompt"]),
        tuple(_expectation(text, item) for text, item in texts_under(_list_key(entry))),
        tuple(file for file, _ in texts_under("files")),
        whole_characters(str(entry.get("expected_output") or "")),
        entry,
    )


def _expectation(sentence: str, entry: Any) -> Expectation:
    if files.folded(sentence).rstrip(".") == files.folded(ExpectationKind.DOES_NOT_KNOW.value):
        return Expectation(ExpectationKind.DOES_NOT_KNOW, "", entry)
    for kind in ExpectationKind:
        found = re.fullmatch(kind.value + _QUOTED, sentence.strip(), re.IGNORECASE)
        if found and kind not in (ExpectationKind.JUDGED, ExpectationKind.DOES_NOT_KNOW):
            return Expectation(kind, found[2] or found[1].replace('""', '"'), entry)
    return Expectation(ExpectationKind.JUDGED, sentence, entry)


def _entry(case: Case, usual_key: str, old: Mapping[str, Any]) -> dict[str, Any]:
    entry = {**old, "prompt": case.prompt}
    if not case.entry or case.expected_output != str(old.get("expected_output") or ""):
        entry["expected_output"] = case.expected_output
    lists = {
        "files": list(case.files),
        _list_key(old, usual_key): [expectation.entry or expectation.sentence for expectation in case.expectations],
    }
    return entry | {key: items for key, items in lists.items() if items or old.get(key) or not case.entry}
