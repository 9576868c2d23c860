"""What the agent is told, in plain words: the first view of “What the agent sees”."""

from html import escape
from typing import TYPE_CHECKING

from studio.package import Package
from studio.skill.titles import file_title, skill_title
from studio.wording import counted, first_few

if TYPE_CHECKING:
    from studio.agent.provider import AgentView

_MOST_LISTED = 30


def summary_html(view: "AgentView", focus: Package | None) -> str:
    """The skills as the agent chooses among them, with `focus` first and on a colour, and what it then gets."""
    own = [package for package in view.offered if focus and package.skill.folder == focus.skill.folder]
    others = [package for package in view.offered if package not in own]
    entries = [_entry(package, package in own) for package in [*own, *others[:_MOST_LISTED]]]
    more = f"<p>And {counted(len(others) - _MOST_LISTED, 'other skill')}.</p>" if others[_MOST_LISTED:] else ""
    parts = [
        "<h2>With every question</h2><p>The agent picks a skill by its name and description alone.</p>",
        f'<table width="100%" cellspacing="0" border="0">{"".join(entries)}</table>{more}'
        if entries
        else "<p>It has no skills.</p>",
    ]
    if focus and view.skill:
        words = len(focus.skill.body.split())
        parts.append(f"<h2>Once it picks {escape(skill_title(focus.skill))}</h2>")
        parts.append(f"<p>It reads all of the instructions: {counted(words, 'word')}.</p>")
        parts.append(_listing("It may read these, one at a time:", [file.name for file in view.skill.resources]))
        parts.append(_listing("It may run these, and sees only what they print:", list(view.skill.scripts)))
    return "".join(parts)


def _entry(package: Package, is_open: bool) -> str:
    title, description = escape(skill_title(package.skill)), escape(package.skill.description)
    return f'<tr><td class="{"open" if is_open else "other"}"><b>{title}</b><br>{description}</td></tr>'


def _listing(introduction: str, paths: list[str]) -> str:
    items = "".join(f"<li>{escape(title)}</li>" for title in first_few(list(map(file_title, paths)), _MOST_LISTED))
    return f"<p>{introduction}</p><ul>{items}</ul>" if paths else ""
