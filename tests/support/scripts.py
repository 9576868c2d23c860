"""Scripts run in the real sandbox."""

import asyncio
import textwrap

import pytest

from studio.agent.sandbox import landlock
from studio.agent.sandbox.runner import run_script
from studio.package import Package
from studio.skill.reader import read_skill
from studio.targets import load_target
from tests.support.skills import write_skill


def package_with(parent, files, target="agent-builder"):
    files = {path: textwrap.dedent(text) if isinstance(text, str) else text for path, text in files.items()}
    return Package(read_skill(write_skill(parent, files=files)), load_target(target))


def run_in(parent, name, source, args=None, attachments=None, files=None, **options):
    if name.endswith(("js", "ts")) and not landlock.version():
        pytest.skip("Deno cannot be confined on this system")
    package = package_with(parent, {f"scripts/{name}": source, **(files or {})})
    return asyncio.run(run_script(package, f"scripts/{name}", args, attachments or {}, **options))
