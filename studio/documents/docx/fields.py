"""Word's fields: an instruction, such as `HYPERLINK`, and the result that Word last showed for it."""

import re
from dataclasses import dataclass

from studio.documents.docx.styles import is_on, properties, whole_number
from studio.documents.model.questions import QuestionCollector
from studio.documents.model.symbols import in_unicode, tick_box
from studio.documents.office.relations import Element, W

_ARGUMENT = re.compile(r'"([^"]*)"|(\S+)')
_SWITCHES_WITH_A_VALUE = ("\\l", "\\o", "\\t", "\\f", "\\s", "\\*")
_PAGE_FIELDS = ("PAGE", "NUMPAGES", "SECTIONPAGES")


@dataclass
class WordField:
    """A field that is being read."""

    instruction: str = ""
    showing: bool = False
    """Whether the runs are now its result."""
    value: str | None = None
    """That of a tick box or a drop-down list, which stands instead of any result."""
    link: str = ""
    is_page_number: bool = False

    def show(self) -> None:
        """Ends the instruction."""
        words, switches = self._parsed()
        self.showing, self.is_page_number = self.value is None, words[0] in _PAGE_FIELDS
        if words[0] == "HYPERLINK":
            self.link = "".join(words[1:2]) + (f"#{anchor}" if (anchor := switches.get("\\l")) else "")

    def drawn(self, font: str, questions: QuestionCollector) -> str:
        """What Word shows for a field that stores no result."""
        words, switches = self._parsed()
        if self.value is not None:
            return self.value
        if words[0] == "SYMBOL" and len(words) > 1:
            code = int(words[1], 16 if words[1].lower().startswith("0x") else 10)
            return in_unicode(chr(code), switches.get("\\f", font), questions)
        if words[0] == "EQ":
            questions.note("equation", "An equation in Word’s older form was kept as its code. Rewrite it in words.")
            return self.instruction.strip()[2:].strip()
        return " ".join(words[2:]) if words[0] in ("MACROBUTTON", "GOTOBUTTON") else ""

    def _parsed(self) -> tuple[list[str], dict[str, str]]:
        """The field's name and arguments, and its switches."""
        words, switches = [], {}
        arguments = (quoted or bare for quoted, bare in _ARGUMENT.findall(self.instruction))
        for argument in arguments:
            if argument.lower() in _SWITCHES_WITH_A_VALUE:
                switches[argument.lower()] = next(arguments, "")
            elif not (argument.startswith("\\") and len(argument) == 2):
                words.append(argument)
        return [words[0].upper(), *words[1:]] if words else [""], switches


def form_value(mark: Element) -> str | None:
    """The value of a tick box or a drop-down list, which is kept in its field's settings. None for other fields."""
    if (box := mark.find(f".//{W}checkBox")) is not None:
        state = properties(box)
        return tick_box(is_on(state, "checked" if "checked" in state else "default"))
    if (choices := mark.find(f".//{W}ddList")) is not None:
        entries, state = [entry.get(f"{W}val", "") for entry in choices.iter(f"{W}listEntry")], properties(choices)
        return "".join(entries[whole_number(state.get("result") or state.get("default")) :][:1])
    return None
