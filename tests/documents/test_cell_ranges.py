import pytest

from studio.documents.cell_ranges import MOST_CELLS, cells_as_html, cells_as_text, pasted_cells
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
