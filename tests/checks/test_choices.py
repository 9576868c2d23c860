"""What was left out stays out, whatever happens to the folder outside the app."""

import shutil
import subprocess

import pytest
from PIL import Image

from studio.errors import StudioError
from studio.skill.file_operations import with_files_moved
from studio.skill.history import History
from studio.skill.history_versions import VersionKind
from studio.skill.lifecycle import duplicated
from studio.skill.record import RECORD_FILE
from studio.skill.saving import create_skill, save_skill
from studio.skill.workspace import open_workspace
from tests.support.commands import command
from tests.support.documents import paragraph, pdf_file, word_file, workbook
from tests.support.documents import saved as saved_bytes
from tests.support.findings import found
from tests.support.private_files import parts_of
from tests.support.skills import noise, rules, skill_text, tree, write_skill
from tests.support.systems import needs_git

PLAN = "".join(f"Team {number} closes in week {number + 3}.\n" for number in range(12))
FORMAT_1 = "format: 1\nskills:\n  leave:\n    left_out:\n    - plan.md\n"


def skill_in(path):
    return open_workspace(path).skills[0]


def edit(root, change):
    skill = skill_in(root)
    return save_skill(skill, change(skill), root).on_disk


@pytest.fixture
def unsaved(tmp_path):
    """A workspace as 0.2.0 left it."""
    write_skill(tmp_path / "hr", files={"plan.md": PLAN})
    (tmp_path / "hr/skill-studio.yaml").write_text(FORMAT_1)
    return tmp_path / "hr"


@pytest.fixture
def saved(unsaved):
    edit(unsaved, lambda skill: skill.with_text(f"{skill.text}More.\n"))
    return unsaved


@pytest.fixture
def shipped(capsys, tmp_path):
    """The files that `export` ships from a folder, or None if it is held."""

    def export(path):
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        if command(capsys, "export", path, "--out", tmp_path / "out").status:
            assert not (tmp_path / "out").exists()
            return None
        return {name for archive in (tmp_path / "out").glob("*.zip") for name in parts_of(archive.read_bytes())}

    return export


def renamed_outside(root):
    (root / "leave").rename(root / "holiday")
    (root / "holiday/SKILL.md").write_text(skill_text("holiday"))


def fixes_of(path, rule):
    [finding] = found(skill_in(path), rule)
    return finding.fixes


def test_format_1_holds_until_the_first_save_and_opening_writes_nothing(unsaved, shipped):
    before = tree(unsaved, records=True)
    assert shipped(unsaved) == shipped(unsaved / "leave") == {"SKILL.md"}
    assert tree(unsaved, records=True) == before


def test_the_first_save_moves_the_choices_and_bars_0_2_only_if_something_is_held_back(saved, tmp_path):
    assert (saved / "skill-studio.yaml").read_text() == "format: 2\n"
    edit(write_skill(tmp_path / "other").parent, lambda skill: skill.with_dismissed("long:1"))
    assert tree(tmp_path / "other", records=True).keys() == {"leave/SKILL.md", f"leave/{RECORD_FILE}"}


def test_a_colleague_on_0_2_can_still_leave_a_file_out_of_a_saved_skill(tmp_path, shipped):
    root = write_skill(tmp_path / "hr", files={"plan.md": PLAN}).parent
    edit(root, lambda skill: skill.with_text(f"{skill.text}More.\n"))
    (root / "skill-studio.yaml").write_text(FORMAT_1)
    assert shipped(root) == {"SKILL.md"}


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_the_choice_and_the_identity_travel_with_the_folder(saved, tmp_path, shipped, carry):
    identity = skill_in(saved).identity
    (tmp_path / "elsewhere").mkdir()
    carry(saved / "leave", tmp_path / "elsewhere/leave")
    assert (shipped(tmp_path / "elsewhere"), skill_in(tmp_path / "elsewhere").identity) == ({"SKILL.md"}, identity)


def test_the_identity_from_the_first_save_lasts(unsaved):
    identity = edit(unsaved, lambda skill: skill.with_dismissed("long:1")).identity
    renamed_outside(unsaved)
    assert skill_in(unsaved).identity == identity


@pytest.mark.parametrize("place", ["a-copy", "archive/leave"])
def test_a_copy_within_the_workspace_becomes_a_new_skill(saved, place):
    def identities():
        return {skill.folder.relative_to(saved).as_posix(): skill.identity for skill in open_workspace(saved).skills}

    original = skill_in(saved).identity
    shutil.copytree(saved / "leave", saved / place)
    before = identities()
    assert before["leave"] == original != before[place]
    [copy] = [skill for skill in open_workspace(saved).skills if skill.identity != original]
    assert save_skill(copy, copy.with_text("Edited"), saved).on_disk.identity == copy.identity
    assert identities() == before


def test_a_duplicate_and_a_second_import_are_new_skills_but_a_first_import_is_not(saved, tmp_path, capsys):
    original = skill_in(saved)
    assert create_skill(duplicated(original), saved).identity != original.identity
    archive = shutil.make_archive(tmp_path / "mailed", "zip", saved, "leave")
    for source in (archive, archive, original.folder):
        assert command(capsys, "import", source, "--into", tmp_path / "mine").status == 0
    first, *others = open_workspace(tmp_path / "mine").skills
    assert (first.identity, len({skill.identity for skill in (first, *others)})) == (original.identity, 3)
    assert all(skill.choices.left_out == {"plan.md"} for skill in (first, *others))


@pytest.mark.parametrize("carry", [shutil.move, shutil.copy])
def test_a_left_out_file_is_known_under_another_name(saved, shipped, carry):
    carry(saved / "leave/plan.md", saved / "leave/next year.md")
    assert shipped(saved) == {"SKILL.md"}
    edit(saved, lambda skill: skill.with_left_out("next year.md", False))
    assert "next year.md" not in skill_in(saved).choices.left_out


def test_leaving_out_one_of_two_equal_files_lets_the_other_ship(tmp_path, shipped):
    root = write_skill(tmp_path / "hr", body="See a.md.\n", files={"a.md": PLAN, "b.md": PLAN}).parent
    edit(root, lambda skill: skill.with_left_out("b.md"))
    assert shipped(root) == {"SKILL.md", "a.md"}


def test_leaving_out_a_conflict_copy_lets_the_original_ship(tmp_path, shipped):
    root = write_skill(tmp_path / "hr", files={"a.md": PLAN, "a-LAPTOP.md": f"{PLAN}More.\n"}).parent
    edit(root, fixes_of(root, "conflict-copy")[1].apply)
    assert shipped(root) == {"SKILL.md", "a.md"}


@pytest.mark.parametrize("workspace", ["unsaved", "saved"])
@pytest.mark.parametrize("name", ["ideas.txt", "plan.md.bak", "old/plan.md"])
def test_a_left_out_file_that_is_edited_and_copied_holds_the_export(request, shipped, workspace, name):
    folder = request.getfixturevalue(workspace) / "leave"
    (folder / "old").mkdir()
    (folder / "plan.md").write_text(f"{PLAN}One more line.\n")
    (folder / name).write_text(f"{PLAN}Another.\n")
    (folder / "other.md").write_text(PLAN.replace("closes", "opens"))
    assert shipped(folder) is None
    edit(folder, fixes_of(folder, "conflict-copy")[1].apply)
    assert shipped(folder) == {"SKILL.md", "other.md"}


def test_a_skill_that_is_copied_within_the_workspace_before_its_first_save_is_asked_about(unsaved, shipped):
    copy = shutil.copytree(unsaved / "leave", unsaved / "holiday")
    (copy / "SKILL.md").write_text(skill_text("holiday"))
    write_skill(unsaved, "pay", files={"plan.md": "Another plan."})
    assert (shipped(unsaved), shipped(copy), shipped(unsaved / "pay")) == (None, None, {"SKILL.md", "plan.md"})
    edit(copy, fixes_of(copy, "unmatched-choice")[0].apply)
    assert shipped(copy) == {"SKILL.md"}


@pytest.mark.parametrize("workspace", ["unsaved", "saved"])
@pytest.mark.parametrize("keep_original", [False, True])
def test_a_changed_file_under_another_name_holds_the_export(request, shipped, workspace, keep_original):
    root = request.getfixturevalue(workspace)
    (root / "leave/plan-LAPTOP.md").write_text(f"{PLAN}One more line.\n")
    if not keep_original:
        (root / "leave/plan.md").unlink()
    assert shipped(root) is None
    edit(root, lambda skill: skill.with_left_out("plan-LAPTOP.md"))
    if not keep_original:
        edit(root, fixes_of(root, "unmatched-choice")[0].apply)
    assert shipped(root) == {"SKILL.md"}


def test_a_file_that_is_removed_here_raises_nothing_and_stays_out_if_it_returns(saved, shipped):
    edit(saved, lambda skill: skill.with_files({"plan.md": None}))
    assert shipped(saved) == {"SKILL.md"}
    edit(saved, lambda skill: skill.with_files({"plan.md": PLAN.encode()}))
    assert shipped(saved) == {"SKILL.md"}


def test_a_version_from_before_a_rename_brings_the_file_back_left_out(saved, tmp_path, shipped):
    history = History(tmp_path / "studio.sqlite")
    history.record(skill_in(saved), VersionKind.NAMED)
    [version] = history.versions(saved / "leave")
    edit(saved, lambda skill: with_files_moved(skill, {"plan.md": "next.md"}))
    assert "plan.md" in edit(saved, lambda skill: history.restored(version, skill)).files_by_path
    assert shipped(saved) == {"SKILL.md"}


def test_a_skill_that_was_renamed_before_its_first_save_is_asked_about(unsaved, shipped, tmp_path, capsys):
    write_skill(unsaved, "pay")
    renamed_outside(unsaved)
    assert shipped(unsaved) is shipped(unsaved / "holiday") is None
    for source in (unsaved, shutil.make_archive(tmp_path / "mailed", "zip", unsaved)):
        assert "still leave out plan.md" in command(capsys, "import", source, "--into", tmp_path / "mine").out
    with pytest.raises(StudioError, match=r"holiday has plan\.md"):
        fixes_of(unsaved / "pay", "unmatched-choice")[1].write()
    fixes_of(unsaved, "unmatched-choice")[0].write()
    assert shipped(unsaved) == {"SKILL.md"}


def test_a_deleted_skill_is_asked_about_once(unsaved, shipped):
    shutil.rmtree(unsaved / "leave")
    for name in ("pay", "travel"):
        write_skill(unsaved, name)
    assert rules(unsaved, severity="review") == ["unmatched-choice"]
    fixes_of(unsaved, "unmatched-choice")[1].write()
    assert shipped(unsaved) == {"SKILL.md"}


@pytest.mark.parametrize(("right", "wrong"), [("left_out", "left-out"), ("left_out", "leftout"), ("skills", "Skils")])
def test_a_mistyped_key_holds_the_export_and_can_be_corrected(unsaved, shipped, right, wrong):
    (unsaved / "skill-studio.yaml").write_text(FORMAT_1.replace(right, wrong))
    assert shipped(unsaved) is None
    edit(unsaved, lambda skill: skill.with_text(f"{skill.text}More.\n"))
    assert shipped(unsaved) is None
    fixes_of(unsaved, "unclear-choice")[0].write()
    assert shipped(unsaved) == {"SKILL.md"}


@pytest.mark.parametrize("text", [f"{FORMAT_1}  leave:\n    ticked: true\n", f"{FORMAT_1}    ticked: flase\n"])
def test_a_repeated_key_or_a_mistyped_tick_is_damage(unsaved, text):
    (unsaved / "skill-studio.yaml").write_text(text)
    with pytest.raises(StudioError, match="damaged"):
        open_workspace(unsaved)


@pytest.mark.parametrize("damage", [lambda _: "", lambda text: text.replace("left_out", "left out"), "{}[".format])
def test_a_record_that_is_not_understood_holds_the_export_and_is_never_written_over(saved, shipped, damage):
    record = saved / "leave" / RECORD_FILE
    record.write_text(damaged := damage(record.read_text()))
    assert edit(saved, lambda skill: skill.with_text(skill_text(body="Saved.\n"))).body == "Saved.\n"
    assert (shipped(saved), record.read_text()) == (None, damaged)


@pytest.mark.parametrize(
    "name",
    [
        "skill-studio-LAPTOP.yaml",
        "skill-studio (Ana's conflicted copy 2027-01-02).yaml",
        "skill-studio.sync-conflict-20270102-101500-AB2CD3E.yaml",
        "skill-studio.yml",
        "skill-studio.yaml.txt",
        None,
    ],
)
@pytest.mark.parametrize("choice", [0, 1])
def test_choices_in_either_version_of_the_workspace_file_hold(unsaved, shipped, name, choice):
    ours, theirs = "agent:\n  name: Ours\n", f"# Theirs\n{FORMAT_1}"
    marked = f"<<<<<<< HEAD\n{ours}=======\n{theirs}>>>>>>> main\n"
    for file, text in ({"skill-studio.yaml": ours, name: theirs} if name else {"skill-studio.yaml": marked}).items():
        (unsaved / file).write_text(text)
    assert (shipped(unsaved), skill_in(unsaved).choices.left_out) == (None, {"plan.md"})
    [compare] = fixes_of(unsaved, "conflict-settings")
    compare.comparison(skill_in(unsaved)).fixes[choice].write()
    assert (shipped(unsaved), open_workspace(unsaved).settings.agent.name) == ({"SKILL.md"}, ["", "Ours"][choice])


@pytest.mark.parametrize("name", ["skill-studio-LAPTOP.yaml", "Skill-Studio.yaml"])
@pytest.mark.parametrize("opened", ["", "leave"])
def test_choices_that_are_left_only_under_another_name_hold(unsaved, shipped, name, opened):
    (unsaved / "skill-studio.yaml").rename(unsaved / name)
    assert shipped(unsaved / opened) in (None, {"SKILL.md"})


def test_choices_in_a_conflict_copy_of_the_record_hold(saved, shipped):
    record = saved / "leave" / RECORD_FILE
    shutil.copy(record, record.with_stem(f"{record.stem}-LAPTOP"))
    record.write_text(record.read_text().partition("ticked")[0])
    assert shipped(saved) == {"SKILL.md"}
    edit(saved, lambda skill: skill.with_dismissed("long:1"))
    assert (shipped(saved), tree(saved / "leave").keys()) == ({"SKILL.md"}, {"SKILL.md", "plan.md"})


@needs_git
@pytest.mark.parametrize("same_list", [False, True])
def test_two_people_s_choices_both_hold_after_git_has_merged_them(saved, tmp_path, shipped, same_list):
    for name in ("a.md", "b.md"):
        (saved / "leave" / name).write_text(name)
    for clone in ("ana", "bo"):
        shutil.copytree(saved, tmp_path / clone)
    edit(tmp_path / "ana", lambda skill: skill.with_left_out("a.md"))
    edit(tmp_path / "bo", lambda skill: skill.with_left_out("b.md") if same_list else skill.with_dismissed("long:1"))
    records = [root / "leave" / RECORD_FILE for root in (tmp_path / "ana", saved, tmp_path / "bo")]
    assert subprocess.run(["git", "merge-file", *records], check=False).returncode == same_list
    assert shipped(tmp_path / "ana") == {"SKILL.md"} | (set() if same_list else {"b.md"})


def test_a_save_keeps_what_a_colleague_left_out_meanwhile(saved):
    mine = skill_in(saved)
    edit(saved, lambda skill: skill.with_files({"pay.md": b"90"}).with_left_out("pay.md"))
    assert save_skill(mine, mine.with_dismissed("long:1"), saved).on_disk.choices.left_out == {"plan.md", "pay.md"}


@pytest.mark.parametrize("writer", ["fix", "import", "questions", "update"])
def test_a_command_that_writes_to_the_workspace_stores_the_choices_of_0_2(unsaved, tmp_path, shipped, capsys, writer):
    (source := tmp_path / "pay.md").write_text("# Pay\n\nPay day is the 25th.\n")
    (sheet := tmp_path / "questions.csv").write_text("Question,Answer\nWhen is pay day?,The 25th\n")
    (unsaved / "skill-studio.yaml").unlink()
    command(capsys, "import", source, "--into", unsaved)
    (unsaved / "skill-studio.yaml").write_text(FORMAT_1)
    command(capsys, "update", unsaved)
    assert not (unsaved / "leave" / RECORD_FILE).exists()
    source.write_text("# Pay\n\nPay day is the 26th.\n")
    arguments = {"import": [source, "--into", unsaved], "questions": [unsaved, "--from", sheet]}
    assert "kept in its own folder" in command(capsys, writer, *arguments.get(writer, [unsaved])).err
    shutil.move(unsaved / "leave", tmp_path / "leave")
    assert shipped(tmp_path / "leave") == {"SKILL.md"}


def test_fix_keeps_the_choices_that_tell_on_a_copy_of_the_skill(unsaved, capsys):
    copy = shutil.copytree(unsaved / "leave", unsaved / "holiday")
    (copy / "SKILL.md").write_text(skill_text("holiday"))
    assert command(capsys, "fix", unsaved).status == 1
    assert (unsaved / "skill-studio.yaml").read_text() == FORMAT_1


@pytest.mark.parametrize("name", ["leave", "holiday"])
def test_a_copy_that_skips_the_record_is_held_on_this_computer_even_after_a_save(saved, tmp_path, shipped, name):
    copy = shutil.copytree(saved / "leave", tmp_path / "usb" / name, ignore=shutil.ignore_patterns("*skill-studio*"))
    (copy / "SKILL.md").write_text(skill_text(name))
    assert shipped(copy) is None
    edit(copy, lambda skill: skill.with_text(f"{skill.text}Again.\n"))
    assert shipped(copy) is None
    edit(copy, fixes_of(copy, "unmatched-choice")[0].apply)
    assert shipped(copy) == {"SKILL.md"}


def test_this_computer_s_note_holds_no_other_skill_and_goes_with_the_choice(saved, tmp_path, shipped):
    other = write_skill(tmp_path, "pay", description="Explains a payslip. Use for tax.", body="Be exact.\n")
    (other / "plan.md").write_text(PLAN)
    assert shipped(other) == {"SKILL.md", "plan.md"}
    edit(saved, lambda skill: skill.with_left_out("plan.md", False))
    copy = shutil.copytree(saved / "leave", tmp_path / "usb/leave", ignore=shutil.ignore_patterns(".*"))
    assert shipped(saved) == shipped(copy) == {"SKILL.md", "plan.md"}


def as_pdf(text):
    return pdf_file(lambda page: [page.drawString(72, 700 - 20 * n, line) for n, line in enumerate(text.split("\n"))])


WRITERS = {
    "md": str.encode,
    "docx": lambda text: word_file(*map(paragraph, text.splitlines())),
    "xlsx": lambda text: saved_bytes(workbook(*([line] for line in text.splitlines()))),
    "pdf": as_pdf,
}


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_left_out_file_that_is_edited_and_renamed_is_asked_about(tmp_path, shipped, kind, is_replaced):
    write, old, new = WRITERS[kind], f"plan.{kind}", f"ideas.{kind}"
    folder = write_skill(tmp_path / "hr", body=f"See {new}.\n", files={old: write(PLAN)})
    edit(folder, lambda skill: skill.with_left_out(old))
    (folder / new).write_bytes(write(PLAN.replace("week 5", "March") + "One more line.\n"))
    (folder / old).write_bytes(write("Nothing is planned.")) if is_replaced else (folder / old).unlink()
    (folder / "other.md").write_text("Ask your manager first.")
    for _ in range(2):
        assert shipped(folder) is None
        assert [f.file for f in found(skill_in(folder), "unmatched-choice") if f.file] == [new]
        edit(folder, lambda skill: skill.with_text(f"{skill.text}More.\n"))
    edit(folder, lambda skill: skill.with_left_out(new).with_files({old: None}))
    assert shipped(folder) == {"SKILL.md", "other.md"}


@pytest.mark.parametrize("angle", [0, 90, 180, 270])
def test_a_left_out_picture_that_is_edited_and_renamed_is_asked_about_though_another_has_its_name(tmp_path, angle):
    plan, other, logo = (Image.frombytes("L", (30, 20), noise(600, seed)).resize((600, 400)) for seed in (1, 2, 3))
    folder = write_skill(tmp_path / "hr")
    plan.save(folder / "plan.png")
    edit(folder, lambda skill: skill.with_left_out("plan.png"))
    plan.paste(0, (50, 50, 250, 90))
    plan.resize((450, 300)).rotate(angle, expand=True).save(folder / "chart.jpg")
    other.save(folder / "plan.png")
    logo.save(folder / "logo.png")
    assert [finding.file for finding in found(skill_in(folder), "unmatched-choice")] == ["chart.jpg"]


def test_editing_a_left_out_draft_raises_nothing_about_the_edition_that_ships(tmp_path, shipped):
    folder = write_skill(tmp_path / "hr", body="See a.md.\n", files={"a.md": PLAN, "draft.md": f"{PLAN}More.\n"})
    edit(folder, lambda skill: skill.with_left_out("draft.md"))
    (folder / "draft.md").write_text("Begun again.")
    assert shipped(folder) == {"SKILL.md", "a.md"}


@pytest.fixture(params=["hr", "hr/leave"])
def shadowed(request, unsaved, tmp_path):
    """A nearer workspace file has appeared under the one with the choices."""
    top = tmp_path / "top"
    shutil.move(unsaved, top / "hr")
    (top / "hr/skill-studio.yaml").unlink()
    (top / "skill-studio.yaml").write_text(FORMAT_1.replace("leave:", "hr/leave:"))
    (top / request.param / "skill-studio.yaml").write_text("format: 1\nagent:\n  name: Team\n")
    return top


def test_a_nearer_workspace_file_does_not_undo_the_choices_of_a_farther_one(shadowed, shipped, tmp_path, capsys):
    assert shipped(shadowed) == shipped(shadowed / "hr") == shipped(shadowed / "hr/leave") == {"SKILL.md"}
    command(capsys, "import", shutil.make_archive(tmp_path / "mailed", "zip", shadowed), "--into", tmp_path / "mine")
    assert shipped(tmp_path / "mine") == {"SKILL.md"}
    edit(shadowed / "hr", lambda skill: skill.with_left_out("plan.md", False))
    assert shipped(shadowed) == {"SKILL.md", "plan.md"}


@pytest.mark.parametrize(("right", "wrong"), [("left_out", "left-out"), ("    - ", "\t- ")])
def test_a_farther_workspace_file_that_is_not_understood_holds_the_export(shadowed, shipped, right, wrong):
    file = shadowed / "skill-studio.yaml"
    file.write_text(file.read_text().replace(right, wrong))
    assert shipped(shadowed / "hr/leave") is None
