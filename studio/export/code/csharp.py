"""A skill as C# for Agent Framework: a project with an `AgentClassSkill<T>`, or an `AgentInlineSkill` to paste."""

from studio.checks.standard import LONGEST
from studio.documents.text import utf16_length
from studio.errors import StudioError
from studio.export.code.literals import indented, quoted, quoted_lines
from studio.export.code.skill_parts import SkillParts, filled

# The compiler has 16 MB for all of an assembly's strings, at two bytes a character (error CS8103).
MOST_CHARACTERS = 8_000_000
_PROPERTIES = {"license": "License", "compatibility": "Compatibility", "allowed-tools": "AllowedTools"}


def project(parts: SkillParts) -> dict[str, str]:
    """A C# project's files, by path. The one that holds the skill comes first."""
    _require_what_dotnet_does(parts)
    names = {"name": parts.name, "class_name": parts.class_name}
    source = filled(
        "class.cs",
        frontmatter=indented(_frontmatter(parts), 1),
        instructions=indented(_text(parts.instructions), 2),
        resources=indented("".join(f"\nCreateResource({arguments})," for arguments in _resources(parts)), 2),
        **names,
    )
    return {
        f"{parts.class_name}.cs": source,
        f"{parts.class_name}.csproj": filled("project.csproj", version=parts.version, **names),
        "README.md": filled("csharp-readme.md", **names),
    }


def inline(parts: SkillParts) -> str:
    _require_what_dotnet_does(parts)
    return filled(
        "inline.cs",
        variable=parts.class_name[0].lower() + parts.class_name[1:],
        frontmatter=indented(_frontmatter(parts), 1),
        instructions=indented(_text(parts.instructions), 1),
        resources=indented("".join(f"\n.AddResource({arguments})" for arguments in _resources(parts)), 1),
    )


def _require_what_dotnet_does(parts: SkillParts) -> None:
    """Refuses a skill that would otherwise fail only when a developer builds or runs the code."""
    if not parts.instructions.strip():
        raise StudioError(f"{parts.name} has no instructions, and in C# a skill must have some.")
    for key, limit in LONGEST.items():
        if (length := utf16_length(parts.fields.get(key, ""))) > limit:
            raise StudioError(
                f"C# counts an emoji as two characters, which makes the {key} of {parts.name} {length:,} long. "
                f"Shorten it to {limit:,}."
            )
    if (length := sum(map(utf16_length, [parts.instructions, *parts.resources.values()]))) > MOST_CHARACTERS:
        raise StudioError(
            f"C# code can hold {MOST_CHARACTERS:,} characters of text and {parts.name} has {length:,}. "
            "Leave out its largest files, or hand it on as a folder."
        )


def _text(text: str) -> str:
    return " +\n".join(quoted_lines(text))


def _frontmatter(parts: SkillParts) -> str:
    call = f"new AgentSkillFrontmatter(\n    {quoted(parts.name)},\n    {quoted(parts.fields['description'])})"
    settings = [f"{name} = {quoted(parts.fields[key])}," for key, name in _PROPERTIES.items() if key in parts.fields]
    if pairs := [f"[{quoted(key)}] = {quoted(value)}," for key, value in parts.metadata.items()]:
        settings.append(f"Metadata = new(){_block(pairs)},")
    return call + _block(settings)


def _block(lines: list[str]) -> str:
    return "\n" + indented("\n".join(["{", *lines]), 1) + "\n}" if lines else ""


def _resources(parts: SkillParts) -> list[str]:
    return [indented(f"\n{quoted(path)},\n{_text(text)}", 1) for path, text in parts.resources.items()]
