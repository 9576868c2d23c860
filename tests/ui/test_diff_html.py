import re
from html import unescape
from pathlib import Path

import pytest

from studio.skill.model import Skill
from studio.ui.widgets.diff_html import markdown_differences, skill_differences


def shown(html):
    return unescape(re.sub("<.*?>", "", html.replace("</p>", "\n")))


@pytest.mark.parametrize(
    ("before", "after", "formatted"),
    [
        ("Up to 5 days.", "Up to **5 days**.", "Up to <b>5 days</b>."),
        ("Carrying over", "## Carrying over", "<big><b>Carrying over</b></big>"),
        ("| a | b |\n|-|-|\n| 1 | 2 |", "| a | b |\n|-|-|\n| 1 | _2_ |", "1 · <i>2</i>"),
        ("- *one*\n- two", "* _one_\n\n* two\n", "looks the same"),
    ],
)
def test_a_change_of_formatting_alone_shows_no_marks(before, after, formatted):
    html = markdown_differences(before, after)
    assert formatted in html
    assert set(shown(html)).isdisjoint("*_#|")


def test_changed_words_keep_their_formatting_and_stay_text():
    html = markdown_differences("*Up to 5* days \\<b>\n\nAsk first.", "*Up to 10* days \\<b>\n\nAsk **first**.")
    assert "<i>Up to </i><u><b><i>10</i></b></u> days &lt;b&gt;" in html
    assert "Ask <b>first</b>." in html


def test_details_are_compared_by_what_they_say():
    text = '---\nname: pay\ndescription: "On: pay"\nmetadata:\n  review-by: {}\n---\nText\n'
    words = shown(skill_differences(*(Skill(Path(), text.format(day)) for day in ("2027-01-01", "2028-01-01"))))
    assert "+\tLook again by: 2028-01-01" in words
    assert "Description: On: pay" in words
    assert "---" not in words


def test_a_table_is_compared_by_its_cells():
    rows = 'City;Rate\n"Oslo; centre";{}\n'
    before, after = (Skill(Path(), "").with_text_of("rates.csv", rows.format(rate)) for rate in (90, 95))
    assert "+\tOslo; centre · 95" in shown(skill_differences(before, after))


def test_an_unchanged_paragraph_is_cut_short_and_a_changed_one_is_whole():
    long = "Staff may ask. " * 40
    html = markdown_differences(f"{long}Then.\n\n{long}5 days", f"{long}Then.\n\n{long}6 days")
    assert "Then." not in html
    assert html.count(long) == 2
