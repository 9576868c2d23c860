"""A quick trial of a newly chosen model, so that nobody blames a skill for what the model cannot do."""

from contextlib import closing, suppress
from dataclasses import replace

from agent_framework import Message

from studio.agent.clients import connect
from studio.agent.errors import NoAnswerError, ToolsRefusedError
from studio.agent.models import BUILT_IN, LocalModel, Model
from studio.agent.provider import StagingFolder
from studio.agent.setup import gather_packages
from studio.agent.skill_choice import skills_called_first
from studio.progress import Progress, silently
from studio.resources import RESOURCES
from studio.targets import load_target

_TRIALS = {
    "How many days of holiday can I carry over into next year?": "annual-leave",
    "What is the most that I can claim for a hotel in London?": "travel-expenses",
}


async def check_connection(model: Model) -> str:
    """Sends the model one short message, with no skills. Returns what to tell the author, or raises."""
    async with connect(model) as connection:
        greeting = [Message("user", ["Reply with the word OK."])]
        async with connection.client.get_response(greeting, stream=True, options=connection.options) as stream:
            async for update in stream:
                if update.text:
                    return f"{model.title} answered."
    raise NoAnswerError


async def calibrate(model: Model, progress: Progress = silently) -> Model:
    """The model, guided if it needs that. It is asked two questions on the bundled example, none of the author's."""
    if isinstance(model, LocalModel) and model.source == BUILT_IN.source:
        return BUILT_IN  # Known to need guidance, and the trial would take it a minute.
    return replace(model, guided=not await _loads_skills(model, progress))


async def _loads_skills(model: Model, progress: Progress) -> bool:
    target = load_target("agent-framework")
    with closing(StagingFolder()) as stage, suppress(NoAnswerError, ToolsRefusedError):
        provider = stage.provider(gather_packages([], [RESOURCES / "example"], target), target)
        async with connect(model) as connection:
            for done, (question, skill) in enumerate(_TRIALS.items()):
                progress(f"Trial question {done + 1} of {len(_TRIALS)}. Each can take a minute.", 0, 0)
                if skill not in await skills_called_first(connection, provider, question):
                    return False
            return True
    return False
