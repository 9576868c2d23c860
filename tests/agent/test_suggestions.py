import asyncio
import json

import pytest

from studio.agent.models import Endpoint
from studio.agent.setup import HeldBackError, Setup, gather_packages
from studio.agent.suggestions import BLANK, draft_instructions, suggest_description, without_new_figures
from studio.errors import StudioError
from studio.skill.reader import read_skill
from studio.targets import load_target
from tests.support.skills import DESCRIPTION, write_skill

KNOWN = "Carry over 5 days until 31 March. Meals are £25.50, or 15%. Ask hr@example.com."


@pytest.fixture
def ask(tmp_path, server):
    def ask(function, reply, model="m", **skill):
        server.script(json.dumps({"draft": reply}))
        target = load_target("")
        packages = gather_packages([read_skill(write_skill(tmp_path, **skill))], [], target)
        return asyncio.run(function(Setup(packages, target, Endpoint(model, server.url))))

    return ask


@pytest.mark.parametrize("figure", ["5 days", "five days", "5-day", "31 March", "£25.50", "15%", "hr@example.com"])
def test_the_authors_figures_stay(figure):
    assert without_new_figures(f"Say {figure}.", KNOWN) == f"Say {figure}."


@pytest.mark.parametrize(
    "figure",
    ["10 days", "5 weeks", "two weeks", "31 May", "$25.50", "£25", "5%", "2028", "it@example.com", "https://a.example"],
)
def test_any_other_figure_becomes_a_blank(figure):
    assert without_new_figures(f"Say {figure}.", KNOWN) == f"Say {BLANK}."


def test_a_draft_adds_only_what_is_missing_and_links_only_real_files(ask, server):
    body = f"{KNOWN}\n\n## Never\n\nApprove leave.\n"
    steps = ["1. Read `rates.csv`.", "Allow 5 days, with 3 weeks of notice.", "See [it](https://a.example) <b>now</b>."]
    reply = {"before_you_start": ["Ask: For the grade."], "steps": steps, "limits": ["Do not shout."]}
    skill = ask(draft_instructions, reply, body=body, files={"references/rates.csv": "a\nprivate"})
    assert skill.body.startswith(body)
    assert skill.body.removeprefix(body).strip().splitlines() == [
        "## Before you start",
        "",
        "- Ask for the grade.",
        "",
        "## Steps",
        "",
        "1. Read [Rates](references/rates.csv).",
        f"2. Allow 5 days, with {BLANK} of notice.",
        r"3. See it \<b>now\</b>.",
    ]
    assert "private" not in json.dumps(server.requests)


def test_a_description_keeps_the_authors_limits_and_is_one_that_hosts_take(ask):
    reply = {"does": "Explains <leave>:\nall of it", "topics": ["Holiday?", "Holiday?", "carry-over"]}
    skill = ask(suggest_description, reply, description="Leave. Not for sick leave.")
    assert skill.description == (
        "Explains leave: all of it. Use when someone asks about holiday and carry-over. Not for sick leave."
    )


def test_whole_questions_are_quoted_in_a_description(ask):
    skill = ask(suggest_description, {"does": "Explains leave.", "topics": ["Can I carry over 9 days?"]})
    assert skill.description == f"Explains leave. Use when someone asks something like “Can I carry over {BLANK}?”."


@pytest.mark.parametrize("reply", [None, {}, {"does": 3, "topics": "x", "steps": [{}]}])
@pytest.mark.parametrize("function", [draft_instructions, suggest_description])
def test_a_reply_of_the_wrong_shape_is_explained(ask, function, reply):
    with pytest.raises(StudioError, match="nothing that can be used"):
        ask(function, reply)


@pytest.mark.parametrize("function", [draft_instructions, suggest_description])
def test_nothing_is_sent_away_while_a_review_item_is_undecided(ask, server, function):
    with pytest.raises(HeldBackError):
        ask(function, {}, "m:cloud", description=f"{DESCRIPTION} Policy #12")
    assert server.requests == []
