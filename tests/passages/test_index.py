from concurrent.futures import ThreadPoolExecutor

import pytest

from studio.documents.converter import as_text
from studio.package import Package
from studio.passages import index as index_module
from studio.passages.index import build_index
from studio.passages.search_model import load_encoder, vector_file
from studio.passages.words import excerpt
from studio.progress import Cancelled
from studio.skill.reader import read_skill
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.skills import write_skill

SECTIONS = {
    "Gifts": "Presents from suppliers may be kept up to a value of £1,250.",
    "Reisen": "Übernachtungskosten werden erstattet.",
    "Congé": "Le décès d’un parent donne trois jours.",
    "Отпуск": "Сотрудникам предоставляются каникулы.",
    "休暇": "有給休暇は入社半年後に十日付与されます。",
    "报销": "出差住宿费每晚不得超过五百元。",
    "वेतन": "तनख़्वाह महीने के अंत में मिलती है।",
    "급여": "월급은 매달 말일에 지급됩니다.",
}


def package(folder):
    return Package(read_skill(folder), load_target("spec"))


@pytest.fixture
def handbook(tmp_path):
    return package(write_skill(tmp_path, body="".join(f"## {title}\n\n{text}\n\n" for title, text in SECTIONS.items())))


@pytest.mark.parametrize(
    ("question", "heading"),
    [
        ("SUPPLIER", "Gifts"),
        ("1250", "Gifts"),
        ("Kosten der Ubernachtung", "Reisen"),
        ("deces", "Congé"),
        ("сотрудник", "Отпуск"),
        ("有給はいつから？", "休暇"),
        ("住宿标准是多少", "报销"),
        ("महीना", "वेतन"),
        ("월급이", "급여"),
    ],
)
def test_words_alone_work_in_any_language(handbook, question, heading):
    assert build_index([handbook]).search(question)[0].passage.heading == heading


@pytest.mark.parametrize("question", ["", " ?! ", "supine", "\ud800"])
def test_no_match_is_no_passage(handbook, question):
    assert build_index([handbook]).search(question) == build_index([]).search("gifts") == []


def test_only_what_ships_is_searched_and_a_bad_file_is_named(tmp_path):
    files = {"evals/evals.json": "quokka", "old.md": "quokka", "new.md": "quokka", "bad.docx": "not a document"}
    skill = read_skill(write_skill(tmp_path, files=files)).with_left_out("old.md")
    index = build_index([Package(skill, load_target("spec"))])
    assert [match.passage.file for match in index.search("quokka")] == ["new.md"]
    assert index.search("quokka", skill="another") == []
    assert ["bad.docx" in problem for problem in index.problems] == [True]


def test_the_search_says_where_it_stops(handbook, tmp_path, monkeypatch):
    monkeypatch.setattr(index_module, "MOST_CHARACTERS", 100)
    assert "before pay/SKILL.md" in build_index([handbook, package(write_skill(tmp_path, "pay"))]).problems[0]


def test_an_edit_costs_one_file_and_one_sentence(handbook, tmp_path, search_model):
    other, steps = package(write_skill(tmp_path, "pay")), []
    before = build_index([handbook, other]).with_meaning(load_encoder())
    vector_file().unlink()
    edited = Package(handbook.skill.with_text(handbook.skill.text.replace("1,250", "75")), handbook.target)
    after = build_index([edited, other], lambda *step: steps.append(step[0]), before)
    after = after.with_meaning(load_encoder(), lambda *step: steps.append(step[2]))
    assert steps == ["Reading leave", 1]
    assert ["£75" in index.search("gifts")[0].passage.text for index in (before, after)] == [False, True]


def test_two_threads_that_read_the_same_skill_share_the_work(handbook, search_model, monkeypatch):
    encoder, read = load_encoder(), []
    encode = encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda texts: read.extend(texts) or encode(texts))
    with ThreadPoolExecutor(2) as threads:
        indexes = list(threads.map(build_index([handbook]).with_meaning, [encoder, encoder]))
    assert all(index.has_meaning for index in indexes)
    assert len(read) == len(set(read)) >= len(SECTIONS)


def test_meaning_finds_other_words_and_other_languages(handbook, search_model):
    index = build_index([handbook]).with_meaning(load_encoder())
    questions = {
        "A vendor sent me wine. Can I accept it?": "Gifts",
        "My father died": "Congé",
        "Wann kommt der Lohn?": "वेतन급여",
    }
    for question, headings in questions.items():
        assert index.search(question)[0].passage.heading in headings


def test_the_cache_spares_the_work_holds_no_text_and_may_be_damaged(handbook, search_model):
    def cancel(*_):
        raise Cancelled

    first = build_index([handbook]).with_meaning(load_encoder()).search("wine")
    assert build_index([handbook]).with_meaning(load_encoder(), cancel).search("wine") == first
    assert b"suppliers" not in vector_file().read_bytes()
    vector_file().write_bytes(b"damaged" * 1000)
    assert build_index([handbook]).with_meaning(load_encoder()).search("wine") == first


@pytest.mark.parametrize("by_meaning", [False, True])
def test_one_rate_is_found_among_650(shared, example, request, by_meaning):
    rates = as_text("rates.xlsx", (shared / "real/handbook/Per diem rates 2025.xlsx").read_bytes())
    write_skill(example, "per-diem", files={"references/rates.md": rates})
    index = build_index([Package(skill, load_target("spec")) for skill in open_workspace(example).skills])
    index = index.with_meaning(by_meaning and request.getfixturevalue("search_model") and load_encoder())
    rows = [match.passage for match in index.search("What is the hotel limit for Seattle in July?", 3)]
    assert "Lodging Rate: $ 248" in next(row.words for row in rows if row.cells)
    assert sum(bool(match.passage.cells) for match in index.search("lodging rate", skill="per-diem")) == 1


def test_a_long_passage_is_quoted_from_the_sentence_that_fits():
    words = "Nothing here. " * 30 + "Five days carry over. " + "Nothing more. " * 30
    assert excerpt(words, "carry over", 40).startswith("… Five days carry over. Nothing more.")
    assert excerpt(f"The bonus is $300. {words}", "carry over $300", 40).startswith("The bonus is $300.")
    assert excerpt("Short.", "carry over") == "Short."
    assert excerpt("The allowance for a year is $1,200 in all.", "allowance", 32) == "The allowance for a year is…"


def test_a_word_that_is_part_of_a_towns_name_does_not_put_its_row_first(shared, tmp_path):
    sources = sorted((shared / "real/handbook").glob("*.*x"))
    files = {f"references/{n}.md": as_text(path.name, path.read_bytes()) for n, path in enumerate(sources)}
    index = build_index([package(write_skill(tmp_path, files=files))])
    assert "referral bonus" in index.search("how big is the referral bonus")[0].passage.words
    assert "Big Spring" in index.search("what is the rate in big spring")[0].passage.words


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("You can claim up to $1,200 a year for the gym.", "Perks"),
        ("You can claim for the gym within 30 days.", "Forms"),
        ("Can I claim $1,200 a year for the gym?", "Claims"),
        ("You can claim up to $999 a year for the gym.", "Claims"),
    ],
)
def test_a_pasted_answer_leads_to_the_passage_that_has_its_amount(tmp_path, text, heading):
    sections = {
        "Claims": "You can claim up to $30 a year for the gym, within 1,200 miles. Can I claim for the gym? Yes.",
        "Perks": "Employees have the opportunity to expense $1200 for fitness programs of their own choice.",
        "Forms": "Receipts must reach the office within 30 days of the purchase, or they are sent back.",
    }
    body = "".join(f"## {title}\n\n{words}\n\n" for title, words in sections.items())
    index = build_index([package(write_skill(tmp_path, body=body))])
    assert index.search(text)[0].passage.heading == "Claims"
    assert index.find(text)[0].heading == heading


@pytest.mark.parametrize("amount", ["1500 Euro", "1.500,– €", "€1,500", "1.500,00\u00a0EUR"])
def test_an_amount_is_the_same_wherever_its_currency_stands(tmp_path, amount):
    body = "## Bahn\n\nDie Reise genehmigt der Chef ab 1500 km.\n\n## Kosten\n\nDie Grenze ist 1.500,00\u00a0€.\n"
    index = build_index([package(write_skill(tmp_path, body=body))])
    assert index.find(f"Die Reise genehmigt der Chef ab {amount}.")[0].heading == "Kosten"


def test_a_questions_subject_counts_for_more_than_its_common_words(tmp_path, shared):
    name = "Clef handbook.docx"
    text = as_text(name, (shared / "real/handbook" / name).read_bytes())
    [best] = build_index([package(write_skill(tmp_path, body=text))]).find("how much vacation do I get", 1)
    assert best.heading == "Vacation and Sick Leave"
