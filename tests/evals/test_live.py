import csv
import json
from pathlib import Path

import pytest

from studio.evals.cases import Case
from studio.evals.correct_answers import with_correct_answer
from studio.evals.exchange import finder_for
from studio.evals.grounds import excerpt_for
from studio.evals.live_grading import grade
from studio.evals.live_replies import LiveReply, is_column, spoken_words, why_unanswered
from studio.evals.live_results import LiveGrader
from studio.evals.live_runs import LiveAgent
from studio.evals.outcomes import Outcome
from studio.evals.rows import AgentQuestion
from studio.releases.live import record_release
from studio.skill.erasing import file_erasure, words_erasure
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.commands import command
from tests.support.evals import always, verdict, write_policies, write_tests
from tests.support.exports import export_to
from tests.support.releases import edit, release, rename

RIGHT, WRONG, OPEN, NONE = Outcome.PASS, Outcome.FAIL, Outcome.UNSURE, Outcome.NOT_MEASURED
HOLIDAY, HOTEL, WHO = (
    "How much holiday do I get?",
    "What’s the hotel limit in London?",
    "Who do I ask about a sabbatical?",
)
COLUMNS = ["conversationId", "question", "expectedResponse", "actualResponse", "testMethodType_1", "result_1"]


def write_cases(folder, pairs):
    write_tests(folder, cases=[{"prompt": question, "expected_output": answer} for question, answer in pairs])


@pytest.fixture
def root(tmp_path):
    root = write_policies(tmp_path / "office")
    write_cases(root / "leave", [(HOLIDAY, "25 days"), (WHO, "Priya")])
    write_cases(root / "travel", [(HOTEL, "£180 per night")])
    return root


def agent_of(root):
    agent = LiveAgent(open_workspace(root), load_target("agent-builder"))
    agent.history.follow(agent.workspace.skills)
    return agent


def results(root):
    agent = agent_of(root)
    graded = LiveGrader(finder_for(agent.workspace.ticked, agent.target)).results(agent)
    return {row.question: result for row, result in graded.items()}


def outcomes(root):
    return {question: result.outcome for question, result in results(root).items()}


@pytest.mark.parametrize(
    ("correct", "answer", "outcome"),
    [
        ("12 weeks", "You get **twelve weeks** of paid leave[^1^]. Take it within 1 year.", RIGHT),
        ("12 weeks", "You get 12 days.", WRONG),
        ("12 weeks", "You get 8 weeks [12].\n\n[12]: cite:12 'Leave'", WRONG),
        ("12 weeks", "I could not find that.", WRONG),
        ("12 weeks", "About 3 months.", OPEN),
        ("12 weeks", "You do not get 12 weeks.", OPEN),
        ("12 weeks", "You get 6 weeks. A sabbatical is 12 weeks.", OPEN),
        ("3 days", "You get 5 days.³\n\nSources:\n3. Handbook", WRONG),
        ("2 days", "1. Ask first.\n2. Take the days off \ue200cite\ue202turn2search2\ue201", WRONG),
        ("15 days", "It is 15¹ days of leave2. 【3†source】", RIGHT),
        ("3 weeks (15 days)", "- **15 working days** a year", RIGHT),
        ("3 weeks (15 days)", "3 weeks (20 days)", OPEN),
        ("3 weeks (15 days)", "You get 20 days.", WRONG),
        ("85% for staff and 50% for dependents", "Staff get 85%, and dependents 50%.", RIGHT),
        ("85% for staff and 50% for dependents", "We pay 50% for staff and 85% for dependents.", OPEN),
        ("$126", "Meals are $126. The rule is $80.", OPEN),
        ("Up to 5 days", "You cannot keep more than 5 days.", RIGHT),
        ("Up to 5 days", "At least 5 days.", OPEN),
        ("$10 per day", "$10 a month.", OPEN),
        ("$ 126", "| Place | Rate |\n|---|---|\n| Birmingham | $126.00 |", RIGHT),
        ("$126", "£126", WRONG),
        ("0,30 €", "Es gibt 30 Cent je Kilometer.", RIGHT),
        ("30 Cent", "Es gibt 0,30 € je Kilometer, höchstens 130 €.", RIGHT),
        ("£0.45", "45p a mile", RIGHT),
        ("0,30 €", "38 Cent", WRONG),
        ("30 Cent", "30 €", WRONG),
        ("0,30 €", "30p", OPEN),
        ("45-50 hours", "45 to 50 hours", RIGHT),
        ("45-50 hours", "40-45 hours", WRONG),
        ("5 days, with your manager’s approval", "5 days.", OPEN),
        ("No", "Yes, you can.", WRONG),
        ("No", "**No**, you cannot.", RIGHT),
        ("No", "No more than once.", OPEN),
        ("Priya", "Ask Priya.", RIGHT),
        ("Priya", "Do not ask Priya.", OPEN),
        ("The founder you report to", "Your manager.", OPEN),
        ("25 Tage", "Sie haben 30 Urlaubstage.", WRONG),
    ],
)
def test_only_figures_and_words_decide(correct, answer, outcome):
    case = with_correct_answer(Case(""), "What is the rule?", correct)
    assert grade(AgentQuestion(Path(), case.prompt, correct, case), spoken_words(answer)).outcome is outcome


def test_a_table_is_read_as_words_and_a_bare_code_as_an_error():
    assert spoken_words("| Place | Rate |\n|:--|--:|\n| Bath | £90 |") == "Place · Rate\nBath · £90"
    assert why_unanswered("GenAIToolPlannerRateLimitReached")
    assert not why_unanswered("SharePoint.")


def test_the_quoted_passage_reaches_the_figure(root):
    edit(root / "leave/SKILL.md", "Staff get 25 days", f"Staff, {'wherever they work, ' * 15}get 25 days")
    agent_of(root).keep([LiveReply(HOLIDAY, "20 days")])
    assert "25 days" in excerpt_for(agent_of(root).rows()[0], results(root)[HOLIDAY].passage, 100)


def test_the_passage_is_the_rule_and_not_an_example_of_it(root):
    example = "Holiday is not paid out. For instance, if you get 25 days of holiday and take less holiday, it lapses."
    edit(root / "leave/SKILL.md", "## Holiday", f"## Unused holiday\n\n{example}\n\n## Holiday")
    agent_of(root).keep([LiveReply(HOLIDAY, "20 days")])
    assert "Staff get 25 days" in results(root)[HOLIDAY].passage.words


def test_a_test_set_keeps_within_its_limits_and_says_what_it_leaves_out(root, tmp_path, capsys):
    odd = [
        ("=1+1?", '@"two"'),
        ("😀" * 501, ""),
        ("Is 4539 1488 0343 6467 our card?", ""),
        ("Card?", "4539 1488 0343 6467"),
    ]
    write_cases(root / "leave", [*odd, *((f"Question {n}?", "Yes") for n in range(100))])
    ran = command(capsys, "questions", root, "--out", tmp_path / "set.csv", "--format", "copilot-studio")
    texts = [(tmp_path / name).read_text("utf-8-sig") for name in ("set.csv", "set-2.csv")]
    first, second = (list(csv.reader(text.splitlines())) for text in texts)
    assert first[:3] == [["question", "expectedResponse"], ["'=1+1?", '\'@"two"'], ["Card?", ""]]
    assert (len(first), len(second), second[0]) == (101, 4, first[0])
    assert "set-2.csv" in ran.out
    assert "Evaluate" in ran.out
    assert "1,000 characters" in ran.err
    assert ran.err.count("card number") == 2
    assert "6467" not in "".join([*texts, ran.err])
    (tmp_path / "set-2.csv").write_text("Mine")
    assert command(capsys, "questions", root, "--out", tmp_path / "set.csv", "--format", "copilot-studio").status == 2
    assert (tmp_path / "set-2.csv").read_text() == "Mine"


@pytest.mark.parametrize("place", ["leave/evals/evals.json", "leave/set.json", "set.csv"])
def test_a_test_set_neither_replaces_tests_nor_ships(root, capsys, place):
    before = {path: path.read_bytes() for path in root.rglob("*.*")}
    assert command(capsys, "questions", root, "--out", root / place, "--format", "m365-eval").status == 2
    assert {path: path.read_bytes() for path in root.rglob("*.*")} == before


def test_the_evaluation_tool_s_file_goes_out_and_comes_back(root, tmp_path, capsys):
    path = tmp_path / "set.json"
    command(capsys, "questions", root, "--out", path, "--format", "m365-eval")
    document = json.loads(path.read_text())
    assert document["schemaVersion"] == "1.0.0"
    assert document["items"][0] == {"prompt": HOLIDAY, "expected_response": "25 days"}
    assert "only the questions" in command(capsys, "questions", root, "--from", path).err
    assert "does not hold" in command(capsys, "questions", root, "--from", root / "leave/evals/evals.json").err
    holiday, who, hotel = document["items"]
    holiday |= {"response": "You get 20 days.", "status": "partial", "error": {"message": "The judge failed."}}
    who |= {"response": "", "status": "error", "error": {"message": "HTTP 503"}}
    document["items"][2] = {"turns": [hotel | {"response": "£180 a night."}, {"prompt": "Thanks", "response": "OK"}]}
    path.write_text(json.dumps(document), "utf-16")
    ran = command(capsys, "questions", root, "--from", path)
    assert ran.status == 1
    assert outcomes(root) == {HOLIDAY: WRONG, WHO: NONE, HOTEL: RIGHT}
    for words in ("20 days, not 25 days", "Staff get 25 days", "HTTP 503", "No release is recorded", "“Thanks”"):
        assert words in ran.out


@pytest.mark.parametrize(("encoding", "delimiter"), [("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")])
def test_copilot_studio_s_results_are_told_from_questions_however_they_were_saved(
    root, tmp_path, capsys, encoding, delimiter
):
    rows = [
        ["a", HOLIDAY, "26 days", 'You get:\n\n- "25 days" [1]', "GeneralQuality", "Fail"],
        ["b", HOTEL, "", "£150 per night", "GeneralQuality", "Pass"],
        ["c", WHO, "", "#NAME?", "GeneralQuality", "Fail"],
    ]
    with (tmp_path / "r.csv").open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([COLUMNS, *rows])
    before = (root / "leave/evals/evals.json").read_bytes()
    command(capsys, "questions", root, "--from", tmp_path / "r.csv")
    assert outcomes(root) == {HOLIDAY: RIGHT, WHO: NONE, HOTEL: WRONG}
    assert (root / "leave/evals/evals.json").read_bytes() == before


def test_an_answer_stays_with_its_release_while_the_text_moves_on(root):
    release(root)
    assert "release 1" in agent_of(root).keep([LiveReply(HOLIDAY, "20 days"), LiveReply(HOTEL, "£99")]).summary
    edit(root / "leave/SKILL.md", "25 days", "28 days")
    rename(root, "travel", "trips")
    holiday, hotel = results(root).values()
    assert "25 days" in holiday.passage.words
    assert "28 days" in holiday.place.words
    assert "changed" in holiday.change
    assert (hotel.passage.skill, hotel.place.skill, hotel.change) == ("travel", "trips", "")
    assert len(agent_of(root).wrong()) == 2
    release(root)
    assert results(root)[HOLIDAY].is_out_of_date
    assert not agent_of(root).wrong()


def test_an_invented_figure_is_not_right_and_an_error_replaces_no_answer(root):
    agent_of(root).keep([LiveReply(HOLIDAY, "25 days, and a bonus of £700.")])
    agent_of(root).keep([LiveReply(HOLIDAY, "Sorry, something went wrong. Error code: 500")])
    assert (results(root)[HOLIDAY].outcome, results(root)[HOLIDAY].reason) == (OPEN, "No passage was found for £700.")


def test_a_mark_lasts_while_the_answer_and_the_test_are_the_same(root):
    agent = agent_of(root)
    agent.mark(agent.keep([LiveReply(WHO, "Ask HR.")]).rows[0], WRONG)
    agent.keep([LiveReply(WHO, "Ask HR.")])
    assert outcomes(root) == {WHO: WRONG}
    write_cases(root / "leave", [(WHO, "Your manager")])
    assert outcomes(root) == {WHO: OPEN}


def test_a_judge_is_asked_once_and_only_where_figures_and_words_do_not_decide(root, tmp_path, capsys, server):
    (tmp_path / "r.csv").write_text(f"Question;Live answer\n{HOLIDAY};20 days\n{WHO};Our head of people\n")
    always(server, verdict("yes"))
    for _ in range(2):
        model = ("--judge", "--model", "small", "--base-url", server.url)
        assert command(capsys, "questions", root, "--from", tmp_path / "r.csv", *model).status == 1
    assert (outcomes(root), len(server.requests)) == ({HOLIDAY: WRONG, WHO: RIGHT}, 1)
    write_cases(root / "leave", [(WHO, "Your manager")])
    assert outcomes(root) == {WHO: OPEN}


def test_answers_that_come_before_the_first_upload_is_recorded_are_that_release_s(root, tmp_path):
    export_to(root, tmp_path / "out", "agent-builder")
    agent_of(root).keep([LiveReply(HOLIDAY, "20 days")])
    record_release(open_workspace(root))
    assert (results(root)[HOLIDAY].origin, len(agent_of(root).wrong())) == ("Release 1 says", 1)
    edit(root / "leave/SKILL.md", "25 days", "28 days")
    export_to(root, tmp_path / "out", "agent-builder")
    assert "already uploaded" in agent_of(root).keep([LiveReply(HOLIDAY, "28 days")]).summary


def test_results_that_excel_put_into_one_column_add_no_questions(root, tmp_path, capsys):
    (tmp_path / "r.csv").write_text(f"question,expectedResponse,actualResponse;\n{HOLIDAY},25 days,20 days; or so\n")
    assert "one column" in command(capsys, "questions", root, "--from", tmp_path / "r.csv").err


def test_erasing_reaches_live_answers(root):
    (root / "leave/pay.md").write_text("Zebra earns most.")
    agent = agent_of(root)
    agent.history.record(agent.workspace.skills[0])
    (root / "leave/pay.md").unlink()
    agent_of(root).keep([LiveReply(HOTEL, "£180. Zebra earns most, says Quagga.")])
    leave = agent_of(root).workspace.skills[0]
    write_cases(root / "travel", [(HOTEL, "£180"), ("Claims?", "30 days")])
    agent_of(root).keep([LiveReply("Claims?", "30 days")])
    words_erasure(leave, "Quagga").erase_copies(agent.history, leave.folder)
    assert results(root)[HOTEL].words.endswith("says [erased].")
    file_erasure(agent.history, leave, "pay.md").erase_copies(agent.history, leave.folder)
    assert not results(root)
    assert b"Zebra earns" not in agent.history.path.read_bytes()


@pytest.mark.parametrize(
    ("text", "html", "expected"),
    [
        ("25 days", "", False),
        ("You get:\n- 25 days", "", False),
        ("25 days\nAsk first", "<p>25 days</p>", False),
        ("25 days\r\n\r\n£180\r\n", '<html xmlns:x="urn:schemas-microsoft-com:office:excel">', True),
        ('"You get:\n25 days"\n£180\n', "", True),
        ("25 days\n£180", "", None),
    ],
)
def test_one_pasted_answer_is_told_from_a_column(text, html, expected):
    assert is_column(text, html) is expected
