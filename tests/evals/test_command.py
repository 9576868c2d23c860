import json
from xml.etree import ElementTree

import lxml.html
import pytest

from tests.support.commands import command
from tests.support.evals import always, by_shared_words, write_office, write_tests
from tests.support.model_server import ModelServer, load, run
from tests.support.systems import needs_javascript

UNUSED = 'The agent did not load the skill "leave"'


@pytest.fixture
def test(capsys, server):
    always(server, by_shared_words)
    return lambda *arguments: command(capsys, "test", *arguments, "--model", "small", "--base-url", server.url)


def test_json_and_success(test, tmp_path):
    write_office(tmp_path, cases=[{"id": 1, "prompt": "Hi", "assertions": ['The answer contains "help"', UNUSED]}])
    ran = test(tmp_path, "--json")
    found = json.loads(ran.out)
    last = {"skill": "leave", "query": "Which hotel may I book?", "should_trigger": False, "chosen": "travel"}
    assert found["triggers"][-1].items() >= (last | {"outcome": "pass"}).items()
    assert ([answer["outcome"] for answer in found["answers"]], ran.status) == (["pass"], 0)
    assert json.loads(test(tmp_path, "--json", "--triggers").out)["answers"] == []


def test_a_failure_is_explained_and_exits_with_1(test, tmp_path):
    write_office(tmp_path, description="Helps with things.")
    ran = test(tmp_path)
    assert "fail: Is there carry-over?\n    Should use leave. Chose: no skill (3 of 3)" in ran.out
    assert ran.status == 1


@needs_javascript
def test_a_refused_script_names_the_option_that_allows_it(test, server, tmp_path):
    write_office(tmp_path, cases=[{"prompt": "Hi", "assertions": ['The agent ran the script "share.js"']}])
    server.replies[:] = [load("leave"), run("leave", "scripts/share.js"), "Done."]
    ran = test(tmp_path, "--json", "--answers")
    assert "scripts were not allowed in this run. Add --allow-scripts." in ran.err
    assert [(answer["way"], answer["outcome"]) for answer in json.loads(ran.out)["answers"]] == [
        ("with-skills", "not-measured")
    ]


def test_a_dead_endpoint_is_not_measured_and_exits_with_2(capsys, tmp_path):
    write_office(tmp_path, cases=[{"prompt": "Hi", "assertions": ['The answer does not contain "x"']}])
    with ModelServer() as closed:
        pass
    junit = tmp_path / "out/junit.xml"
    ran = command(capsys, "test", tmp_path, "--json", "--junit", junit, "--model", "small", "--base-url", closed.url)
    found = json.loads(ran.out)
    assert [row["outcome"] for row in found["triggers"] + found["answers"]] == ["not-measured"] * 4
    assert ran.status == 2
    assert "connection" in ran.err
    assert len(ElementTree.parse(junit).findall(".//error")) == 4


def test_one_skill_is_tested_among_the_others_of_its_workspace(test, tmp_path):
    folder = write_office(tmp_path)
    write_tests(tmp_path / "travel", {"Hotel?": True})
    (tmp_path / "skill-studio.yaml").write_text("format: 1\n")
    rows = json.loads(test(folder, "--json").out)["triggers"]
    assert [(row["skill"], row["chosen"]) for row in rows] == [("leave", "leave")] * 2 + [("leave", "travel")]


@pytest.mark.parametrize(("content", "said"), [("[]", "no tests to run"), ("[{", "leave/evals/eval_queries.json")])
def test_nothing_to_run_is_no_success(test, tmp_path, server, content, said):
    (write_office(tmp_path) / "evals/eval_queries.json").write_text(content)
    ran = test(tmp_path)
    assert (ran.status, server.requests) == (2, [])
    assert said in ran.err


def test_reports_keep_text_as_text_and_stand_alone(test, tmp_path):
    odd = '<img src="x.png"> & ]]> \x1b'
    write_office(
        tmp_path, questions={odd: True}, cases=[{"prompt": odd, "assertions": ['The answer contains "<script>"']}]
    )
    ran = test(tmp_path, "--compare", "--html", tmp_path / "report.html", "--junit", tmp_path / "junit.xml")
    assert "\x1b" not in ran.out
    page = lxml.html.parse(tmp_path / "report.html").getroot()
    assert all(text in page.text_content() for text in ('<img src="x.png"> &', "All pasted in", "Which skills are"))
    assert not page.xpath("//img | //script | //link | //*[@src or @href]")
    suites = ElementTree.parse(tmp_path / "junit.xml").getroot()
    assert (suites.get("tests"), suites.get("failures"), len(suites.findall(".//failure"))) == ("2", "2", 2)
    assert suites.find(".//testcase").get("name") == odd.replace("\x1b", "\ufffd")


def test_results_are_reported_where_they_cannot_be_kept(test, tmp_path, monkeypatch):
    folder = write_office(tmp_path)
    monkeypatch.setenv("SKILL_STUDIO_DATA", str(folder / "SKILL.md"))
    ran = test(tmp_path)
    assert (ran.status, "3 of 3" in ran.out, "not kept" in ran.err) == (0, True, True)
