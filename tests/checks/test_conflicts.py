from dataclasses import replace

import pytest

from studio.export import prepare_handover
from studio.skill.lifecycle import duplicated, renamed
from studio.skill.reader import read_skill
from studio.skill.saving import create_skill, save_skill
from studio.skill.workspace import open_workspace
from tests.support.findings import found, made
from tests.support.private_files import word_file
from tests.support.skills import skill_text

RATES = "".join(f"Grade {number} gets {20 + number} days.\n" for number in range(12))
OTHER = "".join(f"Band {number} has {28 + number} days of holiday.\n" for number in range(12))
MARKED = "Before.\n<<<<<<< HEAD\n25 days.\n||||||| base\n20 days.\n=======\n28 days.\n>>>>>>> main\nAfter.\n"


@pytest.mark.parametrize(
    ("name", "text", "is_copy"),
    [
        ("rates (Ana's conflicted copy 2027-01-02).md", OTHER, True),
        ("rates (In Konflikt stehende Kopie von Ana 2027-01-02).md", OTHER, True),
        ("rates.sync-conflict-20270102-101500-AB2CD3E.md", OTHER, True),
        ("rates-DESKTOP-4F7K2LQ.md", OTHER, True),
        ("rates-LAPTOP.md", RATES.replace("23", "24"), True),
        ("rates-Ana’s MacBook Pro-2.md", RATES + "More.\n", True),
        ("rates-HR-PC12.md", OTHER, True),
        ("rates-EMEA.md", OTHER, False),
        ("rates (1).md", RATES, True),
        ("rates-UK.md", OTHER, False),
        ("rates-UK.md", RATES.replace("gets 2", "gets 3"), False),
        ("rates (conflict of interest).md", OTHER, False),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bare_suffix_counts_only_with_nearly_the_same_content(tmp_path, name, text, is_copy):
    skill = made(tmp_path, files={"rates.md": RATES, name: text})
    assert [finding.file for finding in found(skill, "conflict-copy")] == [name] * is_copy


def test_a_file_that_the_instructions_name_is_there_on_purpose(tmp_path):
    skill = made(tmp_path, body="In Britain, see rates-UK.md.\n", files={"rates.md": RATES, "rates-UK.md": RATES})
    assert not found(skill, "conflict-copy")


def test_word_files_are_compared_by_their_text(tmp_path):
    words = " ".join(RATES.split())
    files = {"a.docx": word_file(words), "a-PC7.docx": word_file(f"{words} More."), "a-UK.docx": word_file("Other.")}
    assert [finding.file for finding in found(made(tmp_path, files=files), "conflict-copy")] == ["a-PC7.docx"]


@pytest.mark.parametrize(("choice", "body"), [(0, RATES + "More.\n"), (1, RATES)], ids=["copy", "original"])
def test_choosing_leaves_one_version_of_the_instructions(tmp_path, choice, body):
    skill = made(tmp_path, body=RATES, files={"SKILL-LAPTOP.md": skill_text(body=RATES + "More.\n")})
    [finding] = found(skill, "conflict-copy")
    chosen = finding.fixes[0].comparison(skill).fixes[choice].apply(skill)
    assert (chosen.body, chosen.files) == (body, ())


@pytest.mark.parametrize("path", ["SKILL.md", "rates.csv"])
@pytest.mark.parametrize(("choice", "days"), [(0, 28), (1, 25)])
def test_either_side_of_git_s_markers_can_be_chosen(tmp_path, path, choice, days):
    skill = made(
        tmp_path, **({"body": MARKED} if path == "SKILL.md" else {"files": {path: MARKED.replace("\n", "\r\n")}})
    )
    [finding] = found(skill, "conflict-markers")
    chosen = finding.fixes[0].comparison(skill).fixes[choice].apply(skill)
    assert chosen.text_of(path).endswith(f"Before.\n{days} days.\nAfter.\n")


@pytest.mark.parametrize("body", [f"A conflict looks like this:\n\n```\n{MARKED}```\n", "Title\n=======\n"])
def test_an_example_or_an_underlined_title_is_no_conflict(tmp_path, body):
    assert not found(made(tmp_path, body=body), "conflict-markers")


def test_the_author_is_not_told_to_link_to_a_conflict_copy(tmp_path):
    skill = made(tmp_path, body="See rates.md.\n", files={"rates.md": RATES, "rates-PC7.md": RATES, "other.md": "Hi."})
    assert [finding.file for finding in found(skill, "unmentioned-file")] == ["other.md"]


@pytest.mark.parametrize("name", ["SKILL-LAPTOP.md", "SKILL-HR-PC12-2.md", "SKILL-Ana’s MacBook Pro.md"])
def test_other_instructions_cannot_ship_whatever_the_computer_is_called(tmp_path, name):
    line = "Staff get {} days of holiday a year.\n".format
    skill = made(tmp_path, body=line(25), files={name: skill_text(body=line(28) + OTHER + "See [it](a.md).\n")})
    [finding] = found(skill)
    assert (finding.rule, finding.can_be_dismissed, len(finding.fixes)) == ("conflict-copy", False, 1)


@pytest.mark.parametrize(("name", "text"), [("SKILL-ZH-CN.md", skill_text(body=OTHER)), ("SKILL-TEMPLATE.md", OTHER)])
def test_a_translation_or_a_template_is_no_copy_of_the_instructions(tmp_path, name, text):
    assert not found(made(tmp_path, body=RATES, files={name: text}), "conflict-copy")


@pytest.fixture
def root(tmp_path):
    """A workspace in which `leave` has been renamed twice, and is now `absence`."""
    skill = made(tmp_path, "leave", body=RATES, files={"references/cases.md": OTHER})
    for name in ("holiday", "absence"):
        skill = save_skill(skill, renamed(skill.with_left_out("references/cases.md"), name), tmp_path).on_disk
    return tmp_path


@pytest.mark.parametrize(
    ("path", "text", "lands_as"),
    [
        ("SKILL.md", skill_text("leave", body=RATES + "More.\n"), "SKILL (conflicted copy 1).md"),
        ("references/cases.md", "Jo was ill.\n", "references/cases (conflicted copy 1).md"),
        ("references/new.md", "New.\n", "references/new.md"),
    ],
    ids=["instructions", "left out", "new"],
)
def test_what_was_changed_under_a_former_name_is_brought_in(root, path, text, lands_as):
    (root / "leave" / path).parent.mkdir(parents=True)
    (root / "leave" / path).write_text(text)
    [finding] = found(read_skill(root / "absence"), "conflict-rename")
    finding.fixes[0].write()
    skill = read_skill(root / "absence")
    assert (skill.text_of(lands_as), (root / "leave").exists(), skill.doubts) == (text, False, ())
    assert [finding.file for finding in found(skill, "conflict-copy")] == [lands_as] * (path != lands_as)


@pytest.mark.parametrize("is_dismissed", [False, True])
def test_what_was_left_under_a_former_name_is_held_back_though_the_skill_is_unticked(root, is_dismissed):
    (root / "leave").mkdir()
    (root / "leave" / "SKILL.md").write_text(skill_text("leave", body=RATES + "More.\n"))
    skill = read_skill(root / "absence")
    edited = skill.with_dismissed(found(skill, "conflict-rename")[0].key, is_dismissed)
    save_skill(skill, replace(edited, choices=replace(edited.choices, ticked=False)), root)
    blocking = prepare_handover(open_workspace(root)).report.blocking()
    assert [finding.rule for finding in blocking] == ["conflict-rename"] * (not is_dismissed)
    for finding in blocking:
        finding.fixes[0].write()
        assert [each.folder.name for each in open_workspace(root).skills] == ["absence"]


def test_a_second_duplicate_is_not_taken_for_what_the_first_left_behind(root):
    first = create_skill(duplicated(read_skill(root / "absence")), root)
    save_skill(first, renamed(first, "absence-ireland"), root)
    assert create_skill(duplicated(read_skill(root / "absence")), root).folder == first.folder
    assert [skill.doubts for skill in open_workspace(root).skills] == [()] * 3


def test_a_former_name_can_be_used_again(root):
    made(root, "holiday", body=OTHER)
    copy = create_skill(duplicated(read_skill(root / "absence")), root)
    save_skill(copy, renamed(copy, "leave"), root)
    assert [skill.doubts for skill in open_workspace(root).skills] == [()] * 3
