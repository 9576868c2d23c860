"""A workspace with tests, and a scripted model that reads what it is sent."""

import asyncio
import json
import re

from studio.agent.models import Endpoint
from studio.agent.provider import advertised_skills
from studio.agent.setup import Setup, gather_packages
from studio.evals.runner import run_tests
from studio.evals.runs import RunStore
from studio.evals.scorecard import latest_scorecard
from studio.skill.workspace import open_workspace
from studio.targets import load_target
from tests.support.model_server import load
from tests.support.skills import write_skill

GOOD = "Explains holiday allowance and carry-over. Use when someone asks about holiday."
QUESTIONS = {"How much holiday is left?": True, "Is there carry-over?": True, "Which hotel may I book?": False}


def write_tests(folder, questions=None, cases=None):
    (folder / "evals").mkdir(exist_ok=True)
    if questions is not None:
        listed = [{"query": query, "should_trigger": should} for query, should in questions.items()]
        (folder / "evals/eval_queries.json").write_text(json.dumps(listed))
    if cases is not None:
        (folder / "evals/evals.json").write_text(json.dumps({"skill_name": folder.name, "evals": cases}))


def write_office(root, description=GOOD, questions=QUESTIONS, cases=None):
    """Returns the folder of the skill under test."""
    write_skill(root, "travel", description="Explains hotel and mileage limits.", body="Hotels cost 120 at most.\n")
    files = {"references/days.md": "Everyone has 25 days.", "scripts/share.js": "console.log(12.5)"}
    folder = write_skill(root, "leave", description=description, body="Read references/days.md.\n", files=files)
    write_tests(folder, questions, cases)
    return folder


def text_of(request, role):
    return "\n".join(message.get("content") or "" for message in request["messages"] if message["role"] == role)


def by_shared_words(request):
    """Loads the advertised skill that shares the most long words with the question."""

    def words(text):
        return set(re.findall(r"[a-z-]{5,}", text.lower()))

    question = words(text_of(request, "user"))
    shared = {
        name: len(question & words(about)) for name, about in advertised_skills(text_of(request, "system")).items()
    }
    return load(max(shared, key=shared.get)) if any(shared.values()) else "I cannot help with that."


def always(server, reply):
    server.replies[:] = [reply] * 1000


def form_asked_for(request):
    schema = request.get("response_format", {}).get("json_schema", {}).get("schema", {})
    return next(iter(schema.get("properties", {})), None)


def verdict(said, quote="", reason="It does."):
    return json.dumps({"check": {"quote": quote, "reason": reason, "statement_is_true": said}})


def suggestions(*queries):
    parts = {f"{part}_{n}": query for n, query in enumerate(queries, 1) for part in ("topic", "question")}
    return json.dumps({"questions": parts})


class Bench:
    """Runs the tests of one skill, reading it afresh each time."""

    def __init__(self, folder, server):
        self.folder, self.model, self.results = folder, Endpoint("small", server.url), RunStore()

    def subject(self):
        target = load_target("agent-builder")
        packages = gather_packages(open_workspace(self.folder.parent).skills, [], target)
        return Setup(packages, target, self.model), next(p for p in packages if p.skill.folder == self.folder)

    def run(self, kind, **options):
        asyncio.run(run_tests(kind, *self.subject(), self.results, **options))
        return self.scorecard(kind)

    def scorecard(self, kind):
        return latest_scorecard(kind, *self.subject(), self.results)


def outcomes(scorecard):
    return [row.outcome for row in scorecard.rows]


LEAVE = """# Time off

## Holiday

Staff get 25 days of holiday every year. You can carry over up to 5 days into the next year.

## Sabbatical

After 5 years you may take a sabbatical. Ask Priya about it.
"""
TRAVEL = """# Travel

## Hotels

The hotel limit in London is £180 per night.

## Claims

Submit your claim within 30 days of the trip.
"""


def write_policies(root, cases=None, questions=None):
    """Two skills with figures in them. The tests are those of `leave`."""
    write_skill(root, "travel", description="Explains hotel limits and expense claims.", body=TRAVEL)
    write_tests(write_skill(root, "leave", description=GOOD, body=LEAVE), questions, cases)
    return root
