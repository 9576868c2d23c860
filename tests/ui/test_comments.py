import docx
import pytest
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QLabel

from studio.releases.approvals import ApprovalState
from studio.releases.status import release_status
from studio.review.items import open_items
from studio.review.storage import read_feedback
from studio.skill.ledger import ledger_of
from studio.skill.source_record import usable_origins
from studio.skill.workspace import open_workspace
from studio.ui.comments.cards import CommentCard
from tests.support.feedback import commented_handbook, leave_comment, leave_suggestion
from tests.support.reviewer import Reviewer, send
from tests.support.skills import write_skill

CARRY = "Up to **5 days** can be carried over. They lapse on 31 March."


@pytest.fixture
def start(launch, example):
    def start():
        app = launch(example)
        app.wait(lambda: app.window.context.comments.items)
        app.open("annual-leave")
        return app

    return start


def cards(app, count=1):
    app.settle()
    app.wait(lambda: len(app.visible(CommentCard)) == count)
    return sorted(app.visible(CommentCard), key=lambda card: card.y())


def says(card):
    return "\n".join(label.text() for label in card.findChildren(QLabel) if label.isVisible())


def marked(box):
    return [each.cursor.selectedText() for each in box.extraSelections() if each.format.background().isOpaque()]


def stored(folder):
    return [item.line for item in open_items(open_workspace(folder))]


def select(app, words):
    at = app.editor.text.index(words)
    app.editor.select(at, at + len(words))


def edit(app):
    """A card that has just grown is laid out a moment later."""
    app.click(app.wait(lambda: [each for each in app.buttons("Edit") if each.height()])[0])


def skill_file(example):
    return example / "annual-leave/SKILL.md"


def test_with_no_comments_there_is_no_column_and_nothing_is_written(app, example):
    app.window.context.comments.reload()
    app.settle()
    assert app.workbench.write.comments.built is None
    assert not (example / ".skill-studio").exists()


def test_a_comment_is_added_answered_resolved_and_reopened_by_keyboard(app, example):
    app.open("annual-leave")
    before = skill_file(example).read_bytes()
    select(app, "carried over")
    app.press("Ctrl+Shift+C")
    app.type("Is it <b>so</b>?")
    app.fill("Your name", "Ann")
    app.press("Return")
    (card,) = cards(app)
    assert stored(example) == ["Ann, in Annual leave: “Is it <b>so</b>?”"]
    assert marked(app.editor) == ["carried over"]
    app.press("F9", "Tab", "Tab", "Return")
    app.type("Yes.\n")
    app.sees("Yes.")
    assert QApplication.focusWidget() is card
    app.press(*["Tab"] * 4, "Return")
    cards(app, 0)
    assert (stored(example), marked(app.editor), app.editor.hasFocus()) == ([], [], True)
    assert not app.workbench.write.comments.isVisible()
    app.choose("show-resolved")
    app.click("Reopen")
    app.wait(lambda: stored(example))
    assert skill_file(example).read_bytes() == before


def test_no_shortcut_takes_a_letter_that_altgr_types(app):
    """Windows reports AltGr as Ctrl with Alt."""
    keys = [key.toString() for action in app.window.findChildren(QAction) for key in action.shortcuts()]
    assert "Ctrl+Shift+C" in keys
    assert not [key for key in keys if "Ctrl+" in key and "Alt+" in key]


def test_an_author_corrects_and_deletes_their_own_remarks_and_no_others(start, example):
    leave_comment(example, "«5 days»", "Why?")
    app = start()
    assert not app.buttons("Edit")
    app.click("Reply")
    app.type("It is teh law")
    app.fill("Your name", "Ann")
    app.press("Return")
    edit(app)
    app.fill("Correction", "It is the law")
    app.press("Return")

    def remarks():
        return [[r.text for r in (c.remark, *c.answers)] for c in read_feedback(ledger_of(example)).comments]

    app.wait(lambda: "It is the law" in says(cards(app)[0]))
    assert remarks() == [["Why?", "It is the law"]]
    edit(app)
    app.click("Delete")
    app.wait(lambda: not app.buttons("Edit"))
    assert remarks() == [["Why?"]]
    select(app, "carried over")
    app.press("Ctrl+Shift+C")
    app.type("By mistake\n")
    cards(app, 2)
    edit(app)
    app.click("Delete")
    cards(app, 1)
    assert remarks() == [["Why?"]]


def test_the_export_names_what_is_still_open(start, example):
    leave_comment(example, "«5 days»", "Is it not ten?")
    leave_suggestion(example, "on «31 March»", "30 April")
    app = start()
    app.choose("export")
    app.click("Still open: 1 comment and 1 suggestion")
    assert app.sees("Legal, in Annual leave: “Is it not ten?”")
    assert app.sees("Change “31 March” to “30 April”")


def test_a_click_on_the_words_or_on_the_card_leads_to_the_other(start, example):
    leave_comment(example, "«Ask for» the", "First")
    leave_comment(example, "on «31 March»", "Second")
    app = start()
    first, second = cards(app, 2)
    select(app, "March")
    app.wait(lambda: second.property("role") == "current_comment")
    assert (
        abs(second.mapToGlobal(second.rect().topLeft()).y() - app.editor.point_of(app.editor.selection()[0]).y()) < 30
    )
    app.click(first)
    assert app.editor.text[app.editor.selection()[0] :].startswith("Ask for")


def test_next_leads_through_the_agent_the_description_a_table_and_other_skills(start, example):
    places = ["«company policy»", "«carry-over» and", "Kingdom,B,«27»", "«31 March»."]
    comments = [leave_comment(example, marked, marked.strip("«»")) for marked in places]
    app = start()
    seen = []
    for _ in comments:
        app.choose("next-comment")
        card = app.wait(lambda: isinstance(f := QApplication.focusWidget(), CommentCard) and f.isVisible() and f)
        seen.append((card.item.id, app.session.at_agent or app.session.path))
    assert seen == [
        (comments[1].id, "SKILL.md"),
        (comments[3].id, "SKILL.md"),
        (comments[2].id, "references/allowances.csv"),
        (comments[0].id, True),
    ]
    assert marked(app.field("How it should behave")) == ["company policy"]


@pytest.mark.parametrize("source", [False, True])
def test_a_comment_can_be_added_to_the_description(app, example, source):
    app.open("annual-leave")
    if source:
        app.choose("source")
        select(app, "holiday allowance")
    else:
        (box := app.workbench.write.form.description).setFocus()
        box.find("holiday allowance")
    app.choose("add-comment")
    app.type("Which?\n")
    (card,) = cards(app)
    assert (card.item.place, card.item.subject.anchor.quote) == ("Annual leave › Description", "holiday allowance")
    assert marked(app.editor if source else box) == ["holiday allowance"]


def test_a_comment_can_be_added_to_a_cell_of_a_table(app, example):
    app.open("annual-leave", "references/allowances.csv")
    app.press("Down", "Down", "Right", "Right")
    app.choose("add-comment")
    app.type("Too few\n")
    (card,) = cards(app)
    assert card.item.subject.anchor.quote == "27"
    assert list(app.workbench.write.pane.grid.painter.marks) == [(2, 2)]


def test_a_comment_survives_step_by_step_rewording_of_all_around_it(start, example):
    leave_comment(example, "on «31 March»")
    app = start()
    steps = [
        ("The holiday year runs from 1 January to 31 December.", "Years follow the calendar."),
        ("Book two weeks ahead for anything longer than three days.", "Plan early."),
        ("Up to **5 days** can be", "A week may be"),
        ("carried over. They lapse on", "kept, and must go by"),
        ("31 March", "Easter"),
    ]
    for step in steps:
        app.write(app.editor.text.replace(*step))
    app.save()
    assert marked(app.editor) == ["Easter"]
    (item,) = open_items(open_workspace(example))
    assert app.editor.text[item.spot.start : item.spot.end] == "Easter"


def test_a_comment_whose_words_are_deleted_says_so_until_undo(start, example):
    leave_comment(example, "«**5 days** can»")
    app = start()
    app.write(app.editor.text.replace(f"- {CARRY}\n", ""))
    app.sees("no longer here: “5 days can”")
    app.choose("undo")
    app.wait(lambda: marked(app.editor) == ["5 days can"])


def test_accepting_changes_only_those_words_and_undo_brings_the_suggestion_back(start, example):
    leave_suggestion(example, "Up to «**5 days**»", "**10 <i>days**")
    leave_suggestion(example, "on «31» March", "30")
    before = skill_file(example).read_text()
    app = start()
    assert "*" not in says(cards(app, 2)[0])
    app.click("Reject", 1)
    cards(app)
    app.click("Accept")
    cards(app, 0)
    app.wait(lambda: read_feedback(ledger_of(example)).accepted)
    assert skill_file(example).read_text() == before.replace("5 days", "10 <i>days")
    app.choose("undo")
    cards(app)
    app.wait(lambda: read_feedback(ledger_of(example)).waiting)
    assert skill_file(example).read_text() == before


def test_settling_the_last_suggestion_of_a_file_goes_on_to_the_next_file_and_skill(start, example):
    leave_suggestion(example, "on «31» March", "30")
    in_table = leave_suggestion(example, "Kingdom,B,«27»", "28")
    elsewhere = leave_suggestion(example, "«Hotel»", "Room")
    app = start()
    for following in (in_table, elsewhere):
        cards(app)
        app.click("Accept")
        app.wait(lambda key=following.id: [c for c in app.visible(CommentCard) if c.item.id == key and c.hasFocus()])
    assert app.session.skill.name != "annual-leave"
    app.open("annual-leave")
    app.choose("undo")
    app.wait(lambda: len(read_feedback(ledger_of(example)).waiting) == 2)


def test_settling_the_lowest_card_goes_to_the_one_above_it_and_not_into_the_text(start, example):
    comment = leave_comment(example, "**«5» days", "Is that enough?")
    leave_suggestion(example, "on «31» March", "30")
    app = start()
    cards(app, 2)[1].setFocus()
    app.press("Tab", "Return")
    app.wait(lambda: [card for card in app.visible(CommentCard) if card.item.id == comment.id and card.hasFocus()])
    assert "30 March" in app.session.text


def test_accept_all_is_one_step_across_skills_and_leaves_what_needs_a_choice(start, example):
    leave_suggestion(example, "**«5» days", "10")
    leave_suggestion(example, "**«5» days", "7", "Finance")
    leave_suggestion(example, "Kingdom,B,«27»", "28")
    leave_suggestion(example, "«Steps»", "What to do")
    leave_suggestion(example, "«Hotel»", "Room")
    app = start()
    before = [draft.skill.text_of(p) for draft in app.session.drafts for p in ("SKILL.md", *draft.skill.files_by_path)]
    app.choose("accept-all")
    app.sees("Accepted 3 suggestions. 2 others need you to choose")
    app.click("OK")
    app.wait(lambda: len(read_feedback(ledger_of(example)).accepted) == 3)
    assert "United Kingdom,B,28" in (example / "annual-leave/references/allowances.csv").read_text()
    app.sees("another suggestion for these words, from Finance")
    app.choose("undo")
    app.wait(lambda: len(read_feedback(ledger_of(example)).waiting) == 5)
    assert before == [d.skill.text_of(p) for d in app.session.drafts for p in ("SKILL.md", *d.skill.files_by_path)]


@pytest.mark.parametrize("has_begun_to_save", [False, True])
def test_an_approval_that_is_begun_during_accept_all_is_of_every_change(launch, tmp_path, has_begun_to_save):
    for number in range(6):
        write_skill(tmp_path, f"skill-{number}", files={"references/rates.md": f"Grade {number} has 5 days.\n"})
    for number in range(6):
        leave_suggestion(tmp_path, f"Grade {number} has «5» days", "10")
    app = launch(tmp_path)
    context = app.window.context
    app.wait(lambda: len(context.comments.items) == 6)
    approve = app.window.commands["approve"].trigger
    context.comments.accept(then=lambda _: has_begun_to_save and approve())
    if not has_begun_to_save:
        approve()
    app.sees("What they approved")
    app.fill("Approved by", "Legal")
    app.click("Record it")
    app.wait(lambda: not QApplication.activeModalWidget() and not context.joint.busy)
    standings = release_status(open_workspace(tmp_path), app.session.target).standings
    assert [standing.state for standing in standings.values()] == [ApprovalState.APPROVED] * 6
    assert all("10 days" in path.read_text() for path in tmp_path.glob("*/references/rates.md"))


@pytest.mark.parametrize(("choice", "days"), [("Use theirs", "10"), ("Keep mine", "6")])
def test_the_author_chooses_where_they_have_changed_the_same_words(start, example, choice, days):
    leave_suggestion(example, "**«5» days", "10")
    skill_file(example).write_text(skill_file(example).read_text().replace("5 days", "6 days"))
    app = start()
    app.sees("It said “5”.")
    app.click(choice)
    app.wait(lambda: not read_feedback(ledger_of(example)).waiting)
    assert f"Up to **{days} days** can" in skill_file(example).read_text()


def test_a_suggestion_for_the_agents_instructions_is_accepted_and_undone_there(start, example):
    leave_suggestion(example, "about «company» policy", "our")
    app = start()
    app.choose("next-comment")
    app.click("Accept")
    app.wait(lambda: read_feedback(ledger_of(example)).accepted)
    assert "about our policy" in open_workspace(example).settings.agent.instructions
    app.choose("undo")
    app.wait(lambda: read_feedback(ledger_of(example)).waiting)
    assert "about company policy" in open_workspace(example).settings.agent.instructions


def reviewed(example, name, marked, new, comment=""):
    reviewer = Reviewer(example.parent / "copy.docx", name)
    if comment:
        reviewer.comment("Only a manager can", comment)
    reviewer.type(marked, new)
    return reviewer.save()


def test_dropped_copies_are_taken_back_together_and_the_first_suggestion_is_shown(launch, example):
    send(example)
    copies = reviewed(example, "Dana", "«£190»", "£200", "<h1>Who?"), reviewed(example, "Finance", "«£190»", "£195")
    (broken := example.parent / "broken.docx").write_bytes(b"not a document")
    app = launch(example)
    app.drop(*copies, broken)
    app.sees("Dana.docx has 1 new suggestion and 1 new comment from Dana.\n\nFinance.docx has 1 new suggestion from")
    assert "broken.docx is damaged" in app.words()
    assert "For 2 of them" in app.words()
    app.click("Show the first")
    assert {card.item.gist for card in cards(app, 2)} == {"Change “190” to “200”", "Change “190” to “195”"}
    assert (app.session.path, len(app.session.drafts)) == ("references/limits.md", 3)
    app.choose("take-back")
    app.pick(copies[0])
    app.sees("Dana.docx has nothing new.")


@pytest.mark.parametrize("is_open", [False, True])
def test_a_copy_of_another_agent_is_imported_only_on_purpose(launch, example, tmp_path, is_open):
    copy = send(example)
    app = launch(write_skill(tmp_path / "other").parent if is_open else None)
    app.choose("import")
    app.pick(copy)
    app.sees("is a review copy")
    app.click("Import")
    app.sees("Make skills from copy.docx")


@pytest.mark.parametrize("way", ["Make new skills", "Add it converted"])
def test_an_imported_documents_comments_can_be_kept(app, example, tmp_path, way):
    app.drop(commented_handbook(tmp_path))
    app.click(way)
    app.click("Keep 4 comments")
    app.click("Create" if "new" in way else "Add it")
    app.wait(lambda: len(app.window.context.comments.open) == 4)
    assert {item.subject.anchor.quote for item in app.window.context.comments.open} == {"5 days", "25", "Expenses", ""}
    document = docx.Document(path := tmp_path / "Handbook.docx")
    document.add_comment(document.add_paragraph().add_run("Buses need no reason."), "Says who?", "Eli")
    document.save(path)
    app.session.open(next(draft for draft in app.session.drafts if usable_origins(draft.skill)))
    app.choose("update-from-source")
    app.click("Apply the update")
    app.wait(lambda: len(app.window.context.comments.open) == 5)


def test_a_comment_in_a_long_table_on_the_page_is_scrolled_to_and_marked(launch, tmp_path):
    rows = "".join(f"| Town {n} 🏨 | {100 + n} |\n" for n in range(400))
    root = write_skill(tmp_path / "hr", body=f"Rates.\n\n| Where | Rate |\n|---|---|\n{rows}\nThe end.\n").parent
    leave_suggestion(root, "Town 300 🏨 | «400»", "450")
    app = launch(root)
    app.wait(lambda: app.window.context.comments.items)
    app.choose("next-comment")
    (grid,), (card,) = app.editor.grids, cards(app)
    assert grid.painter.marks[301, 1] == ((0, 3, "found-struck"),)
    assert 0 <= grid.rowViewportPosition(301) < grid.height()
    assert card.hasFocus()
    app.click("Accept")
    app.wait(lambda: "| Town 300 🏨 | 450 |" in app.session.skill.body)


def test_a_change_that_was_made_meanwhile_is_settled_as_it_comes_back(launch, example):
    send(example)
    skill_file(example).write_text(skill_file(example).read_text().replace("31 March", "30 March"))
    app = launch(example)
    app.drop(reviewed(example, "Dana", "on «31» March", "30"))
    app.sees("Your text already has 1 such change.")
    assert len(read_feedback(ledger_of(example)).accepted) == 1


def test_cutting_words_that_another_skill_also_has_does_not_move_their_comment_for_good(launch, tmp_path):
    shared = "Ask the People team whenever you are in any doubt.\n\n"
    write_skill(tmp_path / "hr", "parking", body=f"Park at the back.\n\n{shared}Bikes go in the shed.\n")
    write_skill(tmp_path / "hr", "leave", body=(body := f"You get 25 days.\n\n{shared}Book early.\n"))
    leave_comment(tmp_path / "hr", "the «People team»")
    app = launch(tmp_path / "hr")
    app.wait(lambda: app.window.context.comments.items)
    app.open("leave")
    app.write(body.replace(shared, ""))
    app.choose("undo")
    app.save()
    assert stored(tmp_path / "hr") == ["Legal, in Leave: “Why?”"]


def test_a_suggestion_in_a_wide_table_shows_its_cell(launch, tmp_path):
    table = f"{'Destination,' * 12}Rate\n{'Birmingham,' * 12}126\n"
    root = write_skill(tmp_path / "hr", body="See [it](references/a.csv).\n", files={"references/a.csv": table}).parent
    leave_suggestion(root, "«126»", "129")
    app = launch(root)
    app.wait(lambda: app.window.context.comments.items)
    app.choose("next-comment")
    cards(app)
    grid = app.field("Table")
    assert grid.viewport().rect().contains(grid.visualRect(grid.model().index(1, 12)).center())
