"""Results for people, as one page that needs no other file and runs no script."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

from studio.evals.attempts import Attempt
from studio.evals.comparison import MEANT_FOR_ANOTHER, Confusion, compare_modes, confusion_in
from studio.evals.outcomes import Outcome
from studio.evals.scorecard import TITLES, QuestionRow, Scorecard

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


def as_html(title: str, sheets: Sequence[Scorecard]) -> bytes:
    heading = f"Tests of {escape(title)}"
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{heading}</title><style>{_STYLE}</style><h1>{heading}</h1>",
    ]
    shown = [sheet for sheet in sheets if sheet.rows]
    parts.append(
        _table(["Skill", "Test", "Result"], (map(escape, [s.skill, TITLES[s.kind], s.summary]) for s in shown))
    )
    if (confusion := confusion_in(sheets)).counts:
        parts += ["<h2>Which skills are confused?</h2>", _confusion(confusion)]
    parts += [part for sheet in shown for part in _section(sheet)]
    return "\n".join([*parts, "</html>\n"]).encode(errors="replace")


def _section(sheet: Scorecard) -> Iterator[str]:
    yield f"<h2>{escape(sheet.skill)}: {TITLES[sheet.kind]}</h2>"
    yield f"<p>{escape(sheet.summary)}</p>"
    if sheet.out_of_date:
        yield f'<p class="unsure">{escape(sheet.out_of_date)}</p>'
    if sheet.run:
        version = sheet.run.basis.hashes[sheet.run.skill][:12]
        yield f'<p class="muted">{escape(sheet.origin)} Content hash {version}.</p>'
    if asked := [row for row in sheet.questions if not row.question.suggested]:
        yield _table(["Question", "Should use it", "Result", "The agent chose"], (_question(sheet, r) for r in asked))
    if totals := compare_modes(sheet):
        yield _table(["", *totals[0].figures], ([way.way.words, *way.figures.values()] for way in totals))
    for row in sheet.cases:
        yield f"<h3>{_text(row.case.prompt)}</h3><p>{_outcome(row.outcome, row.change)}</p>"
        if row.attempts:
            yield _table([one.way.words for one in row.attempts], [map(_attempt, row.attempts)], "even")


def _question(sheet: Scorecard, row: QuestionRow) -> list[str]:
    chosen = escape(row.picks.summary(sheet.name_in_run)) if row.picks else ""
    should = "Yes" if row.question.should_trigger else "No"
    return [_text(row.question.query), should, _outcome(row.outcome, row.change), chosen]


def _attempt(attempt: Attempt) -> str:
    lines = [f"<b>{escape(attempt.problem)}</b>"] if attempt.problem else []
    for check in attempt.checks:
        evidence = escape(f"{'The author overruled the judge. ' if check.overruled else ''}{check.evidence}")
        lines.append(f'{_outcome(check.outcome)}: {_text(check.sentence)}<br><span class="muted">{evidence}</span>')
    lines += [f'<span class="muted">{escape(" · ".join(attempt.steps))}</span>', _text(attempt.answer)]
    return "".join(f"<p>{line}</p>" for line in lines)


def _confusion(confusion: Confusion) -> str:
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
    return f'<span class="{outcome}">{outcome.sign}&nbsp;{outcome.words}</span>{f" ({change})" if change else ""}'


def _text(text: str) -> str:
    return f'<span class="text">{escape(text)}</span>'


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]], style: str = "") -> str:
    """Of cells that are HTML already."""
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "\n".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f'<table class="{style}"><tr>{head}</tr>\n{body}</table>'
