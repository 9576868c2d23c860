import asyncio
import importlib
import subprocess
import sys
import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest
from agent_framework import SkillsProvider
from hypothesis import given
from hypothesis import strategies as st

from studio.checks.rules import SKILL_RULES
from studio.errors import StudioError
from studio.export import prepare_handover, write_export
from studio.export.code import LANGUAGES, csharp, inline_code, plan_code
from studio.skill.model import Skill
from studio.skill.reader import read_skill
from studio.skill.workspace import open_workspace
from tests.support.commands import command
from tests.support.csharp import parsed, texts_in
from tests.support.exports import offered_by
from tests.support.skills import DESCRIPTION, skill_text, tree, write_skill

AWKWARD = (
    'Say """hi""", \'\'\' and "{x}" {{y}} $name ${z} \\n \\u0041 \\N{DASH} */ @"\n\n\t  £ 日本 😀 \u2028 <b>&  \nend\\'
)
TABLE = 'a;"b"\r\n{1};\\\r\n'
HEADER = "license: MIT\nallowed-tools: Read Grep\nmetadata:\n  version: 1.10\n  'the \"owner\"': HR\n"
WORDING = f'{DESCRIPTION} Says "{{no}}" \\ & more.'
FILES = {
    "references/it's {odd}.md": AWKWARD,
    "references/table.csv": TABLE,
    "empty.txt": "",
    "scripts/sum.py": "print(1)\n",
    "assets/all.bin": bytes(range(256)),
    "evals/evals.json": "{}",
}
TEXTS = {path: FILES[path] for path in ("empty.txt", "references/it's {odd}.md", "references/table.csv")}


@pytest.fixture
def awkward(tmp_path):
    return write_skill(tmp_path / "skills", description=WORDING, body=AWKWARD, more=HEADER, files=FILES)


def write_code(source, destination, language="python"):
    export = prepare_handover(open_workspace(source))
    plan = plan_code(export, LANGUAGES[language], destination)
    write_export(export, plan)
    return plan


def assert_the_provider_returns_the_text_exactly(skill):
    async def ask():
        tools = {tool.name: tool for tool in (await offered_by(SkillsProvider([skill]))).tools}

        async def call(tool, **arguments):
            return await tools[tool].invoke(arguments={"skill_name": "leave", **arguments}, skip_parsing=True)

        return await call("load_skill"), {path: await call("read_skill_resource", resource_name=path) for path in TEXTS}

    loaded, resources = asyncio.run(ask())
    assert f"<instructions>\n{AWKWARD}\n</instructions>" in loaded
    assert (resources, loaded.count("<resource ")) == (TEXTS, 3)
    header = skill.frontmatter
    assert (header.description, header.license, header.allowed_tools) == (WORDING, "MIT", "Read Grep")
    assert header.metadata == {"version": "1.10", 'the "owner"': "HR"}


def test_the_python_package_installs_and_the_provider_returns_its_text(awkward, tmp_path, monkeypatch):
    write_code(awkward, tmp_path / "out")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    install = [sys.executable, "-m", "pip", "install", *offline, "--target", tmp_path / "site"]
    subprocess.run([*install, tmp_path / "out/leave-python"], check=True, capture_output=True)
    assert sorted(path.name for path in (tmp_path / "site").iterdir()) == ["leave_skill", "leave_skill-1.10.dist-info"]
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert_the_provider_returns_the_text_exactly(importlib.import_module("leave_skill").LeaveSkill())


def test_inline_python_is_exact_even_when_indented_and_saved_on_windows(awkward):
    code = inline_code(read_skill(awkward), LANGUAGES["python"]).text
    exec(f"if True:\n{code}".replace("\n", "\r\n    "), names := {})
    assert_the_provider_returns_the_text_exactly(names["leave_skill"])


def test_both_forms_of_csharp_parse_and_hold_the_text_exactly(awkward, tmp_path):
    write_code(awkward, tmp_path / "out", "csharp")
    source = (tmp_path / "out/leave-csharp/LeaveSkill.cs").read_text(encoding="utf-8")
    header = ["leave", WORDING, "MIT", "Read Grep", "version", "1.10", 'the "owner"', "HR"]
    expected = [*header, AWKWARD, *(text for pair in TEXTS.items() for text in pair)]
    assert texts_in(parsed(source)) == expected
    assert texts_in(parsed(inline_code(read_skill(awkward), LANGUAGES["csharp"]).text)) == expected
    assert "class LeaveSkill : AgentClassSkill<LeaveSkill>" in source
    project = ElementTree.parse(tmp_path / "out/leave-csharp/LeaveSkill.csproj")
    assert project.find("*/PackageReference").get("Include") == "Microsoft.Agents.AI"


@given(st.text(st.characters(codec="utf-8") | st.sampled_from("\"'\\{}$\n\r\x85\u2028")))
def test_any_instructions_survive_in_both_languages(text):
    skill = Skill(Path("leave"), skill_text(body=f"A{text}"))
    everything = [rule.id for rule in SKILL_RULES]
    exec(inline_code(skill, LANGUAGES["python"], everything).text, names := {})
    assert names["leave_skill"].instructions == f"A{text}"
    assert texts_in(parsed(inline_code(skill, LANGUAGES["csharp"], everything).text))[-1] == f"A{text}"


@pytest.mark.parametrize(("name", "class_name"), [("class", "ClassSkill"), ("401k-plan", "Skill401kPlan")])
def test_any_name_makes_identifiers(tmp_path, name, class_name):
    write_code(write_skill(tmp_path, name), tmp_path / "out")
    [source] = (tmp_path / "out").rglob("*.py")
    exec(source.read_text(encoding="utf-8"), names := {})
    assert (names[class_name]().frontmatter.name, source.parent.name.isidentifier()) == (name, True)


@pytest.mark.parametrize("language", LANGUAGES)
def test_scripts_and_binary_files_are_set_aside_and_named(awkward, tmp_path, language):
    notes = " ".join(write_code(awkward, tmp_path / "out", language).notes)
    project = tmp_path / f"out/leave-{language}"
    assert sorted(tree(project / "not-embedded")) == ["assets/all.bin", "scripts/sum.py"]
    inline = inline_code(read_skill(awkward), LANGUAGES[language]).text
    for said in (notes, (project / "README.md").read_text(encoding="utf-8"), inline):
        assert "cannot run scripts/sum.py" in said
        assert "cannot read assets/all.bin" in said


def test_writing_again_keeps_a_developers_work(awkward, tmp_path):
    write_code(awkward, tmp_path / "out")
    project = tmp_path / "out/leave-python"
    (project / "pyproject.toml").write_text('[project]\nname = "theirs"\n')
    (project / "test_it.py").write_text("theirs")
    write_skill(awkward.parent, body="Changed")
    assert "pyproject.toml has been taken over" in write_code(awkward, tmp_path / "out").notes[-1]
    assert tomllib.loads((project / "pyproject.toml").read_text())["project"]["name"] == "theirs"
    assert (project / "test_it.py").exists()
    assert "Changed" in (project / "src/leave_skill/__init__.py").read_text(encoding="utf-8")

    (project / "src/leave_skill/__init__.py").write_text("theirs")
    with pytest.raises(StudioError, match="someone else’s code"):
        write_code(awkward, tmp_path / "out")


def test_a_changed_project_file_is_kept_and_an_unchanged_one_is_written_again(awkward, tmp_path):
    write_code(awkward, tmp_path / "out")
    settings, readme = (tmp_path / "out/leave-python" / name for name in ("pyproject.toml", "README.md"))
    settings.write_bytes(changed := settings.read_bytes() + b"\n[tool.theirs]\n")
    readme.write_bytes((first := readme.read_bytes()).replace(b"\n", b"\r\n"))
    assert "pyproject.toml has been taken over" in write_code(awkward, tmp_path / "out").notes[-1]
    assert (settings.read_bytes(), readme.read_bytes()) == (changed, first)


def test_a_project_is_never_written_into_a_skill(tmp_path):
    write_skill(tmp_path)
    write_skill(tmp_path, "leave-python")
    with pytest.raises(StudioError, match="write over the skill leave-python"):
        write_code(tmp_path, tmp_path)


@pytest.mark.parametrize("description", ["", f"{DESCRIPTION} Policy #12"])
def test_errors_and_review_items_hold_code_back(tmp_path, description):
    folder = write_skill(tmp_path, description=description)
    with pytest.raises(StudioError, match="Nothing was exported"):
        write_code(folder, tmp_path / "out")
    with pytest.raises(StudioError, match="cannot be handed on yet"):
        inline_code(read_skill(folder), LANGUAGES["python"])
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"body": " \n"}, "no instructions"),
        ({"description": "😀" * 600}, "1,200 long"),
        ({"body": "ab " * 50}, "hold 100"),
    ],
)
def test_what_dotnet_would_refuse_is_refused_here(tmp_path, monkeypatch, parts, message):
    monkeypatch.setattr(csharp, "MOST_CHARACTERS", 100)
    with pytest.raises(StudioError, match=message):
        inline_code(read_skill(write_skill(tmp_path, **parts)), LANGUAGES["csharp"])


def test_the_command(capsys, awkward, tmp_path):
    exec(command(capsys, "code", awkward, "--inline").out, names := {})
    assert names["leave_skill"].instructions == AWKWARD
    ran = command(capsys, "code", awkward, "--language", "csharp", "--out", tmp_path / "out")
    assert (ran.status, "cannot run scripts/sum.py" in ran.out) == (0, True)
    write_skill(awkward.parent, description=f"{DESCRIPTION} Policy #12")
    refused = command(capsys, "code", awkward, "--inline")
    assert (refused.status, refused.out, "--accept cut-at-hash" in refused.err) == (1, "", True)
