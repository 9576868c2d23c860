"""Carries the description and the other details of a skill into the one that it is merged with."""

import re
from itertools import chain, zip_longest

from studio.skill.dates import REVIEW_BY, dates_meant_by
from studio.skill.edits import with_field, with_metadata
from studio.skill.fields import Field
from studio.skill.header import STANDARD_KEYS, text_of
from studio.skill.model import Skill
from studio.skill.titles import skill_title
from studio.topics.descriptions import LONGEST_DESCRIPTION, describe, topics_of, vocabulary_of
from studio.topics.key_words import in_a_sentence, short_name, stem
from studio.topics.vocabulary import WORD, Vocabulary

_LONGEST_COMPATIBILITY, _SHORTEST_LIST, _UNLIMITED = 500, 400, 100_000
_CLAUSE, _TOOL = re.compile(r"[^;\s][^;]*"), re.compile(r"(?:[^\s,(]|\([^)]*\))+")
_LISTS = (("license", "; ", _CLAUSE), ("compatibility", "; ", _CLAUSE), ("allowed-tools", " ", _TOOL))
"""The fields that can hold both skills' entries, what parts two, and what one is."""
_SENTENCE_END = re.compile(r"(?<=[.!?。])(?<!\b\w\.)\s+(?![a-z])")
_REFUSAL = re.compile(r"(?i)^(?:do not|don[’']t|not|never|nicht|nie|ne pas|pas|no|nunca)\b|\b(?:instead|stattdessen)\b")


def with_details_of(giver: Skill, receiver: Skill, merged: Skill) -> tuple[Skill, tuple[str, ...], tuple[str, ...]]:
    """`merged` with the giver's details, the names of those in which the receiver's won, and sentences with no room."""
    if not merged.header.editable:
        return merged, (), ()
    description, dropped = _description(giver, receiver, merged)
    text = with_field(merged.text, "description", description)
    others = (field for field in giver.header.fields if field.key.lower() not in STANDARD_KEYS)
    differing = [field.key for field in others if not _is_same(field, merged.header.field(field.key))]
    for key, separator, entry in _LISTS:
        own = merged.header.value(key)
        new = [each for each in entry.findall(giver.header.value(key)) if each not in entry.findall(own)]
        both = separator.join(filter(None, [own, *new]))
        if new and key == "compatibility" and len(both) > _LONGEST_COMPATIBILITY:
            differing.append(key)
        elif new:
            text = with_field(text, key, both)
    for key, field in giver.header.metadata.items():
        own, other = text_of(merged.header.metadata.get(key)), text_of(field)
        dates = [dates_meant_by(each)[:1] for each in (other, own)] if key == REVIEW_BY else [[]]
        if other and (not own or (all(dates) and dates[0] < dates[1])):
            text = with_metadata(text, key, other)
        elif (other or field.children) and not (all(dates) or _is_same(field, merged.header.metadata.get(key))):
            differing.append(key)
    return merged.with_text(text), tuple(differing), dropped


def _is_same(field: Field, other: Field | None) -> bool:
    def said(each: Field) -> object:
        return text_of(each), [(child.key, said(child)) for child in each.children or ()]

    return other is not None and said(field) == said(other)


def _description(giver: Skill, receiver: Skill, merged: Skill) -> tuple[str, tuple[str, ...]]:
    """Both descriptions if they fit. Else the lists of sections become one, and the authors' own sentences follow.

    Also gives those of their sentences that are lost, among them a list to which they had added words."""
    vocabulary = vocabulary_of(topics_of(merged))
    ours, theirs = _sentences(receiver, giver, vocabulary), _sentences(giver, receiver, vocabulary)
    both = list(dict.fromkeys([*ours, *theirs]))
    if len(" ".join(both)) <= LONGEST_DESCRIPTION:
        return " ".join(both), ()
    subject = vocabulary.say("also", topics=in_a_sentence(skill_title(giver), vocabulary.language))
    own = [subject, *(sentence for sentence in both if not _is_generated(sentence, vocabulary))]
    description = describe(
        merged, vocabulary, longest=max(LONGEST_DESCRIPTION - len(" ".join(own)) - 1, _SHORTEST_LIST)
    )
    room, chosen = LONGEST_DESCRIPTION - len(description), set()
    for sentence in (subject, *chain.from_iterable(zip_longest(ours, theirs, fillvalue=""))):  # They take turns.
        if sentence in own and sentence not in chosen and len(sentence) < room:
            chosen.add(sentence)
            room -= len(sentence) + 1
    description = " ".join([description, *(sentence for sentence in own if sentence in chosen)])
    generated = (describe(skill, vocabulary, longest=_UNLIMITED) for skill in (giver, receiver))
    texts = (file.read_text() or "" for file in merged.files if file.suffix in ("md", "csv"))
    known = _stems(" ".join([description, *generated, giver.body, merged.body, *texts]), vocabulary)
    lost = (each for each in both if each not in chosen and (each in own or _stems(each, vocabulary) - known))
    return description, tuple(lost)


def _sentences(skill: Skill, other: Skill, vocabulary: Vocabulary) -> list[str]:
    """Those of a skill's description, but for any that sends the other's subject away, which it now answers."""
    titles = [skill_title(other), other.name, *(topic.title for topic in topics_of(other))]
    subjects = [_stems(short_name(title, vocabulary), vocabulary) for title in titles]

    def sends_away(sentence: str) -> bool:
        return bool(_REFUSAL.search(sentence)) and any(s and s <= _stems(sentence, vocabulary) for s in subjects)

    sentences = (each for each in _SENTENCE_END.split(skill.description) if each and not sends_away(each))
    return [each if re.search(r"[.!?。][”\"»)]?$", each) else f"{each}." for each in sentences]


def _stems(text: str, vocabulary: Vocabulary) -> set[str]:
    return {stem(word) for word in WORD.findall(text.lower().replace("-", " ")) if vocabulary.is_telling(word)}


def _is_generated(sentence: str, vocabulary: Vocabulary) -> bool:
    """Whether it is a list of sections, as an import writes one, or the sentence that introduces that."""
    frames = [vocabulary.say(key, title="\n", topics="\n") for key in ("answers", "looks_up", "also")]
    openings = {part.partition("\n")[0] for frame in frames for part in _SENTENCE_END.split(frame)} - {""}
    return sentence.startswith(tuple(openings))
