"""Review items about the author's choices: those that match nothing, cannot be understood, or exist in two versions."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from studio.checks.conflicts import COMPARE
from studio.checks.dismissals import key_of
from studio.checks.finding import Comparison, Finding, Fix, leave_out
from studio.errors import StudioError
from studio.package import Package
from studio.package.content import once_per_version
from studio.package.details import DETAIL_TITLES, detail_text
from studio.skill import doubts
from studio.skill.left_out_notes import left_out_of_its_original
from studio.skill.model import Doubt, DoubtKind, Skill
from studio.skill.record import is_record, read_record
from studio.skill.samples import is_like, sample_of, samples_when_turned
from studio.skill.settings import settings_from
from studio.skill.titles import in_words
from studio.wording import listed, shortened

_TYPED_DETAILS = DETAIL_TITLES | {key: key.title() for key in ("publisher", "website", "privacy", "terms", "version")}


def unmatched(package: Package) -> Iterator[Finding]:
    yield from _lost_files(package.skill)
    yield from _edited_and_renamed(package)
    yield from _left_out_of_the_original(package)
    yield from (_lost_skill(package.skill, doubt) for doubt in _doubts(package, DoubtKind.LOST_SKILL))
    for doubt in _doubts(package, DoubtKind.LEFT_OUT_NEXT_DOOR):
        if (path := doubt.subject) in (file.path for file in package.companions):
            problem = f"{path} is left out of {doubt.within[-1]}, and the same file would ship with this skill."
            yield Finding(problem, path, about=(path,), fixes=(leave_out(path),))


def _edited_and_renamed(package: Package) -> Iterator[Finding]:
    skill = package.skill
    samples = read_record(skill.folder).samples_in(skill, _sample_of) if skill.choices.left_out else {}
    earlier = [(path, sample) for path in sorted(samples) for sample in samples[path][1:]]
    for file in package.companions if earlier else ():
        if old := next((path for path, sample in earlier for own in _turned(file) if is_like(sample, own)), None):
            yield Finding(
                f"{file.path} is much the same as a file that was left out under the name {old}.",
                file.path,
                advice="If it is that file, edited and renamed, it would now ship.",
                about=(file.path, old),
                fixes=(leave_out(file.path),),
            )


_sample_of, _turned = once_per_version(sample_of), once_per_version(samples_when_turned)


def _left_out_of_the_original(package: Package) -> Iterator[Finding]:
    """The one finding that depends on the computer. Only a copy of a skill that was saved here can have it."""
    skill = package.skill
    asked = {path for doubt in skill.doubts for path in (doubt.subject, *doubt.choices.left_out)}
    for file in left_out_of_its_original(skill):
        if file in package.companions and file.path not in asked:
            yield Finding(
                f"On this computer, {file.path} was left out of a skill of which this one seems to be a copy.",
                file.path,
                advice="A copy that skips hidden files loses such choices, so the file would now ship.",
                about=(file.path,),
                fixes=(leave_out(file.path),),
            )


def _lost_files(skill: Skill) -> Iterator[Finding]:
    if not (lost := skill.choices.left_out - skill.choices.removed - skill.files_by_path.keys()):
        return
    there = {path.lower() for path in (*skill.files_by_path, *(item.path for item in skill.ignored))}
    for path in sorted(path for path in lost if path.lower() not in there):
        yield Finding(
            f"{path} was left out, and no file has that name now.",
            file=None,
            advice="If it was renamed, it would ship: leave it out under its new name.",
            about=(skill.identity, path),
            is_about_choices=True,
            fixes=(Fix("Mark as settled", partial(_known_to_be_gone, path=path), needs_decision=True),),
        )


def _known_to_be_gone(skill: Skill, path: str) -> Skill:
    return replace(skill, choices=replace(skill.choices, removed=skill.choices.removed | {path}))


def _lost_skill(skill: Skill, doubt: Doubt) -> Finding:
    chosen, name = doubt.choices, shortened(doubt.subject, 80)
    what = f"leaves {listed(sorted(chosen.left_out))} out of" if chosen.left_out else "holds back"
    problem = f"{doubt.file.name} {what} a skill called {name}, and there is no such folder now."
    adopt = Fix.on_disk("This is that skill", partial(doubts.give_lost_choices, doubt, skill.folder))
    forget = Fix.on_disk("That skill is gone", partial(doubts.forget_lost_choices, doubt, skill.folder))
    if doubts.would_ship(doubt, skill):
        advice = "If this is that skill, renamed or moved, what was left out would ship."
        return _finding(doubt, problem, advice, adopt, forget, case=skill.identity)
    return _finding(doubt, problem, "If it was renamed or moved, open it and say so there.", adopt, forget)


def not_understood(package: Package) -> Iterator[Finding]:
    for doubt in _doubts(package, DoubtKind.UNREADABLE):
        start_again = Fix.on_disk("Start again with nothing left out", partial(doubts.set_aside, doubt))
        yield _finding(doubt, doubt.subject, "", *([start_again] if is_record(doubt.file.name) else []))
    for doubt in _doubts(package, DoubtKind.UNKNOWN_KEY):
        fixes = [Fix.on_disk("Remove it", partial(doubts.correct_key, doubt, None))]
        problem = f"{doubt.file.name} has “{shortened(doubt.subject, 60)}”, which means nothing to Skill Studio."
        if meant := doubts.key_meant_by(doubt):
            fixes.insert(0, Fix.on_disk(f"Change it to “{meant}”", partial(doubts.correct_key, doubt, meant)))
        yield _finding(doubt, problem, "If it is mistyped, something that was to be left out may ship.", *fixes)


def left_behind(package: Package) -> Iterator[Finding]:
    for doubt in _doubts(package, DoubtKind.LEFT_BEHIND):
        if key_of("conflict-rename", doubt.subject) in doubt.choices.dismissed:  # In the skill that was renamed.
            continue
        home = doubt.file.with_name(doubt.within[0]) if doubt.within else package.skill.folder
        old, new = in_words(doubt.subject), in_words(home.name)
        yield Finding(
            f"One person renamed “{old}” to “{new}” while another was changing it.",
            file=None,
            advice=f"Those changes are not in “{new}” yet.",
            about=(doubt.subject,),
            fixes=(Fix.on_disk("Bring them in", partial(doubts.bring_in, doubt.file, home)),),
        )


def two_versions(package: Package) -> Iterator[Finding]:
    for doubt in _doubts(package, DoubtKind.CONFLICT_COPY):
        yield _to_compare(doubt, "Two people changed the agent’s details at once, so there are two versions.")
    for doubt in _doubts(package, DoubtKind.CONFLICT_MARKERS):
        yield _to_compare(doubt, f"{doubt.file.name} has two people’s changes side by side, which git did not merge.")


def _to_compare(doubt: Doubt, problem: str) -> Finding:
    def compare(_: Skill) -> Comparison:
        first, second = doubts.versions_of(doubt)
        comparison = Comparison(
            "Lines marked − are only in the settings in use, and lines marked + only in the other version. "
            "Whichever you choose, a file that either leaves out stays out.",
            first,
            second,
            (
                Fix.on_disk("Use the other version (+)", partial(doubts.choose_version, doubt, second, first)),
                Fix.on_disk("Keep the settings in use (−)", partial(doubts.choose_version, doubt, first, second)),
            ),
        )
        try:
            ours, theirs = (settings_from(text.encode(), doubt.file.parent).agent for text in (first, second))
        except StudioError:  # A damaged one can only be shown as it is written.
            return comparison
        pairs = {title: (detail_text(ours, key), detail_text(theirs, key)) for key, title in _TYPED_DETAILS.items()}

        def keep_both(wordings: Mapping[str, str]) -> Fix:
            chosen = {key: wordings[title] for key, title in _TYPED_DETAILS.items() if title in wordings}
            taken = [key for key, wording in chosen.items() if wording != detail_text(ours, key)]
            return Fix.on_disk("Keep both", partial(doubts.choose_version, doubt, first, second, taken))

        differing = {title: pair for title, pair in pairs.items() if pair[0] != pair[1]}
        return replace(comparison, details=differing, joining=keep_both)

    return replace(_finding(doubt, problem, "", Fix.comparing(COMPARE, compare)), is_clash=True)


def _doubts(package: Package, kind: DoubtKind) -> list[Doubt]:
    return [doubt for doubt in package.skill.doubts if doubt.kind is kind]


def _finding(doubt: Doubt, problem: str, advice: str, *fixes: Fix, case: str = "") -> Finding:
    about = (str(doubt.file), *doubt.within, doubt.subject, case)
    return Finding(problem, file=None, advice=advice, about=about, fixes=fixes, is_about_choices=True)
