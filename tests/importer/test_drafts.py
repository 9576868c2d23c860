import io
import zipfile

import pytest

from studio.checks import check_skill
from studio.importer.bundles import import_skills
from studio.importer.drafts import ImportPlan, add_converted, review
from studio.importer.planning import inner_sections, suggest_plan, with_moved
from studio.importer.sources import read_source
from studio.package import Package
from studio.skill.reader import read_skill
from studio.skill.source_record import ORIGIN_FILE
from studio.targets import load_target
from tests.support.commands import command
from tests.support.documents import heading, paragraph, run, saved, word_file, workbook
from tests.support.skills import tree, write_skill

TARGET = load_target("agent-builder")
FILLER = "An employee is told which form applies and who approves it. " * 10


@pytest.fixture
def source(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_source(tmp_path / name)

    return read


def chapters(*titles, paragraphs=20):
    return "".join(f"## {title}\n\n" + f"{title}: {FILLER}\n\n" * paragraphs for title in titles)


def drafts(*sources, plan=None):
    return [draft.skill for draft in review(sources, plan or suggest_plan(sources, TARGET), TARGET).drafts]


def findings(skill):
    return check_skill(Package(skill, TARGET)).findings


def test_the_handbook_and_its_workbook_become_three_zips_with_no_decision(shared, tmp_path, capsys):
    sources = [read_source(path) for path in sorted((shared / "samples").glob("*.*x"))]
    traps = {question.kind for source in sources for question in source.questions}
    assert traps == {"tracked-change", "comment", "hidden-text", "page-header", "hidden-sheet", "formula"}
    skills = import_skills(drafts(*sources), tmp_path / "people")
    assert [skill.name for skill in skills] == ["annual-leave", "parental-leave", "travel-expenses"]
    assert all("UK staff only" in skill.body for skill in skills)
    assert "3. Wait for approval (see step 2).\n\nYou may carry over 5 days." in skills[0].body
    assert "0042,NA,$45.50,15%" in skills[2].text_of("references/allowances.csv")
    kept = b"".join(tree(tmp_path / "people").values())
    assert not any(secret in kept for secret in (b"81000", b"Salar", b"HIDDEN", b"Not approved", b"10 days"))

    assert command(capsys, "export", tmp_path / "people", "--out", tmp_path / "zips").status == 0
    contents = [zipfile.ZipFile(io.BytesIO(path.read_bytes())).namelist() for path in tmp_path.glob("zips/*.zip")]
    assert sorted(contents) == [["SKILL.md"], ["SKILL.md"], ["SKILL.md", "references/allowances.csv"]]


def test_bold_lines_are_offered_as_places_to_split(source):
    bold = paragraph(run("Parental leave", "<w:b/>"))
    document = source("a.docx", word_file(heading("Annual leave"), paragraph("25 days."), bold, paragraph("1 year.")))
    whole = review([document], ImportPlan(), TARGET)
    [(place, title)] = inner_sections(whole.drafts[0].members[0])
    assert title == "Parental leave"
    first, second = drafts(document, plan=with_moved(whole.plan, [place], ""))
    assert ("1 year." in first.body, "1 year." in second.body) == (False, True)
    assert (first.name, second.name) == ("annual-leave", "parental-leave")
    assert "25 days." not in second.body


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (chapters("1. Leave", "2. Travel"), ["leave", "travel"]),
        (chapters("Leave", "Travel", paragraphs=1), ["staff-guide"]),
        (chapters("Purpose", "Scope", "Procedure"), ["staff-guide"]),
        (chapters("Introduction", paragraphs=1) + chapters("Leave", "Leave"), ["leave", "leave-2"]),
        (chapters("休暇", "出張"), ["staff-guide", "staff-guide-2"]),
    ],
)
def test_only_a_long_document_on_several_subjects_is_split_unasked(source, text, names):
    assert [skill.name for skill in drafts(source("Staff guide (final v2).md", text))] == names


def test_a_short_opening_goes_into_every_skill(source):
    skills = drafts(source("a.md", f"Acme Ltd\n\n# Handbook\n\nFor permanent staff.\n\n{chapters('Leave', 'Travel')}"))
    assert ["For permanent staff." in skill.body for skill in skills] == [True, True]


@pytest.mark.parametrize(
    "text",
    [
        chapters("Leave", "Travel", "Pay"),
        chapters(*(f"Topic {number}" for number in range(400)), paragraphs=1),
        "".join(f"Line {number}.\n\n" for number in range(3000)),
        "".join(f"第{number}条 従業員は休暇を取得できる。" * 20 + "\n\n" for number in range(30)),
    ],
    ids=["chapters", "many chapters", "no headings", "Japanese"],
)
def test_what_does_not_fit_goes_whole_into_linked_references(source, text):
    [skill] = drafts(source("a.md", text), plan=ImportPlan())
    references = [file for file in skill.files if file.path != ORIGIN_FILE]
    assert not findings(skill)
    assert 0 < len(references) <= 16
    assert all(f"({file.path})" in skill.body for file in references)
    written = {line for part in (skill.body, *(f.read_text() for f in references)) for line in part.splitlines()}
    assert {line for line in text.splitlines() if not line.startswith("#")} <= written


def test_a_table_goes_to_the_draft_that_shares_its_words_or_where_the_author_says(source):
    sources = source("a.md", chapters("Leave", "Travel")), source("Travel rates.csv", "City,Rate\nOslo,90\n")
    plan = suggest_plan(sources, TARGET)
    assert [skill.text_of("references/travel-rates.csv") for skill in drafts(*sources)] == [
        None,
        "City,Rate\nOslo,90\n",
    ]
    alone = drafts(*sources, plan=with_moved(plan, plan.groups[1].members[-1:], ""))[2]
    assert alone.name == "travel-rates"
    assert "| Oslo | 90   |" in alone.body


def test_a_workbook_of_many_sheets_fits(source):
    book = workbook(["Code", "Rate"], ["a", 1])
    for number in range(120):
        book.create_sheet(f"Office {number}").append(["Code " * 8, "Rate " * 8])
    assert not findings(drafts(source("a.xlsx", saved(book)))[0])


def test_a_skill_saved_under_another_file_name_keeps_its_name_and_description(source):
    [skill] = drafts(source("notes.md", "---\nname: leave\ndescription: Use when asked.\n---\n\nBe brief.\n"))
    assert (skill.name, skill.description) == ("leave", "Use when asked.")


def labelled(data):
    file = io.BytesIO(data)
    key = "MSIP_Label_11111111-2222-3333-4444-555555555555"
    entries = f'<property name="{key}_Enabled">true</property><property name="{key}_Name">Internal</property>'
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("docProps/custom.xml", f"<Properties>{entries}</Properties>")
    return file.getvalue()


def test_a_dropped_label_holds_back_export_until_it_is_accepted(source, tmp_path, capsys):
    [skill] = import_skills(drafts(source("a.docx", labelled(word_file(paragraph("Text."))))), tmp_path / "people")
    [finding] = findings(skill)
    assert (finding.rule, finding.severity) == ("label-dropped", "review")
    assert "“Internal”" in finding.message
    export = ("export", skill.folder, "--out", tmp_path / "zips")
    assert command(capsys, *export).status == 1
    assert command(capsys, *export, "--accept", "label-dropped").status == 0


def test_a_file_is_added_converted_without_replacing_another(source, tmp_path):
    skill = read_skill(write_skill(tmp_path, files={"references/rules.md": "Mine."}))
    added = add_converted(skill, source("Rules.docx", labelled(word_file(paragraph("25 days.")))), ImportPlan(), TARGET)
    assert added.body == f"{skill.body}\nFor Rules, read [Rules 2](references/rules-2.md).\n"
    assert (added.text_of("references/rules.md"), added.text_of("references/rules-2.md")) == (
        "Mine.",
        "# Rules\n\n25 days.\n",
    )
    assert "label-dropped" in [finding.rule for finding in findings(added)]


@pytest.mark.parametrize(
    ("name", "text", "step"),
    [
        ("a.md", "".join(f"## Rule {number}\n\n{FILLER}\n\n" for number in range(50)), "Writing the description"),
        (
            "a.csv",
            "City,Rate\n" + "".join(f"Town {number},{number}\n" for number in range(2000)),
            "Measuring the tables",
        ),
    ],
    ids=["text", "table"],
)
def test_drafting_one_long_skill_reports_its_steps(source, name, text, step):
    reports = []
    review([source(name, text)], ImportPlan(), TARGET, lambda *report: reports.append(report))
    assert len({done for doing, done, _ in reports if doing == step}) > 1
