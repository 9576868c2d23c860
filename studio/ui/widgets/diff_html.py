"""How two texts or two skills differ, as HTML. Comparing is slow, so it belongs on a worker."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from html import escape
from itertools import groupby, repeat
from operator import itemgetter
from pathlib import Path
from typing import Literal

from studio.documents.csv.delimiters import delimiter_of
from studio.documents.diff import DiffLine, differences
from studio.documents.markdown.plain_lines import FormattedLine, formatted_lines
from studio.documents.markdown.runs import text_of
from studio.documents.markdown.tree import Syntax
from studio.skill.changes import changed_paths
from studio.skill.fields import Field
from studio.skill.header import text_of as field_text
from studio.skill.model import SKILL_FILE, Skill
from studio.skill.paths import is_own_record
from studio.skill.search import editable_text
from studio.skill.titles import field_title, shown_name
from studio.wording import file_size

_MOST_CHANGED_LINES, _MOST_COMPARED_FILES, _LONGEST_PART = 400, 12, 2000
_LONGEST_UNCHANGED = 140
_LONGEST_BOLD = 40  # Bold makes a small change easy to find, and a long one hard to read.
_SIGNS = {"same": "\t", "removed": "−\t", "added": "+\t", "gap": "⋯"}
_BOTH: tuple[Literal["removed", "added"], ...] = ("removed", "added")
_TAGS = {Syntax.BOLD: "b", Syntax.ITALIC: "i", Syntax.STRUCK: "s", Syntax.CODE: "code"}
_Styles = Callable[[DiffLine], Iterable[tuple[str, ...]]]
"""Gives the tags of each character of a line."""


def differences_html(before: str, after: str) -> str:
    """Changes are marked by a sign and by strike-through or underline, as well as by colour."""
    return _html(differences(before, after), lambda _: repeat(()))


def _html(lines: Iterable[DiffLine], styles: _Styles) -> str:
    shown = []
    for number, line in enumerate(lines):
        if number == _MOST_CHANGED_LINES:
            shown.append('<p class="gap">There are more changes than can be shown here.</p>')
            break
        words, tags = "", iter(styles(line))
        for whole, differs in line.parts:
            part, text = "", _start_of(whole) if line.change == "same" else whole
            for style, alike in groupby(zip(text, tags, strict=False), key=itemgetter(1)):
                part += _tagged(escape("".join(character for character, _ in alike)[:_LONGEST_PART]), style)
            marks = (*("b",) * (len(whole) <= _LONGEST_BOLD), "s" if line.change == "removed" else "u")
            words += _tagged(part, marks if differs else ())
        shown.append(f'<p class="{line.change}">{_SIGNS[line.change]}{words}</p>')
    return "".join(shown)


def _start_of(unchanged: str) -> str:
    """Enough to tell the place. Whole paragraphs would push the change out of sight."""
    return unchanged if len(unchanged) <= _LONGEST_UNCHANGED else unchanged[:_LONGEST_UNCHANGED].rsplit(" ", 1)[0] + "…"


def _tagged(html: str, tags: Iterable[str]) -> str:
    return reduce(lambda inner, tag: f"<{tag}>{inner}</{tag}>", tags, html)


def markdown_differences(before: str, after: str) -> str:
    """How two Markdown texts differ, as formatted text: first in their words, and then in formatting alone."""
    old, new = (list(formatted_lines(text)) for text in (before, after))
    was, now = ({text_of(line.runs): line for line in lines} for lines in (old, new))

    def styles(shown: DiffLine) -> Iterable[tuple[str, ...]]:
        line = (was if shown.change == "removed" else now).get("".join(text for text, _ in shown.parts))
        return _styles(line) if line else repeat(())

    words = _html(differences(*("\n".join(text_of(line.runs) for line in lines) for lines in (old, new))), styles)
    restyled = [text for text, line in now.items() if line != was.get(text, line) and _look(line) != _look(was[text])]
    if pairs := [DiffLine(change, ((text, False),)) for text in restyled for change in _BOTH]:
        return f'{words}<p class="gap">The same words, formatted differently:</p>{_html(pairs, styles)}'
    return words or ('<p class="gap">It reads and looks the same as before.</p>' if before != after else "")


def _styles(line: FormattedLine) -> list[tuple[str, ...]]:
    whole = ("b", "big")[: 2 if line.level < 3 else 1] if line.level else ("i",) * line.is_quoted
    tags = ((run.text, (*whole, *(_TAGS[m.kind] for m in run.marks if m.kind in _TAGS))) for run in line.runs)
    return [style for text, style in tags for _ in text]


def _look(line: FormattedLine) -> object:
    return _styles(line), line.level


def file_differences(path: str, before: str, after: str) -> str:
    if path.lower().endswith((".csv", ".tsv")):
        return differences_html(_rows(before), _rows(after)) or differences_html(before, after)
    if path != SKILL_FILE:
        return (markdown_differences if path.lower().endswith(".md") else differences_html)(before, after)
    old, new = (Skill(Path(), text) for text in (before, after))
    written = before[: old.body_start], after[: new.body_start]
    # A repair to a header that hosts would misread changes only how it is written.
    said = differences_html(*("\n".join(_details(skill.header.fields)) for skill in (old, new)))
    is_repair = not said or old.header.flaws or new.header.flaws
    return (differences_html(*written) if is_repair else said) + markdown_differences(old.body, new.body)


def _rows(table: str) -> str:
    try:
        return "\n".join(map(" · ".join, csv.reader(io.StringIO(table), delimiter=delimiter_of(table) or ",")))
    except csv.Error:
        return table


def _details(fields: Iterable[Field]) -> Iterator[str]:
    for field in fields:
        yield from _details(field.children) if field.children else [f"{field_title(field.key)}: {field_text(field)}"]


def skill_differences(before: Skill, after: Skill) -> str:
    """How two values of a skill differ, as HTML. It reads files, so it belongs on a worker."""
    parts = []
    if before.folder != after.folder:
        parts.append(f"<p>The folder is renamed to <b>{escape(after.folder.name)}</b>.</p>")
    parts += [
        f"<p><b>{escape(p)}</b> is left out of exports.</p>" for p in after.choices.left_out - before.choices.left_out
    ]
    paths = sorted(changed_paths(before, after), key=lambda path: (path != SKILL_FILE, path))
    for number, path in enumerate(path for path in paths if not is_own_record(path)):
        old, new = before.files_by_path.get(path), after.files_by_path.get(path)
        what = "" if path == SKILL_FILE or (old and new) else " (new)" if new else " (removed)"
        texts = [editable_text(skill, path) for skill in (before, after)] if number < _MOST_COMPARED_FILES else []
        sizes = " → ".join(file_size(file.size) for file in (old, new) if file)
        detail = f'<p class="muted">{sizes}</p>'
        if any(texts):
            detail = file_differences(path, texts[0] or "", texts[1] or "")
        if detail:
            parts.append(f"<h4>{escape(shown_name(path))}{what}</h4>{detail}<p></p>")
    return "".join(parts) or '<p class="muted">There is no difference.</p>'
