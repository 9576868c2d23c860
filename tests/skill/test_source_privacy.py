import random
import re
import shutil
import subprocess
from operator import attrgetter

import pytest

from studio.documents.gaps import GAP
from studio.documents.merge import Clash, ClashCause, merge, resolved
from studio.importer.source_changes import changed_file
from studio.importer.sources import read_source
from studio.importer.update import prepare_update
from studio.organise import moves
from studio.organise.sections import outline_of
from studio.skill.draft import Draft
from studio.skill.erasing import file_erasure
from studio.skill.history import History
from studio.skill.lifecycle import new_skill
from studio.skill.reader import read_skill
from studio.skill.redaction import redacted, restored
from studio.skill.saving import save_skill
from studio.skill.source_record import ORIGIN_FILE, origins_of
from tests.support.kills import killed_at_each_write
from tests.support.sources import TARGET, edited, imported
from tests.support.systems import needs_git

SECRET = "The Leeds office closes in March, and Zoe Quigley is to be dismissed."
CHAPTER = "references/redundancy-plan.md"
POLICY = f"""# Leave

Staff get 25 days a year, booked in Workday.

{SECRET}

Ask your manager first.

| Who | Grade | Salary |
|---|---|---|
| Clerk | 2 | 31,000 |
| Director | 9 | 154,000 |
| Porter | 1 | 24,500 |
"""


@pytest.fixture
def policy(tmp_path):
    (tmp_path / "leave.md").write_text(POLICY)
    return tmp_path / "leave.md"


def saved(skill, *edits):
    for old, new in edits:
        skill = save_skill(skill, edited(skill, old, new), skill.folder.parent).on_disk
    return skill


def record(skill):
    return (skill.folder / ORIGIN_FILE).read_text()


def update_to(skill, path, *edits):
    text = POLICY
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)
    skill = read_skill(skill.folder)
    return prepare_update(skill, origins_of(skill)[0], read_source(path))


def without_salaries(skill):
    text = re.sub(r"(?m)^(\|[^|]*\|[^|]*\|)[^|]*\|$", r"\1", skill.text)
    return save_skill(skill, skill.with_text(text), skill.folder.parent).on_disk


def test_what_is_deleted_or_replaced_leaves_the_record_and_stays_out_through_updates(policy):
    skill = saved(imported(policy)[0], (f"{SECRET}\n\n", ""), ("25 days", "28 days"))
    skill = saved(skill, (re.search(r"\| Director.*\n", skill.text)[0], ""))
    for tool in ("BambooHR", "Sage"):
        assert not re.search("Leeds|Quigley|Director|154,000|25 days", record(skill))
        update = update_to(skill, policy, ("Workday", tool), ("31,000", "32,000"))
        assert not update.clashes
        expected = re.sub("Workday|BambooHR", tool, skill.body).replace("31,000", "32,000")
        skill = save_skill(skill, update.applied(), policy.parent).on_disk
        assert skill.body == expected


@pytest.mark.parametrize(
    ("mine", "theirs", "cause"),
    [
        (("25 days", "28 days"), ("25 days", "26 days"), ClashCause.BOTH_CHANGED),
        ((f"{SECRET}\n\n", ""), ("March", "April"), ClashCause.I_REMOVED),
        ((f"{SECRET}\n\n", ""), ("March, and", "April.\n\nAnd"), ClashCause.I_REMOVED),
        (("| Director | 9 | 154,000 |\n", ""), ("154,000", "160,000"), ClashCause.I_REMOVED),
    ],
)
def test_a_change_to_what_was_taken_out_clashes_and_does_not_bring_it_back(policy, mine, theirs, cause):
    skill = saved(imported(policy)[0], mine)
    update = update_to(skill, policy, theirs)
    assert {site.cause for site in update.merged.sites} == {cause}
    assert update.applied().body.split() == skill.body.split()
    assert not GAP.search(repr((update.differences, update.merged)).encode().decode("unicode_escape"))


def test_a_passage_that_both_have_removed_puts_nothing_else_in_doubt(policy):
    skill = saved(imported(policy)[0], (f"{SECRET}\n\n", ""))
    update = update_to(skill, policy, (f"{SECRET}\n\n", ""), ("first.", "first.\n\nSay who covers."))
    assert not update.clashes
    assert "Say who covers." in update.applied().body


@pytest.mark.parametrize("theirs", [("154,000", "160,000"), ("Salary", "Pay"), ("| Clerk | 2", "| Clerk | 3")])
def test_a_removed_column_stays_removed_and_no_value_in_it_can_be_guessed_alone(policy, theirs):
    skill = without_salaries(imported(policy)[0])
    assert not re.search("Salary|,000|,500", record(skill))
    assert len(set(GAP.findall(origins_of(skill)[0].baseline["SKILL.md"]))) == 2  # The header's, and one for the rest.
    update = update_to(skill, policy, theirs)
    assert not update.clashes
    assert update.applied().body.split() == skill.body.replace(*theirs).split()


def test_deleting_word_by_word_leaves_one_checksum(policy):
    words = SECRET.split()
    steps = [(" ".join(words[:n]), " ".join(words[: n - 1])) for n in range(len(words), 1, -1)]
    skill = saved(imported(policy)[0], *steps, ("\nThe\n", ""))
    assert len(GAP.findall(origins_of(skill)[0].baseline["SKILL.md"])) == 1
    assert not update_to(skill, policy, ("Workday", "Sage")).clashes


def test_undo_brings_the_words_back_into_the_record(policy):
    draft = Draft(imported(policy)[0])
    first = record(draft.skill)

    def save():
        draft.adopt(draft.skill, save_skill(draft.saved, draft.skill, policy.parent))

    draft.edit(edited(edited(draft.skill, SECRET, ""), "25", "28"))
    save()
    draft.edit(draft.skill.with_text(re.sub(r"(?m)^(\|[^|]*\|[^|]*\|)[^|]*\|$", r"\1", draft.skill.text)))
    save()
    assert not re.search("Quigley|154,000", record(draft.skill))
    draft.undo()
    draft.undo()
    save()
    assert record(draft.skill) == first


def test_after_a_stop_at_any_write_the_words_are_not_in_the_record_alone_and_an_update_merges(policy):
    skill = imported(policy)[0]
    for _ in killed_at_each_write(skill.folder, lambda: saved(skill, (f"{SECRET}\n\n", ""))):
        now = read_skill(skill.folder)
        assert "Quigley" in now.text or "Quigley" not in record(now)
        update = update_to(now, policy, ("March", "April"))
        assert ("April" in update.applied().body, bool(update.clashes)) == (
            "March" in now.body,
            "March" not in now.body,
        )


def test_a_section_with_a_reworded_heading_is_updated_where_it_has_moved(tmp_path):
    text = "# Leave\n\n## Asking\n\nAsk.\n\n## Old name\n\nCarry over 5 days of leave at the most.\n"
    (path := tmp_path / "leave.md").write_text(text)
    (leave,) = imported(path, wanted=1)
    travel = new_skill(tmp_path, "travel", body="# Travel\n")
    leave = saved(leave, ("# Old name", "# Carrying"))
    moved = moves.move(leave, outline_of(leave).sections[-1:], travel, None, TARGET)
    path.write_text(text.replace("5 days", "7 days"))
    giver, taker = (prepare_update(s, origins_of(s)[0], read_source(path)) for s in (moved.giver, moved.receiver))
    assert (giver.clashes, taker.clashes) == ([], [])
    assert ("7 days" in giver.applied().body, "7 days" in taker.applied().body) == (False, True)
    assert "Old name" not in taker.applied().body


@needs_git
def test_two_colleagues_records_merge_in_git_and_a_sync_clients_copy_goes(policy, tmp_path):
    skill = imported(policy)[0]
    first = shutil.copy(skill.folder / ORIGIN_FILE, tmp_path / "first")
    theirs = saved(read_skill(shutil.copytree(skill.folder, tmp_path / "other/leave")), ("your manager", "HR"))
    mine = saved(skill, (f"{SECRET}\n\n", ""))
    versions = [mine.folder / ORIGIN_FILE, first, theirs.folder / ORIGIN_FILE]
    assert subprocess.run(["git", "merge-file", *versions], check=False).returncode == 0
    shutil.copy(theirs.folder / ORIGIN_FILE, copy := mine.folder / ".skill-studio-source-LAPTOP.json")
    mine = saved(read_skill(mine.folder), ("your manager", "HR"))
    assert not copy.exists()
    assert not update_to(mine, policy, ("Workday", "Sage")).clashes


@needs_git
def test_a_record_in_which_git_has_marked_two_deletions_is_read_and_mended(policy, tmp_path):
    skill = imported(policy)[0]
    first = shutil.copy(skill.folder / ORIGIN_FILE, tmp_path / "first")
    theirs = saved(read_skill(shutil.copytree(skill.folder, tmp_path / "other/leave")), ("Leeds ", ""))
    mine = saved(skill, ("Zoe Quigley", "someone"))
    subprocess.run(["git", "merge-file", mine.folder / ORIGIN_FILE, first, theirs.folder / ORIGIN_FILE], check=False)
    assert "<<<<<<<" in record(mine)
    mine = saved(read_skill(mine.folder), ("Leeds ", ""))
    assert not re.search("<<<|Leeds|Quigley", record(mine))
    assert not update_to(mine, policy, ("Workday", "Sage")).clashes


@pytest.mark.parametrize("workspace", ["zquigley/skills", "shared"])
def test_the_record_does_not_name_the_user_and_the_document_is_found_in_a_colleagues_home(
    tmp_path, monkeypatch, workspace
):
    def sign_in(name):
        for variable in ("HOME", "USERPROFILE"):
            monkeypatch.setenv(variable, str(tmp_path / name))
        (tmp_path / name / "Policies").mkdir(parents=True)
        return tmp_path / name / "Policies/leave.md"

    (document := sign_in("zquigley")).write_text(POLICY)
    (skill,) = imported(document, into=tmp_path / workspace)
    assert "zquigley" not in record(skill)
    assert origins_of(skill)[0].path == str(document)
    skill = read_skill(shutil.copytree(skill.folder, tmp_path / "a/b/c/d/leave"))
    (document := sign_in("ben")).write_text(POLICY.replace("25", "26"))
    assert changed_file(skill, origins_of(skill)[0]) == document


@pytest.mark.parametrize("path", ["a.md", "a.csv"])
def test_whatever_both_edit_no_removed_word_is_kept_and_a_clean_merge_is_the_same_as_with_the_words(path):
    chance, form = random.Random(path), "{},{} {},{}\n" if path.endswith("csv") else "{} {}, {} {}.\n\n"
    base = "".join(form.format(*(f"w{line}{n}" for n in range(4))) for line in range(6))

    def changed(tag):
        text = base
        for _ in range(3):
            line = chance.randrange(1, 6)
            whole = chance.random() < 0.3
            text = re.sub(f"w{line}0.*\n+" if whole else f"w{line}{chance.randrange(1, 4)}", tag * (not whole), text)
        return text

    for _ in range(150):
        mine, theirs = changed("mine"), changed("theirs")
        stored = redacted(path, base, {path: mine})
        assert set(re.findall(r"\w+", GAP.sub("", stored))) <= set(re.findall(r"\w+", mine))
        assert redacted(path, stored, {path: base}) == base
        bases = ({path: base}, restored({path: stored}, {path: mine}, {path: theirs}))
        old, new = (merge(each, {path: mine}, {path: theirs}).files.get(path, [mine]) for each in bases)
        if not any(isinstance(piece, Clash) for piece in new):
            assert "".join(new).split() == resolved(old, attrgetter("mine")).split()


def test_a_row_deleted_from_a_table_file_leaves_the_record_and_stays_out(tmp_path):
    rows = "Name,Pay\n" + "".join(f"person{n},{1000 + n}\n" for n in range(50))
    (path := tmp_path / "pay.csv").write_text(rows)
    (skill,) = imported(path)
    without = edited(skill, "person7,1007\n", "", "references/pay.csv")
    skill = save_skill(skill, without, tmp_path).on_disk
    assert ("person7" in record(skill), "person8" in record(skill)) == (False, True)
    path.write_text(rows.replace("1008", "2008"))
    updated = prepare_update(skill, origins_of(skill)[0], read_source(path)).applied()
    assert updated.text_of("references/pay.csv") == without.text_of("references/pay.csv").replace("1008", "2008")


@pytest.mark.parametrize("title", ["Redundancy leave plan", "Redundancy leave plans 2027", ""])
def test_a_deleted_chapters_title_leaves_the_record_and_the_chapter_stays_out(tmp_path, title):
    chapter = f"## Redundancy leave plan\n\n{SECRET}\n\n"
    text = f"# Rules\n\n## Annual leave\n\nYou get 25 days of leave.\n\n{chapter}## Expenses\n\nKeep receipts.\n"
    (path := tmp_path / "rules.md").write_text(text)
    skill = next(skill for skill in imported(path, wanted=2) if "25 days" in skill.body)
    first = origins_of(skill)
    without = saved(skill, (chapter.strip(), ""))
    assert "edundancy" not in record(without)
    back = save_skill(without, without.with_text(skill.text), tmp_path).on_disk
    assert origins_of(back) == first
    without = saved(back, (chapter.strip(), ""))
    path.write_text(text.replace("25", "26").replace(chapter, f"## {title}\n\n{SECRET}\n\n" * bool(title)))
    update = prepare_update(without, origins_of(without)[0], read_source(path))
    assert (update.new_chapters, update.notes, bool(update.clashes)) == ((), (), "2027" in title)
    updated = save_skill(without, update.applied(), tmp_path).on_disk
    assert updated.body.split() == without.body.replace("25", "26").split()
    assert "edundancy" not in record(updated)


@pytest.fixture
def without_a_file(tmp_path):
    """A skill from which a chapter has been deleted that was long enough for a file, and the skill as it was."""
    long = "".join(f"Desk {number} in Leeds is given up in week {number % 9} of the move.\n\n" for number in range(500))
    text = f"# Rules\n\n## Annual leave\n\nYou get 25 days of leave.\n\n## Redundancy plan\n\n{long}"
    (tmp_path / "rules.md").write_text(text)
    (skill,) = imported(tmp_path / "rules.md", wanted=1)
    first = skill.with_files({file.path: file.read() for file in skill.files})
    shorter = skill.with_text(skill.text.partition("## Redundancy")[0]).with_files({CHAPTER: None})
    return save_skill(skill, shorter, tmp_path).on_disk, first


@pytest.mark.parametrize("edit", [("", ""), ("Desk 7 in", "Room 7 in"), ("y plan", "y plans"), ("(?s)## Red.*", "")])
def test_a_deleted_chapters_file_is_not_named_and_stays_out(without_a_file, tmp_path, edit):
    skill, path = without_a_file[0], tmp_path / "rules.md"
    assert "edundancy" not in record(skill)
    path.write_text(re.sub(*edit, path.read_text().replace("25 days", "26 days")))
    update = prepare_update(skill, origins_of(skill)[0], read_source(path))
    assert bool(update.clashes) == bool(edit[1])
    assert "\\ufdd0" not in repr((update.differences, update.merged))
    updated = save_skill(skill, update.applied(), tmp_path).on_disk
    assert updated.body.split() == skill.body.replace("25", "26").split()
    assert ("edundancy" in record(updated), list(updated.files_by_path)) == (False, [ORIGIN_FILE])


def test_a_deleted_chapters_file_can_come_back_or_be_erased(without_a_file, tmp_path):
    skill, first = without_a_file
    assert origins_of(file_erasure(History(), skill, CHAPTER).applied(skill))[0].erased == (CHAPTER,)
    back = skill.with_text(first.text).with_files({CHAPTER: first.files_by_path[CHAPTER].read()})
    assert origins_of(save_skill(skill, back, tmp_path).on_disk) == origins_of(first)
