import pytest

from studio.package import Package
from studio.package.content import shipped_content
from studio.skill.reader import read_skill
from studio.targets import all_targets, load_target
from tests.support.skills import skill_text, write_skill

TEXT = skill_text(body="Claim up to £45 or €50 a day.\n")


def shipped(folder):
    package = Package(read_skill(folder), load_target("agent-builder"))
    return {file.path: shipped_content(file) for file in package.files}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_ships_as_utf8_however_it_was_saved(tmp_path, encoding):
    table = "Meal,Limit\nDinner,£45 or €50\n"
    folder = write_skill(
        tmp_path, text=TEXT.replace("\n", "\r\n").encode(encoding), files={"a.csv": table.encode(encoding)}
    )
    assert shipped(folder) == {"SKILL.md": TEXT.encode(), "a.csv": table.encode()}


@pytest.mark.parametrize("spelling", ["skill.md", "SKILL.md.txt"])
def test_the_instructions_ship_under_their_proper_name(tmp_path, spelling):
    (tmp_path / spelling).write_bytes(TEXT.encode())
    assert shipped(tmp_path) == {"SKILL.md": TEXT.encode()}


def test_litter_secrets_and_tests_never_ship_and_are_listed(tmp_path):
    litter = [".git/HEAD", ".env", ".env.local", "skill-studio.yaml", ".skill-studio-tmp-1", "a/.DS_Store", "Thumbs.db"]
    litter += ["~$book.docx", "__pycache__/a.pyc", "node_modules/a/b.js", "evals/evals.json"]
    folder = write_skill(tmp_path, files=dict.fromkeys(litter, "{}") | {"all.txt": bytes(range(256))})
    assert shipped(folder) == {"SKILL.md": skill_text().encode(), "all.txt": bytes(range(256))}
    assert len(Package(read_skill(folder), load_target("spec")).left_out) == len(litter)


def test_every_target_names_its_source_and_upload_steps():
    assert all(
        target.source.startswith("https://") and target.checked and target.upload_steps for target in all_targets()
    )


def test_a_file_stays_left_out_when_its_capitals_change(tmp_path):
    skill = read_skill(write_skill(tmp_path, files={"Pay.txt": "x"})).with_left_out("pay.txt")
    assert Package(skill, load_target("spec")).companions == ()
    assert Package(skill.with_left_out("Pay.txt", False), load_target("spec")).companions == skill.files
