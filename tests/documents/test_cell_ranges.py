import pytest

from studio.documents.cell_ranges import MOST_CELLS, cells_as_html, cells_as_text, formatted_cells, pasted_cells
from studio.errors import StudioError


def test_a_range_from_excel_keeps_its_empty_cells_and_its_quotes():
    assert pasted_cells('\t"A" grade\r\n"a\nb"\t"q"\r\n\t\r\n') == [["", '"A" grade'], ["a\nb", '"q"'], ["", ""]]


def test_a_cell_of_two_paragraphs_from_word_stays_one_cell():
    html = "<table><tr><td>A</td><td><p>one</p><p>two</p></td></tr><tr><td>B</td><td>three</td></tr></table>"
    assert pasted_cells("A\tone\r\ntwo\r\nB\tthree\r\n", html) == [["A", "one\ntwo"], ["B", "three"]]


def test_what_is_copied_pastes_as_it_was_and_is_no_formula():
    rows = [['"q"', "a\tb", "<b>"], ["=1+1", "-1.5", "007"]]
    assert pasted_cells(cells_as_text(rows), html := cells_as_html(rows)) == rows
    assert ("<b>" in html, "<td>-1.5</td>" in html, html.count("mso-number-format")) == (False, True, 5)


def test_a_huge_range_is_refused():
    with pytest.raises(StudioError, match="limit"):
        pasted_cells("\t" * 1000 + "\n" * (MOST_CELLS // 1000 + 1))


def test_a_pasted_range_keeps_struck_and_raised_text():
    html = (
        "<style>.xl65{text-decoration:line-through}</style><table><tr><td>a*b</td><td>£<s>30</s>35</td></tr>"
        "<tr><td class=xl65>Rome</td><td>£150<sup>2</sup></td></tr></table>"
    )
    words = pasted_cells("a*b\t£3035\r\nRome\t£1502\r\n", html)
    assert formatted_cells(words, html) == {(0, 1): "£~~30~~35", (1, 0): "~~Rome~~", (1, 1): "£150²"}
