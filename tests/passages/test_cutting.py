from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from studio.package import Package
from studio.passages.cutting import SENTENCE_END, STRIKE, passages_in
from studio.skill.model import Skill
from studio.targets import load_target
from tests.support.documents import heading, paragraph, pdf_file, run, saved, word_file, workbook
from tests.support.skills import skill_text

RATES = "| Town | Hotel |\n|---|---|\n" + "".join(f"| Town {number} | £{number} |\n" for number in range(60))


def cut(content, path="references/a.md"):
    skill = Skill(Path("leave"), skill_text())
    skill = skill.with_text_of(path, content) if isinstance(content, str) else skill.with_files({path: content})
    package = Package(skill, load_target("spec"))
    return passages_in(package, next(file for file in package.files if file.path == path))


def test_a_passage_has_its_place_and_its_headings():
    text = skill_text(body="# Leave\n\n## Carrying *over*\n\nUp to **5 days**.\n\n## Booking\n\nAsk.\n\n# No smoking\n")
    first, second, third = cut(text, "SKILL.md")
    assert (first.skill, first.file, first.line, first.headings) == (
        "leave",
        "SKILL.md",
        10,
        ("Leave", "Carrying over"),
    )
    assert (text[slice(*first.span)], first.text, first.words) == ("Up to **5 days**.",) * 2 + ("Up to 5 days.",)
    assert (second.headings, third.words) == (("Leave", "Booking"), "No smoking")


@pytest.mark.parametrize(
    ("written", "seen"),
    [
        ("See [the form][f] &amp; `a_b` \\*.\n\n[f]: form.md", "See the form & a_b *."),
        ("> - [x] Done\n> - [ ] Not\n\n3. Three", "• ☑ Done\n• ☐ Not\n3. Three"),
        ("~~25~~ 30", f"2{STRIKE}5{STRIKE} 30"),
        ("```sh\n# run\n```\nThen.", "# run\nThen."),
        ("| Grade | Days |\n|-|-|\n| A \\| B | **25**<br>paid |\n| C | |", "Grade: A | B · Days: 25 paid\nGrade: C"),
    ],
)
def test_the_words_have_no_marks_and_keep_their_meaning(written, seen):
    assert [passage.words for passage in cut(written)] == [seen]


def test_each_row_of_a_long_table_comes_with_the_header():
    row = cut(f"## Rates\n\nPer night:\n\n{RATES}")[8]
    assert (row.text, row.words) == ("| Town | Hotel |\n| Town 7 | £7 |", "Town: Town 7 · Hotel: £7")
    assert (row.line, row.heading, row.columns, row.cells) == (14, "Rates", ("Town", "Hotel"), ("Town 7", "£7"))


def test_a_csv_file_as_excel_saves_it():
    data = 'Sätze 2027;\r\nOrt;Betrag\r\n"Köln\r\nund Bonn";1,50\r\n;\r\nMünchen;2,50'.encode("utf-8-sig")
    title, first, second = cut(data, "rates.csv")
    assert (title.text, first.words) == ("Sätze 2027;", "Ort: Köln und Bonn · Betrag: 1,50")
    assert (second.text, second.line) == ("Ort;Betrag\nMünchen;2,50", 6)


def test_office_files_and_pdfs_are_read_and_pictures_are_not():
    (word,) = cut(word_file(heading("Gifts"), paragraph(run("Keep up to £50."))), "a.docx")
    assert (word.heading, word.words, word.line, word.span) == ("Gifts", "Keep up to £50.", None, None)
    assert "Town: Leeds" in cut(saved(workbook(["Town", "Rate"], ["Leeds", 90])), "a.xlsx")[0].words
    assert "Wear a helmet." in cut(pdf_file(lambda page: page.drawString(72, 700, "Wear a helmet.")), "a.pdf")[0].words
    assert cut(b"<svg><text>Logo</text></svg>", "a.svg") == ()


PIECES = ["# H\n", "\n", "\n\n", "- ", "> ", "1. ", "```\n", "**", "| a | b |\n|-|-|\n", "|", '"', ",", "    ", RATES]
PIECES += ["A sentence of some length. " * 20, "字" * 800, "word " * 200, "😀"]


@settings(max_examples=120)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.sampled_from(["a.md", "a.csv", "a.txt"]))
def test_passages_are_short_word_for_word_and_in_order(text, path):
    passages, end = cut(text, path), 0
    for passage in passages:
        assert end <= passage.span[0]
        start, end = passage.span
        assert passage.text.endswith(text[start:end])
        assert passage.line == text.count("\n", 0, start) + 1
        assert len(passage.text) < 1500
    if path == "a.txt" or (not {"#", "|", "`"} & set(text) and path == "a.md"):
        assert sum(passage.words.count("字") for passage in passages) == text.count("字")


def test_a_german_ordinal_or_abbreviation_ends_no_sentence():
    sentences = [
        "Bis zum 15. Januar gilt die 2. Klasse, z. B. nach Frankfurt a. M. und i. S. d. § 9 Abs. 4.",
        "Dr. Groß zahlt ca. 1,5 Mio. € bzw. mehr.",
        "Es gibt max. 2.500 EUR einschl. der Steuer, vgl. Art. 12.",
        "Minibar u. Ä. werden bis 31.01. nicht erstattet.",
        "It is £12.50.",
        "20 days are the max.",
        "The limit is 15.",
        "Then comes plan B.",
        "Ask.",
    ]
    assert SENTENCE_END.split(" ".join(sentences)) == sentences
