import json
from dataclasses import replace

import pytest

from studio.errors import StudioError
from studio.importer.new_chapters import missed_chapters
from studio.importer.sources import read_source
from studio.importer.update import prepare_update
from studio.organise import moves
from studio.organise.sections import outline_of
from studio.skill.erasing import TextErasure, words_erasure
from studio.skill.history import History
from studio.skill.reader import read_skill
from studio.skill.saving import save_skill
from studio.skill.source_record import ORIGIN_FILE, origins_of, with_origins
from studio.skill.workspace import open_workspace
from tests.support.skills import write_skill
from tests.support.sources import TARGET, edited, imported

NAME = "Zoë Quillfeather"
TITLE = "Dismissal of ZOË QUILLFEATHER"
RULES = f"""# Rules

## Annual leave

You get 25 days of leave.

### Booking

Book in Workday.

## {TITLE}

The hearing is in March.

## Expenses

Keep receipts for 6 years.
"""


@pytest.fixture
def document(tmp_path):
    (tmp_path / "rules.md").write_text(RULES, encoding="utf-8")
    return tmp_path / "rules.md"


def skills(document):
    return open_workspace(document.parent / "skills").skills


def having(document, words):
    return next(skill for skill in skills(document) if words in skill.body)


def save(before, after):
    History().record(before)
    return save_skill(before, after, before.folder.parent).on_disk


def erase(document, skill):
    erasure = words_erasure(skill, NAME, [other for other in skills(document) if other.folder != skill.folder])
    erasure.erase_copies(History(), save(skill, erasure.applied(skill)).folder)


def holders(document):
    files = (file for file in (document.parent / "skills").rglob("*") if file.is_file())
    return [file for file in files if b"quillfeather" in file.read_bytes().lower()]


def update_all(document, *edits):
    text = document.read_text(encoding="utf-8")
    for old, new in edits:
        text = text.replace(old, new)
    document.write_text(text, encoding="utf-8")
    updates = [(s, prepare_update(s, origins_of(s)[0], read_source(document))) for s in skills(document)]
    for skill, update in updates:
        save(skill, update.applied())
    return [update for _, update in updates]


def without_its_skill(document):
    for skill in imported(document):
        if "March" in skill.body:
            skill.folder.rename(document.parent / "unticked")


@pytest.mark.parametrize("title", [TITLE, f"{TITLE} 2027", "Departure of ZOË QUILLFEATHER", "Dismissal of staff"])
def test_a_record_never_names_a_chapter_that_its_skill_lacks_and_that_chapter_stays_out(document, title):
    without_its_skill(document)
    assert holders(document) == []
    updates = update_all(document, (TITLE, title), ("25", "26"))
    assert not any(update.clashes or update.notes or update.new_chapters for update in updates)
    assert (holders(document), having(document, "26 days").body.endswith("Book in Workday.\n")) == ([], True)


@pytest.mark.parametrize(
    ("old", "new"), [("Pay 2026", "Pay 2027"), ("Anual bonus", "Annual bonus"), ("E-mail rules", "Email rules")]
)
def test_a_hidden_title_is_known_again_after_a_small_change(document, old, new):
    document.write_text(RULES.replace(TITLE, old), encoding="utf-8")
    without_its_skill(document)
    assert not any(update.differences or update.new_chapters for update in update_all(document, (old, new)))


@pytest.mark.parametrize("wanted", [2, 8])
def test_a_reworded_headings_old_words_are_erased_and_its_chapter_is_still_updated(document, wanted):
    imported(document, wanted=wanted)
    skill = having(document, "March")
    body = skill.body.replace(TITLE, "Hearings").partition("\n")[2]
    text = f"---\nname: cases\ndescription: Hearings.\n---\n\n# Cases\n{body}"
    erase(document, save(skill, moves.retitled(skill, "Cases").with_text(text)))
    assert holders(document) == []
    assert not any(update.clashes for update in update_all(document, ("March", "April")))
    assert (holders(document), having(document, "April").body.startswith("# Cases\n")) == ([], True)


@pytest.mark.parametrize("title", [TITLE, "Dismissal of Zoë"])
def test_the_heading_of_a_moved_section_is_erased_from_the_skill_that_it_left(document, title):
    document.write_text(RULES.replace(f"## {TITLE}", f"### {TITLE}"), encoding="utf-8")
    imported(document)
    giver, taker = having(document, "March"), having(document, "receipts")
    moved = moves.move(giver, outline_of(giver).sections[-1:], taker, None, TARGET)
    save(giver, moved.giver.with_text(moved.giver.text.replace(moved.giver.description, "Leave.")))
    taker = save(taker, moved.receiver.with_text(moved.receiver.text.replace(moved.receiver.description, "Costs.")))
    erase(document, save(taker, edited(taker, TITLE, "Hearings")))
    assert holders(document) == []
    update_all(document, ("March", "April"), (TITLE, title))
    assert ["April" in having(document, words).body for words in ("25 days", "receipts")] == [False, True]
    assert holders(document) == []


def test_a_title_is_erased_from_the_offer_of_a_new_chapter_and_from_an_earlier_releases_record(document):
    document.write_text(RULES.replace(f"## {TITLE}\n", ""), encoding="utf-8")
    imported(document)
    update_all(document, ("The hearing is in March.", f"## {TITLE}\n\nIt was held, and nothing came of that."))
    assert missed_chapters(skills(document))
    record = json.loads((path := having(document, "receipts").folder / ORIGIN_FILE).read_text())
    record["sources"][0]["recipe"] |= {"splits": ["annual leave#1", f"{TITLE.casefold()}#1", "expenses#1"]}
    path.write_text(json.dumps(record))
    erase(document, having(document, "25 days"))
    assert (holders(document), missed_chapters(skills(document))) == ([], [])
    update_all(document, ("6 years", "7 years"))
    assert (holders(document), any("nothing came" in skill.body for skill in skills(document))) == ([], False)


@pytest.mark.parametrize(
    ("words", "before", "after"),
    [
        (NAME, "ZOË QUILLFEATHER, zoë quillfeather", "[erased], [erased]"),
        ("Strauß", "STRAUSS, strauß@example.com", "[erased], [erased]@example.com"),
        ("May", "May and MAY may ask the Mayor", "[erased] and [erased] may ask the Mayor"),
    ],
)
def test_named_words_go_in_any_capitals_but_for_an_ordinary_word_that_is_in_use(tmp_path, words, before, after):
    skill = read_skill(write_skill(tmp_path, body="# Leave\n\nYou may ask.\n"))
    History().record(skill.with_text(f"{skill.text}\n{before}\n"))
    words_erasure(skill, words).erase_copies(History(), skill.folder)
    assert History().texts_of(skill.folder, "SKILL.md") == [f"{skill.text}\n{after}\n"]


def test_words_that_the_skill_still_has_in_other_capitals_are_pointed_out(tmp_path):
    with pytest.raises(StudioError, match="still in"):
        words_erasure(read_skill(write_skill(tmp_path, body=f"# {TITLE}\n")), NAME)


def test_a_skills_first_title_is_erased_and_an_update_keeps_its_present_one(document):
    document.write_text(RULES.replace("Annual leave", NAME).replace(TITLE, "Hearings"), encoding="utf-8")
    imported(document, wanted=2)
    skill = having(document, "25 days")
    (origin,) = origins_of(skill)
    assert origin.recipe.is_group
    skill = save(skill, with_origins(skill, [replace(origin, recipe=replace(origin.recipe, title=f"About {NAME}"))]))
    update_all(document)
    skill = having(document, "25 days")
    body = skill.body.replace(f"About {NAME}", "Cases").replace(NAME, "Leave")
    text = f"---\nname: cases\ndescription: Leave.\n---\n\n{body}"
    erase(document, save(skill, moves.retitled(skill, "Cases").with_text(text)))
    assert not any(update.clashes for update in update_all(document, ("25", "26")))
    assert (holders(document), having(document, "26 days").body) == ([], body.replace("25", "26"))


def test_a_secret_is_erased_only_as_it_is_spelled():
    assert TextErasure("password", frozenset(["WinTer"]), "REMOVED").blanked("WinTer, winter") == "REMOVED, winter"
