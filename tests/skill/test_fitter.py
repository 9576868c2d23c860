from collections import Counter
from pathlib import Path

import pytest

from studio.errors import StudioError
from studio.skill.fitter import Size, made_to_fit, propose, with_parts_moved
from studio.skill.model import Skill
from tests.support.findings import found, made

LIMIT = Size(characters=19_999)


def paragraphs(count, about="x"):
    return "".join(f"Paragraph {number} about {about} says something of some length.\n\n" for number in range(count))


def lines_of(*texts):
    return Counter(line for text in texts for line in text.split("\n") if line.strip())


BODIES = {
    "sections": "# Title\n\n" + "".join(f"## Part {n}\n\n{paragraphs(60, n)}" for n in range(10)),
    "no headings": paragraphs(2000),
    "one huge section": "## Short\n\nWords.\n\n## Huge\n\n" + paragraphs(2000),
    "thousands of sections": "".join(f"## Rule {n}\n\nSay {n}.\n\n" for n in range(5000)),
    "one line": "word " * 9000,
    "one table": "| a | b |\n| - | - |\n" + "".join(f"| {n} | row |\n" for n in range(3000)),
    "one block of code": "Run:\n\n```\n" + "# not a heading\n\n" * 3000 + "```\n",
    "japanese and emoji": "".join(f"見出し{n}\n---\n\n{'休暇😀' * 900}\n\n" for n in range(8)),
    "links": "## A\n\n[a](assets/a.csv) [law]\n\n" + paragraphs(500) + "## B\n\n[law]: https://example.com\n",
}


@pytest.mark.parametrize("body", BODIES.values(), ids=BODIES)
def test_it_fits_loses_no_line_and_links_every_file(tmp_path, body):
    skill = made(tmp_path, body=body, files={"assets/a.csv": "a"} if "a.csv" in body else {})
    fitted = made_to_fit(skill, LIMIT)
    texts = [file.read_text() for file in fitted.files]
    assert not lines_of(skill.text) - lines_of(fitted.text, *texts)
    assert {finding.rule for finding in found(fitted)} <= {"long", "large-table"}  # A table moves whole.
    assert len(fitted.files) <= 20
    assert all(text.count("```") % 2 == 0 for text in texts)


def test_examples_go_before_steps_and_no_more_goes_than_needed(tmp_path):
    body = "".join(f"## {title}\n\n{paragraphs(110)}" for title in ("Steps", "Examples", "Pay", "Never"))
    proposal = propose(made(tmp_path, body=body), LIMIT)
    assert [part.title for part in proposal.parts] == ["Steps", "Examples", "Pay", "Never"]
    assert [part.title for part in proposal.suggested] == ["Examples"]
    assert (proposal.fits([]), proposal.fits(proposal.parts[:1])) == (False, True)


def test_the_author_s_own_choice_is_applied_as_predicted(tmp_path):
    skill = made(tmp_path, body=BODIES["sections"])
    proposal = propose(skill, LIMIT)
    chosen = proposal.parts[2:7:2]
    assert Size.of(with_parts_moved(skill, chosen).text).characters == proposal.size_after(chosen).characters
    with pytest.raises(StudioError, match="changed"):
        with_parts_moved(skill.with_text(skill.text.replace("Title", "New title")), chosen)


def test_the_standard_s_advice_can_be_met_too(tmp_path):
    skill = made(tmp_path, body="".join(f"## Part {n}\n\n" + "- a\n" * 90 for n in range(9)))
    (finding,) = found(skill, target="spec")
    assert found(finding.fixes[0].apply(skill), target="spec") == []


def test_a_code_block_inside_a_template_does_not_hide_the_sections_after_it():
    template = "```markdown\n## Design\n\n```json\n{}\n```\n\n## Results\n\n" + "Fill this in. " * 60 + "\n```\n\n"
    later = "".join(f"## {title}\n\n" + "Some words. " * 60 + "\n\n" for title in ("Tone", "Pay"))
    skill = Skill(Path("a"), f"## Deliverable\n\n{template}{later}")
    titles = [part.title for part in propose(skill, Size(characters=2000)).parts]
    assert titles == ["Deliverable", "Tone", "Pay"]
