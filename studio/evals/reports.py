"""Test results as reports: an HTML page for people, JSON for programs, and JUnit XML for CI."""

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
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNKNOWN = (None, Outcome.NOT_MEASURED)
_ELEMENTS = {Outcome.FAIL: "failure", Outcome.NOT_MEASURED: "error", Outcome.UNSURE: "skipped", None: "skipped"}


def as_html(title: str, cards: Sequence[Scorecard]) -> bytes:
    """One page that needs no other file and runs no script."""
    heading = f"Tests of {escape(title)}"
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{heading}</title><style>{_STYLE}</style><h1>{heading}</h1>",
    ]
    shown = [card for card in cards if card.rows]
    parts.append(
        _table(["Skill", "Test", "Result"], (map(escape, [s.skill, TITLES[s.kind], s.summary]) for s in shown))
    )
    if (confusion := confusion_matrix(cards)).counts:
        parts += ["<h2>Which skills are confused?</h2>", _confusion(confusion)]
    parts += [part for card in shown for part in _section(card)]
    return "\n".join([*parts, "</html>\n"]).encode(errors="replace")


def _section(card: Scorecard) -> Iterator[str]:
    yield f"<h2>{escape(card.skill)}: {TITLES[card.kind]}</h2>"
    yield f"<p>{escape(card.summary)}</p>"
    if card.out_of_date:
        yield f'<p class="unsure">{escape(card.out_of_date)}</p>'
    if card.run:
        version = card.run.basis.hashes[card.run.skill][:12]
        yield f'<p class="muted">{escape(card.origin)} Content hash {version}.</p>'
    if asked := [row for row in card.questions if not row.question.suggested]:
        yield _table(["Question", "Should use it", "Result", "The agent chose"], (_question(card, r) for r in asked))
    if totals := compare_modes(card):
        yield _table(["", *totals[0].figures], ([mode.mode.label, *mode.figures.values()] for mode in totals))
    for row in card.cases:
        yield f"<h3>{_text(row.case.prompt)}</h3><p>{_outcome(row.outcome, row.change)}</p>"
        if row.attempts:
            yield _table([one.mode.label for one in row.attempts], [map(_attempt_cell, row.attempts)], "even")


def _question(card: Scorecard, row: QuestionRow) -> list[str]:
    chosen = escape(row.picks.summary(card.name_in_run)) if row.picks else ""
    return [_text(row.question.query), escape(row.question.expectation), _outcome(row.outcome, row.change), chosen]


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
    """A table of cells that are HTML already."""
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table class="{style}"><tr>{head}</tr>\n{body}</table>'


def as_json(cards: Sequence[Scorecard]) -> dict[str, Any]:
    return {
        "triggers": [_trigger(card, row) for card in cards for row in card.questions if row.picks],
        "answers": [_answer(card, row) for card in cards for row in card.cases if row.attempts],
        "comparison": [{"skill": card.skill, **as_record(mode)} for card in cards for mode in compare_modes(card)],
    }


def _trigger(card: Scorecard, row: QuestionRow) -> dict[str, Any]:
    assert row.picks
    return {
        "skill": card.skill,
        "query": row.question.query,
        "should_trigger": row.question.should_trigger,
        "expected_skill": row.question.meant_for or None,
        "chosen": row.picks.chosen(card.name_in_run),
        "outcome": row.outcome,
        "change": row.change or None,
        **as_record(row.picks),
    }


def _answer(card: Scorecard, row: CaseRow) -> dict[str, Any]:
    def described(attempt: Attempt) -> dict[str, Any]:
        checks = [{"outcome": check.outcome, **as_record(check)} for check in attempt.checks]
        return {**as_record(attempt), "outcome": attempt.outcome, "checks": checks}

    first, *others = map(described, row.attempts)
    about = {"skill": card.skill, "id": row.case.entry.get("id"), "prompt": row.case.prompt}
    return {**about, **first, "change": row.change or None, "compared_with": others}


def explained_results(card: Scorecard) -> Iterator[tuple[str, Outcome | None, str]]:
    """Each test that counts: its question, how it ended, and why."""
    for asked in (row for row in card.questions if not row.question.suggested):
        should, other = asked.question.should_trigger, asked.question.meant_for
        expected = f"Should {'' if should or other else 'not '}use {other or card.skill}."
        found = asked.picks.summary(card.name_in_run) if asked.picks else "Not run yet."
        yield asked.question.query, asked.outcome, f"{expected} {'' if asked.outcome in _UNKNOWN else 'Chose: '}{found}"
    for row in card.cases:
        yield row.case.prompt, row.outcome, row.attempts[0].summary if row.attempts else "Not run yet."


def as_junit(cards: Sequence[Scorecard]) -> bytes:
    """JUnit XML, in which a test that was not measured is an error, and a close call is skipped."""
    root = ElementTree.Element("testsuites", _counts(cards), name="Skill Studio")
    for card in (card for card in cards if card.rows):
        name = _xml_safe(f"{card.skill}.{card.kind}")
        suite = ElementTree.SubElement(root, "testsuite", _counts([card]), name=name)
        if card.run:
            basis, properties = card.run.basis, ElementTree.SubElement(suite, "properties")
            facts = {"model": basis.model_title, "content-hash": basis.hashes[card.run.skill]}
            for key, value in (facts | ({"out-of-date": card.out_of_date} if card.out_of_date else {})).items():
                ElementTree.SubElement(properties, "property", name=key, value=_xml_safe(value))
        for question, outcome, why in explained_results(card):
            case = ElementTree.SubElement(suite, "testcase", classname=name, name=_xml_safe(question))
            if outcome is not Outcome.PASS:
                ElementTree.SubElement(case, _ELEMENTS[outcome], message=_xml_safe(why))
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))


def _counts(cards: Sequence[Scorecard]) -> dict[str, str]:
    counted: dict[str, Sequence[Outcome | None]] = {
        "tests": [*Outcome, None],
        "failures": [Outcome.FAIL],
        "errors": [Outcome.NOT_MEASURED],
        "skipped": [Outcome.UNSURE, None],
    }
    return {name: str(sum(card.count(*outcomes) for card in cards)) for name, outcomes in counted.items()}


def _xml_safe(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", text)
