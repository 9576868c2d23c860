"""A workbook says after import what it shows in Excel, and the review raises what it only stores."""

import io
from datetime import date

import pytest
import xlsxwriter

from studio.checks.privacy.scanner import scan_file
from studio.documents.converter import as_text, read_document
from studio.documents.model.grids import grid_of
from studio.documents.office.cell_values import displayed
from tests.support.documents import kinds, questions, saved, tables, workbook
from tests.support.private_files import parts_of, zipped

NAME = "a.xlsx"
HOTELS = [["City", "Cap"], ["Leeds", "110"], ["Paris", "190"]]
CABINS = [["Grade", "Cabin"], ["Junior", "Economy"], ["Director", "Business"]]
MEALS = [["Meal", "UK", "Abroad"], ["Lunch", "8", "12"], ["Dinner", "20", "30"]]


def made(change, rows=HOTELS):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet("Rates")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
        change(sheet, book.add_format, book)
    return file.getvalue()


def raised(data):
    scan = scan_file(NAME, data)
    assert not scan.unread
    return [hidden.what for hidden in scan.hidden]


def rule(sheet, style, **test):
    sheet.conditional_format("B2:B3", {**test, "format": style})


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("struck-words", ["Receipt ~~not~~ needed", "£~~30~~35"]),
        ("symbol-ticks", ["| Dental | ✗ | ✓ |", "| Optical | ✗ | ✓ |"]),
        ("links", ["[Click here](https://hr.example.com/leave)", "[Open](https://hr.example.com/expenses)"]),
        ("two-tables-beside", ["| Paris | 190 | | Grade | Cabin | | ---"]),
        ("carriage-return", ["1 Mill Lane<br>Leeds"]),
    ],
)
def test_reported_cases(shared, name, shown):
    data = (shared / "failing" / "import" / f"excel-{name}.xlsx").read_bytes()
    assert all(words in " ".join(as_text(NAME, data).split()) for words in shown)
    assert "difference" not in kinds(NAME, data)


CELLS = {
    "£150²": lambda s, f, b: s.write_rich_string("B2", "£150", f({"font_script": 1}), "2"),
    "CO₂": lambda s, f, b: s.write_rich_string("B2", "CO", f({"font_script": 2}), "2"),
    "≤ 500": lambda s, f, b: s.write_rich_string("B2", f({"font_name": "Symbol"}), "£", f({}), " 500"),
    "✓": lambda s, f, b: s.write("B2", "\ue73e", f({"font_name": "Segoe MDL2 Assets"})),
    "☒": lambda s, f, b: s.insert_checkbox("B2", True),
    "✗ 110": lambda s, f, b: s.conditional_format("B2:B3", {"type": "icon_set", "icon_style": "3_symbols"}),
    "110 (struck out)": lambda s, f, b: rule(s, f({"font_strikeout": 1}), type="formula", criteria='=$A2="leeds"'),
    "110": lambda s, f, b: rule(s, f({"font_strikeout": 1}), type="cell", criteria=">", value=150),
    "Form (https://a.example/Leeds)": lambda s, f, b: s.write_formula(
        "B2", '=HYPERLINK("https://a.example/"&A2,"Form")', value="Form"
    ),
}


@pytest.mark.parametrize("shown", CELLS)
def test_a_cell_reads_as_it_looks(shown):
    data = made(CELLS[shown])
    assert tables(NAME, data)[0][1] == ["Leeds", shown]
    assert not {"difference", "unreadable"} & set(kinds(NAME, data))
    assert raised(data) == []


def test_a_rule_that_cannot_be_worked_out_is_noted():
    data = made(lambda s, f, b: rule(s, f({"font_strikeout": 1}), type="formula", criteria="=$B2<TODAY()"))
    assert (tables(NAME, data), kinds(NAME, data)) == ([HOTELS], ["struck-out"])


def test_a_link_that_was_never_calculated_keeps_its_words_and_address_in_a_csv_file():
    data = saved(workbook(["Form"], ['=HYPERLINK("https://a.example/x","Open")']))
    [sheet] = read_document(NAME, data).content.sheets
    assert grid_of(sheet, ()).file() == ("csv", "Form\nOpen (https://a.example/x)\n")


def test_a_tick_box_control_stands_in_its_cell():
    parts = parts_of(made(lambda s, f, b: s.insert_button("C2", {"caption": "Booked", "height": 18})))
    name = "xl/drawings/vmlDrawing1.vml"
    box = parts[name].replace(b'ObjectType="Button">', b'ObjectType="Checkbox"><x:Checked>1</x:Checked>')
    assert tables(NAME, zipped(parts | {name: box}))[0][1] == ["Leeds", "110", "☒ Booked"]


def test_a_line_break_in_a_text_box_parts_its_words():
    parts = parts_of(made(lambda s, f, b: s.insert_textbox("E9", "Ask first")))
    name = "xl/drawings/drawing1.xml"
    data = zipped(parts | {name: parts[name].replace(b"Ask first", b"Ask</a:t></a:r><a:br/><a:r><a:t>first")})
    assert "Ask  \nfirst" in as_text(NAME, data)


def test_a_weekday_alone_is_named():
    assert displayed(date(2027, 3, 4), "[$-411]aaaa", False) == displayed(46450, "aaaa", False) == "木曜日"


def test_a_strict_workbook_reads_the_same():
    usual, strict = b"schemas.openxmlformats.org/spreadsheetml/2006/main", b"purl.oclc.org/ooxml/spreadsheetml/main"
    links = b"schemas.openxmlformats.org/officeDocument/2006/rel", b"purl.oclc.org/ooxml/officeDocument/rel"
    parts = parts_of(data := made(CELLS["£150²"]))
    other = zipped({name: part.replace(usual, strict).replace(*links) for name, part in parts.items()})
    assert as_text(NAME, other) == as_text(NAME, data)


def beside(left, right, gap=1):
    return [[*one, *[""] * gap, *other] for one, other in zip(left, right, strict=True)]


OWNERS = [["System", "Run by"], ["Payroll", "Finance"]]
PERKS = [["Perk", "Taxed"], ["Gym", "Yes"], ["Bike", "No"]]
LAYOUTS = {
    "beside": (beside(HOTELS, CABINS), [HOTELS, CABINS]),
    "beside, the figures second": (beside(CABINS, HOTELS), [CABINS, HOTELS]),
    "beside, under titles": ([["Hotels", "", "", "Flights"], *beside(HOTELS, CABINS)], [HOTELS, CABINS]),
    "below": ([*HOTELS, [], *CABINS], [HOTELS, CABINS]),
    "below, the figures second": ([*CABINS, [], *HOTELS], [CABINS, HOTELS]),
    "below, wider and under a title": ([*HOTELS, [], ["Meals"], *MEALS], [HOTELS, MEALS]),
    "below, narrower": ([*MEALS, [], *CABINS], [MEALS, CABINS]),
    "below, of words under usual names": ([*CABINS, [], *OWNERS], [CABINS, OWNERS]),
    "below, of words over answers": ([*CABINS, [], *PERKS], [CABINS, PERKS]),
    "an empty row, then a word among answers": (
        [*PERKS, [], *(more := [["Car", "In part"], ["Tea", "No"], ["Bus", "No"]])],
        [[*PERKS, *more]],
    ),
    "an empty row": ([*HOTELS, [], ["Oslo", "200"], ["Rome", "9"]], [[*HOTELS, ["Oslo", "200"], ["Rome", "9"]]]),
    "an empty row, then no figure": (
        [*HOTELS, [], ["Oslo", "n/a"], ["A", "9"]],
        [[*HOTELS, ["Oslo", "n/a"], ["A", "9"]]],
    ),
    "an empty row among words": ([*CABINS, [], ["VP", "First"], ["A", "B"]], [[*CABINS, ["VP", "First"], ["A", "B"]]]),
    "a spacer": (beside(HOTELS, [row[1:] for row in MEALS]), [beside(HOTELS, [row[1:] for row in MEALS], 0)]),
    "a spacer among words": (beside(CABINS, CABINS[::-1]), [beside(CABINS, CABINS[::-1], 0)]),
}


@pytest.mark.parametrize("case", LAYOUTS)
def test_tables_are_parted_only_where_one_has_its_own_header(case):
    rows, expected = LAYOUTS[case]
    assert tables(NAME, made(lambda *_: None, rows)) == expected
    assert tables("a.csv", "\n".join(map(",".join, rows)).encode()) == expected


def test_an_empty_row_that_may_part_two_tables_of_words_gets_a_note():
    def noted(*rows):
        data = "\n".join(map(",".join, [*CABINS, [], *rows])).encode()
        return [question.message for question in questions("a.csv", data) if question.kind == "table"]

    assert "taken to go on at “Shift”" in noted(["Shift", "Cover"], ["Night", "Ana"])[0]
    assert noted(["VP", "First"], ["Chair", "First"]) == []


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [(0.25, "0.##%", "25%"), (0.255, "0.##%", "25.5%"), (3, '#,##0.## "kg"', "3 kg"), (-3, "0.#;(0.#)", "(3)")],
)
def test_a_whole_number_keeps_what_follows_its_optional_decimals(value, code, shown):
    data = made(lambda s, f, b: s.write(1, 0, value, f({"num_format": code})), [["Rate"]])
    assert tables(NAME, data) == [[["Rate"], [shown]]]


def test_the_author_can_make_them_one_table():
    assert tables(NAME, made(lambda *_: None, beside(HOTELS, CABINS)), "tables") == [beside(HOTELS, CABINS, 0)]


def test_a_bold_header_parts_tables_of_words_and_a_filter_joins_columns():
    rows = [*CABINS, [], ["Office", "Contact"], ["York", "Ana"]]
    data = made(lambda s, f, b: s.write_row(4, 0, rows[4], f({"bold": True})), rows)
    assert tables(NAME, data) == [CABINS, rows[4:]]
    assert len(tables(NAME, made(lambda s, f, b: s.autofilter("A1:E3"), beside(HOTELS, CABINS)))) == 1


def test_real_sheets_keep_their_tables_apart(shared):
    def sizes(path):
        return [(len(table), len(table[0])) for table in tables(NAME, (shared / "real" / path).read_bytes())]

    assert sizes("documents/docling/xlsx_01.xlsx") == [(7, 3), (9, 4), (5, 3), (5, 3), (7, 3), (7, 3)]
    assert sizes("documents/poi/AverageTaxRates.xlsx") == [(10, 12)] * 9
    rates = as_text(NAME, (shared / "real/documents/poi/AverageTaxRates.xlsx").read_bytes())
    assert rates.count("only the standard employee and personal") == 3
    assert len(sizes("handbook/Per diem rates 2025.xlsx")) == 1


UNSEEN = {
    "navy on navy": lambda s, f, b: s.write("B2", "Secret", f({"font_color": "navy", "bg_color": "navy"})),
    "on black": lambda s, f, b: s.write("B2", "Secret", f({"bg_color": "black"})),
    "white words": lambda s, f, b: s.write_rich_string("B2", "110 ", f({"font_color": "white"}), "Secret"),
    "by a rule": lambda s, f, b: (
        s.write("B2", "Secret"),
        rule(s, f({"font_color": "white"}), type="text", criteria="containing", value="sec"),
    ),
    "in a table": lambda s, f, b: (
        s.add_table("A1:B3", {"style": "Table Style Medium 2"}),
        s.write("B2", "Secret", f({"font_color": "white"})),
    ),
    "under a box": lambda s, f, b: (
        s.write("B2", "Secret"),
        s.insert_textbox("B2", "", {"width": 64, "height": 20, "fill": {"color": "black"}}),
    ),
}


@pytest.mark.parametrize("case", UNSEEN)
def test_what_does_not_show_is_raised_and_left_out(case):
    data = made(UNSEEN[case])
    assert raised(data) == ["1 invisible cell in sheet “Rates”"]
    assert "Secret" not in as_text(NAME, data)
    assert "Secret" in tables(NAME, data, "hidden-cell")[0][1][1]


def test_a_chart_gives_its_figures_only_if_the_sheets_do_not():
    def chart(source):
        def add(sheet, _, book):
            (hidden := book.add_worksheet("Data")).write_column("A1", ["Oslo", "Rome"])
            hidden.write_column("B1", [77, 88])
            hidden.hide()
            drawn = book.add_chart({"type": "bar"})
            drawn.add_series({"categories": f"={source}!$A$1:$A$2", "values": f"={source}!$B$1:$B$2", "name": "Cap"})
            drawn.set_title({"name": "Caps, password: Winter2027!x"})
            sheet.insert_chart("E2", drawn)

        return made(add)

    assert "| Rome | 88 |" in " ".join(as_text(NAME, chart("Data")).split())
    assert as_text(NAME, chart("Rates")).count("Leeds") == 1
    assert [seen.match.rule for seen in scan_file(NAME, chart("Rates")).matches] == ["secret"]


def with_part(kind, xml):
    parts, links = parts_of(made(lambda *_: None)), "xl/_rels/workbook.xml.rels"
    link = f'<Relationship Id="x" Type="{kind}" Target="extra.xml"/></Relationships>'.encode()
    return zipped(parts | {links: parts[links].replace(b"</Relationships>", link), "xl/extra.xml": xml})


def pivot(sheet, item):
    fields = f'<cacheFields><cacheField><sharedItems><s v="{item}"/></sharedItems></cacheField></cacheFields>'
    return f'<a><cacheSource><worksheetSource sheet="{sheet}"/></cacheSource>{fields}</a>'


@pytest.mark.parametrize(
    ("kind", "xml", "count"),
    [
        ("pivotCacheDefinition", pivot("Rates", "Leeds"), 0),
        ("pivotCacheDefinition", pivot("Deleted", "Ana"), 1),
        ("externalLink", "<a><cell><v>110</v></cell></a>", 0),
        ("externalLink", "<a><cell><v>81000</v></cell></a>", 1),
        ("connections", '<a><dbPr connection="Server=payroll"/></a>', 1),
        ("powerPivotData", "", 1),
    ],
)
def test_data_from_elsewhere_is_raised_unless_it_is_shown(kind, xml, count):
    assert len(raised(with_part(kind, xml))) == count


@pytest.mark.parametrize(
    ("number_format", "shown"), [("h:mm", "7:59"), ('[h]:mm" hrs"', "7:59 hrs"), ("h:mm:ss", "7:59:40")]
)
def test_seconds_that_are_not_shown_are_dropped_and_not_rounded(number_format, shown):
    book = workbook(["Worked"], [(8 * 3600 - 20) / 86400])
    book.active["A2"].number_format = number_format
    assert tables("a.xlsx", saved(book)) == [[["Worked"], [shown]]]
