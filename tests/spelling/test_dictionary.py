import re

import pytest

from studio.spelling.dictionary import dictionary_for, misspelt


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en-GB", "The ‹color› and colour, e.g. employees’ ‹aproval› don’t; ‹leeve›/pay, a well-‹knwon› ‹Polcy›."),
        ("en-GB", "HRBP iPhone 3rd x_yz www.exmple.com ann@exmple.com references/polcy `codde x` [see](polcy) 休暇"),
        (
            "en-US",
            "Online onboarding in Sedona, by Okonkwo: ‹colour›, ‹organise›, ‹centre›, ‹travelled›, color.",
        ),
        ("en-US", "Workflows, counterparties, upskilled and ‹workflowing›."),
        ("de", "Reisekostenabrechnungsformular, z. B. ggf. Arbeits- und Ruhezeiten, Größe, Łukasz: ‹Genemigung›"),
        ("de", "Verpflegungspauschale¹, Stornierungs- und Mobilitätsbudget, 20 m²: ‹Verpflegungpauschale›"),
        ("de", "‹Verpflegungspauschle›, ‹Verflegungspauschale›, ‹Verpflegungs›"),
        ("fr", "L’employé doit-il jusqu’à l’URSSAF, c’est-à-dire conge\u0301s, l’œuvre, une ‹aprobation›"),
        ("es", "Deberá comunicárselo antes de las ‹vacasiones›."),
    ],
)
def test_only_misspelt_words_are_found(language, marked):
    text = re.sub("[‹›]", "", marked)
    found = misspelt(text, dictionary_for(language).verdicts([text]).__getitem__)
    assert [text[start:end] for start, end in found] == re.findall("‹(.*?)›", marked)


@pytest.mark.parametrize(
    ("language", "typed", "meant"),
    [("en-GB", "recieve", "receive"), ("en-GB", "wich", "which"), ("de", "Gebuhren", "Gebühren")],
)
def test_what_was_meant_is_suggested(language, typed, meant):
    assert meant in dictionary_for(language).suggestions(typed)


def test_an_accepted_word_counts_in_any_case_and_as_part_of_another():
    assert not list(misspelt("Qeyno qeyno’s pre-qeyno", dictionary_for("es").knows, {"qeyno", "pre"}))
