import io

import pytest
from PIL import Image

from studio.checks.autofix import fixed
from studio.errors import StudioError
from studio.package import Package
from studio.skill.history import History
from studio.skill.history_versions import VersionKind
from studio.skill.reader import read_skill
from studio.targets import load_target
from tests.support.commands import command
from tests.support.findings import found, made
from tests.support.skills import skill_text, tree, write_skill

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="10">{}</svg>'


def picture(kind):
    written = io.BytesIO()
    Image.new("RGB", (20, 10), "red").save(written, kind, lossless=True)
    return written.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [("a.svg", SVG.format('<rect width="20" height="10" fill="red"/>').encode()), ("a.webp", picture("WEBP"))],
    ids=["svg", "webp"],
)
def test_a_picture_becomes_a_png_and_the_original_stays_behind(tmp_path, name, data):
    skill = made(tmp_path, body=f"See ![logo]({name}).", files={name: data})
    mended = found(skill)[0].fixes[0].apply(skill)
    assert (found(mended), mended.body, mended.files_by_path[name].read()) == ([], "See ![logo](a.png).", data)
    (shipped,) = Package(mended, load_target("agent-builder")).companions
    drawn = Image.open(io.BytesIO(shipped.read()))
    assert (drawn.format, drawn.width / drawn.height, drawn.convert("RGB").getpixel((5, 5))) == ("PNG", 2, (255, 0, 0))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.svg", "<svg", "damaged"),
        ("a.webp", "x", "damaged"),
        ("a.svg", SVG.format('<image href="../b.png"/>'), "another"),
    ],
)
def test_a_picture_that_cannot_be_converted(tmp_path, name, content, cause):
    skill = made(tmp_path, files={name: content})
    with pytest.raises(StudioError, match=cause):
        found(skill)[0].fixes[0].apply(skill)


@pytest.mark.parametrize(
    ("old", "new", "decision"),
    [("LICENSE", "LICENSE.txt", False), ("a.markdown", "a.md", False), ("a.ps1", "a.ps1.txt", True)],
)
def test_text_is_renamed(tmp_path, old, new, decision):
    skill = made(tmp_path, body=f"[a]({old})", files={old: "Words"})
    fix = found(skill)[0].fixes[0]
    assert (fix.apply(skill).body, fix.apply(skill).text_of(new), fix.needs_decision) == (
        f"[a]({new})",
        "Words",
        decision,
    )


def test_deep_folders_are_flattened_with_their_links(tmp_path):
    files = {
        "r/a/b/c/x.md": "[y](y.md) [top](../../../top.md)",
        "r/a/b/c/y.md": "y",
        "r/a-b-c/y.md": "z",
        "r/top.md": "",
    }
    skill = made(tmp_path, body="[x](r/a/b/c/x.md), all of `r/a/b/c/`", files=files)
    mended = fixed(skill, load_target("agent-builder")).skill
    assert mended.body == "[x](r/a-b-c/x.md), all of `r/a-b-c/`"
    assert {file.path: file.read_text() for file in mended.files} == {
        "r/a-b-c/x.md": "[y](y-2.md) [top](../top.md)",
        "r/a-b-c/y-2.md": "y",
        "r/a-b-c/y.md": "z",
        "r/top.md": "",
    }


def test_flattening_what_a_script_opens_needs_a_decision(tmp_path):
    skill = made(tmp_path, files={"a/b/c/d/x.csv": "", "run.py": "open(HERE / 'a' / 'b' / 'c' / 'd' / 'x.csv')"})
    assert found(skill, "depth")[0].fixes[0].needs_decision


def test_extra_keys_move_under_metadata_and_keep_their_values(tmp_path):
    more = "version: 1.10\ntags:\n  - a\n  - b\nhooks:\n  start: [x]\nmetadata:\n  version: '2'\n  teams: [HR, IT]\n"
    skill = made(tmp_path, more=more)
    assert "\nversion: 1.10" in fixed(skill, load_target("agent-builder")).skill.text
    mended = fixed(skill, load_target("claude")).skill
    assert found(mended, target="claude") == []
    assert {key: field.read_as for key, field in mended.header.metadata.items()} == {
        "version": "2",
        "teams": "HR, IT",
        "version-2": "1.10",
        "tags": "a, b",
        "hooks": '{"start": ["x"]}',
    }


def test_fix_goes_on_until_nothing_is_left_and_keeps_the_earlier_version(tmp_path, capsys):
    text = "\n" + skill_text("Annual Leave", "Use when: policy #12", more="allowed-tools: [Read, Write]\n")
    folder = write_skill(tmp_path, "Annual Leave", text)
    assert command(capsys, "fix", folder).status == 0
    skill = read_skill(tmp_path / "annual-leave")
    assert (found(skill), skill.description, folder.exists()) == ([], "Use when: policy #12", False)
    (version,) = History().versions(skill.folder)
    assert (version.kind, History().restored(version, skill).text) == (VersionKind.BEFORE, text)
    assert command(capsys, "fix", tmp_path).out == "Checked 1 skill: no problems.\n"


def test_fix_never_puts_one_skill_in_another_s_place(tmp_path, capsys):
    for folder in ("a", "b"):
        write_skill(tmp_path, folder, skill_text(body=folder))
    ran = command(capsys, "fix", tmp_path)
    assert (ran.status, "already a skill" in ran.err) == (1, True)
    assert (read_skill(tmp_path / "leave").body, read_skill(tmp_path / "b").body) == ("a", "b")


def test_fix_leaves_decisions_to_the_author(tmp_path, capsys):
    (tmp_path / "secret.csv").write_text("x")
    folder = write_skill(tmp_path, body="[a](../secret.csv)\n\n" + "Words.\n\n" * 3000, files={"a.svg": SVG})
    before = tree(tmp_path)
    ran = command(capsys, "fix", folder)
    assert (ran.status, "--make-it-fit" in ran.out, tree(tmp_path)) == (1, True, before)
    command(capsys, "fix", folder, "--make-it-fit")
    assert not found(read_skill(folder), "characters")
