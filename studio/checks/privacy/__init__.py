"""Review items: private or hidden content that would ship."""

from functools import partial

from studio.checks.finding import Rule, Severity
from studio.checks.privacy.review import items
from studio.package import Package

_SUMMARIES = {
    "secret": "A key or a password would ship.",
    "card-number": "A payment card number would ship.",
    "bank-account": "A bank account number would ship.",
    "national-id": "A national ID number would ship.",
    "pay-table": "A table of named people with their pay would ship.",
    "invisible-text": "Invisible characters could hide instructions.",
    "hidden-cells": "A workbook has hidden sheets, rows, columns or cells.",
    "hidden-text": "A document or a web page has hidden, tiny or covered text, or hidden slides.",
    "comments": "An Office file or a PDF has comments or speaker notes.",
    "tracked-changes": "A document has tracked changes.",
    "encrypted": "A file is encrypted.",
    "not-reviewed": "A file is damaged, past a limit, or in a format that the review cannot look inside.",
}

RULES: list[Rule[Package]] = [
    Rule(rule, Severity.REVIEW, partial(items, rule), summary) for rule, summary in _SUMMARIES.items()
]
