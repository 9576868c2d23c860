import pytest

from studio.documents.model.blocks import Content, Item, Paragraph, Span
from studio.documents.model.inline import lowered, raised
from studio.documents.model.questions import QuestionCollector
from studio.documents.model.renderer import Renderer, joined
from studio.documents.model.symbols import bullet_label, in_unicode


@pytest.mark.parametrize(
    ("text", "font", "shown"),
    [
        ("£ 500 ³ 5 mg", "Symbol", "≤ 500 ≥ 5 μγ"),
        ("\uf0a3", "ABCDEF+SymbolMT", "≤"),
        ("üûþý¨", "Wingdings-Regular", "✓✗☑☒☐"),
        ("POR£", "Wingdings 2", "✓✗☑☐"),
        ("pq", "Wingdings 3", "▲▼"),
        ("ar", "Webdings", "✓✗"),
        ("‚", "Wingdings", "②"),
        ("≤", "Symbol", "≤"),
        ("£ m", "FAAAAA+StandardSymbolsPS", "≤ μ"),
        ("£5 ü", "Segoe UI Symbol", "£5 ü"),
        ("\uf0fc \uf041", "Arial", "✓ (symbol)"),
    ],
)
def test_a_symbol_font_reads_as_it_is_drawn(text, font, shown):
    questions = QuestionCollector()
    assert in_unicode(text, font, questions) == shown
    assert [note.kind for note in questions.worded(Content())] == ["symbol"] * ("(symbol)" in shown)


def test_only_a_bullet_that_says_something_is_kept():
    bullets = [("\uf0fc", "Wingdings"), ("❌", ""), ("\uf0b7", "Symbol"), ("o", "Courier New"), ("o", "Wingdings")]
    items = [Paragraph((Span("Taxi", bold=True),), item=Item(0, bullet_label(*bullet))) for bullet in bullets]
    assert joined(Renderer().parts(items)) == "- ✓ **Taxi**\n- ✗ **Taxi**\n- **Taxi**\n- **Taxi**\n- ☐ **Taxi**"


def test_raised_and_lowered_text_cannot_be_read_as_part_of_its_neighbour():
    texts = ["2", "n+1", "st", "1.5", "Q ", "*", "1,2", "TM", "see note"]
    assert list(map(raised, texts)) == ["²", "ⁿ⁺¹", "st", "^(1.5)", "^(Q) ", "*", "¹,²", "™", "^(see note)"]
    assert list(map(lowered, ["2", "max", "B"])) == ["₂", "ₘₐₓ", "_(B)"]


def test_a_failure_costs_only_what_was_being_read():
    questions = QuestionCollector()
    with questions.reading("A shape", "on slide 3"):
        int("wide")
    (note,) = questions.worded(Content())
    assert note.message.startswith("A shape on slide 3 could not be read")
