from pathlib import Path

import pytest

from studio.checks import check_skill
from studio.checks.coverage import uncovered_sections
from studio.importer.drafts import ImportPlan, add_converted, review
from studio.importer.recipes import with_appended
from studio.importer.sources import read_source
from studio.package import Package
from studio.skill.edits import new_header, with_field
from studio.skill.model import Skill
from studio.skill.reader import read_skill
from studio.targets import load_target
from studio.topics.descriptions import kept_in_step, topics_of, uncovered
from studio.topics.vocabulary import language_in, vocabulary_for

TARGET = load_target("agent-builder")
LEAVE = "## Annual leave\n\nYou get 25 days, and can carry five of them over.\n\n### Buying days\n\nAsk in May.\n\n"
PARENTS = "## Parental leave\n\nEach parent may stay at home for up to a year.\n\n"
PETS = "## Pet insurance\n\nWe pay half of the premium for one cat or dog.\n\n"


def imported(tmp_path, text):
    (tmp_path / "a.md").write_text(text, encoding="utf-8")
    return review([read_source(tmp_path / "a.md")], ImportPlan(), TARGET).drafts[0].skill


def described(skill, description):
    return skill.with_text(with_field(skill.text, "description", description))


def missed(skill):
    return [f for f in check_skill(Package(skill, TARGET)).findings if f.rule == "uncovered-sections"]


def test_it_names_sections_and_subsections_and_the_words_that_people_ask_with(tmp_path):
    description = imported(tmp_path, f"# Staff guide\n\n{LEAVE}{PETS}").description
    assert [w for w in ("annual leave", "buying days", "vacation", "pet insurance") if w not in description] == []


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("Die Anträge werden bei der Leitung gestellt, und sie ist für die Antwort zuständig.", "Beantwortet Fragen"),
        ("Les demandes sont faites à la direction, qui est responsable de la réponse.", "Répond aux questions"),
        ("Las solicitudes se presentan a la dirección, que es la que debe dar una respuesta.", "Responde preguntas"),
        ("Le richieste sono presentate alla direzione, che è responsabile della risposta per il mese.", "alfa: beta"),
        ("従業員は休暇を取得できる。", "alfa: beta"),
    ],
)
def test_no_english_is_added_to_another_language(tmp_path, text, opening):
    skill = imported(tmp_path, f"# Alfa\n\n## Beta\n\n{text}\n\n## Gamma\n\n" + f"{text}\n\n" * 600)
    assert skill.description.startswith(opening)
    assert "(references/gamma.md)" in skill.body
    assert not {"the", "this", "use", "for", "read", "and", "keep"} & set(skill.text.lower().split())


def test_a_table_added_to_a_task_needs_a_mention_and_the_task_s_own_headings_still_do_not(tmp_path, example):
    (tmp_path / "Parking fees.csv").write_text("Town,Fee\nLeeds,4\nYork,6\n")
    skill = read_skill(example / "annual-leave")
    [finding] = missed(add_converted(skill, read_source(tmp_path / "Parking fees.csv"), ImportPlan(), TARGET))
    assert finding.about == ("Parking fees",)


@pytest.mark.parametrize("ending", ["\\*innen", ":innen", "_innen", "/-innen", "(inn)en"])
def test_a_german_word_is_not_cut_at_its_gender_mark(tmp_path, ending):
    text = f"Die Anträge werden von den Kolleg{ending} gestellt, und die Leitung ist für die Antwort zuständig."
    assert "Kolleginnen" in imported(tmp_path, f"# Alfa\n\n## Beta\n\n{text}\n").description


@pytest.mark.parametrize("language", ["de", "fr", "es"])
def test_each_language_has_the_same_phrases_and_subjects(language):
    own, english = vocabulary_for(language), vocabulary_for("en")
    assert (own.phrases.keys(), own.subjects.keys()) == (english.phrases.keys(), english.subjects.keys())


def test_a_real_handbook_as_one_skill_is_covered_and_a_short_list_of_chapters_is_mended(shared):
    [draft] = review([read_source(shared / "real/handbook/Clef handbook.docx")], ImportPlan(), TARGET).drafts
    assert (missed(draft.skill), len(draft.skill.description) <= 1024) == ([], True)
    skill = described(draft.skill, "Use when someone asks about budgeting, code of conduct and complaint policy.")
    [finding] = missed(skill)
    assert {"Sabbatical", "Working Remotely", "Hack Weeks"} <= set(finding.about)
    assert not {"Budgeting", "Code of Conduct"} & set(finding.about)
    mended = finding.fixes[0].apply(skill)
    assert (missed(mended), mended.description.startswith(skill.description)) == ([], True)


def test_a_section_that_is_added_by_hand_is_noticed_though_it_shares_a_word():
    skill = Skill(Path("days-off"), new_header("days-off", "Use when someone asks about annual leave.") + LEAVE)
    assert missed(skill) == []
    [finding] = missed(with_appended(skill, PARENTS + PETS))
    assert finding.about == ("Parental leave", "Pet insurance")


def test_a_full_description_is_written_anew(tmp_path):
    skill = described(imported(tmp_path, f"# Guide\n\n{LEAVE}{PETS}"), "Use when asked about annual leave. " * 29)
    mended = missed(skill)[0].fixes[0].apply(skill)
    assert (missed(mended), len(mended.description) <= 1024) == ([], True)


def test_a_list_of_sections_follows_them_and_the_authors_own_words_stay(tmp_path):
    before = imported(tmp_path, f"# Guide\n\n{LEAVE}{PETS}")
    after = before.with_text(before.text.replace(PETS.strip(), PARENTS.strip()))
    description = kept_in_step(before, after).description
    assert [w in description for w in ("annual leave", "parental leave", "pet")] == [True, True, False]
    own = described(after, "Use for anything on days off or pets.")
    assert kept_in_step(before, own) == own


def test_no_public_skill_is_nagged(shared):
    skills = (read_skill(path.parent) for path in (shared / "corpus").rglob("SKILL.md"))
    assert [skill.name for skill in skills if any(uncovered_sections(Package(skill, TARGET)))] == []


def test_a_word_inside_another_is_no_reason_to_look_for_a_section():
    header = new_header("days-off", "Use when someone asks about annual leave, or how we celebrate.")
    skill = Skill(Path("days-off"), f"{header}{LEAVE}## Rates\n\nA night in Oslo costs 90.\n")
    assert [topic.title for topic in uncovered(skill, topics_of(skill), vocabulary_for("en"))] == ["Rates"]


def test_a_section_that_arrives_is_listed_though_the_list_has_one_of_its_words(tmp_path):
    before = imported(tmp_path, f"# Guide\n\n{LEAVE}{PETS}")
    after = with_appended(before, "## Buying a bicycle\n\nAsk Finance.\n")
    assert "buying a bicycle" in kept_in_step(before, after).description


def test_names_keep_their_capitals_and_vague_words_are_left_out(tmp_path):
    chat = "## Using Slack\n\nBe nice on Slack. Claims go to TriNet, and it is nice when TriNet is on Slack.\n\n"
    before = imported(tmp_path, f"# Guide\n\n{LEAVE}{chat}{PETS}")
    assert "; using Slack (including TriNet); pet insurance" in before.description
    after = before.with_text(before.text.replace(chat, ""))
    assert "Slack" not in kept_in_step(before, after).description


def test_key_words_are_listed_as_in_a_sentence_and_a_verb_in_passing_is_left_out(tmp_path):
    rule = "Your manager approves the order. Ask Acme Supplies for a tender, and give the tender to Acme Supplies. "
    skill = imported(tmp_path, f"# Ordering from Acme Supplies\n\n{rule}Your manager approves the invoice.\n")
    opening, listing = skill.description.split(". ")
    assert opening == "Answers questions about ordering from Acme Supplies"
    assert [word in listing for word in ("tender", " or ", "approves", "(")] == [True, True, False, False]


@pytest.mark.parametrize("number", ["§ 4", "§4a", "§\u00a04", "Kapitel 4:", "Art. 4 –", "Abschnitt IV"])
def test_a_german_description_has_no_clause_numbers_and_names_no_person(tmp_path, number):
    text = (
        f"# {number} Reisen\n\n## {number} Fahrtkosten\n\nDie Kosten werden mit dem Beleg erstattet."
        "\n\n## Teil der Abrechnung\n\nFragen zu der Frist beantwortet Frau Dr. Özlem Weißgerber aus der Reisestelle.\n"
    )
    skill = imported(tmp_path, text)
    assert skill.name == "reisen"
    assert all(word in skill.description for word in ("geht: Fahrtkosten", "Teil der Abrechnung", "Reisestelle"))
    assert not any(word in skill.description for word in ("4", "IV", "Frau", "Özlem", "Weißgerber"))


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("Land Tagessatz Abreisetag Übernachtung Reisekosten", "de"),
        ("Ort Verpflegung Fahrtkosten", "de"),
        ("Town Hotel Taxi Bonus", "en"),
        ("Code Budget", "en"),
    ],
)
def test_a_table_is_known_as_german_by_its_subjects(header, language):
    assert language_in(header.replace(" ", "\n"), is_table=True) == language


def test_a_german_description_has_the_nouns_that_people_ask_with(tmp_path):
    text = (
        "# Alfa\n\n## Beta\n\nParkgebühren werden in der Höhe des Rechnungsbetrags erstattet. Im Übrigen gibt es ein"
        " Tagegeld und den Jahresurlaub, auch bei Terminen mit Geschäftspartnern.\n"
    )
    description = imported(tmp_path, text).description
    assert all(word in description for word in ("Parkgebühren", "Tagegeld", "Jahresurlaub"))
    assert not any(word in description for word in ("Rechnungsbetrags", "Übrigen", "Geschäftspartnern"))
