"""Which skills a model asks for when nobody guides it."""

from agent_framework import Agent, AgentSession, SkillsProvider

from studio.agent.advice import NoAnswerError
from studio.agent.clients import Connection
from studio.agent.steps import without_thinking
from studio.agent.turn import step_of
from studio.errors import StudioError

# A model that writes this many characters without calling a tool is taken to be answering with no skill.
_LONGEST_PREAMBLE = 400


async def first_decision(
    connection: Connection, provider: SkillsProvider, message: str, instructions: str = ""
) -> list[str]:
    """The names in its first calls, which may be invented. The provider's tools wait for approval, so none runs."""
    agent = Agent(
        connection.client, instructions or None, context_providers=[provider], default_options=connection.options
    )
    written, ending = "", None
    async with agent.run(message, stream=True, session=AgentSession()) as stream:
        async for update in stream:
            written, ending = written + update.text, update.finish_reason or ending
            if len(without_thinking(written)) > _LONGEST_PREAMBLE:
                return []
        response = await stream.get_final_response()
    calls = [request.function_call for request in response.user_input_requests if request.function_call]
    if ending == "content_filter":
        raise StudioError("The service’s content filter refused this question. Word it differently.")
    if not calls and not without_thinking(written).strip():
        raise NoAnswerError
    if not ending or ending == "length":
        raise StudioError("The answer broke off before the model had decided. Try again.")
    return [step_of(call).skill for call in calls]
