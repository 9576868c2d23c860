"""Writes resources/calendar/names.json: the names of months and days in each language that a workbook can ask for.

They come from the Unicode CLDR, through Babel, which is 36 MB and so is not shipped. Install it to run this.
"""

import json
import locale
from datetime import date
from importlib import import_module

from studio.resources import RESOURCES

MONTHS = [date(2024, month, 1) for month in range(1, 13)]
DAYS = [date(2024, 1, day) for day in range(1, 8)]  # From Monday.
CODES = {"mmm": "MMM", "mmmm": "MMMM", "mmmmm": "MMMMM", "ddd": "EEE", "dddd": "EEEE"}
"""The CLDR's pattern for each of Excel's format codes."""


def main() -> None:
    format_date = import_module("babel.dates").format_date
    of_windows = {name.partition("_")[0] for name in locale.windows_locale.values()}
    known = import_module("babel.localedata").locale_identifiers()
    lines = []
    for language in sorted(name for name in known if name != "en" and (len(name) == 2 or name in of_windows)):
        names = {
            code: [format_date(day, pattern, language) for day in (MONTHS if code[0] == "m" else DAYS)]
            for code, pattern in CODES.items()
        }
        lines.append(f'"{language}": {json.dumps(names, ensure_ascii=False)}')
    text = "{\n" + ",\n".join(lines) + "\n}\n"
    (RESOURCES / "calendar" / "names.json").write_text(text, encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
