from hypothesis import given
from hypothesis import strategies as st

from studio.documents.csv.table import read_csv_table

EDITS = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 1), st.text('ab" é,', max_size=4)), max_size=6)


@given(st.sampled_from(['A,B\n"x\ny",2\n\n3,4\n', "A,B\n1,2"]), EDITS)
def test_an_edited_sheet_is_the_same_as_its_text_read_afresh(text, edits):
    sheet = read_csv_table(text)
    for row, column, value in edits:
        sheet = sheet.with_cell(min(row, len(sheet.rows)), column, value)
        assert sheet == read_csv_table(sheet.text)
