import pytest

from studio.skill.search import line_around, pattern_for, replaced_in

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


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("When the company has reached ten people we revise the salary.", "…people we revise the salary."),
        ("A line before it, long enough to be cut.\nThe salary.\nAnd after.", "The salary."),
    ],
)
def test_a_match_is_shown_after_whole_words(text, shown):
    assert line_around(text, pattern_for("salary", False).search(text)) == shown
