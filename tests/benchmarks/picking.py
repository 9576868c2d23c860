"""How often does a model pick the right skill, among six to eight similar ones or one or two short ones?

    python -m tests.benchmarks.picking [--model FILE.gguf] [--against-full-runs N] [SET...]

Needs SKILL_STUDIO_SHARED. The questions are model-labelled, and listed under the skill that should be picked, or
`none`. The prompt was tuned only on the sets that picking_questions.json marks so. `finance` is the shared set,
and `example` the bundled workspace, whose short skills make whole chats as quick as they get.
With --against-full-runs, twenty questions of the first set are timed, then N of them as three whole chats each.
"""

import argparse
import asyncio
import json
import os
import random
import time
from pathlib import Path

from studio.agent.chat import Chat
from studio.agent.clients import connect
from studio.agent.setup import Setup, gather_packages
from studio.agent.steps import Listener
from studio.cli.model_options import add_model_arguments, chosen_model
from studio.evals.outcomes import Outcome
from studio.evals.trigger_runner import TRIES, measure_picks
from studio.resources import RESOURCES
from studio.skill.edits import new_header
from studio.skill.model import Skill
from studio.targets import load_target

SHARED = Path(os.environ.get("SKILL_STUDIO_SHARED", "")).resolve()
SETS = json.loads(Path(__file__).with_name("picking_questions.json").read_text(encoding="utf-8"))
TIMED_QUESTIONS = 20


def prepare(name, model):
    if name == "finance":
        questions = json.loads((SHARED / "questions/finance.json").read_bytes())
        folder = "knowledge-work-plugins/finance"
    else:
        questions, folder = SETS[name]["questions"], SETS[name].get("folder")
    target, described = load_target("agent-builder"), SETS.get(name, {}).get("descriptions", {})
    home = SHARED / "corpus" / folder if folder else RESOURCES / "example"
    skills = [Skill(Path(skill), new_header(skill, description)) for skill, description in described.items()]
    folders = [home / skill for skill in questions if skill not in ("none", *described)]
    wanted = {query: None if skill == "none" else skill for skill in questions for query in questions[skill]}
    return Setup(gather_packages(skills, folders, target), target, model), wanted


async def picks_for(setup, queries):
    picks, started = {}, time.perf_counter()
    await measure_picks(setup, setup.packages[0], queries, picks.__setitem__)
    return picks, time.perf_counter() - started


async def accuracy(names, model):
    right = asked = 0
    for name in names:
        setup, wanted = prepare(name, model)
        picks, seconds = await picks_for(setup, list(wanted))
        wrong = [q for q, skill in wanted.items() if picks[q].problem or picks[q].chosen("") != skill]
        close = [q for q, skill in wanted.items() if picks[q].outcome(skill or "", True) is Outcome.UNSURE]
        for query in wrong:
            print(f"  {query} | wanted {wanted[query]} | {picks[query].summary(wanted[query] or '')}")
        print(
            f"{name}: {len(wanted) - len(wrong)} of {len(wanted)} right in {seconds:.0f} s."
            f" {len(close)} were close calls, {len(set(close) & set(wrong))} of them wrong.",
            flush=True,
        )
        right, asked = right + len(wanted) - len(wrong), asked + len(wanted)
    print(f"In all: {right} of {asked}, {right / asked:.1%}.")


async def speed(name, model, sampled):
    setup, wanted = prepare(name, model)
    queries = random.Random(1).sample(list(wanted), TIMED_QUESTIONS)
    async with connect(model):  # Loading the model counts for neither method.
        _, ours = await picks_for(setup, queries)
    print(f"{TIMED_QUESTIONS} questions, from a cold prompt: {ours:.1f} s.", flush=True)
    usual = 0
    for number, query in enumerate(queries[:sampled], 1):
        for _ in range(TRIES):
            usual += (await Chat().ask(query, setup, Listener())).seconds
            print(f"  Whole chats, on question {number}: {usual:.1f} s so far.", flush=True)
        if usual >= 10 * ours:
            break
    print(f"{number} of the questions as {TRIES} whole chats each: {usual:.1f} s, or {usual / ours:.1f} times as long.")
    print(
        f"At that rate, all {TIMED_QUESTIONS} would take {usual / number * TIMED_QUESTIONS / ours:.0f} times as long."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    untouched = [name for name in SETS if not SETS[name]["tuned_on"]]
    parser.add_argument("sets", nargs="*", metavar="SET", default=untouched, help=", ".join([*SETS, "finance"]))
    parser.add_argument("--against-full-runs", type=int, metavar="N", help="stops early at ten times the test's time")
    add_model_arguments(parser)
    options = parser.parse_args()
    if options.against_full_runs:
        asyncio.run(speed(options.sets[0], chosen_model(options), options.against_full_runs))
    else:
        asyncio.run(accuracy(options.sets, chosen_model(options)))
