"""Text can be read on its ground in every theme, by WCAG 2's measure."""

import json
from itertools import product

import pytest

from studio.resources import RESOURCES

THEMES = json.loads((RESOURCES / "look/themes.json").read_bytes())
PAIRS = [
    *product(("text", "muted", "faint", "accent", "error", "review", "warning", "good"), ("page", "panel")),
    *product(("text", "muted", "accent"), ("selected", "hover", "notice", "comment_card")),
    *product(("text",), ("added", "removed", "found", "commented")),
    *[("on_accent", "accent"), ("good", "added"), ("error", "removed"), ("warning", "notice")],
]


def luminance(colour):
    shares = [part / 255 for part in bytes.fromhex(colour[1:])]
    red, green, blue = (s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def contrast(*colours):
    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("name", THEMES)
def test_text_stands_out_from_its_ground(name):
    theme = THEMES[name]
    assert [(text, ground) for text, ground in PAIRS if contrast(theme[text], theme[ground]) < 4.5] == []


@pytest.mark.parametrize("name", THEMES)
def test_the_edge_of_a_field_can_be_seen(name):
    assert min(contrast(THEMES[name]["field"], THEMES[name][ground]) for ground in ("page", "panel")) >= 3
