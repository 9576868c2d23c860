"""Asks a model which skill it takes for each question. It sees the advertisement and nothing more."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from agent_framework import SkillsProvider

from studio.agent.clients import Connection, connect
from studio.agent.models import LocalModel
from studio.agent.provider import AgentView, StagingFolder, advertised_skills, view_of
from studio.agent.setup import Setup
from studio.agent.skill_choice import choose_skill, skills_called_first
from studio.errors import StudioError
from studio.evals.outcomes import NO_SKILL, Picks
from studio.evals.rate_limit import RateLimiter, gather_or_cancel
from studio.package import Package

TRIES = 3


async def measure_picks(
    setup: Setup, package: Package, queries: Sequence[str], on_picks: Callable[[str, Picks], None]
) -> None:
    """Reports each question once, as it finishes. The caller has held back anything private."""
    waiting = dict.fromkeys(queries)

    async def measure(ask: Callable[[str], Awaitable[Picks]], query: str) -> None:
        try:
            picks = await ask(query)
        except StudioError as error:
            picks = Picks(problem=str(error))
        del waiting[query]
        on_picks(query, picks)

    stage = StagingFolder()
    try:
        view = await asyncio.to_thread(view_for_testing, stage, setup, package)
        provider = stage.provider(view.offered, setup.target)
        async with connect(setup.model) as connection:
            ask = partial(_picks, connection, RateLimiter(connection), _decider(connection, setup, view, provider))
            await gather_or_cancel(measure(ask, query) for query in list(waiting))
    except StudioError as error:
        for query in waiting:
            on_picks(query, Picks(problem=str(error)))
    finally:
        stage.close()


def view_for_testing(stage: StagingFolder, setup: Setup, package: Package) -> AgentView:
    """Raises if the agent would not have the skill, since its tests would then say nothing about it."""
    view = view_of(stage, setup.packages, setup.target)
    if not any(offered.skill.folder == package.skill.folder for offered in view.offered):
        reason = next(omission.reason for omission in view.omitted if omission.name == package.name)
        raise StudioError(f"The agent does not get {package.name}. {reason}")
    return view


Decide = Callable[[str], Awaitable[dict[str, float]]]


def _decider(connection: Connection, setup: Setup, view: AgentView, provider: SkillsProvider) -> Decide:
    skills = advertised_skills(view.advertisement)

    async def guided(query: str) -> dict[str, float]:
        chances = (await choose_skill(connection, skills, query)).chances
        return {name or NO_SKILL: chance for name, chance in chances.items()}

    async def unaided(query: str) -> dict[str, float]:
        named = await skills_called_first(connection, provider, query, setup.instructions)
        return dict.fromkeys([name for name in named if name in skills] or [NO_SKILL], 1)

    return guided if setup.model.guided else unaided


async def _picks(connection: Connection, pace: RateLimiter, decide: Decide, query: str) -> Picks:
    tries = 1 if isinstance(connection.model, LocalModel) else TRIES  # The engine gives the same reply each time.
    totals: Counter[str] = Counter()
    for decision in await gather_or_cancel(pace.call(partial(decide, query)) for _ in range(tries)):
        totals.update(decision)
    return Picks({name: round(total / tries, 4) for name, total in totals.items() if total >= 0.0001}, tries)
