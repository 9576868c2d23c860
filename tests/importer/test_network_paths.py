from dataclasses import replace
from pathlib import Path

from studio.importer.drafts import ImportPlan, review
from studio.importer.network_paths import may_look_at, note_as_chosen
from studio.importer.sources import read_source
from studio.skill.source_record import origins_of, with_origins
from studio.targets import load_target
from tests.support.sources import changed_sources


def test_only_a_share_that_the_author_has_read_from_is_looked_at():
    note_as_chosen(Path("//files/People/Handbook.docx"))
    assert may_look_at("//FILES/people/Rates.xlsx")
    assert not any(map(may_look_at, ["//files/other/a.docx", "//stranger/people/a.docx", "a.docx"]))


def test_a_record_that_names_an_unknown_share_is_not_followed(tmp_path):
    (source := tmp_path / "leave.md").write_text("# Leave\n\nTake 25 days.")
    skill = review([read_source(source)], ImportPlan(), load_target("")).drafts[0].skill
    source.write_text("# Leave\n\nTake 27 days, not 25.")
    (origin,) = origins_of(skill)
    same_file = replace(origin, path=f"//?/{source}" if source.drive else f"/{source}")  # Spelled like a share.
    assert (changed_sources(skill), changed_sources(with_origins(skill, [same_file]))) == ([origin], [])
