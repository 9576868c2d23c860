"""A skill as Python for Agent Framework: a package with a `ClassSkill`, or an `InlineSkill` to paste."""

from studio.export.code.literals import indented, quoted, quoted_lines
from studio.export.code.skill_parts import SkillParts, filled


def project(parts: SkillParts) -> dict[str, str]:
    """A Python package's files, by path. The one that holds the skill comes first."""
    module, distribution = "_".join(parts.words), "-".join(parts.words)
    names = {"name": parts.name, "class_name": parts.class_name, "module": module}
    source = filled(
        "class.py",
        frontmatter=indented(_frontmatter(parts), 3),
        instructions=indented(_text(parts.instructions), 2),
        resources=indented(_resources(parts), 2),
        **names,
    )
    summary = quoted(" ".join(parts.fields["description"].split())[:512])  # One line, as package feeds want it.
    return {
        f"src/{module}/__init__.py": source,
        "pyproject.toml": filled(
            "pyproject.toml", distribution=distribution, version=parts.version, summary=summary, **names
        ),
        "README.md": filled("python-readme.md", **names),
    }


def inline(parts: SkillParts) -> str:
    return filled(
        "inline.py",
        variable="_".join(parts.words),
        frontmatter=indented(_frontmatter(parts), 1),
        instructions=indented(_text(parts.instructions), 1),
        resources=indented(_resources(parts), 1),
    )


def _text(text: str) -> str:
    lines = quoted_lines(text)
    return lines[0] if len(lines) == 1 else _enclosed("(", lines, ")")


def _enclosed(opening: str, items: list[str], closing: str) -> str:
    return indented("\n".join([opening, *items]), 1) + "\n" + closing if items else opening + closing


def _frontmatter(parts: SkillParts) -> str:
    values = {"name": parts.name, **parts.fields}
    arguments = [f"{key.replace('-', '_')}={quoted(value)}," for key, value in values.items()]
    if pairs := [f"{quoted(key)}: {quoted(value)}," for key, value in parts.metadata.items()]:
        arguments.append(_enclosed("metadata={", pairs, "},"))
    return _enclosed("af.SkillFrontmatter(", arguments, ")")


def _resources(parts: SkillParts) -> str:
    calls = [
        _enclosed("af.InlineSkillResource(", [f"name={quoted(path)},", f"content={_text(text)},"], "),")
        for path, text in parts.resources.items()
    ]
    return _enclosed("[", calls, "]")
