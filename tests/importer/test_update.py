import os
from dataclasses import replace
from pathlib import Path

import pytest

from studio.errors import StudioError
from studio.importer.bundles import import_skills
from studio.importer.drafts import ImportPlan, review
from studio.importer.new_chapters import missed_chapters
from studio.importer.source_changes import changed_or_missing, find_file, missing_sources, outdated
from studio.importer.sources import read_source
from studio.importer.update import prepare_update
from studio.skill.fitter import section_at, with_parts_moved
from studio.skill.reader import read_skill
from studio.skill.saving import save_skill
from studio.skill.source_record import ORIGIN_FILE, origins_of, with_origins
from tests.support.documents import paragraph, run, saved, word_file, workbook
from tests.support.kills import killed_at_each_write
from tests.support.skills import rules
from tests.support.sources import TARGET, changed_sources, edited, imported

HANDBOOK = "# Handbook\n\n## 1. Leave\n\nAsk first.\n\nCarry over 5 days.\n\n## 2. Travel\n\nGo by train.\n"
RATES = "City,Rate\nOslo,90\nRome,70\nLima,40\n"


@pytest.fixture
def handbook(tmp_path):
    (tmp_path / "handbook.md").write_text(HANDBOOK)
    return tmp_path / "handbook.md"


def update_from(skill, path, text, origin=0):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return prepare_update(skill, origins_of(skill)[origin], read_source(path))


def test_a_change_is_noticed_after_the_skill_has_moved_and_a_new_date_alone_is_not(handbook, tmp_path):
    skill = read_skill(imported(handbook)[0].folder.rename(tmp_path / "elsewhere"))
    os.utime(handbook, (1, 1))
    assert not changed_sources(skill)
    handbook.write_text(HANDBOOK.replace("5", "6"))
    assert [origin.name for origin in changed_sources(skill)] == ["handbook.md"]
    handbook.unlink()
    assert not changed_sources(skill)


def test_an_update_shows_what_changed_and_keeps_the_edits_of_the_author(handbook):
    original = imported(handbook)[0]
    skill = edited(edited(original, "Ask first.", "Ask your manager first."), "Answers questions", "Explains")
    update = update_from(skill, handbook, HANDBOOK.replace("5 days", "10 days"))
    [difference] = update.differences
    assert difference.after == difference.before.replace("5 days", "10 days")
    assert not update.clashes
    updated = save_skill(original, update.applied(), handbook.parent).on_disk
    assert updated.text == skill.text.replace("5 days", "10 days")
    assert not changed_sources(updated)
    assert "12 days" in update_from(updated, handbook, HANDBOOK.replace("5 days", "12 days")).applied().body


def test_the_author_decides_a_clash(handbook):
    update = update_from(edited(imported(handbook)[0], "5 days", "6 days"), handbook, HANDBOOK.replace("5 d", "10 d"))
    assert update.clashes == [("SKILL.md", ("Carry over 5 days.\n", "Carry over 6 days.\n", "Carry over 10 days.\n"))]
    assert "6 days" in update.applied().body
    assert "10 days" in update.applied({0}).body


def test_a_renumbered_chapter_is_found_and_a_new_one_joins_no_skill(handbook):
    leave, travel = imported(handbook)
    edition = HANDBOOK.replace("## 2. Travel", "## 2. Sickness\n\nPhone in.\n\n## 3. Travels")
    update = update_from(leave, handbook, edition)
    assert not update.differences
    assert "Sickness" in update.notes[0].message
    assert update_from(travel, handbook, edition).applied().body.startswith("# 3. Travels\n")


def test_a_chapter_that_is_gone_is_named_and_nothing_is_emptied(handbook):
    with pytest.raises(StudioError, match="travel"):
        update_from(imported(handbook)[1], handbook, HANDBOOK.replace("Travel", "Pensions"))


def test_an_attached_table_is_updated_from_a_file_with_a_new_name(handbook, tmp_path):
    (tmp_path / "Travel 2027.csv").write_text(RATES)
    skill = imported(handbook, tmp_path / "Travel 2027.csv")[1]
    skill = edited(skill, "Oslo,90", "Oslo,95", "references/travel-2027.csv")
    updated = update_from(skill, tmp_path / "Travel 2028.csv", RATES.replace("70", "75"), origin=1).applied()
    assert [file.path for file in updated.files] == [ORIGIN_FILE, "references/travel-2028.csv"]
    assert updated.text_of("references/travel-2028.csv") == "City,Rate\nOslo,95\nRome,75\nLima,40\n"
    assert updated.body == skill.body.replace("2027", "2028")


def test_a_table_that_the_author_has_moved_is_updated_where_it_is(handbook, tmp_path):
    (tmp_path / "travel.csv").write_text(RATES)
    skill = imported(handbook, tmp_path / "travel.csv")[1]
    skill = skill.with_files({"references/travel.csv": None, "references/cities.csv": RATES.encode()})
    updated = update_from(skill, tmp_path / "travel.csv", RATES.replace("70", "75"), origin=1).applied()
    assert "Rome,75" in updated.text_of("references/cities.csv")
    assert "references/travel.csv" not in updated.files_by_path


def test_a_decision_holds_until_its_passage_changes(tmp_path):
    def edition(rule, aside):
        return word_file(paragraph(rule), paragraph(run(aside, "<w:vanish/>")))

    path = tmp_path / "policy.docx"
    path.write_bytes(edition("5 days.", "Be kind."))
    [skill] = imported(path, other_readings=True)
    assert "Be kind." in update_from(skill, path, edition("10 days.", "Be kind.")).applied().body
    lapsed = update_from(skill, path, edition("10 days.", "Pay is frozen.")).applied()
    assert "frozen" not in lapsed.text + lapsed.text_of(ORIGIN_FILE)


def test_a_sheet_that_has_since_been_hidden_is_not_replaced_by_another(handbook, tmp_path):
    book = workbook(["City", "Rate"], ["Oslo", 90], title="Travel")
    book.save(tmp_path / "a.xlsx")
    skill = imported(handbook, tmp_path / "a.xlsx")[1]
    book.create_sheet("Pay").append(["Ana", 81000])
    book["Travel"].sheet_state, book.active = "hidden", 1
    with pytest.raises(StudioError, match="no longer shows the sheet “Travel”"):
        update_from(skill, tmp_path / "a.xlsx", saved(book), origin=1)


@pytest.mark.parametrize("record", [b"{", b"[]", b'{"format": 2}', b'{"format": 1, "sources": [{}]}'])
def test_a_record_that_cannot_be_read_is_a_review_item(handbook, record):
    skill = imported(handbook)[0]
    (skill.folder / ORIGIN_FILE).write_bytes(record)
    assert rules(skill.folder, severity="review") == ["label-dropped"]
    assert not changed_sources(skill.with_files({ORIGIN_FILE: record}))


@pytest.mark.parametrize("sample", ["fitted-chapters", "fitted-runs"])
def test_a_skill_that_an_earlier_release_fitted_updates_around_edits_in_every_file(tmp_path, sample):
    """Release 0.2.0 imported each sample's handbook.md, and moved parts of it into references."""
    stored = Path(__file__).parents[1] / "stored/format-1" / sample
    skill, text = read_skill(stored / "handbook"), (stored / "handbook.md").read_text()
    assert not update_from(skill, tmp_path / "handbook.md", text).differences
    paths = list(origins_of(skill)[0].baseline)
    assert len(paths) == 3
    for path in paths:
        skill = skill.with_text_of(path, skill.text_of(path).replace("Ask desk", "Phone desk"))
    update = update_from(skill, tmp_path / "handbook.md", text.replace("x2\n", "x2 or more\n"))
    updated = update.applied()
    assert not update.clashes
    assert updated.files_by_path.keys() == skill.files_by_path.keys()
    for path in paths:
        assert updated.text_of(path) == skill.text_of(path).replace("x2\n", "x2 or more\n")


def test_a_chapter_whose_stored_key_has_its_formatting_is_found(handbook):
    skill = imported(handbook)[1]
    record = skill.text_of(ORIGIN_FILE).replace("travel#1", "____travel____#1")
    edition = HANDBOOK.replace("Travel", "____Travel____").replace("train", "bus")
    assert "Go by bus." in update_from(skill.with_text_of(ORIGIN_FILE, record), handbook, edition).applied().body


def test_a_copy_that_is_used_once_does_not_stop_the_master_from_being_watched(handbook, tmp_path):
    copy = tmp_path / "handbook with comments.md"
    skill = update_from(imported(handbook)[0], copy, HANDBOOK.replace("5", "6")).applied()
    assert not changed_sources(skill)
    handbook.write_text(HANDBOOK.replace("5", "7"))
    assert [stale.file for stale in outdated([skill])] == [handbook]
    skill = update_from(skill, handbook, handbook.read_text()).applied()
    copy.unlink()
    assert "7 days" in skill.body
    assert (changed_sources(skill), missing_sources(skill)) == ([], [])


def test_next_years_edition_takes_over_from_this_years(handbook, tmp_path):
    old = handbook.rename(tmp_path / "Handbook 2027.md")
    skill = update_from(imported(old)[0], tmp_path / "Handbook 2028.md", HANDBOOK.replace("5", "6")).applied()
    old.write_text(HANDBOOK.replace("5", "4"))
    assert not changed_sources(skill)


@pytest.mark.parametrize("path", ["C:\\Users\\Ana\\People\\handbook.md", "/home/ana/People/handbook.md"])
def test_a_source_that_an_earlier_release_recorded_is_found_beside_the_moved_skill(path):
    stored = Path(__file__).parents[1] / "stored/format-1/fitted-chapters"
    skill = read_skill(stored / "handbook")
    assert find_file(skill, replace(origins_of(skill)[0], path=path)) == stored / "handbook.md"


def test_a_section_that_the_author_has_moved_into_a_reference_is_updated_there(tmp_path):
    (path := tmp_path / "handbook.md").write_text(HANDBOOK)
    [skill] = import_skills([review([read_source(path)], ImportPlan(), TARGET).drafts[0].skill], tmp_path / "skills")
    skill = with_parts_moved(skill, [section_at(skill.body, skill.body.index("Ask first"))])
    update = update_from(skill, path, HANDBOOK.replace("5 days.", "6 days.\n\nUse them by May."))
    assert not update.clashes
    assert update.applied().text == skill.text
    assert update.applied().text_of("references/leave.md").endswith("Carry over 6 days.\n\nUse them by May.\n")


def test_a_row_of_the_authors_follows_a_table_that_grows_into_a_file_and_back(tmp_path):
    (path := tmp_path / "rates.csv").write_text(RATES)
    skill = edited(imported(path)[0], "| Rome", "| Bonn | 55 |\n| Rome")
    grown = update_from(skill, path, RATES + "".join(f"Town {number},{number}\n" for number in range(50)))
    assert not grown.clashes
    assert "Bonn" not in grown.applied().body
    assert "Oslo,90\nBonn,55\nRome,70\n" in grown.applied().text_of("references/rates.csv")
    shrunk = update_from(grown.applied(), path, RATES)
    assert not shrunk.clashes
    assert shrunk.applied().body.split() == skill.body.split()


def test_a_table_that_is_left_out_stays_so_under_its_new_name(handbook, tmp_path):
    (tmp_path / "Travel 2027.csv").write_text(RATES)
    skill = imported(handbook, tmp_path / "Travel 2027.csv")[1].with_left_out("references/travel-2027.csv")
    updated = update_from(skill, tmp_path / "Travel 2028.csv", RATES, origin=1).applied()
    assert updated.choices.left_out == {"references/travel-2028.csv"}


def test_a_file_of_the_authors_is_never_written_over(tmp_path):
    (path := tmp_path / "rates.csv").write_text(RATES)
    skill = imported(path)[0].with_files({"references/rates.csv": b"Mine\n"})
    updated = update_from(skill, path, RATES + "".join(f"Town {n},{n}\n" for n in range(50))).applied()
    assert updated.text_of("references/rates.csv") == "Mine\n"
    assert "Town 49" in updated.text_of("references/rates-2.csv")


def test_a_kill_at_any_write_leaves_no_labelled_text_without_its_label(handbook):
    skill = imported(handbook)[0]
    after = update_from(skill, handbook, HANDBOOK.replace("5 days", "secret days")).applied()
    after = with_origins(after, [replace(origins_of(after)[0], label="Confidential")])
    for _ in killed_at_each_write(skill.folder, lambda: save_skill(skill, after, skill.folder.parent)):
        left = read_skill(skill.folder)
        assert "secret" not in left.body or origins_of(left)[0].label == "Confidential"
        assert "secret" in left.body or changed_sources(left)


def test_a_kill_at_any_write_leaves_a_line_that_is_moving_in_one_file_at_least(handbook):
    skill = imported(handbook)[0]
    texts = {f"{name}.md": f"{name}\n".encode() for name in "abc"}
    before = save_skill(skill, skill.with_files(texts), skill.folder.parent).on_disk
    after = before.with_files({"a.md": b"z\n", "b.md": b"a\n", "c.md": b"b\nc\n"})
    for _ in killed_at_each_write(skill.folder, lambda: save_skill(before, after, skill.folder.parent)):
        assert {line for path in texts for line in (skill.folder / path).read_text().split()} >= set("abc")


def test_a_row_whose_neighbours_become_a_table_of_their_own_is_a_clash(tmp_path):
    hotels, leave = [["City", "Cap"], ["Leeds", 110], ["Paris", 190]], [["Staff", "Off"], ["Junior", 25], ["VP", 30]]
    (path := tmp_path / "rates.xlsx").write_bytes(saved(workbook(*hotels, *leave)))
    skill = edited(imported(path)[0], "| VP", "| Intern | 20 |\n| VP")
    update = update_from(
        edited(skill, "| Paris", "| Oslo | 200 |\n| Paris"), path, saved(workbook(*hotels, [], *leave))
    )
    assert [clash.mine.split()[1] for _, clash in update.clashes] == ["Intern"]
    assert all(update.applied().body.count(word) == 1 for word in ("Intern", "Oslo", "Junior", "Staff"))


@pytest.mark.parametrize("was", ["Taxis", "### Taxis", "**Taxis**"])
def test_text_that_becomes_a_chapter_stays_in_its_skill_and_only_there(handbook, was):
    taxis, buses = "Take one only after ten at night.", "## Buses\n\nTake one only after ten at noon.\n\n"
    handbook.write_text(HANDBOOK.replace("## 2.", f"{was}\n\n{taxis}\n\n## 2."))
    skills, edition = imported(handbook), HANDBOOK.replace("## 2.", f"## Taxis\n\n{taxis}\n\n{buses}## 2.")
    updated = [update_from(skill, handbook, edition).applied() for skill in skills]
    assert [skill.body.count(taxis) for skill in updated] == [1, 0]
    assert [list(missed.titles.values()) for missed in missed_chapters(updated)] == [["Buses"]]


def test_a_colleague_is_not_told_of_a_document_that_they_lack_or_have_an_older_copy_of(handbook, tmp_path, monkeypatch):
    skill = update_from(imported(handbook)[0], handbook, HANDBOOK.replace("5 days", "10 days")).applied()

    def told():
        return [source.file for source in changed_or_missing([skill])]

    handbook.write_text(HANDBOOK)
    os.utime(handbook, (1, 1))
    assert told() == [handbook]
    monkeypatch.setenv("SKILL_STUDIO_DATA", str(tmp_path / "colleague"))
    assert told() == []
    handbook.unlink()
    assert told() == []
    handbook.write_text(HANDBOOK.replace("5 days", "112 days"))
    assert told() == [handbook]
