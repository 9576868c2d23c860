"""Results for programs: JSON, and JUnit XML for CI."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from typing import Any
from xml.etree import ElementTree

from studio.evals.outcomes import Attempt, Outcome, as_record
from studio.evals.scorecard import (
    MEANT_FOR_ANOTHER,
    TITLES,
    CaseRow,
    ConfusionMatrix,
    QuestionRow,
    Scorecard,
    compare_modes,
    confusion_matrix,
)

_STYLE = """
:root { color-scheme: light dark }
body { font: 15px/1.45 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; width: 100%; margin: 1em 0 }
th, td { padding: .4em .6em; border-bottom: 1px solid #8884; text-align: left; vertical-align: top }
th { font-size: .9em }
h2 { margin-top: 2em }
td p { margin: 0 0 .5em }
.even { table-layout: fixed; overflow-wrap: anywhere }
.text { white-space: pre-wrap; overflow-wrap: anywhere }
.muted, .not-measured { color: light-dark(#5f677a, #a0a8bc) }
.pass { color: light-dark(#1b7a48, #6bd49b) }
.fail { color: light-dark(#c22b38, #ff8b94) }
.unsure { color: light-dark(#96600a, #f0bd5e) }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def as_html(title: str, scorecards: Sequence[Scorecard]) -> bytes:
    heading = f"Tests of {escape(title)}"
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{heading}</title><style>{_STYLE}</style><h1>{heading}</h1>",
    ]
    shown = [scorecard for scorecard in scorecards if scorecard.rows]
    parts.append(
        _table(["Skill", "Test", "Result"], (map(escape, [s.skill, TITLES[s.kind], s.summary]) for s in shown))
    )
    if (confusion := confusion_matrix(scorecards)).counts:
        parts += ["<h2>Which skills are confused?</h2>", _confusion(confusion)]
    parts += [part for scorecard in shown for part in _section(scorecard)]
    return "\n".join([*parts, "</html>\n"]).encode(errors="replace")


def _section(scorecard: Scorecard) -> Iterator[str]:
    yield f"<h2>{escape(scorecard.skill)}: {TITLES[scorecard.kind]}</h2>"
    yield f"<p>{escape(scorecard.summary)}</p>"
    if scorecard.out_of_date:
        yield f'<p class="unsure">{escape(scorecard.out_of_date)}</p>'
    if scorecard.run:
        version = scorecard.run.basis.hashes[scorecard.run.skill][:12]
        yield f'<p class="muted">{escape(scorecard.origin)} Content hash {version}.</p>'
    if asked := [row for row in scorecard.questions if not row.question.suggested]:
        yield _table(
            ["Question", "Should use it", "Result", "The agent chose"], (_question(scorecard, r) for r in asked)
        )
    if totals := compare_modes(scorecard):
        yield _table(["", *totals[0].figures], ([mode.mode.label, *mode.figures.values()] for mode in totals))
    for row in scorecard.cases:
        yield f"<h3>{_text(row.case.prompt)}</h3><p>{_outcome(row.outcome, row.change)}</p>"
        if row.attempts:
            yield _table([one.mode.label for one in row.attempts], [map(_attempt_cell, row.attempts)], "even")


def _question(scorecard: Scorecard, row: QuestionRow) -> list[str]:
    chosen = escape(row.picks.summary(scorecard.name_in_run)) if row.picks else ""
    should = "Yes" if row.question.should_trigger else "No"
    return [_text(row.question.query), should, _outcome(row.outcome, row.change), chosen]


def _attempt_cell(attempt: Attempt) -> str:
    lines = [f"<b>{escape(attempt.problem)}</b>"] if attempt.problem else []
    for check in attempt.checks:
        evidence = escape(f"{'The author overruled the judge. ' if check.overruled else ''}{check.evidence}")
        lines.append(f'{_outcome(check.outcome)}: {_text(check.sentence)}<br><span class="muted">{evidence}</span>')
    lines += [f'<span class="muted">{escape(" · ".join(attempt.steps))}</span>', _text(attempt.answer)]
    return "".join(f"<p>{line}</p>" for line in lines)


def _confusion(confusion: ConfusionMatrix) -> str:
    def cell(meant: str, chosen: str) -> str:
        if not (count := confusion.counts[meant, chosen]):
            return ""
        colour, sign = ("27 160 90", Outcome.PASS.sign) if meant == chosen else ("220 50 60", Outcome.FAIL.sign)
        shade = 0.15 + 0.35 * confusion.share(meant, chosen)
        return f'<div style="background: rgb({colour} / {shade:.2f}); text-align: center">{sign} {count}</div>'

    headings = ["Meant for ↓ · Chosen →", *(escape(name or "No skill") for name in confusion.chosen)]
    rows = (
        [escape(meant or MEANT_FOR_ANOTHER), *(cell(meant, chosen) for chosen in confusion.chosen)]
        for meant in confusion.meant
    )
    return _table(headings, rows, "even")


def _outcome(outcome: Outcome | None, change: str = "") -> str:
    if not outcome:
        return '<span class="muted">Not run yet</span>'
    return f'<span class="{outcome}">{outcome.sign}&nbsp;{outcome.label}</span>{f" ({change})" if change else ""}'


def _text(text: str) -> str:
    return f'<span class="text">{escape(text)}</span>'


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]], style: str = "") -> str:
    """Of cells that are HTML already."""
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table class="{style}"><tr>{head}</tr>\n{body}</table>'


_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNKNOWN = (None, Outcome.NOT_MEASURED)
_ELEMENTS = {Outcome.FAIL: "failure", Outcome.NOT_MEASURED: "error", Outcome.UNSURE: "skipped", None: "skipped"}


def as_json(scorecards: Sequence[Scorecard]) -> dict[str, Any]:
    return {
        "triggers": [_trigger(scorecard, row) for scorecard in scorecards for row in scorecard.questions if row.picks],
        "answers": [_answer(scorecard, row) for scorecard in scorecards for row in scorecard.cases if row.attempts],
        "comparison": [
            {"skill": scorecard.skill, **as_record(mode)}
            for scorecard in scorecards
            for mode in compare_modes(scorecard)
        ],
    }


def _trigger(scorecard: Scorecard, row: QuestionRow) -> dict[str, Any]:
    assert row.picks
    return {
        "skill": scorecard.skill,
        "query": row.question.query,
        "should_trigger": row.question.should_trigger,
        "chosen": row.picks.chosen(scorecard.name_in_run),
        "outcome": row.outcome,
        "change": row.change or None,
        **as_record(row.picks),
    }


def _answer(scorecard: Scorecard, row: CaseRow) -> dict[str, Any]:
    def described(attempt: Attempt) -> dict[str, Any]:
        checks = [{"outcome": check.outcome, **as_record(check)} for check in attempt.checks]
        return {**as_record(attempt), "outcome": attempt.outcome, "checks": checks}

    first, *others = map(described, row.attempts)
    about = {"skill": scorecard.skill, "id": row.case.entry.get("id"), "prompt": row.case.prompt}
    return {**about, **first, "change": row.change or None, "compared_with": others}


def explained_results(scorecard: Scorecard) -> Iterator[tuple[str, Outcome | None, str]]:
    """Each test that counts: its question, how it ended, and why."""
    for asked in (row for row in scorecard.questions if not row.question.suggested):
        expected = f"Should {'' if asked.question.should_trigger else 'not '}use {scorecard.skill}."
        found = asked.picks.summary(scorecard.name_in_run) if asked.picks else "Not run yet."
        yield asked.question.query, asked.outcome, f"{expected} {'' if asked.outcome in _UNKNOWN else 'Chose: '}{found}"
    for row in scorecard.cases:
        yield row.case.prompt, row.outcome, row.attempts[0].summary if row.attempts else "Not run yet."


def as_junit(scorecards: Sequence[Scorecard]) -> bytes:
    """A test that was not measured is an error, and a close call is skipped."""
    root = ElementTree.Element("testsuites", _counts(scorecards), name="Skill Studio")
    for scorecard in (scorecard for scorecard in scorecards if scorecard.rows):
        name = _fit(f"{scorecard.skill}.{scorecard.kind}")
        suite = ElementTree.SubElement(root, "testsuite", _counts([scorecard]), name=name)
        if scorecard.run:
            basis, properties = scorecard.run.basis, ElementTree.SubElement(suite, "properties")
            facts = {"model": basis.model_title, "content-hash": basis.hashes[scorecard.run.skill]}
            for key, value in (
                facts | ({"out-of-date": scorecard.out_of_date} if scorecard.out_of_date else {})
            ).items():
                ElementTree.SubElement(properties, "property", name=key, value=_fit(value))
        for question, outcome, why in explained_results(scorecard):
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=_fit(question))
            if outcome is not Outcome.PASS:
                ElementTree.SubElement(case, _ELEMENTS[outcome], message=_fit(why))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _counts(scorecards: Sequence[Scorecard]) -> dict[str, str]:
    counted: dict[str, Sequence[Outcome | None]] = {
        "tests": [*Outcome, None],
        "failures": [Outcome.FAIL],
        "errors": [Outcome.NOT_MEASURED],
        "skipped": [Outcome.UNSURE, None],
    }
    return {
        name: str(sum(scorecard.count(*outcomes) for scorecard in scorecards)) for name, outcomes in counted.items()
    }


def _fit(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
