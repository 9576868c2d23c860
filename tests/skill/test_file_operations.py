import pytest

from studio.errors import StudioError
from studio.skill.file_operations import with_file_added, with_files_moved, with_links
from studio.skill.fitter import section_at, with_parts_moved
from studio.skill.mentions import mentions
from studio.skill.reader import read_skill
from studio.skill.saving import save_skill
from tests.support.skills import tree, write_skill


def test_mentions_are_links_and_paths_but_not_examples():
    text = (
        "[a](my%20file.md#top) `rates.csv` references/x.md, ![p](<a b.png>) [w](https://example.com/a.md)\n"
        "`[no](no.md)` `git status`\n\n```\n[no](no.md)\n```\n\n[ref]: docs/r.md\n"
    )
    assert [found.path for found in mentions(text)] == [
        "my file.md",
        "rates.csv",
        "references/x.md",
        "a b.png",
        "docs/r.md",
    ]


@pytest.mark.parametrize(
    ("name", "path"), [("a.CSV", "references/a.CSV"), ("a.py", "scripts/a.py"), ("a.png", "assets/a-2.png")]
)
def test_a_new_file_goes_to_its_folder_and_replaces_nothing(tmp_path, name, path):
    skill, added = with_file_added(read_skill(write_skill(tmp_path, files={"assets/A.png": "old"})), name, b"new")
    assert (added, skill.text_of(path), skill.text_of("assets/A.png")) == (path, "new", "old")


def test_moving_a_file_updates_what_refers_to_it_and_its_own_links(tmp_path):
    body = "[r](references/a.md#top), `references/a.md`, references/a.md.bak\n\n```\ncat ./references/a.md\n```\n"
    files = {"references/a.md": "[b](b.md) [up](../SKILL.md)\r\n", "references/b.md": "[a](a.md)\n"}
    skill = read_skill(write_skill(tmp_path, body=body, files=files)).with_left_out("references/a.md")
    moved = save_skill(skill, with_files_moved(skill, {"references/a.md": "my notes.md"}), tmp_path).on_disk
    assert moved.body == "[r](my%20notes.md#top), `my notes.md`, references/a.md.bak\n\n```\ncat ./my notes.md\n```\n"
    assert tree(moved.folder).keys() == {"SKILL.md", "my notes.md", "references/b.md"}
    assert tree(moved.folder)["my notes.md"] == b"[b](references/b.md) [up](SKILL.md)\r\n"
    assert moved.text_of("references/b.md") == "[a](../my%20notes.md)\n"
    assert moved.choices.left_out == {"my notes.md"}


@pytest.mark.parametrize("new", ["../a.md", "/a.md", "B.md", "b.md/a.md", "a?.md", "nul.md", ".env", "skill.md", ""])
def test_a_file_cannot_be_moved_outside_or_over_another(tmp_path, new):
    with pytest.raises(StudioError):
        with_files_moved(read_skill(write_skill(tmp_path, files={"a.md": "a", "b.md": "b"})), {"a.md": new})


def test_a_section_moves_whole_and_leaves_a_link(tmp_path):
    body = "## One\nx\n\n## Pay rules\nSee [t](assets/t.csv), [law].\n\n### Sub\ny\n\n## Three\nz\n\n[law]: https://example.com\n"
    skill = read_skill(write_skill(tmp_path, body=body, files={"assets/t.csv": "t"}))
    moved, path = with_parts_moved(skill, [section_at(body, body.index("See"))]), "references/pay-rules.md"
    assert (
        moved.text_of(path)
        == "## Pay rules\nSee [t](assets/t.csv), [law].\n\n### Sub\ny\n\n[law]: https://example.com\n"
    )
    assert f"## Pay rules\n\nFor Pay rules and Sub, read [Pay rules]({path}).\n\n## Three" in moved.body


@pytest.mark.parametrize("offset", [10, 12, 15, 18])
def test_a_link_never_breaks_into_a_sentence(tmp_path, offset):
    skill = read_skill(write_skill(tmp_path, body="# Leave\n\nAsk first,\nthen book.\n\nEnjoy it.\n"))
    linked = with_links(skill, ["rates.xlsx"], offset)[0].body
    assert linked == "# Leave\n\nAsk first,\nthen book. [rates.xlsx](rates.xlsx)\n\nEnjoy it.\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [("- One", " thing\n- Two\n"), ("| On", "e | Two |\n| - | - |\n"), ("See ", "\n"), ("One.\n\n", "\n\nTwo.\n")],
)
def test_a_link_stays_in_its_item_or_cell(tmp_path, before, after):
    skill = read_skill(write_skill(tmp_path, body=before + after))
    own = with_links(skill, ["a.md"], len(before))[0].body.split("\n")[before.count("\n")]
    assert own.split(" | ")[0].endswith("](a.md)")


def test_a_link_goes_where_the_cursor_is_but_never_into_a_heading(tmp_path):
    skill = read_skill(write_skill(tmp_path, body="# Leave\n\nAsk first.\n"))
    in_title, in_text = (with_links(skill, ["rates.xlsx"], offset)[0].body for offset in (2, 19))
    assert in_title == "# Leave\n\nAsk first.\n\nSee [rates.xlsx](rates.xlsx).\n"
    assert in_text == "# Leave\n\nAsk first. [rates.xlsx](rates.xlsx)\n"
