import pytest

from studio.skill.header import Flaw, read_header
from studio.skill.header_repairs import with_fences_repaired, with_values_repaired
from studio.skill.model import Skill
from tests.support.skills import provider_skills, skill_text, write_skill

CLEAN = skill_text(description="Leave help")


@pytest.mark.parametrize(
    ("text", "flaw"),
    [
        ("\n" + CLEAN, Flaw.TEXT_ABOVE),
        ("# from the wiki\n" + CLEAN, Flaw.TEXT_ABOVE),
        (CLEAN.replace("---\n", "--- \n"), Flaw.SPACE_AFTER_FENCE),
        (CLEAN.replace("---", "—"), Flaw.WRONG_FENCE),
        (CLEAN.replace("\n---\n", "\n–-\n") + "\n---\n\nMore.\n", Flaw.WRONG_FENCE),
    ],
)
def test_odd_fences_open_with_their_values_and_can_be_repaired(tmp_path, text, flaw):
    header = read_header(text)
    assert (header.flaws, header.value("description")) == ({flaw}, "Leave help")
    repaired = with_fences_repaired(text)
    assert not read_header(repaired).flaws
    assert provider_skills(write_skill(tmp_path, text=repaired))["leave"].frontmatter.description == "Leave help"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Leave help. Use when: asked", None),
        ('"Leave" questions', None),
        ("[Draft] leave help", None),
        ("@people answers", None),
        ("Explains policy #12 on leave", None),
        ("“Leave help”", "Leave help"),
        ("Leave help that was\nwrapped by hand", "Leave help that was wrapped by hand"),
    ],
)
def test_a_value_that_hosts_misread_is_shown_whole_and_repaired_whole(tmp_path, typed, meant):
    text = skill_text(description=typed, more="license: MIT\n")
    assert read_header(text).value("description") == (meant or typed)
    loaded = provider_skills(write_skill(tmp_path, text=with_values_repaired(text)))["leave"].frontmatter
    assert (loaded.description, loaded.license) == (meant or typed, "MIT")


def test_metadata_indented_with_a_tab_is_repaired():
    header = read_header(with_values_repaired(skill_text(more="metadata:\n\towner: HR: UK\n\tversion: 2\n")))
    assert not header.flaws
    assert {key: field.value for key, field in header.metadata.items()} == {"owner": "HR: UK", "version": "2"}


@pytest.mark.parametrize("value", ["1.10", "no", "010", "2027-02-31", "a --- b"])
def test_values_are_kept_as_typed(value):
    assert read_header(skill_text(description=value)).value("description") == value


@pytest.mark.parametrize(
    "text",
    ["Just words.\n", "# Title\n\n---\n\nNote: words\n\n---\n", "---\nname: a\nNo end.\n", "---\n- a\n---\nWords.\n"],
)
def test_without_a_readable_header_the_text_opens_whole(tmp_path, text):
    assert Skill(tmp_path, text).body == text


def test_only_a_whole_fence_line_ends_the_header(tmp_path):
    skill = Skill(tmp_path, skill_text(description=">-\n  a\n  ---\n  b", body="x\n\n---\n\ny\n"))
    assert (skill.description, skill.body) == ("a --- b", "x\n\n---\n\ny\n")


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ("x: " + "[" * 49 + "]" * 49 + "\n", ""),
        ("x: " + "[" * 50 + "]" * 50 + "\n", "50 levels"),
        (ALIAS_BOMB, "10,000 values"),
        ("x: &loop [*loop]\n", "10,000 values"),
        ("x: " + "y" * 64_000 + "\n", "64,000 characters"),
    ],
    ids=["deep", "too deep", "aliases", "loop", "long"],
)
def test_a_header_past_a_limit_is_refused_by_name(more, named):
    header = read_header(skill_text(more=more))
    assert named in header.refusal
    assert header.editable == (not named)
