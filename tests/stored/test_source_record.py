import shutil
from pathlib import Path

from studio.skill.reader import read_skill
from tests.support.commands import command


def test_a_record_with_gaps_still_merges(tmp_path, capsys):
    folder = shutil.copytree(Path(__file__).parent / "source-record-3", tmp_path / "hr")
    before, document = read_skill(folder / "skills/leave").body, folder / "leave.md"
    document.write_text(document.read_text().replace("Workday", "Sage").replace("31,000", "32,000"))
    assert command(capsys, "update", folder).status == 0
    assert read_skill(folder / "skills/leave").body == before.replace("Workday", "Sage")
