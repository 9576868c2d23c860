"""An update changes only what the source has changed. Anything more would need approving and uploading for nothing."""

import pytest

from studio.importer.bundles import import_skills
from studio.importer.drafts import review
from studio.importer.planning import suggest_plan
from studio.importer.sources import read_source
from studio.importer.update import prepare_update
from studio.organise import moves
from studio.organise.sections import outline_of, with_all_parts
from studio.skill.source_record import followed_origins
from studio.targets import load_target

TARGET = load_target("agent-builder")


def chapter(title, sentences):
    return f"## {title}\n\n{f'A rule of {title.lower()} holds. ' * sentences}\n\n### {title} forms\n\nAsk first.\n\n"


def imported(path, text):
    path.write_text(text)
    sources = [read_source(path)]
    drafts = review(sources, suggest_plan(sources, TARGET, wanted=2), TARGET).drafts
    return import_skills([draft.skill for draft in drafts], path.parent / "skills")


def changed(skill, path):
    updates = (prepare_update(skill, origin, read_source(path)) for origin in followed_origins(skill))
    return [difference.path for update in updates for difference in update.differences]


LONG = "# Handbook\n\n" + "".join(
    map(chapter, ("Annual leave", "Sick leave", "Parental leave", "Travel", "Expenses"), (300, 250, 210, 330, 90))
)


def test_sections_stay_in_their_files_whichever_is_moved(tmp_path):
    skills = imported(path := tmp_path / "handbook.md", LONG)
    assert any(file.path.startswith("references/") for skill in skills for file in skill.files)
    for giver, taker in (skills, skills[::-1]):
        for section in with_all_parts(outline_of(giver).sections):
            moved = moves.move(giver, [section], taker, None, TARGET)
            assert changed(moved.giver, path) + changed(moved.receiver, path) == [], section.title


def test_chapters_that_outgrow_the_instructions_still_move_out(tmp_path):
    skills = imported(path := tmp_path / "handbook.md", LONG)
    path.write_text(LONG.replace("holds. ", "holds, and always will do so for all of us. "))
    for skill in skills:
        assert len(prepare_update(skill, followed_origins(skill)[0], read_source(path)).applied().text) < 20_000


@pytest.mark.parametrize(
    ("old", "new", "is_change"),
    [("a%40b.com", "a@b.com", False), ("Ü", "%C3%9C", False), ("a%26b", "a&b", True), ("one", "two", True)],
)
def test_an_address_that_is_only_escaped_another_way_is_the_same(tmp_path, old, new, is_change):
    text = "# Leave\n\nFill in [the form](https://example.com/open?user={}) first.\n"
    (skill,) = imported(path := tmp_path / "leave.md", text.format(old))
    path.write_text(text.format(new))
    assert bool(changed(skill, path)) is is_change
