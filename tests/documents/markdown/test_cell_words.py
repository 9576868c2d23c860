import random

import pytest

from studio.documents.markdown.cell_words import cell_words, reworded
from studio.documents.splice import Splice

CELLS = [
    "",
    "a **b _c_** d",
    "[x *y*](a.md 't') `` a`b `` z",
    "&amp; \\* <br/> <http://a.b> ![p](q.png) ~~s~~",
    "**(a)**",
]


@pytest.mark.parametrize("markdown", CELLS)
def test_the_words_read_back_as_they_were_typed(markdown):
    for seed in range(30):
        rng, written = random.Random(seed), markdown
        for _ in range(5):
            shown = cell_words(written).text
            start = rng.randint(0, len(shown))
            typed = "".join(rng.choices([*"a *_`[]()!<>\\~\n", "&lt;", "<br>"], k=rng.randrange(3)))
            change = Splice(start, shown[start : start + rng.randrange(3)], typed)
            written = reworded(written, change)
            assert cell_words(written).text == change.apply(shown)


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("", Splice(0, "", "a_b * 2 [x] R&D"), "a_b * 2 [x] R&D"),
        ("2*3", Splice(3, "", "*4"), "2\\*3*4"),
        ("__a__ b", Splice(1, "", "x"), "__ax__ b"),
        ("**a**", Splice(1, "", " "), "**a** "),
        ("**a** b", Splice(0, "a", ""), " b"),
        ("[ab](c.md 't')", Splice(1, "", "x"), "[axb](c.md 't')"),
        ("[ab](c.md)", Splice(1, "", "x"), "[axb](c.md)"),
        ("[ab](c.md)", Splice(2, "", "x"), "[ab](c.md)x"),
    ],
)
def test_styles_and_links_stay_and_escapes_are_few(before, change, after):
    assert reworded(before, change) == after
