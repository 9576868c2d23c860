import pytest

from studio.spelling.languages import language_of


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Use this when the organisation has cancelled a day of leave.", "en-GB"),
        ("Use this when the organization has canceled a day of leave.", "en-US"),
        ("Use this for the colour of a page.\n```css\ncolor: gray; text-align: center\n```", "en-GB"),
        ("Der Urlaub wird von der Führungskraft genehmigt, wenn er rechtzeitig beantragt ist.", "de"),
        ("Les congés sont accordés par le responsable dans un délai de deux semaines.", "fr"),
        ("Las vacaciones se solicitan con dos semanas de antelación y el jefe las aprueba.", "es"),
        ("As férias são pedidas com duas semanas de antecedência e não podem ser trocadas.", "pt"),
        ("Je vraagt het verlof aan bij de manager, die het niet zomaar kan weigeren.", "nl"),
        ("Le ferie si chiedono al responsabile, che non può rifiutare senza il parere della direzione.", "it"),
        ("Vuosilomaa haetaan esimieheltä kaksi viikkoa ennen loman alkua.", None),
        ("休暇は二週間前までに申請してください。", None),
        ("", None),
    ],
)
def test_the_language_is_told_from_the_text(text, language):
    assert language_of(text) == language


def test_english_that_could_be_either_is_neither():
    assert language_of("Ask for the form.") == "en"
