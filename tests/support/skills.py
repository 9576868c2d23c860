"""Skills on disk for tests to work on."""

import asyncio
import random
from pathlib import Path

from studio.checks import check_workspace
from studio.skill.record import is_record
from studio.skill.workspace import open_workspace
from studio.targets import load_target

DESCRIPTION = "Answers questions about leave. Use when someone asks about holiday."


def skill_text(name="leave", description=DESCRIPTION, body="Give the number of days.\n", more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\n\n{body}"


def write_skill(parent, name="leave", text=None, files=None, **parts):
    folder = parent / name
    for path, content in {"SKILL.md": skill_text(name, **parts) if text is None else text, **(files or {})}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def noise(size, seed=1):
    """Bytes that do not compress."""
    return random.Random(seed).randbytes(size)


def findings(path, target="agent-builder"):
    return check_workspace(open_workspace(path), load_target(target)).all_findings


def rules(path, target="agent-builder", severity=None):
    return [finding.rule for finding in findings(path, target) if severity in (None, finding.severity)]


def errors(path, target="agent-builder"):
    return rules(path, target, "error")


def tree(folder, records=False):
    """Every file below `folder` with its content. Skills' own records, whose identities are random, only if asked."""
    files = (path for path in Path(folder).rglob("*") if path.is_file() and (records or not is_record(path.name)))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def provider_skills(*folders):
    """What the real provider loads from these folders, by name."""
    from agent_framework import FileSkillsSource, SkillsSourceContext

    loaded = asyncio.run(FileSkillsSource(folders).get_skills(SkillsSourceContext(agent=None)))
    return {skill.frontmatter.name: skill for skill in loaded}
