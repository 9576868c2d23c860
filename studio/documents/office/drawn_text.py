"""Text in shapes, which slides, sheets, charts and diagrams all store in the same way (DrawingML)."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from studio.documents.model.blocks import BULLET, Item, Paragraph, Span, When
from studio.documents.model.equations import office_equation
from studio.documents.model.inline import with_heights_spelled
from studio.documents.model.numbering import spelled
from studio.documents.model.questions import QuestionCollector
from studio.documents.model.symbols import bullet_label, in_unicode, is_symbol_font
from studio.documents.office.containers import Relation, local_name
from studio.documents.office.relations import ON, Element, R
from studio.documents.office.text import unescaped

RUNS = ("{*}r", "{*}fld", "{*}br", "{*}m")
"""What a paragraph is made of. The last is an equation."""
_BULLETS = ("{*}buNone", "{*}buChar", "{*}buAutoNum", "{*}buBlip")
_NUMBER_STYLES = {"alphaLc": "lowerLetter", "alphaUc": "upperLetter", "romanLc": "lowerRoman", "romanUc": "upperRoman"}


def written(holder: Element) -> list[Element]:
    """The paragraphs under a shape, a cell or a title that are not blank."""
    return [paragraph for paragraph in holder.iter("{*}p") if typed_text(paragraph).strip()]


def typed_text(paragraph: Element) -> str:
    return "".join(text.text or " " for text in paragraph.iter("{*}t", "{*}br"))


def paragraph_settings(paragraph: Element, list_styles: Sequence[Element]) -> list[Element]:
    """A paragraph's own settings, then those that it inherits for its depth, the nearest first."""
    own = list(paragraph.iterchildren("{*}pPr"))
    level = f"{{*}}lvl{_depth(own) + 1}pPr"
    return [*own, *(settings for style in list_styles for settings in style.iterchildren(level))]


def run_settings(run: Element, of_paragraph: Sequence[Element]) -> list[Element]:
    """The same for a run."""
    inherited = (look for settings in of_paragraph for look in settings.iterchildren("{*}defRPr"))
    return [*run.iterchildren("{*}rPr"), *inherited]


def setting(settings: Iterable[Element], name: str, default: str = "") -> str:
    """An attribute of the first element that has it."""
    return next((value for element in settings if (value := element.get(name)) is not None), default)


def first_child(settings: Iterable[Element], *tags: str) -> Element | None:
    return next((child for element in settings for child in element.iterchildren(*tags)), None)


@dataclass(frozen=True)
class ShapeText:
    """Reads the text in the shapes of one part."""

    links: Mapping[str, Relation]
    questions: QuestionCollector
    hidden: Collection[Element] = ()

    def paragraphs(
        self, holder: Element, when: When, list_styles: Sequence[Element] = (), unseen: When = ()
    ) -> Iterator[Paragraph]:
        """The paragraphs of a shape or a cell. Its hidden runs are shown where `unseen` holds too."""
        counts: dict[int, int] = {}
        list_styles = list_styles or holder.findall("*/{*}lstStyle")
        link = self._address(holder.find("*/{*}cNvPr/{*}hlinkClick"))
        for paragraph in written(holder):
            settings, spans = paragraph_settings(paragraph, list_styles), list[Span]()
            for run in paragraph.iterchildren(*RUNS):
                own = when + unseen if run in self.hidden else when
                if local_name(run) == "m":
                    equations = " ".join(office_equation(equation, self.questions) for equation in run)
                    spans.append(Span(" " * bool(spans) + equations, own))
                else:
                    spans.append(self._span(run, run_settings(run, settings), own, link))
            yield Paragraph(with_heights_spelled(spans), item=_item(settings, counts))

    def _span(self, run: Element, looks: list[Element], when: When, link: str) -> Span:
        text, own = unescaped(run.findtext("{*}t", "\n")), run.findall("{*}rPr")
        font, for_symbols = _typeface(looks, "{*}latin"), _typeface(looks, "{*}sym")
        if is_symbol_font(for_symbols):  # It applies only to the private codes.
            text = "".join(
                in_unicode(c, for_symbols if "\uf000" < c < "\uf100" else font, self.questions) for c in text
            )
        else:
            text = in_unicode(text, font, self.questions)
        shift = float(setting(looks, "baseline", "0").rstrip("%"))
        return Span(
            text,
            when,
            bold=setting(own, "b") in ON,
            italic=setting(own, "i") in ON,
            struck=setting(looks, "strike", "noStrike") != "noStrike",
            link=self._address(first_child(own, "{*}hlinkClick")) or link,
            height=(shift > 0) - (shift < 0),
        )

    def _address(self, click: Element | None) -> str:
        link = None if click is None else self.links.get(click.get(f"{R}id", ""))
        return link.target if link and link.kind != "slide" else ""


def _typeface(settings: Iterable[Element], *tags: str) -> str:
    return "" if (font := first_child(settings, *tags)) is None else font.get("typeface", "")


def _depth(settings: Iterable[Element]) -> int:
    return int(setting(settings, "lvl", "0"))


def _item(settings: list[Element], counts: dict[int, int]) -> Item | None:
    """A paragraph's place in a list, if it is in one. Advances `counts`, the last number at each depth."""
    depth, bullet = _depth(settings), first_child(settings, *_BULLETS)
    for deeper in [level for level in counts if level > depth]:
        del counts[deeper]
    if bullet is not None and local_name(bullet) == "buAutoNum":
        counts[depth] = counts.get(depth, int(bullet.get("startAt", 1)) - 1) + 1
        scheme = bullet.get("type", "")
        number = spelled(counts[depth], _NUMBER_STYLES.get(scheme[:7], "decimal"))
        return Item(depth, f"({number})" if "ParenBoth" in scheme else number + (")" if "ParenR" in scheme else "."))
    counts.pop(depth, None)
    if bullet is None or local_name(bullet) == "buNone":
        return None
    return Item(depth, bullet_label(bullet.get("char", BULLET), _typeface(settings, "{*}buFont", "{*}buFontTx")))
