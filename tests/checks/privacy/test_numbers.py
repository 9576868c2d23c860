import pytest

from studio.checks.privacy.scanner import scan_file


def rules(text):
    return [seen.match.rule for seen in scan_file("a.md", text.encode()).matches]


@pytest.mark.parametrize(
    "text",
    [
        "Service Bulletin 737–27–1318",
        "Boeing Service Bulletin\n737-27-1318, Revision 2",
        "Service Bulletins 737-27-1318, 737-27-1319 and 737-27-1320",
        "Part no.: 536-90-4399",
        "Product code AB123457C",
        "| Part number | Price |\n|---|---|\n| 536-90-4399 | 5 |",
    ],
)
def test_the_number_of_a_thing_is_no_national_id(text):
    assert rules(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Ada Obi 536–90–4399",
        "SSN for the order: 536-90-4399",
        "She placed the order.\n\n536-90-4399",
        "She placed the order. 536-90-4399 is hers.",
        "Read the bulletin about Ada, 536-90-4399",
        "Case 536-90-4399",
        "| Part | Employee |\n|---|---|\n| 7 | 536-90-4399 |",
    ],
)
def test_a_persons_number_is_still_found(text):
    assert rules(text) == ["national-id"]
