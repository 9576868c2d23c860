"""Spelling for the open skill: its language, its misspelt words, and the workspace's own words."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QLocale, QObject, QTimer, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from studio.skill.draft import Draft
from studio.spelling.dictionary import LANGUAGES, Dictionary, dictionary_for
from studio.spelling.languages import AMERICAN, BRITISH, ENGLISH, english_of, language_of
from studio.spelling.word_list import add_word, read_words
from studio.store.preferences import Preferences
from studio.ui.state.session import Session
from studio.ui.tasks import Worker, ignore
from studio.ui.widgets.properties import literal

NO_SPELLING = "none"
_SKILLS_SAMPLED, _SAMPLE = 20, 40_000
_PAUSE = 500  # Hunspell holds up every thread while it loads, so that waits until no key has come for this many ms.


class Spelling(QObject):
    changed = Signal()
    """`misspelt` may now give other answers, or the language has changed."""

    def __init__(self, session: Session, disk: Worker, preferences: Preferences) -> None:
        super().__init__(session)
        self._session, self._disk, self._preferences = session, disk, preferences
        self.language: str | None = None
        """The language that is checked. None if the skill's has no dictionary, or the author wants no checking."""
        self._dictionary: Dictionary | None = None
        self._loaded: dict[str, Dictionary] = {}
        self._accepted: frozenset[str] = frozenset()
        self._choices: dict[Draft, tuple[str, str]] = {}
        self._loader = Worker(self)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE)
        self._pause.timeout.connect(self._settle)
        session.changed.connect(self._wait_for_pause)
        session.opened.connect(self._follow_language)
        session.opened.connect(self._wait_for_pause)
        self._follow_language()
        self._wait_for_pause()

    def misspelt(self, text: str) -> list[tuple[int, int]]:
        """Where the misspelt words of a paragraph are. There are none until the dictionary has loaded."""
        return list(self._dictionary.misspelt(text, self._accepted)) if self._dictionary else []

    def suggestions(self, word: str) -> list[str]:
        return self._dictionary.suggestions(word) if self._dictionary else []

    def add_word(self, word: str) -> None:
        """Adds a word to the workspace's list."""
        folder = self._session.settings.folder
        self._disk.run(lambda _: add_word(folder, word), self._accept, writes=True)

    def offer(self, menu: QMenu, word: str, replace: Callable[[str], object]) -> None:
        """Puts the suggestions for a misspelt word, and the choice to add it, at the top of a menu."""
        first = next(iter(menu.actions()), None) or menu.addSeparator()
        choices = {literal(other): partial(replace, other) for other in self.suggestions(word)}
        for title, act in (choices | {f"Add “{literal(word)}” to the word list": partial(self.add_word, word)}).items():
            action = QAction(title, menu)
            action.triggered.connect(lambda _=False, act=act: act())
            menu.insertAction(first, action)
        menu.insertSeparator(first)

    @property
    def choice(self) -> str:
        """What the author chose for the open skill: a language, `NO_SPELLING`, or nothing, to go by its text."""
        if not (draft := self._session.draft):
            return NO_SPELLING
        if draft not in self._choices:
            folder = str(draft.saved.folder)
            self._choices[draft] = (folder, str(self._preferences.get("spelling", dict[str, object]()).get(folder, "")))
        return self._choices[draft][1]

    def choose(self, choice: str) -> None:
        self._remember(self._session.current, choice)
        self._settle()
        self.changed.emit()

    def _remember(self, draft: Draft, choice: str) -> None:
        earlier, folder = self._choices.get(draft, ("", ""))[0], str(draft.skill.folder)
        stored = {**self._preferences.get("spelling", dict[str, object]()), earlier: "", folder: choice}
        self._choices[draft] = (folder, choice)
        self._preferences.set(spelling={folder: choice for folder, choice in stored.items() if choice})

    def _wait_for_pause(self) -> None:
        self._pause.start()

    def _settle(self) -> None:
        for draft, (folder, choice) in list(self._choices.items()):
            if choice and folder != str(draft.skill.folder):  # The skill was renamed.
                self._remember(draft, choice)
        self._follow_language()
        if (language := self.language) and not self._dictionary:
            self._loader.run_latest(lambda _: dictionary_for(language), partial(self._take, language), ignore)
        place = self._session.settings.folder
        self._loader.run(lambda _: read_words(place), self._accept, ignore)  # A colleague may have added some.

    def _follow_language(self) -> None:
        language = self.choice or self._detected()
        language = language if language in LANGUAGES else None
        if (language, self._loaded.get(language or "")) != (self.language, self._dictionary):
            self.language, self._dictionary = language, self._loaded.get(language or "")
            self.changed.emit()

    def _detected(self) -> str | None:
        """English that could be either goes by the workspace's other skills, and then by the computer's region."""
        skill = self._session.skill
        language = language_of(f"{skill.description}\n{skill.body}")
        if language == ENGLISH:
            others = self._session.drafts[:_SKILLS_SAMPLED]
            language = english_of(" ".join(draft.skill.body[: _SAMPLE // len(others)] for draft in others))
        if language == ENGLISH:
            is_american = QLocale.system().territory() in (QLocale.Country.UnitedStates, QLocale.Country.AnyCountry)
            return AMERICAN if is_american else BRITISH
        return language

    def _take(self, language: str, dictionary: Dictionary) -> None:
        self._loaded = dict([*self._loaded.items(), (language, dictionary)][-2:])
        self._follow_language()

    def _accept(self, words: set[str]) -> None:
        if (accepted := frozenset(map(str.lower, words))) != self._accepted:
            self._accepted = accepted
            self.changed.emit()
