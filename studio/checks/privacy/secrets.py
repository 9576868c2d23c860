"""Keys and passwords. Services' own key formats come from detect-secrets, whose online checks are never called."""

import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from studio.checks.privacy.matches import PLACEHOLDER, PrivateMatch, SearchableText
from studio.checks.privacy.passwords import find_passwords
from studio.progress import give_way
from studio.store.cache import cache_key, keep, recall

RULE = "secret"

_NEWER_FORMATS = {
    r"sk-ant-[\w-]{30,}": "an Anthropic key",
    r"sk-(?:(?:proj|svcacct|admin)-[\w-]{30,}|[A-Za-z0-9]{32,})": "an OpenAI key",
    r"AIza[\w-]{35}": "a Google key",
    r"github_pat_\w{60,}": "a GitHub key",
    r"hf_[A-Za-z0-9]{34}\b": "a Hugging Face key",
    r"[\w~.-]{3}\dQ~[\w~.-]{31,34}": "a Microsoft Entra client secret",
    r"eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{20,}": "a sign-in token",
    r"[\w-]+\.webhook\.office\.com/webhookb2/[\w@/-]{60,}": "a Teams webhook address",
}
_KEY_CHARACTERS = (string.ascii_lowercase + string.digits + "_-+/=~.%").encode()
_AS_RUNS = bytes(ord("k") if byte in _KEY_CHARACTERS else ord(" ") for byte in range(256))
_SHORTEST_KEY, _LONGEST_KEY = 16, 2000
_MIXED = re.compile(rb"0[Aa]|[Aa]0|0{10}|A{20}")
_NAMED_KEY = re.compile(
    r"(?:(?:(?:api|access|secret|private|account|subscription|client|licen[cs]e|functions|auth|master)[ _-]?key"
    r"|_key|secret|(?<!publickey)token|[?&]sig|[?&]code)[\"'`*]*(?:[ \t]*[:=|\t]| is)[ \t\"'`*]*|bearer )"
    r"([\w+/~.%-]{16,}=*)(?![\w(])",
    re.IGNORECASE | re.ASCII,
)
_PRIVATE_KEY = re.compile(
    rb"-----begin [a-z0-9 ]{0,20}private key(?: block)?-----(?:\s|\\[rn]|[a-z-]+: .{0,80}\n){0,40}+"
    rb"[a-z0-9+/]{40}[a-z0-9+/=\s\\]{0,20000}+(?:-----end [a-z0-9 ]{0,40}-----)?"
)


def find_secrets(text: SearchableText) -> Iterator[PrivateMatch]:
    """Keys and passwords in a text. The surest come first, because only the first of two that overlap is kept."""
    for found in _PRIVATE_KEY.finditer(text.lower):
        yield PrivateMatch(RULE, "a private key", found.start(), found.start() + len(found[0].rstrip()))
    yield from _keys(text)
    yield from (PrivateMatch(RULE, "a password", at, at + len(value)) for at, value in find_passwords(text))


def _keys(text: SearchableText) -> Iterator[PrivateMatch]:
    """Services' keys. Only long words that mix letters and digits are tried, and so no 1.2345678901234E-05."""
    runs = text.lower.translate(_AS_RUNS) + b" "
    end = 0
    while (start := runs.find(b"k" * _SHORTEST_KEY, end)) >= 0:
        give_way()
        end = runs.find(b" ", start)
        shape = text.shape[start:end]
        if len(shape) <= _LONGEST_KEY and shape.lower().count(b"a") > 1 and _MIXED.search(shape):
            lead = text.before(start)
            for what, first, last in _keys_in(lead + text.text[start:end] + text.after(end, 200).partition(" ")[0]):
                yield PrivateMatch(RULE, what, start - len(lead) + first, start - len(lead) + last)


@lru_cache(maxsize=2000)
def _keys_in(words: str) -> list[tuple[str, int, int]]:
    found = [(what, *key.span()) for pattern, what in _formats() for key in pattern.finditer(words)]
    found += [("a key", *key.span(1)) for key in _NAMED_KEY.finditer(words) if _looks_random(key[1])]
    return [(what, start, end) for what, start, end in found if not PLACEHOLDER.search(words[start:end])]


def _looks_random(value: str) -> bool:
    """Whether a value often switches between letters and digits, as names such as `orders-db-2024` do not."""
    cut_short = value.startswith("eyJ") and value.count(".") < 2
    return len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 4 and not cut_short and "abc123" not in value.lower()


@cache
def _formats() -> list[tuple[re.Pattern[str], str]]:
    key = cache_key("key formats")  # The library takes longer to load than several skills take to check.
    if not (known := recall([key]).get(key)):
        keep({key: (known := _library_formats())})
    newer = [(re.compile(rf"\b{pattern}", re.ASCII), what) for pattern, what in _NEWER_FORMATS.items()]
    return newer + [(re.compile(pattern, flags), what) for pattern, flags, what in known]


def _library_formats() -> list[tuple[str, int, str]]:
    from detect_secrets.plugins.aws import AWSKeyDetector
    from detect_secrets.plugins.azure_storage_key import AzureStorageKeyDetector
    from detect_secrets.plugins.discord import DiscordBotTokenDetector
    from detect_secrets.plugins.github_token import GitHubTokenDetector
    from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
    from detect_secrets.plugins.mailchimp import MailchimpDetector
    from detect_secrets.plugins.openai import OpenAIDetector
    from detect_secrets.plugins.pypi_token import PypiTokenDetector
    from detect_secrets.plugins.sendgrid import SendGridDetector
    from detect_secrets.plugins.slack import SlackDetector
    from detect_secrets.plugins.square_oauth import SquareOAuthDetector
    from detect_secrets.plugins.stripe import StripeDetector
    from detect_secrets.plugins.telegram_token import TelegramBotTokenDetector

    detectors: list[tuple[Any, str]] = [
        (AWSKeyDetector, "an Amazon Web Services key"),
        (AzureStorageKeyDetector, "an Azure storage key"),
        (DiscordBotTokenDetector, "a Discord key"),
        (GitHubTokenDetector, "a GitHub key"),
        (GitLabTokenDetector, "a GitLab key"),
        (MailchimpDetector, "a Mailchimp key"),
        (OpenAIDetector, "an OpenAI key"),
        (PypiTokenDetector, "a PyPI key"),
        (SendGridDetector, "a SendGrid key"),
        (SlackDetector, "a Slack key"),
        (SquareOAuthDetector, "a Square key"),
        (StripeDetector, "a Stripe key"),
        (TelegramBotTokenDetector, "a Telegram key"),
    ]
    return [(each.pattern, each.flags, what) for detector, what in detectors for each in detector.denylist]
