"""Does a guided model answer from skills and show its source, and how soon?

    python -m tests.benchmarks.chat [--model FILE.gguf] [SET...]

The questions and the made-up skills are model-written. Each row of chat_questions.json is a question, a pattern for
the right fact, and the tool that the fact needs, or null where no skill should load. Prompts are tuned on the set
`tuning` alone. The sets `public` and `handbook` need SKILL_STUDIO_SHARED. Get the search model first, with
`skill-studio find --download`.
"""

import argparse
import asyncio
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from studio.agent.chat import Chat
from studio.agent.setup import Setup, gather_packages
from studio.agent.steps import RUN, Listener
from studio.cli.model_options import add_model_arguments, chosen_model
from studio.targets import load_target

SETS = json.loads(Path(__file__).with_name("chat_questions.json").read_text(encoding="utf-8"))
ROOT = Path(__file__).parents[2]


async def approve(approval):
    return True


def folders_of(name, scratch):
    shared = Path(os.environ.get("SKILL_STUDIO_SHARED", "")).resolve()
    if documents := [shared / path for path in SETS[name].get("documents", ())]:
        subprocess.run([sys.executable, "-m", "studio", "import", *documents, "--split", "--into", scratch], check=True)
        return [scratch]
    return [ROOT / folder.format(corpus=shared / "corpus") for folder in SETS[name]["folders"]]


async def measure(name, model, scratch):
    """Each question starts a new chat, warmed as the window warms it while the author types."""
    target = load_target("agent-builder")
    setup = Setup(gather_packages([], folders_of(name, scratch / name), target), target, model)
    for question, fact, tool in SETS[name]["questions"]:
        chat = Chat()
        started = time.perf_counter()
        await chat.warm(setup)
        warming = time.perf_counter() - started
        reply = await chat.ask(question, setup, Listener(approve=approve))
        right = bool(re.search(fact, reply.answer, re.IGNORECASE)) if tool else not reply.steps
        found, missed = reply.evidence.sources, reply.evidence.missed
        shown = right and (tool == RUN or any(re.search(fact, source.words, re.IGNORECASE) for source in found))
        named = bool(missed and re.search(fact, missed.words, re.IGNORECASE))
        first = reply.steps[0].seconds if reply.steps else None
        steps = [
            f"{step.summary} {step.arguments['args']}" if step.tool == RUN else step.summary for step in reply.steps
        ]
        print(f"{'right' if right else 'WRONG'}  {question}\n       {steps}\n       {reply.answer[:200]!r}")
        print(f"       warming {warming:.1f} s, first step {first} s, all {reply.seconds:.1f} s", flush=True)
        yield tool, right, first, reply.seconds, shown, named


async def main(options):
    model = chosen_model(options)
    with tempfile.TemporaryDirectory() as scratch:
        rows = [row for name in options.sets for row in [row async for row in measure(name, model, Path(scratch))]]
    traced = [(shown, shown or named) for tool, *_, shown, named in rows if tool]
    facts = [right for tool, right, *_ in rows if tool]
    unrelated = [right for tool, right, *_ in rows if not tool]
    firsts = [first for _, _, first, *_ in rows if first]
    print(f"\nRight fact: {sum(facts)} of {len(facts)}. Nothing loaded: {sum(unrelated)} of {len(unrelated)}.")
    print("Right with its source shown: {}. That, or its miss named: {}.".format(*map(sum, zip(*traced, strict=True))))
    print(f"First step: median {statistics.median(firsts):.1f} s, slowest {max(firsts):.1f} s.")
    print(f"Whole answer: median {statistics.median(row[3] for row in rows):.1f} s.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="*", metavar="SET", default=["office", "public"], help=", ".join(SETS))
    add_model_arguments(parser)
    asyncio.run(main(parser.parse_args()))
