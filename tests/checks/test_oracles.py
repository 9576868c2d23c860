"""Our verdicts beside those of the real provider and of skills-ref, on the corpus and on generated headers."""

import os
import random
from collections import Counter
from contextlib import suppress

import pytest
from skills_ref import validate

from studio.checks import check_skill
from studio.checks.autofix import fixed
from studio.checks.finding import Severity
from studio.errors import StudioError
from studio.package import Package
from studio.package.content import shipped_content
from studio.skill.edits import with_field, with_metadata
from studio.skill.model import Skill
from studio.skill.workspace import open_workspace
from studio.targets import all_targets, load_target
from tests.support.exports import export_to
from tests.support.findings import found
from tests.support.skills import errors, provider_skills, skill_text, write_skill
from tests.support.systems import needs_case

ROUNDS = int(os.environ.get("SKILL_STUDIO_FUZZ_ROUNDS", 500))
KEYS = ["license", "compatibility", "allowed-tools", "metadata", "version", "Name", "name", '"license"', "?", "<<", "1"]
VALUES = [
    *(
        "",
        "~",
        "null",
        "no",
        "1.10",
        "leave",
        "'leave'",
        '"le\\x61ve"',
        '"\\ud83d\\ude00"',
        '"\\U99999999"',
        "=",
        "a: b",
    ),
    *("[a, b]", "[a", "{a: b}", "[]", "{}", "&x a", "*x", "!!str a", "!x a", "!!binary YQ==", "@a", "`a", "%a", "a #1"),
    *("#1", "a # b", "“a”", "' '", "a\tb", "\ta", ">\n  leave", ">-\n  leave", "|\n  a\n  ---\n  b", "a\n  b", "a\nb"),
    *(
        "\n  a: b",
        "\n\ta: b",
        "\n  - a",
        "\n  a: [b]\n  a: c",
        "a\n...",
        "a\x85b",
        "a\u2028b",
        "\xa0",
        "a\x07",
        "2027-02-31",
    ),
    *("a" * 500, "a" * 501, "é" * 1024, "a" * 1025, ">\n  " + "a" * 1024, "a --- b", "\ufeffa", "!!null a", "'a' #1"),
]
FENCES = ["---"] * 30 + ["--- ", "---\t", "—", "----", " ---", "\n---", "# a\n---", "---\xa0", "--- # a", "...", ""]


def odd_texts(seed):
    chance = random.Random(seed)
    for _ in range(ROUNDS):
        fields = [("name", "leave"), ("description", "Use when asked")]
        fields = [(key, chance.choice(VALUES) if chance.random() < 0.25 else value) for key, value in fields]
        fields += [(chance.choice(KEYS), chance.choice(VALUES)) for _ in range(chance.randrange(3))]
        chance.shuffle(fields)
        indent = chance.choice([""] * 20 + [" "])
        lines = "".join(f"{indent}{key}{chance.choice([': '] * 20 + [':', ' : '])}{value}\n" for key, value in fields)
        ending = chance.choice(["\nWords.\n", "", "\n\n---\n\nWords.\n", "\na: b\n---\n"])
        yield f"{chance.choice(FENCES)}\n{lines}{chance.choice(FENCES)}{ending}"


def errors_in(package):
    return [finding.rule for finding in check_skill(package, [Severity.ERROR]).findings]


def shipped_to(parent, package):
    return write_skill(parent, package.name, files={file.path: shipped_content(file) for file in package.files})


def disagreements_with_the_provider(tmp_path, skills):
    packages = [Package(skill, load_target("agent-framework")) for skill in skills]
    loaded = [bool(provider_skills(shipped_to(tmp_path / str(n), package))) for n, package in enumerate(packages)]
    assert 0 < sum(loaded) < len(loaded)
    return [
        (p.skill.text[:300], errors_in(p)) for p, ok in zip(packages, loaded, strict=True) if ok == bool(errors_in(p))
    ]


@pytest.fixture(scope="module")
def corpus(shared):
    return open_workspace(shared / "corpus").skills


def test_errors_are_where_the_provider_skips_a_corpus_skill(tmp_path, corpus):
    assert disagreements_with_the_provider(tmp_path, corpus) == []


def test_errors_are_where_the_provider_skips_an_odd_header(tmp_path):
    assert disagreements_with_the_provider(tmp_path, [Skill(tmp_path / "leave", text) for text in odd_texts(1)]) == []


@pytest.mark.parametrize("names", [("a.md", "A.md"), ("a.png", "A.png"), ("b/c/a.md", "b/c/A.md")])
def test_capitals_clash_only_where_the_provider_sees_them(tmp_path, names):
    folder = write_skill(tmp_path, files=dict.fromkeys(names, "x"))
    (skill,) = open_workspace(folder).skills
    assert bool(errors_in(Package(skill, load_target("agent-framework")))) != bool(provider_skills(folder))


def test_skills_ref_differs_on_the_corpus_only_for_documented_reasons(corpus):
    for skill in corpus:
        ours, theirs = errors_in(Package(skill, load_target("spec"))), validate(skill.folder)
        assert theirs or ours in ([], ["not-text"]), skill.name
        assert ours or all("Unexpected fields" in line or "flow" in line for line in theirs), (skill.name, theirs)


def test_no_text_breaks_the_reader_the_editor_the_checks_or_the_fixes(tmp_path):
    chance = random.Random(2)
    for text in odd_texts(3):
        for _ in range(chance.randrange(3)):
            at = chance.randrange(len(text) + 1)
            text = text[:at] + chance.choice([*"\n\t:#-'\"[]{}`&*\\\0", "](../a.md)", "```\n"]) + text[at + 1 :]
        skill, target = Skill(tmp_path / "leave", text), chance.choice(all_targets())
        for finding in found(skill, target=target.id):
            assert not finding.span or 0 <= finding.span[0] <= finding.span[1] <= len(text)
            for fix in finding.fixes:
                with suppress(StudioError):
                    fix.apply(skill)
        with suppress(StudioError):
            edited = skill.with_text(with_metadata(with_field(text, "description", "a: b"), "owner", "#1"))
            assert (edited.description, edited.header.metadata["owner"].value) == ("a: b", "#1")
        assert fixed(skill, target).skill.text.count("Words.") == text.count("Words.")


def test_corpus_skills_with_errors_export_after_the_fixes_with_every_line(tmp_path, corpus):
    target = load_target("agent-builder")
    refused = [skill for skill in corpus if errors_in(Package(skill, target))]
    assert refused
    for number, skill in enumerate(refused):
        package = Package(fixed(skill, target, make_it_fit=True).skill, target)
        folder = shipped_to(tmp_path / str(number), package)
        export_to(folder, folder.parent / "out")
        lines = Counter(line for file in package.files for line in (file.read_text() or "").split("\n"))
        assert not Counter(filter(str.strip, skill.body.split("\n"))) - lines, skill.name


@pytest.mark.parametrize(
    ("parts", "we_refuse"),
    [
        ({"more": "version: 2\n"}, False),
        ({"more": "metadata: {a: b}\n"}, False),
        ({"more": "license: &a MIT\n"}, False),
        ({"more": "a: 1\na: 2\n"}, False),
        ({"description": "'a --- b'"}, False),
        ({"text": skill_text().encode("utf-8-sig")}, False),
        ({"more": "license:\n  - MIT\n"}, True),
        ({"name": "congés"}, True),
        ({"text": skill_text("' leave'")}, True),
        ({"description": "null"}, True),
        ({"text": skill_text().replace("\n---", "---")}, True),
        pytest.param({"files": {"a.md": "", "A.md": ""}}, True, marks=needs_case),
    ],
)
def test_the_documented_differences_from_skills_ref(tmp_path, parts, we_refuse):
    folder = write_skill(tmp_path, **parts)
    assert (bool(errors(folder, "spec")), bool(validate(folder))) == (we_refuse, not we_refuse)
