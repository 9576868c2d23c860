import pytest

from studio.documents.markdown.pieces import PieceIndex
from studio.documents.markdown.styling import line_styles
from studio.documents.text import line_span


@pytest.mark.parametrize(
    ("text", "styles"),
    [
        ("## A", "heading2:## A,marker:##"),
        ("> - **a\n>   b** `*c*`", "muted:>,bold:>   b,marker:**,code:*c*,marker:`,marker:`"),
        ("[a](b) references/a_b.md 2\\*3*", "link:a,marker:[,marker:](b),link:references/a_b.md"),
        ("a|b\n-|-\n" + "c|d\n" * 2000 + "_e_|\\|", "table:_e_|\\|,marker:|,italic:e,marker:_,marker:_"),
        ("```\n\n# a", "fixed:# a"),
    ],
    ids=range(5),
)
def test_the_last_line_is_styled_as_it_is_read(text, styles):
    start, end = line_span(text, len(text))
    found = line_styles(PieceIndex(text), start, end)
    assert ",".join(f"{role}:{text[start + a : start + b]}" for a, b, role in found) == styles
