"""What a copy holds, and which files are taken back."""

import io
import os
import random
import re
import shutil
import zipfile
from copy import deepcopy

import docx
import pytest
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from studio.errors import StudioError
from studio.releases.approvals import record_approval
from studio.review.word.copies import LARGEST_COPY
from studio.skill.erasing import words_erasure
from studio.skill.history import History
from studio.skill.reader import read_skill
from studio.skill.workspace import open_workspace
from tests.support.private_files import compound_file, mangled, parts_of, zipped
from tests.support.reviewer import (
    Reviewer,
    accepted,
    changed,
    needs_libreoffice,
    repacked,
    saved_by_libreoffice,
    send,
    take_back,
    words_of,
)
from tests.support.skills import tree, write_skill

CARD = "4929 1234 5678 9015"


def edit(path, old, new):
    text = path.read_bytes().decode()
    assert old in text
    path.write_bytes(text.replace(old, new).encode())


def paragraphs(path):
    return [(paragraph.style.name, paragraph.text) for paragraph in docx.Document(path).paragraphs if paragraph.text]


def all_words(path):
    return "\n".join(map(words_of, docx.Document(path).element.body.iter(qn("w:p"))))


def in_style(path, style):
    return [words_of(run).strip() for run in docx.Document(path).element.body.iter(qn("w:r")) if run.style == style]


def approve(folder):
    workspace = open_workspace(folder)
    record_approval(workspace, workspace.skills, "Legal", covers_agent=True)


def test_the_copy_has_the_whole_agent_in_words_own_styles_lists_and_tables(copy):
    found = paragraphs(copy)
    assert found[0] == ("Title", "People team")
    assert [text for style, text in found if style == "Heading 1"] == ["The agent", "Annual leave", "Sickness"]
    assert {
        ("Normal", "Never give legal advice."),
        ("List Bullet", "Be brief."),
        ("List Bullet", "Who approves it?"),
        ("Description", "Use when someone is ill."),
        ("Heading 2", "Carrying over"),
        ("Normal", "You get 25 days a year, see the rates and the portal.  Ask early."),
        ("List Number", "Send it"),
        ("Quote", "Part-timers are pro rata."),
        ("Code", "leave --days 5"),
        ("Normal", "One *line*"),
        ("List Bullet", "scripts/days.py (1 KB)"),
    } <= set(found)
    _, grades, rates = ([[cell.text for cell in row.cells] for row in t.rows] for t in docx.Document(copy).tables)
    assert (grades[2], rates[1]) == (["B", "28"], ["Oslo", "1,200", ""])
    parts = parts_of(copy.read_bytes())
    assert b"PAGE" in parts["word/footer.xml"]
    anchors, bookmarks = (
        set(re.findall(rb'w:%s="(\w+)"' % key, parts["word/document.xml"])) for key in (b"anchor", b"name")
    )
    assert len(anchors) == 4
    assert anchors <= bookmarks


def test_nothing_is_in_it_or_stored_that_would_not_ship(agent):
    private = {"references/cases.md": "Kim’s case", "evals/evals.json": '{"evals": "Kim"}', ".env": "Kim"}
    write_skill(agent, "pay", files=private)
    write_skill(agent, "kim", body="Kim")
    with (agent / "skill-studio.yaml").open("a") as settings:
        settings.write("skills:\n  pay: {left_out: [references/cases.md]}\n  kim: {ticked: false}\n")
    stored = [*parts_of(send(agent).read_bytes()).values(), *tree(agent / ".skill-studio").values()]
    assert not [data for data in stored if b"Kim" in data or b"cases" in data]


@pytest.mark.parametrize(("file", "words"), [("leave/SKILL.md", "Last words"), ("skill-studio.yaml", "legal advice")])
def test_private_content_holds_the_copy_back(agent, file, words):
    edit(agent / file, words, f"card {CARD}")
    before = tree(agent.parent, records=True)
    with pytest.raises(StudioError, match="card number"):
        send(agent, accepting=())
    assert tree(agent.parent, records=True) == before


def test_the_copy_cannot_be_saved_where_it_would_ship(agent):
    with pytest.raises(StudioError, match="become part of the skill leave"):
        send(agent, agent / "leave/references/copy.docx")


def test_odd_characters_links_and_tables_make_a_sound_file(tmp_path):
    body = "A\x0cb\x00 \ufffe <w:t> & {title}\t😀 [x](http://a b) [y](http://[bad) [z](https://a.org/é#b#c)\n\n|\n|-\n"
    files = {"wide.csv": ",".join("x" * 70) + "\n", "open.csv": 'a,"b\n', "empty.md": "", "big.txt": "word " * 300_000}
    write_skill(tmp_path / "agent", body=body, files=files)
    (tmp_path / "agent/skill-studio.yaml").write_text('format: 1\nagent: {name: "R&D {x} <b>\\a"}\n')
    path = send(tmp_path / "agent")
    assert "<w:t> & {title}\t😀" in all_words(path)
    assert "big.txt (1.5 MB, too long to show)" in all_words(path)
    links = [link.target_ref for link in docx.Document(path).part.rels.values() if link.is_external]
    assert links == ["https://a.org/%C3%A9#b%23c"]
    assert take_back(tmp_path / "agent", path) == ([], [])


def test_a_link_keeps_the_escapes_on_which_its_address_depends(tmp_path):
    address = "https://a.sharepoint.com/view?id=%2Fsites%2FR%26D&by=a%2Bb"
    write_skill(tmp_path / "agent", body=f"[x]({address}) [y](https://a.org/50%off) [z](https://a..org)\n")
    links = [link.target_ref for link in docx.Document(send(tmp_path / "agent")).part.rels.values() if link.is_external]
    assert links == [address, "https://a.org/50%25off"]


def test_arabic_and_hebrew_are_marked_as_running_from_the_right(tmp_path):
    write_skill(tmp_path / "agent", body="חופשה **25 ימים** לפי Workday בשנה.\n\nSay إجازة سنوية here.\n")
    body = docx.Document(path := send(tmp_path / "agent")).element.body
    assert [words_of(each)[:5] for each in body.xpath("w:p[w:pPr/w:bidi]")] == ["חופשה"]
    backward = ["חופשה ", "25 ימים", " לפי ", " בשנה.", "إجازة سنوية"]
    assert list(map(words_of, body.xpath("w:p/w:r[w:rPr/w:rtl]"))) == backward
    assert take_back(tmp_path / "agent", path) == ([], [])


def test_lists_and_tables_stay_within_what_word_can_hold(tmp_path, monkeypatch):
    monkeypatch.setattr("studio.review.word.writer._MOST_LISTS", 5)
    monkeypatch.setattr("studio.review.word.lines.MOST_ROWS", 5)
    body = "94105. San Francisco\n\n" + "Then:\n\n1. Ask\n2. Wait\n\n" * 20
    write_skill(tmp_path / "agent", body=body, files={"long.csv": "a,b\n" * 6})
    document = docx.Document(path := send(tmp_path / "agent"))
    numbering = document.part.numbering_part.element
    assert (len(numbering.xpath("w:num")), set(numbering.xpath("//w:startOverride/@w:val"))) == (10, {"1"})
    assert {"94105.", "1.", "2."} <= set(numbering.xpath("//w:lvlText/@w:val"))
    assert (len(document.tables), all_words(path).count("a,b")) == (1, 6)
    assert take_back(tmp_path / "agent", path) == ([], [])


@pytest.fixture
def marked(agent):
    """A copy of an agent that has changed since its approval."""
    edit(agent / "leave/SKILL.md", "Last words.", f"Last words.\n\nPay with card {CARD} only.")
    (agent / "leave/references/cases.md").write_text("Kim’s case")
    approve(agent)
    (agent / "leave/references/cases.md").unlink()
    for old, new in {
        "to 5 days": "to 10 days",
        "* Ask your manager\n": "",
        "\n\nPay with": "\n\nUse",
        f"{CARD} ": "",
    }.items():
        edit(agent / "leave/SKILL.md", old, new)
    edit(agent / "leave/references/rates.csv", "Rome,900,old town\r\n", "")
    edit(agent / "leave/scripts/days.py", "1", "2")
    edit(agent / "skill-studio.yaml", "Never give", "Do not give")
    return send(agent)


def test_changes_since_the_approval_are_marked_by_formatting_alone(marked):
    assert in_style(marked, "Added") == ["Do not", "10", "Use"]
    removed = ["Never", "5", "Ask your manager", "Pay with", "REMOVED", "Rome", "900", "old town"]
    assert in_style(marked, "Removed") == removed
    assert not re.search(rb"<w:(ins|del|move\w+) ", parts_of(marked.read_bytes())["word/document.xml"])
    words = all_words(marked)
    for said in ("Changed since approved by Legal", "Approved by Legal", "removed since: references/cases.md"):
        assert said in words
    assert "changed since: scripts/days.py" in words
    assert "Kim" not in words


def test_a_changed_skill_says_where_its_marks_are_and_names_no_removed_section(tmp_path):
    body = "# Leave\n\nHello.\n\n## Days\n\nUp to 5.\n\n## Same\n\nAsk.\n"
    write_skill(folder := tmp_path / "agent", body=f"{body}\n## Kim\n\nGone.\n", files={"rates.md": "One"})
    approve(folder)
    write_skill(folder, body=body.replace("5", "10"), files={"rates.md": "Two"})
    notes = [text for style, text in paragraphs(send(folder)) if style == "Review Note"]
    assert notes[1:3] == ["Changes are marked in “Days” and “Rates”.", "1 section is shown as removed."]


def test_removed_words_do_not_come_back_as_edits(agent, marked):
    assert take_back(agent, marked) == ([], [])
    reviewer = Reviewer(marked)
    reviewer.delete_paragraph("Ask your manager")
    reviewer.delete_row("Rome")
    assert take_back(agent, reviewer.save()) == ([], [])


@pytest.mark.parametrize("tracked", [True, False])
def test_words_typed_beside_removed_ones_are_the_reviewers(agent, marked, tracked):
    reviewer = Reviewer(marked, tracked=tracked)
    reviewer.type("5 «10» days", "5")
    reviewer.type("Never «»Do", "Please: ")
    reviewer.comment("Ask your manager", "Why did this go?")
    (comment,), suggestions = take_back(agent, reviewer.save())
    assert [(one.anchor.quote, one.new) for one in suggestions] == [("", "Please: "), ("10", "5")]
    assert comment.anchor.quote == "Tell payroll"


def test_an_untracked_edit_within_removed_words_is_a_comment(agent, marked):
    (reviewer := Reviewer(marked, tracked=False)).type("Ask «your» manager", "any")
    (comment,), suggestions = take_back(agent, reviewer.save())
    assert (comment.remark.text.endswith("“Ask any manager”"), suggestions) == (True, [])


@needs_libreoffice
def test_libreoffice_keeps_the_marks_apart_from_the_text(agent, marked, tmp_path, tmp_path_factory):
    (saved,) = saved_by_libreoffice([marked], tmp_path / "saved", tmp_path_factory.getbasetemp() / "libreoffice")
    assert take_back(agent, saved) == ([], [])


def test_what_word_does_on_saving_changes_nothing(agent, marked):
    reviewer, chance = Reviewer(marked), random.Random(1)
    for paragraph in list(reviewer.body.iter(qn("w:p"))):
        paragraph.set(qn("w:rsidR"), "00A1B2C3")
        length = len(words_of(paragraph))
        for run in reviewer.runs(paragraph, *sorted(chance.randint(0, length) for _ in range(2))):
            run.addprevious(OxmlElement("w:proofErr", {qn("w:type"): "spellStart"}))
            run.addnext(OxmlElement("w:bookmarkStart", {qn("w:id"): "99", qn("w:name"): "_GoBack"}))
            run.get_or_add_rPr().append(OxmlElement("w:lang", {qn("w:val"): "en-GB"}))
            run.insert(1, OxmlElement("w:lastRenderedPageBreak"))
    link = next(link for link in reviewer.body.iter(qn("w:hyperlink")) if link.get(qn("r:id")))
    steps = [OxmlElement("w:fldChar", {qn("w:fldCharType"): step}) for step in ("begin", "separate", "end")]
    (code := OxmlElement("w:instrText")).text = ' HYPERLINK "https://hr.example.com/leave" '
    for piece in (steps[0], code, steps[1], *link, steps[2]):
        link.addprevious(run := piece if piece.getparent() is link else OxmlElement("w:r"))
        run.extend([] if run is piece else [piece])
    link.getparent().remove(link)

    def in_german(_, data):  # Word names a style's id after what it is called in its own language.
        return data.replace(b'"Heading', b'"berschrift').replace(b'"Removed"', b'"RemovedSinceApproval"')

    assert take_back(agent, repacked(reviewer.save(), in_german)) == ([], [])


@pytest.mark.parametrize("kept", ["docProps/custom.xml", "word/document.xml", "word/footer.xml"])
def test_any_one_of_its_marks_is_enough_to_know_a_copy(agent, copy, kept):
    without = {"word/document.xml": rb"<w:bookmark\w+ [^>]*/>", "word/footer.xml": rb"<w:r>.*</w:fldSimple>"}

    def stripped(name, data):
        if name == "docProps/custom.xml" != kept:
            return None
        return re.sub(without[name], b"", data) if name in without and name != kept else data

    assert take_back(agent, repacked(copy, stripped)) == ([], [])


def test_a_copy_comes_back_to_a_skill_that_was_renamed_and_edited_meanwhile(agent, copy):
    (reviewer := Reviewer(copy)).type("March", "June")
    (agent / "leave").rename(agent / "holiday")
    edit(agent / "holiday/SKILL.md", "# Annual leave\n", "# Holiday\n\nA new opening.\n")
    body = accepted(agent, take_back(agent, reviewer.save()).suggestions).skills[0].body
    assert "A new opening." in body
    assert "lapse in June" in body


def test_wrong_files_get_a_message_that_names_the_cause(agent, copy, tmp_path):
    write_skill(tmp_path / "other/agent")
    (foreign := docx.Document()).sections[0].footer.add_paragraph("Phone 441234567890")
    foreign.save(blank := io.BytesIO())
    bomb = parts_of(copy.read_bytes()) | {"word/document.xml": b" " * 50_000_000}
    files = [
        (blank.getvalue(), "is not a copy that was sent for review"),
        (send(tmp_path / "other/agent").read_bytes(), "was not sent from this folder"),
        (compound_file("EncryptedPackage"), "is encrypted with a password"),
        (compound_file("WordDocument"), "save it as a .docx"),
        (b"", "is damaged, or is not a Word document"),
        (copy.read_bytes()[:3000], "is damaged"),
        (zipped({"a.txt": "a"}), "is not a Word document"),
        (zipped(bomb), "unpacks to more than"),
    ]
    for data, message in files:
        (path := tmp_path / "back.docx").write_bytes(data)
        with pytest.raises(StudioError, match=f"back.docx .*{message}"):
            take_back(agent, path)
    os.truncate(path, LARGEST_COPY + 1)
    with pytest.raises(StudioError, match="over 100 MB"):
        take_back(agent, path)


def test_files_that_word_wrote_are_not_taken_for_copies_and_their_content_can_be_pasted_in(agent, copy, shared):
    for sample in sorted((shared / "samples/word").glob("*.docx")):
        with pytest.raises(StudioError, match="not a copy that was sent"):
            take_back(agent, sample)
    for name in ("tables", "simple-list", "text-box", "strikethrough"):
        reviewer = Reviewer(copy)
        pasted = docx.Document(shared / f"samples/word/{name}.docx").element.body[:-1]
        for element in reversed(pasted):
            reviewer.paragraph("Last words").addnext(deepcopy(element))
        comments, suggestions = take_back(agent, reviewer.save())
        said = " ".join([*changed(agent, suggestions).values(), *(comment.remark.text for comment in comments)])
        assert all(text.text.strip() in said for element in pasted for text in element.iter(qn("w:t")))


def test_a_mangled_copy_is_read_or_refused_in_words(agent, copy):
    parts, chance, refused = parts_of(copy.read_bytes()), random.Random(3), 0
    for name in [*parts] * 4:
        copy.write_bytes(zipped(parts | {name: mangled(parts[name], chance)}, zipfile.ZIP_STORED))
        try:
            take_back(agent, copy)
        except StudioError:
            refused += 1
    assert 0 < refused < 4 * len(parts)


def test_a_copy_says_when_what_was_sent_is_missing(agent, copy):
    shutil.rmtree(agent / ".skill-studio/content")
    with pytest.raises(StudioError, match="cannot be compared with what was sent"):
        take_back(agent, copy)


@pytest.mark.parametrize("damage", [('"outline": [', '"outline": [], "x": ['), ('"role": "title"', '"role": "own"')])
def test_a_copy_says_when_its_record_is_damaged(agent, copy, damage):
    edit(next((agent / ".skill-studio/copies").iterdir()), *damage)
    with pytest.raises(StudioError, match="json is damaged"):
        take_back(agent, copy)


@pytest.mark.parametrize(("file", "words"), [("leave/SKILL.md", "payroll"), ("skill-studio.yaml", "legal")])
def test_erased_words_cannot_come_back_in_a_copy(agent, copy, file, words):
    edit(agent / file, words, "other")
    words_erasure(read_skill(agent / "leave"), words).erase_copies(History(), agent / "leave")
    with pytest.raises(StudioError, match="erased for good"):
        take_back(agent, copy)
