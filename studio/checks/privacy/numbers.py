"""Finds payment card, bank account and national ID numbers, by a table of forms and python-stdnum's check digits."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import NamedTuple

from studio.checks.privacy.matches import PrivateMatch, SearchableText
from studio.checks.privacy.tables import Headings

CARD, BANK, NATIONAL_ID = "card-number", "bank-account", "national-id"


class NumberFormat(NamedTuple):
    rule: str
    what: str
    form: str
    checked_by: str = ""
    """A module of python-stdnum."""
    label: str = ""
    """Words needed before the number or above its column, where the form alone could be any number."""
    nearby: str = ""
    """Further words that are needed, anywhere close by."""


CARD_LABEL = r"card|carte|karte|tarjeta|カード"
_CARD = "a payment card number"
_SSN = "a US Social Security number"
_FORMATS = (
    NumberFormat(BANK, "a bank account number", r"(?i:[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?)", "iban"),
    NumberFormat(CARD, _CARD, r"(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|6[0245]\d\d|35\d\d)(?:[ -]\d{4}){3}", "luhn"),
    NumberFormat(CARD, _CARD, r"3[04678]\d\d[ -]\d{6}[ -]\d{4,5}", "luhn"),
    NumberFormat(CARD, _CARD, r"(?:4\d|5[1-5])\d{14}|3[47]\d{13}", "luhn"),
    NumberFormat(CARD, _CARD, r"[2-6]\d{12,18}", "luhn", CARD_LABEL),
    NumberFormat(NATIONAL_ID, _SSN, r"\d{3}-\d\d-\d{4}", "us.ssn"),
    NumberFormat(NATIONAL_ID, _SSN, r"\d{3} ?\d\d ?\d{4}", "us.ssn", r"\bssn|social.security"),
    NumberFormat(
        NATIONAL_ID,
        "a UK National Insurance number",
        r"(?!BG|GB|KN|NK|NT|TN|ZZ)[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]",
    ),
    NumberFormat(NATIONAL_ID, "an NHS number", r"\d{3}[ -]?\d{3}[ -]?\d{4}", "gb.nhs", r"\bnhs"),
    NumberFormat(
        NATIONAL_ID, "a Canadian Social Insurance number", r"\d{3}(?:[ -]?\d{3}){2}", "ca.sin", r"\bsin\b|social.ins"
    ),
    NumberFormat(NATIONAL_ID, "an Australian tax file number", r"\d{3} ?\d{3} ?\d{2,3}", "au.tfn", r"\btfn|tax.file"),
    NumberFormat(NATIONAL_ID, "a Dutch citizen service number", r"\d{9}", "nl.bsn", r"\bbsn|burgerservice"),
    NumberFormat(NATIONAL_ID, "a German tax ID", r"\d\d(?: ?\d{3}){3}", "de.idnr", r"steuer.?id|idnr|tax.id"),
    NumberFormat(NATIONAL_ID, "a French social security number", r"[12](?: \d\d){3}(?: \d{3}){2} \d\d", "fr.nir"),
    NumberFormat(NATIONAL_ID, "a French social security number", r"[12]\d{14}", "fr.nir", r"\bnir\b|s[ée]cu"),
    NumberFormat(NATIONAL_ID, "a Spanish ID number", r"\d{8}-?[A-Z]", "es.dni", r"\b(?:dni|nif)\b"),
    NumberFormat(NATIONAL_ID, "an Irish PPS number", r"\d{7}[A-W][A-Z]?", "ie.pps", r"\bpps"),
    NumberFormat(NATIONAL_ID, "a Polish PESEL number", r"\d{11}", "pl.pesel", r"pesel"),
    NumberFormat(NATIONAL_ID, "a Swedish personal number", r"\d{6}(?:\d\d)?-?\d{4}", "se.personnummer", r"personn"),
    NumberFormat(NATIONAL_ID, "a Swiss social security number", r"756\.\d{4}\.\d{4}\.\d\d", "ch.ssn"),
    NumberFormat(NATIONAL_ID, "a Brazilian CPF number", r"\d{3}\.\d{3}\.\d{3}-\d\d", "br.cpf"),
    NumberFormat(NATIONAL_ID, "an Aadhaar number", r"\d{4}(?:[ -]?\d{4}){2}", "in_.aadhaar", r"aadha"),
    NumberFormat(
        NATIONAL_ID, "a Japanese My Number", r"\d{4}(?:[ -]?\d{4}){2}", "jp.in_", r"my.number|マイナンバー|個人番号"
    ),
    NumberFormat(NATIONAL_ID, "a Chinese resident ID number", r"\d{17}[\dX]", "cn.ric", r"身份证|\bid\b"),
    NumberFormat(NATIONAL_ID, "a South African ID number", r"\d{13}", "za.idnr", r"\bid.n[ou]|identity"),
    NumberFormat(BANK, "a bank account number", r"\d{7,17}", "", r"bank.acc(?:oun)?t|口座番号|kontonummer"),
    NumberFormat(
        BANK, "a bank account number", r"\d{7,17}", "", r"acc(?:oun)?t|a/c", r"sort.?code|routing|\b(?:aba|bsb|ifsc)\b"
    ),
)


# Six digits or more, perhaps in groups, or the first two of an IBAN. Not the digits after a decimal point.
_CANDIDATE = re.compile(rb"0(?:(?<![0a_/.#=+-]0)|(?<=[a ][.=]0))(?:(?:[ .?-]?0){5,}+|0(?<=AA00)(?= ?[A0]{4} ?[A0]))")
_SMALL_IBAN = re.compile(rb"00(?<=[Aa]a00)(?<![Aa0_/#%-]....)(?=(?: ?[Aa0]{4}){2} ?[Aa0]{3})")
# In a row of a PDF only a space parts one number from the next.
_NEXT_NUMBER = re.compile(rb" (?=000-00-0000|(?<!0000 )0000 0000 0000 0000|0000-0000-0000-0000)")
_BEGINNING = re.compile(rb"(?<![Aa0_/])AA ?\Z")
_DATE_OR_AMOUNT = re.compile(rb"0000-00-00(?: 00)?|00\.00\.0000|0+\.0+")
_SAYS_EXAMPLE = re.compile(r"\b(?:test|example|sample|dummy|fake|format|pattern|placeholder|like|e\.g)|例", re.I)
_MADE_UP = re.compile(r"123456|(\d)\1{5}|(\d\d)\2{3}|(\d{4})\3|370400440532013000|60161331926819|378282246310005")
# Not “case”, “claim”, “file” or “reference”, which a person's own number often serves as.
_NAMES_A_THING = re.compile(
    r"(?:\b(?:bulletin|directive|docket|drawing|part|model|serial|order|invoice|catalog(?:ue)?|item|product|lot|batch"
    r"|manual|chapter|section|clause|task|standard|specification|parcel|sku|isbn|p/n|s/n)s?|(?-i:\b(?:A?SB|PO)))"
    r"(?:\s?(?:numbers?|nos?\.?|code|[:#*(])|,?\s(?:\d[\w–-]{8,}+|and|or))*+,? *\n? *\Z",
    re.IGNORECASE,
)
_NAMES_A_PERSONAL_NUMBER = r"\b(?:ssn|ss#|tin|nino|ni)\b|social.sec|national.ins|taxpayer"
_FOUR_DIGITS = re.compile(r"\d{4}")
_ANY_LABEL = "|".join(kind.label for kind in _FORMATS if kind.label)
_SPACES = str.maketrans("\xa0\u202f\u2009\u2011\u2013", "   --")


def find_numbers(text: SearchableText) -> Iterator[PrivateMatch]:
    headings = Headings(text.text)
    unlabelled: list[PrivateMatch] = []
    long_numbers = 0
    for candidate in _CANDIDATE.finditer(text.shape):
        shape, start = candidate[0], candidate.start()
        if _DATE_OR_AMOUNT.fullmatch(shape):
            continue
        letters = _BEGINNING.search(text.shape, max(start - 3, 0), start)
        is_bare = shape in (b"0" * 15, b"0" * 16)
        long_numbers += is_bare
        match = letters and _number_at(text, letters.start(), headings)
        if not match and text.shape[start - 1 : start] != b"A":
            match = _number_at(text, start, headings)
        if match and is_bare and match.rule == CARD and not _says(CARD_LABEL, *_labels(text, match.start, headings)):
            unlabelled.append(match)
        elif match:
            yield match
        for space in _NEXT_NUMBER.finditer(text.shape, *candidate.span()) if b" " in shape else ():
            if another := _number_at(text, space.end(), headings):
                yield another
    yield from filter(None, (_number_at(text, at.start() - 2, headings) for at in _SMALL_IBAN.finditer(text.shape)))
    if len(unlabelled) * 4 >= long_numbers:  # One in ten of any list of order numbers passes a card's check.
        yield from unlabelled


def _number_at(text: SearchableText, start: int, headings: Headings) -> PrivateMatch | None:
    words = text.after(start, 50)
    words = words if words.isascii() else words.translate(_SPACES)
    labels = _labels(text, start, headings)
    is_labelled = any(map(_has_a_label, labels))
    if not (is_labelled or _needs_no_label().match(words)):
        return None
    for kind, form in _forms(is_labelled):
        if not (found := form.match(words)):
            continue
        number = found[0]
        if kind.label and not _says(kind.label, *labels):
            continue
        if kind.nearby and not _says(kind.nearby, text.text[max(start - 200, 0) : start + 200] + headings.top(start)):
            continue
        if kind.rule == NATIONAL_ID and not kind.label and _numbers_a_thing(text, start, labels):
            continue
        if kind.checked_by == "iban":  # A short word may follow it.
            ends = (word.end() for word in re.finditer(r"\w+", number))
            number = next((number[:end] for end in ends if end > 14 and _is_valid(kind, number[:end])), "")
        if number and _is_valid(kind, number) and not _is_example(text, start, number):
            return _match(kind, start, number.rstrip())
    return None


def _numbers_a_thing(text: SearchableText, start: int, labels: tuple[str, str]) -> bool:
    """Whether a number is introduced as that of a bulletin, a part or the like, which can have the form of an ID."""
    lead = text.text[max(start - 80, 0) : start]
    is_named = any(_NAMES_A_THING.search(words) for words in (lead, labels[1].strip().split("\n")[0].strip()))
    return is_named and not _says(_NAMES_A_PERSONAL_NUMBER, lead, labels[1], text.after(start, 30))


def _match(kind: NumberFormat, start: int, number: str) -> PrivateMatch:
    digits = re.sub(r"\W", "", number)
    return PrivateMatch(
        kind.rule, kind.what, start, start + len(number), f"ending {digits[-4 if len(digits) > 12 else -2 :]}"
    )


@cache
def _forms(is_labelled: bool) -> list[tuple[NumberFormat, re.Pattern[str]]]:
    kinds = (kind for kind in _FORMATS if is_labelled or not kind.label)
    return [(kind, re.compile(rf"(?:{kind.form})(?![A-Za-z\d_]|[.-]\d)", re.ASCII)) for kind in kinds]


@cache
def _needs_no_label() -> re.Pattern[str]:
    """All the forms that need no label, as one pattern. One try rules out most numbers of a large table."""
    return re.compile("|".join(form.pattern for _, form in _forms(is_labelled=False)), re.ASCII)


def _labels(text: SearchableText, start: int, headings: Headings) -> tuple[str, str]:
    lead = _FOUR_DIGITS.split(text.before(start, 40))[-1]  # A label belongs to the first number after it.
    return lead, headings.above(start)


@lru_cache(maxsize=2000)
def _has_a_label(words: str) -> bool:
    return _says(_ANY_LABEL, words)


def _says(label: str, *passages: str) -> bool:
    return re.search(label, "\n".join(passages).lower().replace("_", " ")) is not None


def _is_valid(kind: NumberFormat, number: str) -> bool:
    return not kind.checked_by or import_module(f"stdnum.{kind.checked_by}").is_valid(re.sub(r"[ .-]", "", number))


def _is_example(text: SearchableText, start: int, number: str) -> bool:
    digits = re.sub(r"\D", "", number)
    line = text.before(start, 100) + text.after(start, 100)
    return (
        len(set(digits)) == 1 or digits == "123456789" or bool(_MADE_UP.search(digits) and _SAYS_EXAMPLE.search(line))
    )
