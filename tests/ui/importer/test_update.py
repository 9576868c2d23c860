import pytest
from PySide6.QtWidgets import QLabel

from studio.importer.bundles import import_skills
from studio.importer.drafts import ImportPlan, review
from studio.importer.new_chapters import missed_chapters
from studio.importer.planning import suggest_plan
from studio.importer.sources import read_source
from studio.skill.source_record import ORIGIN_FILE
from studio.targets import load_target
from tests.support.documents import deleted, heading, inserted, paragraph, run, word_file
from tests.support.sources import changed_sources

NOTICE = "Handbook 2027.docx has changed"


def edition(path, days="You get 25 days.", travel="Trains only.", more=()):
    leave = heading("Leave"), paragraph(days), paragraph("Book it in the portal.")
    path.write_bytes(word_file(*leave, heading("Travel"), paragraph(travel), *more))
    return path


@pytest.fixture
def source(tmp_path):
    return edition(tmp_path / "Handbook 2027.docx")


@pytest.fixture
def app(launch, source, tmp_path):
    read = read_source(source)
    plan = ImportPlan(splits=frozenset({read.id_of("leave#1"), read.id_of("travel#1")}))
    drafts = review([read], plan, load_target("")).drafts
    import_skills([draft.skill for draft in drafts], tmp_path / "skills")
    return launch(tmp_path / "skills")


def rewrite(app, old, new):
    app.write(app.session.skill.body.replace(old, new))


def come_back(app):
    """As from Word, after saving there."""
    app.choose("about")
    app.click("OK")


def changes(app):
    return app.wait(lambda: app.field("What changed in the document").toPlainText())


def test_a_changed_source_is_noticed_and_applied_round_the_authors_edits_in_one_step(app, source):
    rewrite(app, "the portal", "Workday")
    edited = app.session.skill.text
    assert NOTICE not in app.words()
    edition(source, "You get 28 days.")
    come_back(app)
    app.click("See what changed")
    assert "You get 28 days." in changes(app)
    app.click("Apply the update")
    assert app.front is app.window  # Nothing changed in the other skill's chapter.
    assert app.session.skill.text == edited.replace("25", "28")
    assert app.wait(lambda: NOTICE not in app.words())
    app.choose("undo")
    assert app.session.skill.text == edited
    assert app.sees(NOTICE)
    app.click("Not now")
    assert NOTICE not in app.words()


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "26 days"), ("Take the document’s", "28 days")])
def test_the_author_settles_a_clash(app, source, choice, kept):
    rewrite(app, "25 days", "26 days")
    edition(source, "You get 28 days.")
    app.choose("update-from-source")
    assert app.sees("both changed 1 passage")
    app.click(choice)
    app.click("Apply the update")
    assert kept in app.session.drafts[0].skill.body


def test_a_new_tracked_change_is_asked_about_and_the_answer_carries_to_the_next_skill(app, source):
    edition(source, travel=run("Trains ") + deleted("only") + inserted("or taxis") + run("."))
    app.choose("update-from-source")
    assert app.sees("Not shown to you before")
    app.click("Accept it")
    app.click("Mark as up to date")
    assert app.sees("Update Travel from")
    assert "Trains or taxis." in changes(app)
    app.click("Apply the update")
    assert "Trains or taxis." in app.session.skill.body


def test_a_source_that_has_moved_can_be_pointed_at(app, source, tmp_path):
    source.unlink()
    app.choose("update-from-source")
    assert app.sees("The document has been moved")
    app.click("Choose the new edition")
    app.pick(edition(tmp_path / "People.docx", "You get 28 days."))
    app.click("Apply the update")
    app.click("Cancel")
    app.open("leave")
    assert "28 days" in app.session.skill.body
    edition(tmp_path / "People.docx", "You get 100 days.")
    come_back(app)
    assert app.sees("People.docx has changed")


def test_dropping_next_years_file_offers_the_update(app, tmp_path):
    app.drop(edition(tmp_path / "Handbook 2028 (final).docx", "You get 28 days."))
    app.click("Update this skill")
    assert "You get 28 days." in changes(app)


def test_long_changes_come_in_parts_and_the_last_can_be_read(app, source):
    clauses = [paragraph(f"Clause {number}. " + "Ask first. " * 40) for number in range(120)]
    source.write_bytes(word_file(heading("Leave"), *clauses, heading("Travel"), paragraph("Trains only.")))
    app.choose("update-from-source")
    assert "Clause 119" not in changes(app)
    app.field("Part of the changes").setFocus()
    app.press("End")
    assert "Clause 119" in changes(app)


def test_a_skill_with_no_source_says_so(launch, example):
    app = launch(example)
    app.choose("update-from-source")
    assert app.sees("does not follow any document")


def test_a_forgotten_source_is_no_longer_watched_or_named_in_the_folder(app, source):
    text, folder = app.session.skill.text, app.session.skill.folder
    edition(source, "You get 28 days.")
    come_back(app)
    assert app.sees(NOTICE)
    app.choose("forget-source")
    app.click("Forget Handbook 2027.docx")
    app.save()
    assert app.sees("since Travel was made")
    assert app.session.skill.text == text
    assert not any(b"Handbook 2027.docx" in path.read_bytes() for path in folder.iterdir())
    assert not (folder / ORIGIN_FILE).exists()
    app.choose("undo")
    assert app.sees("since Leave and Travel were made")


def test_a_skill_that_was_left_behind_is_named_whichever_is_open_and_at_export(app, source):
    edition(source, "You get 28 days.", "Any way you like.")
    app.choose("update-from-source")
    app.click("Apply the update")
    assert app.sees("Update Travel from")
    app.click("Cancel")
    app.open("leave")
    assert app.sees("has changed since Travel was made from it")
    app.choose("export")
    assert app.sees("has changed since Travel was made from it")
    app.click("See what changed")
    assert "Any way you like." in changes(app)


def test_importing_a_document_again_offers_only_its_new_chapter(launch, source, tmp_path):
    filler = [paragraph("Ask your manager before you book anything at all. " * 200)]
    chapters = {"Leave": [paragraph(run("Take ") + deleted("5") + inserted("10"))], "Travel": [], "Sickness": []}

    def write(count):
        parts = ([heading(title), *own, *filler] for title, own in list(chapters.items())[:count])
        source.write_bytes(word_file(*(part for chapter in parts for part in chapter)))

    write(2)
    app = launch()
    app.drop(source)
    app.click("Accept it")
    app.wait(lambda: not app.front.worker.busy)
    app.click("Create 2 skills")
    app.wait(lambda: app.window.open_workbench)
    write(3)
    app.choose("import")
    app.pick(source)
    assert app.sees("You already have 2 of these")
    assert app.buttons("Accept it")[0].isChecked()
    app.click("Create 1 skill")
    assert [draft.skill.name for draft in app.session.drafts] == ["leave", "sickness", "travel"]


def test_each_edit_is_listed_where_it_ends_up_and_one_whose_section_is_gone_is_a_clash(launch, source, tmp_path):
    import_skills([review([read_source(source)], ImportPlan(), load_target("")).drafts[0].skill], tmp_path / "one")
    app = launch(tmp_path / "one")
    rewrite(app, "the portal.\n", "the portal.\n\nAsk <b>Priya</b>.\n")
    rewrite(app, "Trains only.", "Trains or trams only.")
    source.write_bytes(
        word_file(
            heading("Annual leave"), paragraph("You get 25 days."), paragraph("Book it in the portal."), heading("Pay")
        )
    )
    app.choose("update-from-source")
    assert app.sees("the document has removed or replaced it")
    app.field("Changes").setCurrentIndex(2)
    listed = app.wait(lambda: app.field("Where your edits go").toPlainText())
    assert "Annual leave\n+\tAsk <b>Priya</b>.\nYou added this. It was under Leave." in listed
    assert "Travel\n+\tTrains or trams only.\nYou changed this. It is in a clash" in listed


@pytest.mark.parametrize("is_a_copy", [True, False])
def test_the_author_says_whether_the_earlier_file_is_still_watched(app, source, tmp_path, is_a_copy):
    app.drop(edition(tmp_path / "Handbook 2027 (1).docx", "You get 28 days."))
    app.click("Update this skill")
    box = app.wait(lambda: app.buttons("This is a copy: keep watching Handbook 2027.docx"))[0]
    if not is_a_copy:
        box.setFocus()
        app.press("Space")
    app.click("Apply the update")
    app.wait(lambda: app.front is app.window)
    app.save()
    edition(source, "You get 100 days.")
    assert [bool(changed_sources(draft.skill)) for draft in app.session.drafts] == [is_a_copy] * 2


def test_a_missing_source_is_said_to_be_and_can_be_found_again(app, source, tmp_path):
    (tmp_path / "Archive").mkdir()
    moved = source.rename(tmp_path / "Archive" / source.name)
    come_back(app)
    assert app.sees("Handbook 2027.docx cannot be found")
    app.click("Find it")
    app.pick(moved)
    assert app.sees("The document has not changed.")
    assert app.field("What is read differently")
    app.click("Mark as up to date")
    assert app.wait(lambda: "cannot be found" not in app.words())


@pytest.mark.parametrize("is_wanted", [True, False])
def test_a_new_chapter_is_offered_to_the_group_that_it_is_closest_to(launch, tmp_path, is_wanted):
    more = [heading("Sick leave"), paragraph("Ring in."), heading("Expenses"), paragraph("Keep receipts.")]
    read = read_source(source := edition(tmp_path / "Handbook 2027.docx", more=more))
    drafts = review([read], suggest_plan([read], load_target(""), wanted=2), load_target("")).drafts
    import_skills([draft.skill for draft in drafts], tmp_path / "skills")
    app = launch(tmp_path / "skills")
    edition(source, more=[*more, heading("Hotel expenses"), paragraph("Up to 90 a night.")])
    app.choose("update-from-source")
    assert app.wait(lambda: app.buttons("Add the new chapter “Hotel expenses”"))
    if not is_wanted:
        app.click("Add the new chapter")
    app.wait(lambda: not app.front.worker.busy)
    app.click("Apply the update" if is_wanted else "Mark as up to date")
    app.wait(lambda: not any(changed_sources(draft.skill) for draft in app.session.drafts))
    homes = [draft.skill.name for draft in app.session.drafts if "90 a night" in draft.skill.body]
    assert homes == ["expenses"] * is_wanted


@pytest.mark.parametrize("answer", ["at once", "later", "never"])
def test_a_new_chapter_that_joins_no_skill_is_offered_until_it_is_settled(launch, tmp_path, answer):
    more = [heading("Canteen"), paragraph("Open at noon.")]
    read = read_source(source := edition(tmp_path / "Handbook 2027.docx", more=more))
    drafts = review([read], suggest_plan([read], load_target(""), wanted=3), load_target("")).drafts
    import_skills([draft.skill for draft in drafts[:2]], tmp_path / "skills")  # The author did not want the third.
    app = launch(tmp_path / "skills")
    edition(source, more=[*more, heading("Sabbaticals"), paragraph("After five years.")])
    app.choose("update-from-source")
    assert app.sees("“Sabbaticals” is new.")
    app.click("Mark as up to date")
    assert app.sees("“Sabbaticals” is new in Handbook 2027.docx")
    if answer != "at once":
        app.click("Not now")
        app.session.open_agent("overview")
        assert app.sees("A new chapter is in no skill")
    if answer == "never":
        app.click("Leave it out")
        app.wait(lambda: "A new chapter is in no skill" not in app.words())
    else:
        app.click("Make a skill of it")
        app.click("Create 1 skill")
        app.wait(lambda: len(app.session.drafts) == 3)
    skills = [draft.skill for draft in app.session.drafts]
    assert [skill.name for skill in skills] == ["leave", *["sabbaticals"] * (answer != "never"), "travel"]
    assert missed_chapters(skills) == []


def test_an_update_opens_at_the_first_skill_that_changes_and_shows_nothing_empty(app, source):
    edition(source, travel="Trains or taxis.")
    app.choose("update-from-source")
    assert app.sees("Update Travel from")
    assert "What you decided before" not in app.words()
    app.click("Apply the update")
    app.wait(lambda: not any(changed_sources(draft.skill) for draft in app.session.drafts))


def test_a_clash_marks_the_words_in_which_its_sides_differ(app, source):
    rewrite(app, "25 days.", "26 days <i>.")
    edition(source, "You get 28 days.")
    app.choose("update-from-source")
    assert app.sees("both changed 1 passage")
    shown = "".join(label.text() for label in app.front.findChildren(QLabel))
    assert "<b><u>26</u></b>" in shown
    assert "<b><u>28</u></b>" in shown
    assert "<i>" not in shown
