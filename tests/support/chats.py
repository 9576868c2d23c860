"""A chat on a workspace, driven as the window drives it."""

import asyncio

from studio.agent.chat import Chat
from studio.agent.chat_log import ChatLog
from studio.agent.setup import Setup, gather_packages
from studio.agent.steps import Listener
from studio.skill.workspace import open_workspace
from studio.targets import load_target


class Talk:
    def __init__(self, folder, model, target="agent-builder"):
        self.folder, self.model, self.target = folder, model, load_target(target)
        self.log = ChatLog(folder)
        self.chat = Chat(self.log)
        self.approving, self.asked, self.streamed = True, [], []
        self.listener = Listener(on_text=self.streamed.append, approve=self._approve)

    async def _approve(self, approval):
        self.asked.append(approval)
        return self.approving

    def setup(self, edit=lambda skill: skill, more=(), **options):
        packages = gather_packages([edit(skill) for skill in open_workspace(self.folder).ticked], more, self.target)
        return Setup(packages, self.target, self.model, "Be brief.", **options)

    def ask(self, message, attachments=(), **options):
        return asyncio.run(self.chat.ask(message, self.setup(**options), self.listener, attachments))

    def ask_again(self, **options):
        return asyncio.run(self.chat.ask_again(self.setup(**options), self.listener))


def summaries(reply):
    return [step.summary for step in reply.steps]
