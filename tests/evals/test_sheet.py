import pytest
from openpyxl import Workbook, load_workbook

from studio.errors import StudioError
from studio.evals.sheet import MOST_ROWS, SheetQuestion, read_pasted_sheet, read_sheet_file, write_sheet

PAIRS = [("How many days do I get?", "25"), ("Who approves it, and when?", "Your manager"), ("Is it paid?", "Yes")]


def laid_out(row, *above):
    return "\n".join([*above, *(row.format(n=n, q=f'"{q}"', a=a) for n, (q, a) in enumerate(PAIRS, 1))]) + "\n"


def read_text(tmp_path, text, encoding="utf-8"):
    (tmp_path / "q.csv").write_text(text, encoding=encoding)
    return read_sheet_file(tmp_path / "q.csv", ["Leave"])


def pairs(sheet):
    return [row[:2] for row in sheet.rows]


@pytest.mark.parametrize(
    "text",
    [
        laid_out("{q},{a}", "Question,Correct answer"),
        laid_out("{q},{a}"),
        laid_out("{a},{q}"),
        laid_out("{n},{q},{a}"),
        laid_out("Q{n},{a},{q},2027-01-0{n},HR"),
        laid_out("{q},{a},Leave"),
        laid_out("{q},{a}", "Soru,Cevap"),
        laid_out("{q},{a}\n,", "HR questions,", "What should the agent say?,", ",", "Query,Expected response:"),
        laid_out("{n};{q};{a};Anna {n}", "Fragen 2027;;;", "Frage Nr.;Frage;Richtige Antwort;Geprüft von"),
        laid_out("no {n},{a},{q},x", "Agent's answer,Correct answer,Question,Answer OK?"),
        laid_out(",{q},{a}\n,Q,A", ",Q,A"),
        laid_out("{q},{a}", "Question,What we tell staff"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_typed(tmp_path, text):
    assert pairs(read_text(tmp_path, text, "utf-16")) == PAIRS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (laid_out("{q},{a},Note {n} here"), "any of the columns B and C"),
        (laid_out("{q},{a},{a}!", "Question,Answer 2026,Answer 2027"), "“Answer 2026” and “Answer 2027”"),
        (laid_out("{q},{q} Really?,{a}"), "its questions in any of the columns A and B"),
        (laid_out("{a},{q}", "Question,Answer"), "has its questions under “Answer”"),
        ("Town,Rate\nYork,120\n", "has no questions"),
        ("Question,Answer\n", "has no questions"),
        ("Why?\n" * (MOST_ROWS + 100), "over 10,000 rows"),
    ],
    ids=range(7),
)
def test_an_ambiguous_sheet_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(StudioError, match=cause):
        read_text(tmp_path, text)


def test_every_sheet_of_a_workbook_is_read_and_what_is_left_out_is_said(tmp_path):
    book = Workbook()
    for row in (["Our FAQ"], ["Question", "Answer"], ["Holiday"], *PAIRS[:2], [None, "Lost"], ["Secret?", "Hidden"]):
        book.active.append(row)
    book.active.merge_cells("A1:B1")
    book.active.row_dimensions[7].hidden = True
    book.create_sheet("Read me").append(["Fill this in by Friday"])
    book.create_sheet("More").append(PAIRS[2])
    book.save(tmp_path / "q.xlsx")
    sheet = read_sheet_file(tmp_path / "q.xlsx", [])
    assert pairs(sheet) == PAIRS
    for said in ("1 hidden row", "row 3 (“Holiday”)", "row 6 (“Lost”)", "“Read me” of q.xlsx has no questions"):
        assert said in " ".join(sheet.notes)


def test_pasted_lines_are_not_cut_at_commas_or_taken_for_headings():
    lines = ["Who approves it, and when?", "Can I ask HR", "Interview questions for engineers", "Is it paid, too?"]
    assert pairs(read_pasted_sheet("\r\n".join(lines), [])) == [(line, "") for line in lines]


@pytest.mark.parametrize("name", ["q.csv", "q.xlsx"])
def test_text_stays_text_and_reads_back(tmp_path, name):
    texts = ["=1+1", "+44 20", "-5", "@home", "'=quoted", '="x"', "007", "1,5", "a;b\nc", "_x0041_", "Ünï 😀", "#N/A"]
    rows = [SheetQuestion(f"{text} why?", text, "Leave") for text in texts]
    write_sheet(tmp_path / name, rows)
    assert list(read_sheet_file(tmp_path / name, []).rows) == rows
    if name.endswith("xlsx"):
        cells = [cell for row in load_workbook(tmp_path / name).active for cell in row if cell.value]
        assert {cell.data_type for cell in cells} == {"s"}
    else:
        assert '"\'=1+1 why?","\'=1+1"' in (tmp_path / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("answers", [["0,30 €", "1.500.000 €", "Über 1.500,00 €"], ["1,500", "2,000"]])
def test_answers_keep_their_decimal_commas(tmp_path, answers):
    text = "Frage;Antwort\n" + "".join(f"Wie viel ist {n}?;{answer}\n" for n, answer in enumerate(answers))
    assert [row.answer for row in read_text(tmp_path, text, "cp1252").rows] == answers
    assert [row.answer for row in read_pasted_sheet(text.replace(";", "\t"), []).rows] == answers
