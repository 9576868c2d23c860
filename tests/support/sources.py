from studio.importer.bundles import import_skills
from studio.importer.drafts import review
from studio.importer.planning import suggest_plan
from studio.importer.source_changes import changed_file
from studio.importer.sources import read_source
from studio.skill.source_record import usable_origins
from studio.targets import load_target

TARGET = load_target("agent-builder")


def changed_sources(skill):
    return [origin for origin in usable_origins(skill) if changed_file(skill, origin)]


def imported(*paths, other_readings=False, into=None, wanted=8):
    """A skill for each chapter."""
    sources = [read_source(path) for path in paths]
    other = frozenset(question.id for source in sources for question in source.questions if other_readings)
    drafts = review(sources, suggest_plan(sources, TARGET, other=other, wanted=wanted), TARGET).drafts
    return import_skills([draft.skill for draft in drafts], into or paths[0].parent / "skills")


def edited(skill, old, new, path="SKILL.md"):
    assert old in skill.text_of(path)
    return skill.with_text_of(path, skill.text_of(path).replace(old, new))
