"""Everything on Microsoft Agent Framework: the test chat, what an agent is told, the models, and the script sandbox.

`attachments`, `chat_log`, `models`, `presets`, `prompt_formats`, `setup` and `steps` are quick to import.
Import the others when they are first needed.
"""

import logging
import os

# The library would otherwise tell the model's host which of its features were used.
os.environ.setdefault("AGENT_FRAMEWORK_USER_AGENT_DISABLED", "true")
logging.getLogger("agent_framework").addHandler(logging.NullHandler())  # Its failures reach the author as messages.
