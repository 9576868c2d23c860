import shutil
import sys
import zipfile

import pytest

from studio.skill.workspace import open_workspace
from studio.store.files import TEMPORARY_PREFIX
from tests.support.exports import export_to
from tests.support.kills import killed_at_each_write
from tests.support.skills import tree


def write_skills(folder, edition, *names):
    shutil.rmtree(folder, ignore_errors=True)
    for name in names:
        (folder / name).mkdir(parents=True)
        header = f"---\nname: {name}\ndescription: Answers questions on {name}. Use when asked about {name}.\n---\n"
        (folder / name / "SKILL.md").write_text(f"{header}\nEdition {edition}.\n")


def exported(folder):
    return {path: data for path, data in tree(folder).items() if TEMPORARY_PREFIX not in path}


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("target", ["agent-builder", "spec", "toolkit"])
def test_a_kill_at_any_write_leaves_each_file_old_or_new_and_the_next_export_finishes(tmp_path, target, is_first):
    skills, out = tmp_path / "skills", tmp_path / "out"
    out.mkdir()
    if not is_first:
        write_skills(skills, 1, "leave", "pay")
        export_to(skills, out, target)
    old = exported(out)
    write_skills(skills, 2, "leave", "travel")
    new = {}

    def export():
        export_to(skills, out, target)
        new.update(exported(out))

    for _ in killed_at_each_write(out, export):
        left = exported(out)
        for path in (old.keys() | new.keys()) - {".skill-studio-export.json"}:
            may_be_missing = sys.platform != "linux" and path.endswith("SKILL.md")
            assert left.get(path) in (old.get(path), new.get(path), *[None] * may_be_missing), path
        assert [skill.folder.parent for skill in open_workspace(tmp_path).skills] == [skills] * 2
        export_to(skills, out, target)
        assert exported(out) == new


def test_an_export_names_our_own_stale_zips_and_no_others(tmp_path):
    skills, out = tmp_path / "skills", tmp_path / "out"
    write_skills(skills, 1, "leave", "pay")
    export_to(skills, out)
    (out / "broken.zip").write_bytes(b"no zip")
    with zipfile.ZipFile(out / "colleague.zip", "w") as archive:
        archive.writestr("SKILL.md", "Theirs")
    assert not export_to(skills, out).notes
    write_skills(skills, 2, "leave", "salary")
    [note] = export_to(skills, out).notes
    assert [path.name for path in out.iterdir() if path.name in note] == ["pay.zip"]
