import csv
import random
import re
from operator import attrgetter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.documents.merge import Clash, ClashCause, HeadingPath, OwnEdit, merge, resolved

LINES = ["one\n", "two\n", "\n", "one two three\n", "| a | 1 |\n", "|-|-|\n", "# A\n", "## B\n", "- c\n", "  - d\n"]
LINES += ["1. e\n", "```\n", "> f\n", "**G**\n", "===\n", "    h\n", "[i]: j\n", "-\n", "- - k\n"]
TEXT = st.lists(st.sampled_from(LINES), max_size=10).map("".join)


def merged(base, mine, theirs, path="a.md"):
    return merge({path: base}, {path: mine}, {path: theirs}).files.get(path, [mine])


def clashes(pieces):
    return [piece for piece in pieces if isinstance(piece, Clash)]


def kept(pieces, side="mine"):
    return resolved(pieces, attrgetter(side))


@given(TEXT, TEXT)
def test_a_change_by_one_side_or_the_same_by_both_is_taken_whole(base, changed):
    for mine, theirs in [(base, changed), (changed, base), (changed, changed)]:
        assert "".join(merged(base, mine, theirs)) == changed


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "result"),
    [
        ("1. Ask\n2. Book\n", "1. Ask early\n2. Book\n", "1. Ask\n2. Pay\n", "1. Ask early\n2. Pay\n"),
        (
            "You may carry over 5 days.\n",
            "Staff may carry over 5 days.\n",
            "You may carry over 10 days.\n",
            "Staff may carry over 10 days.\n",
        ),
        ("| a | 1 |\n| b | 2 |\n", "| a | 7 |\n| b | 2 |\n", "| a | 1   |\n| b | 200 |\n", "| a | 7 |\n| b | 200 |\n"),
        ("Rule\n", "Rule\nMy note\n", "Rule\nNew clause\n", "Rule\nNew clause\nMy note\n"),
        ("1. A\n2. B\n", "1. A\n2. Mine\n3. B\n", "1. New\n2. A\n3. B\n", "1. New\n2. A\n3. Mine\n4. B\n"),
        ("- UK\n- US\n", "- UK\n  - Mine\n- US\n", "- US\n- UK\n- Peru\n", "- US\n- UK\n  - Mine\n- Peru\n"),
        ("A\n\nB\n", "A\n\nMy note on A\n\nB\n", "A\n\nNew\n\nB\n", "A\n\nMy note on A\n\nNew\n\nB\n"),
        (
            "Fee up to £1502 for one day\n",
            "Fee up to £1502 for a day\n",
            "Fee up to £150² for one day\n",
            "Fee up to £150² for a day\n",
        ),
        ("```\na\n\nb\n```\n", "```\na\n\n# c\nb\n```\n", "```\nz\n\nb\n```\n", "```\nz\n\n# c\nb\n```\n"),
    ],
)
def test_edits_side_by_side_are_both_kept(base, mine, theirs, result):
    assert "".join(merged(base, mine, theirs)) == result


@pytest.mark.parametrize(
    "sides",
    [
        ("Carry over 5 days.\n", "Carry over 6 days.\n", "Carry over 10 days.\n"),
        ("The rate is 45.50 a day.\n", "The rate is 46.50 a day.\n", "The rate is 45.75 a day.\n"),
        ("You may carry over 5 days.\n", "You may carry over 6 days.\n", "You may carry over 5 weeks.\n"),
        ("Carry over 5 days.\n", "", "Carry over 10 days.\n"),
        ("", "Carry over 6 days a year.\n", "Carry over 10 days a year.\n"),
    ],
)
def test_two_changes_to_one_thing_clash(sides):
    pieces = merged(*(f"Before\n\n{side}\nAfter\n" for side in sides))
    assert clashes(pieces) == [Clash(*sides)]


def test_a_clash_is_one_row_even_when_the_source_changed_every_row():
    pieces = merged("k,v\na,1\nb,2\nc,3\n", "k,v\na,1\nb,9\nc,3\n", "k,v\na,4\nb,5\nc,6\n", "a.csv")
    assert list(filter(None, pieces)) == ["k,v\n", "a,4\n", Clash("b,2\n", "b,9\n", "b,5\n"), "c,6\n"]


INTRO, MINE = "# Leave\n\nFor everyone.\n\n", "Ask Priya.\n\n"
UK, US, FR, PERU = (
    f"## {who} staff\n\n{who} staff get {25 + n} days.\n\n" for n, who in enumerate(["UK", "US", "French", "Peru"])
)
PAY = "### Pay\n\nMonthly.\n\n"


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "result"),
    [
        (UK + US, UK + MINE + US, UK + PERU + US, UK + MINE + PERU + US),
        (UK + US + FR, UK + MINE + US + FR, FR + US + UK, FR + US + UK + MINE),
        (UK + US, UK + MINE + US, US + UK.replace("# UK", "# British"), US + UK.replace("# UK", "# British") + MINE),
        (
            UK,
            UK + MINE,
            UK.replace("# UK", "# 2. UK").replace("25", "9"),
            UK.replace("# UK", "# 2. UK").replace("25", "9") + MINE,
        ),
        (UK + PAY + US + PAY, UK + PAY + US + PAY + MINE, US + PAY + UK + PAY, US + PAY + MINE + UK + PAY),
        (UK + US, UK + PAY + US, UK + PERU + US, UK + PAY + PERU + US),
        (UK, UK + PERU, UK + PAY, UK + PAY + PERU),
        (UK, UK + MINE, UK + PAY, UK + MINE + PAY),
        (UK[3:], UK[3:] + MINE, UK[3:] + US[3:], UK[3:] + MINE + US[3:]),
        (UK, UK + PAY, "## Europe\n\n#" + UK, "## Europe\n\n#" + UK + "#" + PAY),
        (UK + PAY, UK + MINE + PAY, f"## Europe\n\n#{UK}#{PAY}", f"## Europe\n\n#{UK}{MINE}#{PAY}"),
        (UK + US, US + UK, UK.replace("25", "9") + US, US + UK.replace("25", "9")),
        (UK + US, UK, US + UK + FR, UK + FR),
        (
            UK,
            UK.replace("25 days.", "25 days.\n\n## Later"),
            UK.replace("25", "9"),
            UK.replace("25", "9") + "## Later\n\n",
        ),
        ("Rule one is 5.\n\n", "## Mine\n\nRule one is 5.\n\n", "Rule one is 6.\n\n", "## Mine\n\nRule one is 6.\n\n"),
        (
            "**UK**\n\nA\n\n",
            "**UK**\n\nA\n\n" + MINE,
            "## UK\n\nA\n\n**US**\n\n",
            "## UK\n\nA\n\n" + MINE + "**US**\n\n",
        ),
    ],
)
def test_an_edit_stays_under_its_heading(base, mine, theirs, result):
    assert "".join(merged(INTRO + base, INTRO + mine, INTRO + theirs)) == INTRO + result


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "cause"),
    [
        (UK + US + FR, UK + US + MINE + FR, UK + FR, ClashCause.THEY_REMOVED),
        (UK + US + FR, UK + US + MINE + FR, UK + PERU + FR, ClashCause.THEY_REMOVED),
        (UK + PAY + US, UK + PAY + MINE + US, UK + US + PAY, ClashCause.THEY_MOVED),
        (UK[3:] + US[3:], UK[3:] + US[3:] + MINE, UK[3:], ClashCause.THEY_MOVED),
        ("UK:\n\n- Taxis\n", "UK:\n\n- Taxis\n- Ask Priya.\n", "US:\n\n- Taxis\n", ClashCause.THEY_REMOVED),
        (UK + PAY + US + PAY, UK + PAY + MINE + US + PAY, UK + US + PAY, ClashCause.THEY_REMOVED),
        (UK + "Sick days.\n\n", UK + "Sick days.\n\n" + MINE, UK + "## Sick\n\nSick days.\n\n", ClashCause.THEY_MOVED),
        ("- UK\n- US\n", "- UK\n- US\n  - Ask Priya.\n", "- UK\n- Peru\n", ClashCause.THEY_REMOVED),
        (
            "Claim:\n\n- Taxis\n\nNever:\n\n- Fines\n",
            "Claim:\n\n- Taxis\n\nNever:\n\n- Fines\n- Ask Priya.\n",
            "Claim:\n\n- Taxis\n",
            ClashCause.THEY_REMOVED,
        ),
    ],
)
def test_an_edit_whose_place_is_gone_or_in_doubt_is_a_clash(base, mine, theirs, cause):
    result = merge(*({"a.md": INTRO + text} for text in (base, mine, theirs)))
    pieces = result.files["a.md"]
    assert [site.cause for site in result.sites] == [cause]
    assert headings_over(kept(pieces), "Ask Priya.") == headings_over(INTRO + mine, "Ask Priya.")
    assert kept(pieces, "theirs") == INTRO + theirs
    assert [edit.clashes for edit in result.edits if "Priya" in edit.after] == [True]


def test_an_edit_follows_its_chapter_into_another_file_and_says_so():
    stub, file = "## UK staff\n\nFor UK staff, read [uk.md](uk.md).\n\n", UK[1:]
    whole, fitted = {"a.md": INTRO + UK + US}, {"a.md": INTRO + stub + US, "uk.md": file}
    out = merge(whole, {"a.md": INTRO + UK + MINE + PAY + US}, fitted)
    assert {path: "".join(pieces) for path, pieces in out.files.items()} == fitted | {"uk.md": file + MINE + PAY[1:]}
    assert out.edits[0] == OwnEdit(
        "", "Ask Priya.", HeadingPath("a.md", ("Leave", "UK staff")), HeadingPath("uk.md", ("UK staff",))
    )
    back = merge(fitted, fitted | {"uk.md": file + MINE}, whole)
    assert ["".join(pieces).strip() for pieces in back.files.values()] == [(INTRO + UK + MINE + US).strip(), ""]
    assert "25 days" not in "".join(merge(fitted, fitted, whole, private={"uk.md"}).files["a.md"])


def table(path, *rows):
    rows = [row.split(",") if isinstance(row, str) else row for row in rows]
    if path.endswith(".csv"):
        return "".join(",".join(row) + "\n" for row in rows)
    return "".join(f"| {' | '.join(row)} |\n" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def records(path, text):
    lines = text.splitlines()
    if not path.endswith(".csv"):
        lines = [re.sub(r" *\| *", ",", line)[1:-1] for line in lines if line[:1] == "|" and "---" not in line]
    return {row["City"]: row for row in csv.DictReader(lines)}


RATES = ("City,Hotel,Meals", "Rome,150,40", "Lima,90,30")
TABLES = pytest.mark.parametrize("path", ["a.md", "a.csv"])


@TABLES
@pytest.mark.parametrize(
    ("theirs", "oslo"),
    [
        (("City,Meals,Hotel", "Rome,40,150", "Lima,30,90"), {"Hotel": "210", "Meals": "50"}),
        (("Land,City,Hotel,Taxi,Meals", "Peru,Lima,95,9,35"), {"Land": "", "Hotel": "210", "Taxi": "", "Meals": "50"}),
        (("City,Meals,Hotel (2028)", "Rome,41,151", "Lima,31,91"), {"Hotel (2028)": "210", "Meals": "50"}),
        (("City,Meals,Lodging", "Rome,40,150", "Lima,30,90"), {"Lodging": "210", "Meals": "50"}),
    ],
)
def test_my_row_keeps_its_values_under_their_columns(path, theirs, oslo):
    pieces = merged(table(path, *RATES), table(path, *RATES, "Oslo,210,50"), table(path, *theirs), path)
    assert records(path, "".join(pieces)) == records(path, table(path, *theirs)) | {"Oslo": {"City": "Oslo", **oslo}}


@TABLES
@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ((*RATES, "Oslo,210,50"), ("City,Hotel", "Rome,150", "Lima,90")),
        ((*RATES, "Oslo,210,50"), ("City,Hotel,Taxi", "Rome,150,7", "Lima,90,8")),
        ((*RATES, "Oslo,210,50"), (RATES[0], "Oslo,200,50", *RATES[1:])),
        ((*RATES[:2], "Lima,95,30"), (*RATES[:2], "Quito,90,30")),
    ],
)
def test_a_value_whose_column_or_row_is_gone_or_taken_is_a_clash(path, mine, theirs):
    pieces = merged(table(path, *RATES), table(path, *mine), table(path, *theirs), path)
    assert len(clashes(pieces)) == 1
    city, hotel, meals = mine[-1].split(",")
    assert records(path, kept(pieces))[city].items() >= {"Hotel": hotel, "Meals": meals}.items()
    assert records(path, kept(pieces, "theirs"))["Rome"] == records(path, table(path, *theirs))["Rome"]


@pytest.mark.parametrize(("old", "new"), [("(GBP)", "(EUR)"), ("£", "€")])
def test_my_figure_does_not_follow_its_column_into_another_currency(old, new):
    base, theirs = (table("a.csv", f"City,Hotel {unit}", "Rome,150", "Lima,90") for unit in (old, new))
    assert clashes(merged(base, f"{base}Oslo,210\n", theirs, "a.csv"))


def test_a_table_that_a_spreadsheet_saved_with_semicolons_is_the_same_table():
    base, theirs = table("a.csv", *RATES), table("a.csv", *RATES[:2], "Lima,99,30")
    pieces = merged(base, base.replace(",", ";").replace("150", "155"), theirs, "a.csv")
    assert "".join(pieces) == theirs.replace(",", ";").replace("150", "155")


def headings_over(text, line):
    above = []
    for each in text[: text.index(line)].splitlines():
        if level := len(each) - len(each.lstrip("#")):
            above = [*(h for h in above if h[0] < level), (level, each.lstrip("# "))]
    return [title for _, title in above]


@pytest.mark.parametrize("seed", range(4))
def test_every_line_of_mine_keeps_its_headings_and_only_a_removed_section_clashes(seed):
    chance, numbers = random.Random(seed), iter(range(10**9))

    def line(who):
        return chance.choice(["{}.", "- {}."]).format(f"{who}{next(numbers)} says w{next(numbers)} of w{next(numbers)}")

    def chapter():
        names = ["", *chance.sample(["Pay", "Leave", "Notice"], chance.randrange(3))]
        return {name: [line("source") for _ in range(chance.randrange(1, 4))] for name in names}

    def text(chapters):
        sections = (
            [f"### {name}" if name else f"## {title}", *lines]
            for title, parts in chapters.items()
            for name, lines in sorted(parts.items(), key=lambda part: bool(part[0]))
        )
        return "# Book\n\n" + "\n\n".join(block for section in sections for block in section) + "\n"

    def reworked(items, new):
        items = [item for item in items if not item[0] or chance.random() > 0.1]
        items.insert(chance.randint(0, len(items)), new)
        return dict(chance.sample(items, len(items)) if chance.random() < 0.4 else items)

    for _ in range(25):
        base = {f"Land{number} staff": chapter() for number in range(4)}
        mine = {title: {name: list(lines) for name, lines in parts.items()} for title, parts in base.items()}
        own = {}
        for title in chance.choices(list(base), k=3):
            name = chance.choice(list(base[title]))
            own[added := line("author")] = (title, name)
            mine[title][name].insert(chance.randint(0, len(mine[title][name])), added)
        theirs = {
            title: reworked(
                [
                    (
                        name,
                        [each.replace(" of ", " off ", chance.randrange(2)) for each in lines]
                        + [line("new")] * chance.randrange(2),
                    )
                    for name, lines in parts.items()
                ],
                ("Extra", [line("new")]),
            )
            for title, parts in reworked(list(base.items()), ("Newland staff", chapter())).items()
        }
        pieces = merged(text(base), text(mine), text(theirs))
        is_gone = any(name not in theirs.get(title, ()) for title, name in own.values())
        assert bool(clashes(pieces)) == is_gone
        for added in own:
            assert headings_over(kept(pieces), added) == headings_over(text(mine), added)
        rest = [each for each in kept(pieces, "theirs").splitlines() if each and each not in own]
        assert rest == [each for each in text(theirs).splitlines() if each]


@TABLES
def test_every_value_of_mine_keeps_its_row_and_column_and_only_a_lost_or_changed_one_clashes(path):
    chance, values = random.Random(1), map(str, range(100, 10**9))

    def text(cells, cities, columns):
        rows = ([city if column == "City" else cells[city, column] for column in columns] for city in cities)
        return table(path, columns, *rows)

    def reworked(names, new):
        names = [*(name for name in names if name == "City" or chance.random() > 0.1), new]
        return chance.sample(names, len(names))

    cities, columns = ["Rome", "Lima", "Kyiv", "Bonn"], ["City", "Hotel", "Meals", "Taxi"]
    for _ in range(150):
        base = {(city, column): next(values) for city in [*cities, "Oslo", "Cork"] for column in [*columns, "Tips"]}
        own = {(chance.choice(cities), chance.choice(columns[1:])): next(values)}
        added = ["Oslo"] * chance.randrange(2)
        changed = {cell: next(values) for cell in base if chance.random() < 0.2}
        their_cities, their_columns = reworked(cities, "Cork"), reworked(columns, "Tips")
        mine, theirs = text(base | own, cities + added, columns), text(base | changed, their_cities, their_columns)
        pieces = merged(text(base, cities, columns), mine, theirs, path)
        is_contested = any(cell in changed or cell[0] not in their_cities for cell in own)
        own |= {(city, column): base[city, column] for city in added for column in columns[1:]}
        assert bool(clashes(pieces)) == (is_contested or any(column not in their_columns for _, column in own))
        result = records(path, kept(pieces))
        for city, row in records(path, theirs).items():
            assert all(result[city][column] == own.get((city, column), value) for column, value in row.items())
        assert all(result[city][column] == value for (city, column), value in own.items())


@given(TEXT, TEXT, TEXT, st.sampled_from(["a.md", "a.csv"]))
def test_whatever_the_texts_a_line_that_i_added_is_kept_once(base, mine, theirs, path):
    result = merge({path: base}, {path: f"{mine}\nPriya\n"}, {path: theirs})
    pieces = result.files.get(path, ["Priya"])
    assert kept(pieces).count("Priya") == 1
    assert len(result.sites) == len(clashes(pieces))


@pytest.mark.parametrize(
    ("heading", "subject", "clash"),
    [("Canadian staff", "Canadian", True), ("Non-US staff", "US", True), ("American employees", "US", False)],
)
def test_an_edit_follows_a_renamed_heading_only_if_its_subject_is_the_same(heading, subject, clash):
    section = "# Leave\n\n## {}\n\n{} staff get 15 days.\n\nCarry over 3.\n\nAsk a month ahead.\n".format
    base = section("US staff", "US")
    assert bool(clashes(merged(base, f"{base}\nMine.\n", section(heading, subject)))) == clash


def test_an_edit_stays_with_its_paragraph_when_the_line_above_becomes_a_heading():
    base = "# Rules\n\n## Leave\n\n1.1 Staff\n\nTake 25 days.\n\n1.2 Interns\n\nAsk us first.\n"
    theirs = base.replace("\n1.", "\n### 1.")
    mine, result = (text.replace("us first", "Priya first") for text in (base, theirs))
    assert "".join(merged(base, mine, theirs)) == result
    swapped = theirs.replace("Staff", "?").replace("Interns", "Staff").replace("?", "Interns")
    assert not all(isinstance(piece, str) for piece in merged(base, mine, swapped))


def test_keeping_mine_repeats_no_text_that_they_have_only_broken_in_other_places():
    start = "# Rules\n\n## Leave\n\nAsk first.\n\n"
    base = f"{start}## Page 2\n\nStaff get 25 days a year and\nmay carry five over.1\n\nBook in time.\n\nGone now.\n"
    theirs = f"{start}Staff get 25 days a year and may carry five over.¹ Book in time.\n"
    files = ({"a.md": text} for text in (base, base.replace("in time", "early"), theirs))
    kept = resolved(merge(*files).files["a.md"], lambda clash: clash.mine)
    assert [kept.count(words) for words in ("25 days", "five over", "Book early", "Gone now")] == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("has_lost_a_row", "theirs", "row"),
    [
        (False, "|||\n|-|-|\n|Annual|28 days|\n|Sick|12 days|\n", ["Study", "3 days"]),
        (False, "||||\n|-|-|-|\n|Annual|Paid|25 days|\n|Sick|Half|10 days|\n", ["Study", "", "3 days"]),
        (False, "||||\n|-|-|-|\n|Annual|Paid|28 days|\n|Sick|Half|12 days|\n", None),
        (False, "|||\n|-|-|\n|London|£180|\n|Leeds|£120|\n", None),
        (True, "|||\n|-|-|\n|Annual|25 days|\n|Sick|10 days|\n", ["Study", "3 days"]),
    ],
)
def test_a_row_added_to_a_table_without_a_header_keeps_its_columns_or_clashes(has_lost_a_row, theirs, row):
    top = "|Annual|25 days|\n|-|-|\n" if has_lost_a_row else "|||\n|-|-|\n|Annual|25 days|\n"
    pieces = merged(base := f"{top}|Sick|10 days|\n", f"{base}|Study|3 days|\n", theirs)
    last = [cell.strip() for cell in kept(pieces).splitlines()[-1].split("|")[1:-1]]
    assert (None if clashes(pieces) else last) == row
