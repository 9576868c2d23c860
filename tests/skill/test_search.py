import pytest

from studio.skill.search import pattern_for, replaced_in

TEXT = "See [the limits](references/limits.md), `scripts/limits.py` and https://example.com/limits for limits."


@pytest.mark.parametrize(
    ("words", "new", "expected"),
    [
        ("limits", "caps", TEXT.replace("the limits", "the caps").replace("for limits", "for caps")),
        ("limits.md", "caps.md", TEXT.replace("limits.md", "caps.md")),
        ("example.com", "example.org", TEXT.replace("example.com", "example.org")),
    ],
)
def test_an_address_changes_only_when_it_is_what_was_sought(words, new, expected):
    assert replaced_in(TEXT, pattern_for(words, match_case=False), new) == expected
