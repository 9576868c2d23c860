"""Results for programs: JSON, and JUnit XML for CI."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any
from xml.etree import ElementTree

from studio.evals.attempts import Attempt
from studio.evals.comparison import compare_modes
from studio.evals.outcomes import Outcome
from studio.evals.scorecard import CaseRow, QuestionRow, Scorecard

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNKNOWN = (None, Outcome.NOT_MEASURED)
_ELEMENTS = {Outcome.FAIL: "failure", Outcome.NOT_MEASURED: "error", Outcome.UNSURE: "skipped", None: "skipped"}


def as_json(sheets: Sequence[Scorecard]) -> dict[str, Any]:
    return {
        "triggers": [_trigger(sheet, row) for sheet in sheets for row in sheet.questions if row.picks],
        "answers": [_answer(sheet, row) for sheet in sheets for row in sheet.cases if row.attempts],
        "comparison": [{"skill": sheet.skill, **asdict(way)} for sheet in sheets for way in compare_modes(sheet)],
    }


def _trigger(sheet: Scorecard, row: QuestionRow) -> dict[str, Any]:
    assert row.picks
    return {
        "skill": sheet.skill,
        "query": row.question.query,
        "should_trigger": row.question.should_trigger,
        "chosen": row.picks.chosen(sheet.name_in_run),
        "outcome": row.outcome,
        "change": row.change or None,
        **asdict(row.picks),
    }


def _answer(sheet: Scorecard, row: CaseRow) -> dict[str, Any]:
    def described(attempt: Attempt) -> dict[str, Any]:
        checks = [{"outcome": check.outcome, **asdict(check)} for check in attempt.checks]
        return {**asdict(attempt), "outcome": attempt.outcome, "checks": checks}

    first, *others = map(described, row.attempts)
    about = {"skill": sheet.skill, "id": row.case.entry.get("id"), "prompt": row.case.prompt}
    return {**about, **first, "change": row.change or None, "compared_with": others}


def findings_of(sheet: Scorecard) -> Iterator[tuple[str, Outcome | None, str]]:
    """Each test that counts: its question, how it ended, and why."""
    for asked in (row for row in sheet.questions if not row.question.suggested):
        expected = f"Should {'' if asked.question.should_trigger else 'not '}use {sheet.skill}."
        found = asked.picks.summary(sheet.name_in_run) if asked.picks else "Not run yet."
        yield asked.question.query, asked.outcome, f"{expected} {'' if asked.outcome in _UNKNOWN else 'Chose: '}{found}"
    for row in sheet.cases:
        yield row.case.prompt, row.outcome, row.attempts[0].summary if row.attempts else "Not run yet."


def as_junit(sheets: Sequence[Scorecard]) -> bytes:
    """A test that was not measured is an error, and a close call is skipped."""
    root = ElementTree.Element("testsuites", _counts(sheets), name="Skill Studio")
    for sheet in (sheet for sheet in sheets if sheet.rows):
        name = _fit(f"{sheet.skill}.{sheet.kind}")
        suite = ElementTree.SubElement(root, "testsuite", _counts([sheet]), name=name)
        if sheet.run:
            basis, properties = sheet.run.basis, ElementTree.SubElement(suite, "properties")
            facts = {"model": basis.model_title, "content-hash": basis.hashes[sheet.run.skill]}
            for key, value in (facts | ({"out-of-date": sheet.out_of_date} if sheet.out_of_date else {})).items():
                ElementTree.SubElement(properties, "property", name=key, value=_fit(value))
        for question, outcome, why in findings_of(sheet):
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=_fit(question))
            if outcome is not Outcome.PASS:
                ElementTree.SubElement(case, _ELEMENTS[outcome], message=_fit(why))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _counts(sheets: Sequence[Scorecard]) -> dict[str, str]:
    counted: dict[str, Sequence[Outcome | None]] = {
        "tests": [*Outcome, None],
        "failures": [Outcome.FAIL],
        "errors": [Outcome.NOT_MEASURED],
        "skipped": [Outcome.UNSURE, None],
    }
    return {name: str(sum(sheet.count(*outcomes) for sheet in sheets)) for name, outcomes in counted.items()}


def _fit(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
