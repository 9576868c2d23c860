"""Writes a description from all that a skill holds, finds what one leaves out, and keeps one in step with the text.

A description lists the sections, with semicolons between them. In brackets after each come its subsections, the nouns
that it keeps to and other names for it. The sections take turns at the room, so a long one crowds out no other.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest

from studio.documents.markdown.pieces import outline
from studio.documents.markdown.tree import plain_words
from studio.package.content import once_per_version
from studio.progress import Progress, reported, silently
from studio.skill.edits import with_field
from studio.skill.large_tables import sheets_in_parts
from studio.skill.model import Skill, SkillFile
from studio.skill.titles import skill_title
from studio.topics.key_words import (
    LINK,
    LONGEST_NAME,
    common_words,
    in_a_sentence,
    key_words,
    phrases_in,
    short_name,
    stem,
    words_within_sentences,
)
from studio.topics.vocabulary import WORD, Vocabulary, language_in, vocabulary_for

LONGEST_DESCRIPTION = 1024

_DESCRIBING = "Writing the description"
_FIRST_LENGTH = 900  # The rest is for the author's own words, and for next year's chapters.
_MOST_DETAILS = 14
_MANY_HEADINGS = 12
_READ_FOR_LANGUAGE, _LARGEST_REFERENCE = 4_000, 2_000_000
_TOP_HEADING = re.compile(r"\A\s*# .*")


@dataclass(frozen=True)
class Topic:
    """A section under a skill's title, with the text of the references that it links to."""

    title: str
    subheadings: tuple[str, ...]
    text: str


def topics_of(skill: Skill) -> list[Topic]:
    """The skill's sections. The text before the first is a topic too, with no title."""
    read = set(sheets_in_parts(skill.files_by_path))  # A table's index is no prose, and would hide the language.

    def references(text: str) -> Iterator[tuple[Topic, ...]]:
        for path in LINK.findall(text):
            if (file := skill.files_by_path.get(path)) and path not in read and path not in skill.choices.left_out:
                read.add(path)
                yield _topics_in(file)

    topics = []
    for topic in _cut(skill.body):
        inner = [part for parts in references(topic.text) for part in parts]
        if topic.title:
            headings = [*topic.subheadings, *(h for part in inner for h in (part.title, *part.subheadings) if h)]
            topics.append(Topic(topic.title, tuple(headings), "\n\n".join(part.text for part in (topic, *inner))))
        else:
            topics += [topic, *inner]
    return topics


@once_per_version
def _topics_in(file: SkillFile) -> tuple[Topic, ...]:
    """Of a table, only the header counts."""
    text = (file.suffix in ("md", "csv") and file.size < _LARGEST_REFERENCE and file.read_text()) or ""
    return _cut(text) if file.suffix == "md" else (Topic("", (), text.partition("\n")[0]),)


def _cut(text: str) -> tuple[Topic, ...]:
    headings = outline(text).headings
    headings = headings[bool(headings and _TOP_HEADING.match(text)) :]
    highest = min((heading.level for heading in headings), default=0)
    starts = [number for number, heading in enumerate(headings) if heading.level == highest]
    offsets = [*(heading.offset for heading in headings), len(text)]
    topics = [Topic("", (), text[: offsets[starts[0] if starts else -1]])]
    for first, last in pairwise([*starts, len(headings)]):
        under = sorted(headings[first + 1 : last], key=lambda heading: heading.level)
        titles = tuple(plain_words(heading.title) for heading in under)
        own = text[offsets[first] : offsets[last]]
        topics.append(Topic(plain_words(headings[first].title), titles, own))
    return tuple(topics)


def vocabulary_of(topics: Iterable[Topic]) -> Vocabulary:
    return vocabulary_for(language_in("\n".join(topic.text[:_READ_FOR_LANGUAGE] for topic in topics)))


def _stems(text: str, vocabulary: Vocabulary) -> set[str]:
    cut = str.lower if vocabulary.language == "de" else stem  # Compounds start alike and mean different things.
    return {cut(word) for word in WORD.findall(text) if vocabulary.is_telling(word.lower())}


def _own_words(language: str) -> Iterable[str]:
    """The words of the sentences that an import adds, which are not the document's."""
    return phrases_in(". ".join(vocabulary_for(language).phrases.values()), language)


def _details(topic: Topic, title: str, vocabulary: Vocabulary, common: Collection[str]) -> list[str]:
    """What to say of a section besides its title, the most useful first. None repeats an earlier one."""
    headings = [short_name(heading, vocabulary) for heading in topic.subheadings if not vocabulary.is_generic(heading)]
    common_stems = {stem(word) for word in common if " " not in word}
    headings = [heading for heading in headings if _stems(heading, vocabulary) - common_stems]
    names = vocabulary.other_names(" ; ".join([title, *topic.subheadings[:_MOST_DETAILS]]))
    words = key_words(topic.text, vocabulary, {*common, *_own_words(vocabulary.language)})
    step = 2 if len(headings) <= _MANY_HEADINGS else _MANY_HEADINGS
    mixed = chain.from_iterable(zip_longest(*(headings[at::step] for at in range(step)), words, names, fillvalue=""))
    said, details = _stems(title, vocabulary), list[str]()
    for detail in mixed:
        stems = _stems(detail, vocabulary)
        is_new = detail.lower() not in " ".join([title, *details]).lower()
        if is_new and (stems - said or (not stems and detail in names)):
            said |= stems
            details.append(detail)
    return details[: max(_MOST_DETAILS, len(headings))]


def _listing(
    topics: Sequence[Topic],
    title: str,
    vocabulary: Vocabulary,
    common: Collection[str],
    room: int,
    progress: Progress = silently,
) -> str:
    """The sections with their details. Those of `title` need no brackets, since the whole skill is about it."""
    entries: dict[str, list[str]] = {}
    own_name, size = short_name(title, vocabulary), sum(len(topic.text) for topic in topics)
    is_section = any(topic.title and short_name(topic.title, vocabulary) == own_name for topic in topics)
    for topic in reported(topics, _DESCRIBING, progress, 20):
        if topic.title or len(topics) == 1 or len(topic.text) > size / 4:
            is_named = topic.title and not vocabulary.is_generic(topic.title)
            heading = topic.title if is_named else title
            entries.setdefault(short_name(heading, vocabulary), []).extend(_details(topic, heading, vocabulary, common))
    if len(entries) > 1 and entries.get(own_name) == [] and not is_section:
        del entries[own_name]
    names = _fitted(sorted(entries, key=lambda name: name != own_name), vocabulary, room)
    chosen: dict[str, list[str]] = {name: [] for name in names.values()}

    def entry(name: str, details: Sequence[str], is_roomy: bool = False) -> str:
        if details and name == own_name and not (is_section and len(chosen) > 1):
            return vocabulary.listed([name, *details], "either")
        words = vocabulary.listed(details)
        return f"{name} ({vocabulary.say('including', topics=words) if is_roomy else words})" if details else name

    left, said = room - len("; ".join(chosen)), set(chosen)
    # A section with more to say gets more turns, but not in step with that.
    turns = [
        (at / len(entries[key]) ** 0.7, name, d) for key, name in names.items() for at, d in enumerate(entries[key])
    ]
    for _, name, detail in sorted(turns, key=lambda turn: turn[0]):
        cost = len(entry(name, [*chosen[name], detail])) - len(entry(name, chosen[name]))
        if detail not in said and cost <= left:
            chosen[name].append(detail)
            said.add(detail)
            left -= cost
    roomy, tight = ("; ".join(entry(*each, is_roomy) for each in chosen.items()) for is_roomy in (True, False))
    return roomy if len(roomy) <= room else tight


def name_speller(topics: Sequence[Topic], language: str, progress: Progress = silently) -> Callable[[str], str]:
    """Puts capitals on the words that recur within the topics' sentences, and never without them."""
    counts = Counter[str]()
    for topic in reported(topics if language != "de" else (), _DESCRIBING, progress, 20):
        counts.update(words_within_sentences(topic.text))
    names = {word.lower(): word for word, count in counts.items() if count > 1 and not counts[word.lower()]}

    def spelled(text: str) -> str:
        for name in (name for name in names if " " in name and name in text.lower()):
            if not any(name in topic.text for topic in topics):
                text = re.sub(rf"(?i)\b{name}\b", names[name], text)
        return WORD.sub(lambda word: names.get(word[0], word[0]), text)

    return spelled


def _fitted(names: Sequence[str], vocabulary: Vocabulary, room: int) -> dict[str, str]:
    """What stands for each name. Where all do not fit, each keeps only its telling words that are new."""
    if len("; ".join(names)) <= room:
        return {name: name for name in names}
    for most in (3, 2, 1):
        short, said = {}, set[str]()
        for name in names:
            words = sorted((word for word in name.split() if _stems(word, vocabulary) - said), key=len)[-most:]
            if words:
                short[name] = " ".join(word for word in name.split() if word in words)
                said |= _stems(short[name], vocabulary)
        if len("; ".join(short.values())) <= room:
            break
    short = short or {name: name for name in names}
    while len("; ".join(short.values())) > room:
        short.popitem()
    return short


def describe(
    skill: Skill,
    vocabulary: Vocabulary | None = None,
    common: Collection[str] | None = None,
    progress: Progress = silently,
    longest: int = LONGEST_DESCRIPTION,
) -> str:
    """A description of all that a skill holds. `common` are words to pass over, from `common_words`."""
    topics, title = topics_of(skill), skill_title(skill)
    vocabulary = vocabulary or vocabulary_of(topics)
    common = common_words([topic.text for topic in topics], vocabulary.language) if common is None else common
    subject = in_a_sentence(title, vocabulary.language).rstrip("?!")
    frame = len(vocabulary.say("answers", title=subject, topics=""))
    is_crowded = sum(len(topic.title) + 2 for topic in topics) > _FIRST_LENGTH - frame
    room = (longest if is_crowded else min(longest, _FIRST_LENGTH)) - frame
    listing = _listing(topics, title, vocabulary, common, room, progress)
    spelled = name_speller(topics, vocabulary.language, progress)
    return vocabulary.say("answers", title=spelled(subject), topics=spelled(listing))


def describe_tables(title: str, sheets: Iterable[str], columns: Iterable[str], vocabulary: Vocabulary) -> str:
    subject = in_a_sentence(title, vocabulary.language)
    names = (short_name(name, vocabulary) for name in (*sheets, *columns) if WORD.search(name))
    topics = [name for name in dict.fromkeys([*names, *vocabulary.other_names(title)]) if name != subject]
    room = _FIRST_LENGTH - len(vocabulary.say("looks_up", title=subject, topics=""))
    fitted = _fitted(topics or [subject], vocabulary, room)
    return vocabulary.say("looks_up", title=subject, topics=vocabulary.listed(list(fitted.values()), "either"))


def uncovered(skill: Skill, topics: Sequence[Topic], vocabulary: Vocabulary) -> list[Topic]:
    """The sections that neither the skill's name nor its description gives a reason to look for."""
    said = f"{skill.name} {skill.description}".lower()
    stems = {stem(word) for word in WORD.findall(said)} | _stems(said, vocabulary)
    named = [topic for topic in topics if topic.title and not vocabulary.is_generic(topic.title)]

    # Only where words are joined does one count inside another: "celebrate" says nothing of a rate.
    start = "" if vocabulary.language in ("de", "") else r"\b"

    def has(words: str) -> bool:
        return words in stems or bool(re.search(start + re.escape(words.lower()), said))

    def is_said(phrase: str) -> bool:
        wanted = _stems(phrase, vocabulary)
        return has(phrase) or bool(wanted and all(map(has, wanted)))

    def is_covered(topic: Topic) -> bool:
        wanted = _stems(topic.title, vocabulary)
        found = set(filter(has, wanted))
        if has(short_name(topic.title, vocabulary)) or (vocabulary.language and not wanted):
            return True
        if len(found) * 2 > len(wanted) or (found and not found <= shared):
            return True
        hints = [*topic.subheadings, *key_words(topic.text, vocabulary)[:3]]
        others = vocabulary.other_names(topic.title)
        return any(map(is_said, others)) or sum(is_said(h) for h in hints if _stems(h, vocabulary) - shared) > 1

    # "Leave" in a description of annual leave is no reason to look for parental leave.
    counts = Counter(each for topic in named for each in _stems(topic.title, vocabulary))
    shared = {each for each, count in counts.items() if count > 1}
    return [topic for topic in named if not is_covered(topic)]


def with_topics_added(skill: Skill, missing: Sequence[Topic], vocabulary: Vocabulary) -> Skill:
    """The skill with a sentence on `missing` at the end of its description. With no room, it gets a new one."""
    description = skill.description.strip()
    description += "" if description.endswith((".", "!", "?", "。")) else "."
    room = LONGEST_DESCRIPTION - len(description) - len(vocabulary.say("also", topics="")) - 1
    needed = len("; ".join(short_name(topic.title, vocabulary) for topic in missing))
    if needed > room:
        return _with_description(skill, describe(skill, vocabulary))
    common = common_words([topic.text for topic in topics_of(skill)], vocabulary.language)
    listing = _listing(missing, "", vocabulary, common, min(room, needed + LONGEST_NAME * len(missing)))
    listing = name_speller(missing, vocabulary.language)(listing)
    return _with_description(skill, f"{description} {vocabulary.say('also', topics=listing)}")


def kept_in_step(before: Skill, after: Skill) -> Skill:
    """`after`, with a description that follows the sections which have come and gone since `before`.

    This holds only for a description that lists most of the sections, or is still as `describe` wrote it. One in the
    author's own words is left alone.
    """
    old, new = topics_of(before), topics_of(after)
    vocabulary, description = vocabulary_of(new), after.description
    names = [{short_name(t.title, vocabulary) for t in topics if t.title} for topics in (old, new)]
    items = {name: _item(name) for name in names[0]}
    listed = {name for name, item in items.items() if item.search(description)}
    if names[0] == names[1]:
        return after
    if "; " not in description:  # That of a single section has no list to add to.
        return _with_description(after, describe(after, vocabulary)) if description == describe(before) else after
    if len(listed) * 2 <= len(items):
        return after
    for name in listed - names[1]:
        *_, last = items[name].finditer(description)
        description = description[: last.start()] + description[last.end() :]
    description = description.replace("; .", ".")
    if re.search(r" \.(?: |$)", description):  # A whole list has gone.
        return _with_description(after, describe(after, vocabulary))
    after = _with_description(after, description)
    unlisted = {name for name in names[1] - names[0] if not _item(name).search(description)}
    added = [t for t in new if short_name(t.title, vocabulary) in unlisted and not vocabulary.is_generic(t.title)]
    return with_topics_added(after, added, vocabulary) if added else after


def _item(name: str) -> re.Pattern[str]:
    """Matches a section's entry in a description's list."""
    return re.compile(rf"(?<=[ :]){re.escape(name)}(?: \([^()]*\))?(?:; |(?=\.(?: |$)))", re.IGNORECASE)


def _with_description(skill: Skill, description: str) -> Skill:
    if description == skill.description:
        return skill
    return skill.with_text(with_field(skill.text, "description", description))
