import pytest

from studio.checks import check_skill
from studio.package import Package
from studio.skill.reader import read_skill
from studio.skill.saving import save_skill
from studio.targets import load_target
from tests.support.skills import skill_text, write_skill


def doubts(skill):
    return [f for f in check_skill(Package(skill, load_target("spec"))).findings if f.rule == "letters-guessed"]


@pytest.mark.parametrize(
    ("path", "data", "meant"),
    [
        ("r.csv", "Item,Rate\nCafé,£5\n".encode("cp1252"), "Item,Rate\nCafé,£5\n"),
        (
            "SKILL.md",
            skill_text(body="£6 in the café, ").encode() + b"\xa37\n",
            skill_text(body="£6 in the café, £7\n"),
        ),
    ],
    ids=["short", "mixed"],
)
def test_a_weak_guess_waits_for_the_author_and_can_be_put_right(tmp_path, path, data, meant):
    skill = read_skill(write_skill(tmp_path, files={path: data}))
    (doubt,) = doubts(skill)
    assert (doubt.severity, doubt.file) == ("review", path)
    saved = save_skill(skill, doubt.fixes[0].apply(skill), tmp_path).on_disk
    assert (saved.text_of(path), doubts(saved)) == (meant, [])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("£45 or €50", "cp1252"),
        ("Urlop wypoczynkowy przysługuje każdemu pracownikowi.", "cp1250"),
        ("休暇の日数", "utf-8"),
        ("", "ascii"),
    ],
)
def test_text_that_was_read_rightly_raises_nothing(tmp_path, text, encoding):
    assert doubts(read_skill(write_skill(tmp_path, files={"r.txt": text.encode(encoding)}))) == []
