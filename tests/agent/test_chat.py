import asyncio
import io
import json
from dataclasses import replace

import openpyxl
import pytest

from studio.agent.attachments import LARGEST_ATTACHMENT, Attachment, read_attachment
from studio.agent.models import Endpoint
from studio.agent.setup import HeldBackError
from studio.errors import StudioError
from tests.support.chats import Talk, summaries
from tests.support.commands import command
from tests.support.model_server import Call, Fail, Stall, load, read, run
from tests.support.skills import DESCRIPTION, write_skill
from tests.support.systems import needs_javascript

WRITER = """import { readFileSync, writeFileSync } from "node:fs";
writeFileSync("loud.txt", readFileSync(process.argv[2], "utf8").toUpperCase());
"""


@pytest.fixture
def talk(example, server):
    return Talk(example, Endpoint("m", server.url))


def workbook():
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Hotel", 4711])
    book.save(saved)
    return saved.getvalue()


def test_steps_carry_what_the_real_provider_returned_with_unsaved_edits(talk, server):
    server.script(
        load("annual-leave"), [read("annual-leave", "references/allowances.csv"), load("no")], "You get 27 days."
    )
    reply = talk.ask("Holiday?", edit=lambda skill: skill.with_text(skill.text + "Not saved yet."))
    assert (reply.answer, talk.streamed) == ("You get 27 days.", ["You get ", "27 days."])
    assert summaries(reply) == ["Loaded annual-leave", "Read references/allowances.csv", "Could not load no"]
    assert "Not saved yet." in reply.steps[0].result
    assert "United Kingdom,B,27" in json.dumps(server.requests[-1])
    assert server.requests[0]["messages"][0]["content"].startswith("Be brief.\nYou have access to skills")
    assert (reply.tokens_in, reply.tokens_out, talk.asked) == (300, 21, [])


@needs_javascript
def test_a_script_asks_with_its_source_then_works_on_an_attachment_and_hands_back_a_file(talk, server):
    write_skill(talk.folder, "shout", files={"scripts/shout.mjs": WRITER})
    server.script([load("shout"), run("Shout", "scripts/SHOUT.mjs", ["note.txt"])], "Done.")
    reply = talk.ask("Louder", [Attachment("note.txt", b"hello")])
    assert [(asked.step.arguments["args"], asked.source) for asked in talk.asked] == [(["note.txt"], WRITER)]
    assert reply.files == {"loud.txt": b"HELLO"}
    assert [step.decided_by for step in reply.steps] == ["automatic", "author"]
    assert "hello" in json.dumps(server.requests[0])


@needs_javascript
def test_a_refused_script_does_not_run(talk, server):
    write_skill(talk.folder, "shout", files={"scripts/shout.mjs": WRITER})
    server.script(run("shout", "scripts/shout.mjs", ["SKILL.md"]), "I may not.")
    talk.approving = False
    reply = talk.ask("Louder")
    assert (summaries(reply), reply.files) == (["Did not run scripts/shout.mjs"], {})


def test_a_shell_script_cannot_be_tried(talk, server):
    write_skill(talk.folder, "shell", files={"scripts/go.sh": "echo hi"})
    server.script(run("shell", "scripts/go.sh"), "Sorry.")
    assert summaries(talk.ask("Go")) == ["Could not run scripts/go.sh"]
    assert "cannot be tried here" in talk.asked[0].obstacle


def test_the_switch_asks_for_loading_and_reading_too(talk, server):
    server.script(load("annual-leave"), read("annual-leave", "references/allowances.csv"), "27.")
    assert all(step.succeeded for step in talk.ask("Holiday?", ask_for_all=True).steps)
    assert [asked.step.action for asked in talk.asked] == ["Load annual-leave", "Read references/allowances.csv"]


def test_calls_that_make_no_sense_are_shown_as_failed(talk, server):
    server.script([Call("load_skill", {"name": 3}), Call("load_skill", [1])], "Sorry.")
    assert [step.succeeded for step in talk.ask("Holiday?").steps] == [False] * 2


@pytest.mark.parametrize("waiting_for", ["approval", "text"])
def test_stopping_is_logged_and_leaves_the_conversation_as_it_was(talk, server, waiting_for):
    server.script(run("annual-leave", "scripts/pro_rata.py") if waiting_for == "approval" else Stall("You"))

    async def stop():
        waiting = asyncio.Event()

        async def never(approval):
            waiting.set()
            await asyncio.Future()

        listener = replace(talk.listener, approve=never, on_text=lambda text: waiting.set())
        asking = asyncio.create_task(talk.chat.ask("Holiday?", talk.setup(), listener))
        await waiting.wait()
        asking.cancel()
        with pytest.raises(asyncio.CancelledError):
            await asking

    asyncio.run(stop())
    assert (talk.chat.exchanges, talk.log.runs()[0]["failure"]) == ((), "Stopped")


@needs_javascript
def test_a_script_that_was_stopped_is_in_the_log_with_its_approval(talk, server):
    write_skill(talk.folder, "spin", files={"scripts/spin.mjs": "for (;;);"})
    server.script(run("spin", "scripts/spin.mjs"))

    async def stop_while_it_runs():
        asking = asyncio.current_task()
        listener = replace(talk.listener, on_status=lambda doing: doing.startswith("Running") and asking.cancel())
        await talk.chat.ask("Spin", talk.setup(), listener)

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(stop_while_it_runs())
    assert [(step["approved"], step["decided_by"]) for step in talk.log.runs()[0]["steps"]] == [(True, "author")]


def test_the_conversation_is_remembered_apart_from_a_failed_turn(talk, server):
    server.script("One.", load("annual-leave"), Fail(400), "Three.")
    talk.ask("First")
    with pytest.raises(StudioError):
        talk.ask("Second")
    talk.ask("Third")
    assert [message["content"] for message in server.requests[-1]["messages"][1:]] == ["First", "One.", "Third"]


def test_asking_again_starts_before_the_last_message_and_forgets_the_old_text_of_a_changed_skill(talk, server):
    server.script([load("annual-leave"), load("parental-leave")], "One.", "Old.", "New.")
    talk.ask("First")
    talk.ask("Second")
    assert "31 March" in json.dumps(server.requests[-1])
    talk.ask_again(edit=lambda skill: skill.with_text(skill.text.replace("31 March", "30 June")))
    sent = json.dumps(server.requests[-1])
    assert ["31 March" in sent, "Old." in sent, "52 weeks" in sent, sent.count("Second")] == [False, False, True, 1]
    assert [exchange.reply.answer for exchange in talk.chat.exchanges] == ["One.", "New."]


def test_of_two_skills_with_one_name_the_first_wins(talk, server, tmp_path):
    write_skill(tmp_path / "theirs", "annual-leave", body="Theirs.")
    write_skill(tmp_path / "theirs", "parking", body="Level 2.")
    server.script([load("annual-leave"), load("parking")], "Done.")
    reply = talk.ask("Hello", more=[tmp_path / "theirs", talk.folder])
    assert ("31 March" in reply.steps[0].result, "Level 2." in reply.steps[1].result) == (True, True)
    assert [note.split(":")[0] for note in reply.notes] == ["Left out annual-leave"]


@pytest.mark.parametrize(("target", "can_read"), [("agent-builder", True), ("agent-framework", False)])
def test_office_files_are_read_only_where_the_target_can(tmp_path, server, target, can_read):
    write_skill(tmp_path, files={"references/rates.xlsx": workbook(), "evals/rates.xlsx": workbook()})
    server.script([read("leave", "references/rates.xlsx"), read("leave", "evals/rates.xlsx")], "Done.")
    reply = Talk(tmp_path, Endpoint("m", server.url), target).ask("Rates?", [Attachment("mine.xlsx", workbook())])
    assert ["4711" in step.result for step in reply.steps] == [can_read, False]
    assert ("4711" in json.dumps(server.requests[0]), bool(reply.notes)) == (can_read, not can_read)


def test_an_attachment_is_never_cut_in_silence(talk, server, tmp_path):
    server.script("Done.")
    assert "big.csv is too long" in talk.ask("Sum", [Attachment("big.csv", b"1,2\n" * 100_000)]).notes[0]
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(LARGEST_ATTACHMENT + 1)
    with pytest.raises(StudioError, match="limit for an attachment is 50 MB"):
        read_attachment(tmp_path / "huge.csv")


def test_undecided_review_items_wait_for_a_yes_before_leaving_the_computer(tmp_path, server):
    write_skill(tmp_path, description=f"{DESCRIPTION} Policy #12")
    talk = Talk(tmp_path, Endpoint("big:cloud", server.url))
    server.script("Hello.")
    with pytest.raises(HeldBackError) as held:
        talk.ask("Hello")
    assert not server.requests
    assert talk.ask("Hello", may_send=held.value.keys).answer == "Hello."


def test_a_model_that_only_ever_asks_for_steps_has_not_answered(capsys, example, server):
    server.script(*[load("annual-leave")] * 100)
    ran = command(capsys, "chat", example, "--message", "Hi", "--model", "m", "--base-url", server.url)
    assert (ran.status, ran.out.strip(), "never answered" in ran.err) == (2, "", True)
