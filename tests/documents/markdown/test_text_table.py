import csv
import io
import random

import pytest

from studio.documents.csv.table import CsvTable, read_csv_table
from studio.documents.markdown.tables import MarkdownTable
from studio.documents.markdown.tree import Syntax, parse_blocks, walk
from studio.documents.text import decode, encode_like

MARKDOWN = [
    "Before\n\n| Grade | Days |\n| ----- | ---: |\n| A     | 25   |\n| 休暇  | \\|   |\n\nAfter\n",
    "a | b | c\n--- | :-: | ---\n1 | 2 | 3\n4 | 5 | 6",
    "|a|b|\n|-|-|\n|1|2|\n|short|\n|1|2|extra|\nlazy\n\nAfter",
    "> Note\n>\n> | a | b |\n> |---|---|\n> | 1 | |\n\nAfter",
    "1. Step\n\n   a|b\n   -|-\n   1|2\n2. Next\n",
]
CSV = [
    'A,B\n"x\ny",2\n\n3,4\n',
    "A;B;C\n1,5;2;3",
    '"A","B"\n"1","2"\n',
    "Title\nA\tB\n1\t2\n",
    "A\n1\n2\n",
    "a, b\n1, 2\n",
]
VALUES = [
    "",
    "x",
    "a|b",
    "two\nlines",
    "- item",
    "# 1",
    "1. a",
    "\\",
    "a\\|",
    '5" or "6"',
    "a,b;c\td",
    "> q",
    "---",
    "休",
]


def markdown_table(text):
    node = next(node for node in walk(parse_blocks(text)) if node.kind is Syntax.TABLE)
    return MarkdownTable(text, node.start, node.end)


def table_in(text):
    return markdown_table(text) if "-|" in text or "- |" in text else read_csv_table(text)


def read_by_others(table):
    if isinstance(table, CsvTable):
        return list(csv.reader(io.StringIO(table.text), delimiter=table.delimiter, skipinitialspace=True))
    [node] = [node for node in walk(parse_blocks(table.text)) if node.kind is Syntax.TABLE]
    return [[cell.text.replace("<br>", "\n") for cell in row.children] for row in node.children[:1] + node.children[2:]]


def filled(rows, width):
    return [[*row, *[""] * (width - len(row))] for row in rows]


def random_command(rng, table, rows):
    """Gives a command to the table, does the same to `rows`, and returns the edit and the rows that it may rewrite."""
    width = len(rows[0])
    row, column = rng.randrange(len(rows)), rng.randrange(width)
    match rng.randrange(9):
        case 0:
            rows.insert(row := rng.randint(0, len(rows)), [""] * width)
            return table.insert_row(row), ()
        case 1 if len(rows) > 1:
            del rows[row]
            return table.remove_rows([row]), (row,)
        case 2:
            rows.insert(to := rng.randrange(len(rows)), rows.pop(row))
            return table.move_rows(range(row, row + 1), to - row), ()
        case 3:
            column = rng.randint(0, width)
            rows[:] = [[*cells[:column], "", *cells[column:]] for cells in rows]
            return table.insert_column(column), range(len(rows))
        case 4 if width > 1:
            rows[:] = [cells[:column] + cells[column + 1 :] for cells in rows]
            return table.remove_columns([column]), range(len(rows))
        case 5:
            to = rng.randrange(width)
            for cells in rows:
                cells.insert(to, cells.pop(column))
            return table.move_columns(range(column, column + 1), to - column), range(len(rows))
        case 6:
            values = [rng.choices(VALUES, k=2) for _ in range(2)]
            rows[:] = filled([*rows, *[[]] * (row + 2 - len(rows))], max(width, column + 2))
            for cells, new in zip(rows[row:], values, strict=False):
                cells[column : column + 2] = new
            return table.paste(row, column, values), range(len(rows)) if column + 2 > width else (row, row + 1)
    rows[row][column] = rng.choice(VALUES)
    return table.set_cell(row, column, rows[row][column]), (row,)


@pytest.mark.parametrize("text", MARKDOWN + CSV)
def test_commands_do_what_they_say_and_leave_the_rest(text):
    for seed in range(40):
        rng, table = random.Random(seed), table_in(text)
        outside = (text[: table.start], text[table.end :])
        for _ in range(6):
            rows = filled(read_by_others(table), table.column_count)
            edit, touched = random_command(rng, table, rows)
            before, table = table, table.edited(edit.text)
            assert filled(read_by_others(table), len(rows[0])) == rows, (seed, before.text, table.text)
            assert (
                filled([[v.replace("<br>", "\n") for v in table.row(r)] for r in range(len(rows))], len(rows[0]))
                == rows
            )
            assert (table.text[: table.start], table.text[table.end :]) == outside
            kept = {line for row, line in enumerate(before.lines) if row not in touched}
            assert len(kept - set(table.lines)) <= isinstance(table, MarkdownTable)  # A header must fit its dashes.
            assert table.start <= edit.selection[0] <= edit.selection[1] <= table.end


@pytest.mark.parametrize("text", MARKDOWN + CSV)
def test_a_letter_typed_and_deleted_changes_nothing(text):
    table = table_in(text)
    for row in filter(table.lines.__getitem__, range(table.row_count)):
        for column, value in enumerate(table.row(row)):
            typed = table.edited(table.set_cell(row, column, value + "x").text)
            assert typed.cell_at(typed.span(row, column)[1]) == (row, column)
            assert typed.set_cell(row, column, value).text == text


@pytest.mark.parametrize(
    ("before", "command", "after"),
    [
        (
            "| A    | B |\n|------|---|\n| long | 2 |",
            ("set_cell", 1, 0, "x"),
            "| A    | B |\n|------|---|\n| x    | 2 |",
        ),
        ("| A | B |\n|---|---|\n| long | 2 |", ("set_cell", 1, 0, "a|\nb"), "| A | B |\n|---|---|\n| a\\|<br>b | 2 |"),
        ("| A    | B |\n|------|---|", ("insert_row", 1), "| A    | B |\n|------|---|\n|      |   |"),
        ("a | b\n:-- | --:\n1 | 2", ("move_columns", range(1), 1), "b | a\n--: | :--\n2 | 1"),
        ("> |a|b|\n> |-|-|", ("insert_column", 1), "> |a||b|\n> |-|---|-|"),
        ("One\n\n|a|\n|-|\n\nTwo", ("remove_columns", [0]), "One\n\nTwo"),
        ('"A";"B"\n"1";"2"', ("paste", 2, 0, [["3", "4"]]), '"A";"B"\n"1";"2"\n"3";"4"'),
        ('A,B\n"007",2\n', ("set_cell", 1, 1, "1,5"), 'A,B\n"007","1,5"\n'),
        ("sep=;\nA;B\n", ("insert_row", 0), "sep=;\n;\nA;B\n"),
        ("A\n1\n2\n", ("set_cell", 1, 0, ""), 'A\n""\n2\n'),
        ("", ("paste", 0, 0, [["a", "b"]]), "a,b\n"),
    ],
)
def test_a_change_is_written_in_the_files_own_style(before, command, after):
    assert getattr(table_in(before), command[0])(*command[1:]).text == after


def test_a_file_from_excel_keeps_its_line_ends_and_its_mark():
    data = "\ufeffA,B\r\n1,2\r\n".encode()
    assert encode_like(read_csv_table(decode(data)).insert_row(1).text, data) == "\ufeffA,B\r\n,\r\n1,2\r\n".encode()


def test_a_quote_that_is_never_closed_ends_the_table():
    assert read_csv_table('A,B\n1,"2\n3,4\n').unread == 4
    assert read_csv_table('A,B\n1,2"\n3,4').unread is None


def test_a_letter_typed_and_deleted_changes_no_table_in_a_public_skill(shared):
    rng, changed = random.Random(0), []
    for path in sorted((shared / "corpus").rglob("SKILL.md"))[::4]:
        text = decode(path.read_bytes())
        for node in (node for node in walk(parse_blocks(text)) if node.kind is Syntax.TABLE):
            table = MarkdownTable(text, node.start, node.end)
            row = rng.randrange(table.row_count)
            value = table.cell(row, column := rng.randrange(table.width(row)))
            if table.edited(table.set_cell(row, column, value + "x").text).set_cell(row, column, value).text != text:
                changed.append(table.lines[row])
    assert not changed
