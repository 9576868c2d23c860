import shutil

import pytest

from studio.errors import StudioError
from studio.export import prepare_export
from studio.releases.live import load_release, record_release
from studio.review.anchors import anchor_at
from studio.review.comments import Comment, Remark
from studio.review.parts import TextPart
from studio.review.storage import add_feedback, read_feedback
from studio.review.word.copies import prepare_copy, read_copy, write_copy
from studio.skill.erasing import erase_gone_folder, words_erasure
from studio.skill.history import History
from studio.skill.ledger import LaterFormatError, ledger_of
from studio.skill.reader import read_skill
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.exports import export_to, set_details
from tests.support.feedback import leave_suggestion
from tests.support.history import erase_file, holders_of
from tests.support.kills import killed_at_each_write
from tests.support.releases import approve, edit, not_approved, release, rename, status_of, to_upload, write_agent

WORDS = "Zoë Quillfeather"


@pytest.fixture
def root(tmp_path):
    return write_agent(tmp_path / "hr")


def comment_on(folder, path, quote, text="Why?"):
    skill = read_skill(folder)
    source = skill.body if path == "SKILL.md" else skill.text_of(path)
    anchor = anchor_at(TextPart(skill.identity, path), source, source.index(quote), source.index(quote) + len(quote))
    add_feedback(ledger_of(folder), [Comment(anchor, Remark("Ann", None, text), (Remark("Bo", None, f"Re: {text}"),))])


def comments(root):
    feedback = read_feedback(ledger_of(root))
    assert feedback.problems == ()
    return [comment.remark.text for comment in feedback.comments]


def erase_words(folder, words=WORDS):
    words_erasure(read_skill(folder), words).erase_copies(History(), folder)


def test_words_go_from_all_content_and_records_and_what_is_live_must_still_be_replaced(root, tmp_path):
    edit(root / "leave/SKILL.md", "your manager", WORDS)
    (root / "leave/who.json").write_text('{"ask": "Zo\\u00eb Quillfeather"}')
    set_details(root, instructions=f"Refer people to {WORDS}.")
    approve(root, who=WORDS)
    first = release(root, note=f"For {WORDS}")
    comment_on(root / "leave", "SKILL.md", "first", f"Has {WORDS} left?")
    comment_on(root / "leave", "SKILL.md", "Zoë")
    edit(root / "leave/SKILL.md", "5 days", "6 days")
    export_to(root, tmp_path / "out")
    edit(root / "leave/SKILL.md", "6 days", "5 days")
    edit(root / "leave/SKILL.md", WORDS, "[erased]")
    (root / "leave/who.json").write_text('{\n  "ask": "[erased]"\n}')
    set_details(root, instructions="Refer people to HR.")
    (root / ".skill-studio/approvals/copy (conflicted).json").write_text(WORDS)
    erase_words(root / "leave")
    assert holders_of("Quillfeather", root) == []
    assert (to_upload(root), not_approved(root)) == ({"leave": "replace"}, {"leave": "changed"})
    assert comments(root) == ["Has [erased] left?"]
    record_release(open_workspace(root))
    old, new = (load_release(ledger_of(root), each).skills[1] for each in status_of(root).releases)
    assert (old.identity, old.text) == (first.snapshot.skills[1].identity, read_skill(root / "leave").text)
    assert (new.text, new.text_of("who.json")) == (old.text.replace("5 days", "6 days"), old.text_of("who.json"))


def test_words_go_from_a_suggestion_that_only_completes_them(root):
    edit(root / "leave/SKILL.md", "your manager", "Ann Quillfeather")
    leave_suggestion(root, "«Ann» Quillfeather", "Zoë")
    edit(root / "leave/SKILL.md", "Ann Quillfeather", "HR")
    erase_words(root / "leave")
    assert holders_of("Quillfeather", root) == []


def test_what_still_holds_the_words_keeps_its_approval(root):
    edit(root / "leave/SKILL.md", "your manager", WORDS)
    edit(root / "travel/SKILL.md", "All about", WORDS)
    set_details(root, instructions=f"Refer people to {WORDS}.")
    approve(root)
    edit(root / "leave/SKILL.md", WORDS, "HR")
    erase_words(root / "leave")
    assert (not_approved(root), status_of(root).agent.state.value) == ({"leave": "changed"}, "approved")


@pytest.mark.parametrize("words", ["2027", "agent", "builder", "who", "md", "1"])
def test_words_that_records_are_built_of_damage_none(root, words):
    approve(root)
    release(root)
    comment_on(root / "leave", "SKILL.md", "first")
    erase_words(root / "leave", words)
    assert (status_of(root).problems, to_upload(root), not_approved(root), comments(root)) == ((), {}, {}, ["Why?"])


def test_a_file_goes_in_every_edition_and_encoding_with_the_comments_on_it(root, tmp_path):
    path = root / "leave/cases.md"
    path.write_text(f"{WORDS} was away.\n", encoding="utf-16")
    approve(root)
    path.write_text(f"{WORDS} is back.\n")
    release(root)
    comment_on(root / "leave", "cases.md", "back", "Quillfeather?")
    comment_on(root / "leave", "SKILL.md", "first")
    path.write_text(f"{WORDS} has left.\n")
    export_to(root, tmp_path / "out")
    path.unlink()
    rename(root, "leave", "holiday")
    erase_file(root / "holiday", "cases.md")
    rename(root, "holiday", "leave")
    assert holders_of("Quillfeather", root) == []
    assert (to_upload(root), comments(root)) == ({"leave": "replace"}, ["Why?"])
    assert load_release(ledger_of(root), status_of(root).releases[0]).skills[1].files == ()
    export = prepare_export(open_workspace(root), load_target("agent-builder"), release=status_of(root).releases[0])
    assert export.plan(tmp_path / "back").notes == ("This lacks what has since been erased for good from leave.",)


def test_a_file_is_erased_from_an_export_that_was_never_released(root, tmp_path):
    (root / "leave/cases.md").write_text(WORDS)
    export_to(root, tmp_path / "out")
    assert holders_of("Quillfeather")
    (root / "leave/cases.md").unlink()
    erase_file(root / "leave", "cases.md")
    assert holders_of("Quillfeather", root) == []
    assert not (root / ".skill-studio").exists()


def test_a_deleted_skill_goes_but_is_still_to_be_removed_at_the_host(root):
    edit(root / "parking/SKILL.md", "# Parking", f"# Parking for {WORDS}")
    approve(root)
    release(root)
    comment_on(root / "parking", "SKILL.md", "All about", "Quillfeather?")
    rename(root, "parking", "cars")
    History().record(read_skill(root / "cars"))
    shutil.rmtree(root / "cars")
    erase_gone_folder(History(), *History().gone_folders(root))
    assert holders_of("Quillfeather", root) == []
    assert (to_upload(root), not_approved(root), comments(root)) == ({"parking": "remove"}, {}, [])
    assert len(load_release(ledger_of(root), status_of(root).releases[0]).skills) == 3


def test_words_go_from_the_names_of_an_erased_skill_and_file(root):
    rename(root, "parking", "zoe-quillfeather")
    (root / "leave/Zoe_Quillfeather case.md").write_text("Away.")
    approve(root)
    release(root)
    History().record(read_skill(root / "zoe-quillfeather"))
    shutil.rmtree(root / "zoe-quillfeather")
    erase_gone_folder(History(), *History().gone_folders(root))
    (root / "leave/Zoe_Quillfeather case.md").unlink()
    erase_file(root / "leave", "Zoe_Quillfeather case.md")
    erase_words(root / "leave")
    assert holders_of("uillfeather", root) == []
    assert to_upload(root) == {"leave": "replace", "[erased]": "remove"}


def test_a_record_of_a_later_format_is_left_and_the_author_is_told(root):
    approve(root)
    later = root / ".skill-studio/approvals/later.json"
    later.write_text(text := f'{{"format": 2, "who": "{WORDS}"}}', "utf-8")
    with pytest.raises(LaterFormatError):
        erase_words(root / "leave")
    assert later.read_text("utf-8") == text


def test_after_a_kill_nothing_is_damaged_and_erasing_again_finishes(root):
    edit(root / "leave/SKILL.md", "your manager", WORDS)
    approve(root)
    release(root)
    comment_on(root / "leave", "SKILL.md", "Zoë", WORDS)
    edit(root / "leave/SKILL.md", WORDS, "HR")
    for _ in killed_at_each_write(root, lambda: erase_words(root / "leave")):
        assert len(load_release(ledger_of(root), status_of(root).releases[0]).skills) == 4
        erase_words(root / "leave")
        assert holders_of("Quillfeather", root) == []


@pytest.mark.parametrize("what", ["words", "file", "skill"])
def test_a_review_copy_that_was_sent_is_reached_too(root, tmp_path, what):
    approve(root)
    path = root / "parking" / ("cases.md" if what == "file" else "SKILL.md")
    original = (root / "parking/SKILL.md").read_text()
    path.write_text(original.replace("# Parking", f"# Parking for {WORDS}"))
    workspace = open_workspace(root)
    write_copy(workspace, prepare_copy(workspace, load_target("agent-builder")), tmp_path / "copy.docx")
    History().record(read_skill(root / "parking"))
    if what == "words":
        path.write_text(original)
        erase_words(root / "parking")
    elif what == "file":
        path.unlink()
        erase_file(root / "parking", "cases.md")
    else:
        shutil.rmtree(root / "parking")
        erase_gone_folder(History(), *History().gone_folders(root))
    assert holders_of("Quillfeather", root) == []
    with pytest.raises(StudioError, match="erased for good"):
        read_copy(open_workspace(root), tmp_path / "copy.docx")
