import json

import pytest

from studio.agent.prompt_formats import FORMATS, pasted_tokens
from studio.agent.provider import StagingFolder, view_of
from studio.package import Package
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.commands import command
from tests.support.skills import DESCRIPTION, skill_text, write_skill


def viewed(folder):
    target = load_target("spec")
    return view_of(StagingFolder(), [Package(skill, target) for skill in open_workspace(folder).skills], target)


def tools_in(text):
    return {tool["function"]["name"]: tool["function"] for tool in json.loads(text)}


def test_the_lookup_form_has_three_tools_and_lists_skills_only_when_asked(tmp_path):
    view, form = viewed(write_skill(tmp_path)), FORMATS["dotnet-lookup"]
    required = {name: tool["parameters"].get("required") for name, tool in tools_in(form.every_request(view)).items()}
    assert required == {
        "get-available-skills": None,
        "get-skill-by-name": ["skillName"],
        "read-skill-file-content": ["filePath"],
    }
    assert form.text(view).endswith(
        f"<available_skills>\n\t<skill>\n\t\t<name>leave</name>\n\t\t<description>{DESCRIPTION}</description>\n"
        f"\t\t<location>{tmp_path / 'leave'}</location>\n\t</skill>\n</available_skills>"
    )


def test_a_tool_for_each_skill_returns_its_instructions_and_files(tmp_path):
    folder = write_skill(tmp_path, files={"a.md": "a", "scripts/s.py": "1", "evals/evals.json": "{}"})
    view, form = viewed(folder), FORMATS["dotnet-tools"]
    tools = tools_in(form.text(view))
    assert (list(tools), tools["leave"]["description"]) == (["leave", "read-skill-file-content"], DESCRIPTION)
    assert form.loaded(view.offered[0]) == (
        f'<skill name="leave" description="{DESCRIPTION}">\n<instructions>\nGive the number of days.\n</instructions>\n'
        f"<scriptFiles>\n<file>{folder / 'scripts/s.py'}</file>\n</scriptFiles>\n"
        f"<otherFiles>\n<file>{folder / 'a.md'}</file>\n</otherFiles>\n</skill>"
    )


def test_headers_that_the_library_misreads_are_pointed_out(tmp_path):
    write_skill(tmp_path, "folded", description=f">-\n  {DESCRIPTION}")
    write_skill(tmp_path, "quoted", skill_text('"quoted"'))
    write_skill(tmp_path)
    view, form = viewed(tmp_path), FORMATS["dotnet-tools"]
    folded, quoted = form.remarks(view)
    assert ("as just “>-”" in folded, "leaves out quoted" in quoted) == (True, True)
    assert "quoted" not in tools_in(form.text(view))


def test_standing_costs_beside_the_cost_of_pasting(tmp_path):
    write_skill(tmp_path, body="Word " * 4000)
    one = viewed(tmp_path)
    write_skill(tmp_path, "pay", body="Word " * 4000)
    two = viewed(tmp_path)
    grows = {name: form.tokens_per_request(two) > form.tokens_per_request(one) for name, form in FORMATS.items()}
    assert grows == {"agent-framework": True, "spec": True, "dotnet-lookup": False, "dotnet-tools": True}
    assert 10_000 < pasted_tokens(two) < 10_100


@pytest.mark.parametrize("name", FORMATS)
def test_advertise_keeps_the_costs_off_standard_output(capsys, example, name):
    ran = command(capsys, "advertise", example, "--format", name)
    assert (ran.status, ran.out) == (0, FORMATS[name].text(viewed(example)) + "\n")
    assert "Pasting every skill" in ran.err
