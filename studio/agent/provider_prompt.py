"""Reads the lists in what the provider tells a model."""

import html
import re

_START_OF_LISTS = "<available_resources"


def advertised(advertisement: str) -> dict[str, str]:
    """Descriptions by name."""
    found = re.findall(r"<name>([^<]*)</name>\s*<description>([^<]*)</description>", advertisement)
    return {html.unescape(name): html.unescape(description) for name, description in found}


def listed_in(loaded: str, kind: str) -> list[str]:
    """The names of each "resource" or "script" that comes with a loaded skill."""
    lists = loaded[loaded.rindex(_START_OF_LISTS) :]
    return [html.unescape(name) for name in re.findall(rf'<{kind} name="([^"]*)"', lists)]


def without_lists(loaded: str) -> str:
    return loaded[: loaded.rindex(_START_OF_LISTS)]
