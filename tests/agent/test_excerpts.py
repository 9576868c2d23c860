"""What a model on this computer is given. Its choice of skill and its replies are scripted."""

import pytest

from studio.agent import clients, guided_mode
from studio.agent.models import Endpoint, LocalModel
from tests.support.chats import Talk, summaries
from tests.support.evals import text_of
from tests.support.model_server import load, read
from tests.support.skills import write_skill

FILLER = "".join(f"## Chapter {n}\n\n{'Desks are shared between teams. ' * 12}\n\n" for n in range(9))
LONG = f"Never approve leave.\n\n{FILLER}## Jury service\n\nJurors are paid for 10 days.\n"
RATES = "Town,Hotel\n" + "".join(f"Place{n},{n + 300}\n" for n in range(650)) + "Seattle,248\n"
FILES = {"rates.csv": RATES, "desks.md": FILLER, "pets.md": "Dogs are welcome on Fridays.\n"}


@pytest.fixture
def talk(tmp_path, server, monkeypatch):
    async def choose(connection, skills, message, earlier=()):
        return {"leave": 1}

    monkeypatch.setattr(guided_mode, "choose_skill", choose)
    monkeypatch.setattr(clients, "_to_engine", lambda model: clients._to_endpoint(Endpoint("m", server.url)))
    return Talk(tmp_path, LocalModel(str(tmp_path / "m.gguf")))


def sent(server):
    return "\n".join(text_of(server.requests[-1], role) for role in ("system", "user", "tool"))


def test_short_instructions_go_whole_and_a_table_gives_only_its_row(talk, server):
    write_skill(talk.folder, body=FILLER[:2900], files=FILES)
    server.script("In Seattle a hotel is $248.")
    reply = talk.ask("Hotel in Seattle?")
    assert summaries(reply) == ["Loaded leave", "Read 1 row of rates.csv"]
    assert [part in sent(server) for part in (FILLER[:2890], "Hotel: 248", "Place", "Dogs")] == [
        True,
        True,
        False,
        False,
    ]
    assert ([source.line for source in reply.evidence.sources], reply.evidence.unsupported) == ([652], ())


def test_the_row_that_fits_best_comes_first(talk, server):
    rates = "Town,Season,Hotel\n" + "".join(f"Place{n},All year,{n + 300}\n" for n in range(90))
    write_skill(talk.folder, files={"rates.csv": f"{rates}Seattle,Winter,188\nSeattle,Summer,248\n"})
    server.script("$248.")
    talk.ask("Hotel in Seattle in summer?")
    assert sent(server).index("Hotel: 248") < sent(server).index("Hotel: 188")


def test_long_instructions_give_their_opening_and_the_best_passage(talk, server):
    write_skill(talk.folder, body=LONG, files=FILES)
    server.script("10 days.", "Fridays.")
    assert summaries(talk.ask("Are jurors paid?")) == ["Loaded the opening and 1 passage of leave"]
    assert [part in sent(server) for part in ("Never approve", "10 days", "Chapter 5")] == [True, True, False]
    assert summaries(talk.ask("And dogs?"))[1:] == ["Read pets.md"]
    assert "Jurors are paid" in sent(server)  # It may follow on from the last question.


def test_a_hosted_model_gets_everything_even_after_an_excerpt(talk, server):
    write_skill(talk.folder, body=LONG, files=FILES)
    server.script("10 days.", load("leave"), read("leave", "rates.csv"), "248.")
    talk.ask("Are jurors paid?")
    talk.model = Endpoint("m", server.url)
    assert summaries(talk.ask("Hotel in Seattle?")) == ["Loaded leave", "Read rates.csv"]
    assert (LONG in sent(server), RATES in sent(server), text_of(server.requests[1], "tool")) == (True, True, "")
