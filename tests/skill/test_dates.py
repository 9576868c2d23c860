import pytest

from studio.skill.dates import dates_meant_by


@pytest.mark.parametrize(
    "typed",
    [
        "2027-03-31",
        "31/03/2027",
        "3/31/2027",
        "31.3.2027",
        "2027/3/31",
        "31 March 2027",
        "Mar 31st, 2027",
        "31-mar-2027",
    ],
)
def test_a_date_that_can_be_only_one_day(typed):
    assert list(map(str, dates_meant_by(typed))) == ["2027-03-31"]


@pytest.mark.parametrize(
    ("typed", "days"),
    [
        ("03/04/2027", ["2027-03-04", "2027-04-03"]),
        ("04/04/2027", ["2027-04-04"]),
        ("03.04.2027", ["2027-04-03"]),
        ("31/02/2027", []),
        ("31/03/27", []),
        ("next spring", []),
        ("9" * 30 + "/1/2027", []),
    ],
)
def test_other_dates(typed, days):
    assert list(map(str, dates_meant_by(typed))) == days
