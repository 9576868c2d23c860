"""Passwords. One with a digit or a symbol needs only a label. A plain word needs a sentence or table that gives it."""

import re
from collections.abc import Iterator

from studio.checks.privacy.matches import PLACEHOLDER, SearchableText
from studio.checks.privacy.tables import LONGEST_ROW, cells_of, lines_from
from studio.documents.csv.delimiters import delimiter_of

Password = tuple[int, str]
"""Its offset, and itself."""

_AFTER_LABEL = (
    rb"(?: for [a-z0-9 -]{1,40}?)?[\"'`*]{0,3}(?:[ \t]{0,9}[:=\t]| \|| is:?)[ \t*]{0,9}"
    rb"(?:[\"'`?]([^\s\"'`]{6,64}?)(?:[\"'`]|\?(?!\S))|((?:(?!&\w+=|</\w+>|<br\b)[^\s\"'`;]){6,200}))"
)
_LABEL = r"p(?:ass(?:w(?:or[dt]|d)|code|phrase|e(?<=mot de passe))|wd)"
_PASSWORDS = [
    re.compile(_LABEL.encode() + _AFTER_LABEL),
    re.compile(rb"://[^\s/:@]{1,64}:([^\s/@]{6,64})@(?!localhost|127\.0|[a-z.]*example\.)"),
]
_STOCK_PASSWORD = re.compile(r"(?:my|new|old|wrong|secure|strong)?(?:pass(?:word)?|secret)(?:123\d*)?")
_USER_BEFORE = re.compile(
    r"\b(?:user(?: ?name| id)?|log ?in|network|ssid|wi-?fi)[* ]*:[* `]*([^\s*`,]++)"
    r"[^\n]*[-*\s]*password[* ]*:[* `]*\Z",
    re.IGNORECASE,
)
_NO_PASSWORD = re.compile(r"pass|pw|secret|ed$|^(?:optional|mandatory|string|hidden|unknown|personal)$", re.IGNORECASE)
_LABELS = [  # Apart, since each then starts with fixed characters.
    re.compile(label) for label in (_LABEL.encode(), rb"kennwort", rb"contrase[?n]a")
]
_STATED = re.compile(
    r"(?: (?:for|to|of|on|für|zum?|de[sr]?|du|pour|para|del) [\w'’ -]{1,40}?| d['’][\w -]{1,40}?)??[* \xa0\u202f]{0,4}"
    r"(?::|(?<= )(?:is|ist|lautet|heißt|est|es)(?: now| jetzt| désormais| ahora)?(?: ?:|(?= )))[* \xa0\t]{0,9}"
    r"(?P<quote>[\"'`“„‘«][ \xa0]?)?(?P<value>[^\s\"'`“”’»*<;]{5,64})"
    r"(?P<end>(?(quote)[ \xa0]?[\"'`“”’»](?![,;)])|(?:(?<=[.!])|\**(?:\.\s|[ .|\r]*$|</|<br))))?",
    re.IGNORECASE | re.MULTILINE,
)
_NOT_GIVING_IT = re.compile(
    r"(?:\b(?:if|when|whether|unless|once|sure|ensure|a|any|every|each|no|forg[eo]t\w*|lost|reset|change|enter|confirm"
    r"|wenn|falls|ein|jedes|kein|si|un|chaque|cuando|una|cada) (?:\w+ ){0,2}(?:mot de )?|[_.\"'$]|--)\Z",
    re.IGNORECASE,
)
_DESCRIBES_IT = re.compile(
    r"\w+(?:ed|[ai]ble|ive|ory|less|ful|lich|[dlnrt]ig|ée?|oire|[ai]d[ao]|ori[ao])|(?:ab|an|zurück)?ge\w+(?:t|en)"
    r"|(?:in|un)?(?:correct[aeo]?|valide?|secure|safe|known|sicher|bekannt|segura|connu|necessary|set|available)"
    r"|confiden[ct]i[ae]l|person(?:al|nel)|privat[e]?|unique|strong(?:er)?|weak|wrong|right|empty|blank|short|longer"
    r"|missing|expiring|changing|working|random|temporary|different|identical|simple|complex|important|essential|yours"
    r"|mine|theirs|below|above|shown|given|chosen|forgotten|stolen|hidden|written|enough|ready|optional|mandatory|never"
    r"|none|nothing|whatever|unchanged|reset|default|same|false|string|number|boolean|object|value|input|field|text"
    r"|geheim|falsch|schwach|stark|keine?s?|optionale?|vergessen|unten|requis|facultatif|faible|vide|aucun|perdu"
    r"|incorrect|secreta|débil|fuerte|única|vacía|ninguna|necesaria|opcional|temporal|postgres|admin|guest"
    r"|incomplete|bytes|vital|critical|crucial|precious|permanent|(?:in)?sufficient|individual|local|common|separate"
    r"|generic|public|(?:alpha)?numeric|(?:lower|upper)case|plaintext|clear|plain|stale|fresh|large|small|harder|easier"
    r"|better|weaker|shorter|similar|equal|absent|built|spelt|drawn|split|obsolete|adequate|alike|complexity|varies"
    r"|expires|(?:dai|week|month|quarter|year|annual)ly|(?:any|else|every|some|no)where|online|offline|abroad|afresh"
    r"|\w+(?:uell|iell|[er]bar|aire|mente|mals|falls|weise)|nicht|niemandem|selbst|bitte|danach|anschließend|zuerst"
    r"|immer|stets|sofort|jetzt|einfach|korrekt|komplex|temporär|pflicht|privatsache|complexe|provisional",
    re.IGNORECASE,
)
_CODE = re.compile(r"[(\[]|^[A-Za-z_$][\w$]*(?:(?:\.|::|->)[A-Za-z_]\w*)+!?$|^[A-Z]+(?:_[A-Z0-9]+)+$|://|^[~.]?/")

# Within a sentence.
_NAMED = re.compile(
    r"[ \xa0\r\n]{1,3}(?:to |as )??(?P<quote>\*\*|[\"'`“„‘«*][ \xa0]?)?(?P<value>[^\s\"'`“”’»*<;|]{5,64})"
    r"(?(quote)[ \xa0]?[\"'`“”‘’»*])"
)
_BEFORE_A_NAMED_ONE = re.compile(r"\b(?:the|with|using|use|and|das|dem|mit|le|avec|la|con)\s(?:[\w-]+\s){0,2}\Z", re.I)
_SIGNING_IN = re.compile(
    r"\b(?:(?:(?:log|sign)\w*[ -](?:\w+ )?(?:in|on)|log(?:in|on)|connect|join|open|unlock|access|protected|locked"
    r"|encrypted|unzip|authenticate)[^.!?\n]{0,80}\s(?:with|using)|enter|type(?: in)?|key in"
    r"|us(?:e|ing)(?!\s\Z)"  # Without “the” it starts a compound, as in “Use password hygiene”.
    r"|(?:user(?: ?name| id)?|login|network|ssid)\s\S+(?: \S+)?\s(?:and|with))\s(?:the\s)?"
    r"(?:(?:default|temporary|initial|shared|guest|admin|wi-?fi)\s)?\Z"
    r"|\b(?:mit(?: dem)?|(?:geben|verwenden|nutzen) Sie [\w ]{0,30}?das|gib das)\s(?:\w+-)?\Z"
    r"|\b(?:avec|saisissez|entrez|tapez|utilisez) le mot de \Z|\b(?:con|introdu(?:ce|zca)|us[ae]|escrib[ae]) la \Z",
    re.IGNORECASE,
)
_TERM = re.compile(
    r"(?:sha|aes|md|rsa|pbkdf|argon|base|utf|wpa|pkcs|oauth|v)[-#]?\d.*|\d+-[a-z]+|.*[=/@].*\..*|.*[=\\].*", re.I
)
_END_OF_PHRASE = re.compile(
    r"[ \r]*(?:\n\s*\n|\n?\Z|\n[-*#\d]|\n(?-i:[A-Z])|[(|<;–—]|- )|\s+(?:and|to|for|on|at|in|when|if|until|then|but"
    r"|or|so|as|before|after|once|unless|every|each|from|which|while|during|whenever|here|there|now|first"
    r"|an|ein|anmelden|einloggen|eingeben|und|für|bis|et|pour|puis|y|para)\b",
    re.IGNORECASE,
)
_FURTHER_CLAUSE = re.compile(r"\s+(?:and|for|until|on|but|so|und|für|bis|et|pour|y|para)\b|\s+[(–—]", re.IGNORECASE)
_GOES_WITH_THE_WORD = re.compile(
    r"\w{3,}(?:[ts]ions?|ments?|ness|[ae]nce|ity|ous|[^f]ly|ci[óo]n)|\w{4,}(?:[^l]|[bdm]l)ing"
    r"|(?:manage|generato|checke|keepe|helpe|hashe|encode|validato|provide|filte|mete|reminde|heade|paramete|locke)rs?"
    r"|(?:prompt|field|dialog|screen|window|portal|vault|store|safe|form|page|link|button|tool|reset|change|update|hint"
    r"|rule|check|file|list|sheet|card|letter|email|message|method|grant|flow|feature|service|system|setting|format"
    r"|scheme|length|strength|token|login|prefix|database|callback|helpdesk|hotline|helpline|wizard|utility|module"
    r"|plugin|command|variable|attribute|process|procedure|standard|guideline|guide|request|attempt|template|pair"
    r"|combo|digest|keyword|secret|credential|string|value|source|cache|agent|keyring|widget|question|phrase"
    r"|option|workflow|website|envelope|logbook|spreadsheet|folder|program|software|autofill)s?"
    r"|\w+lists?|timeouts?|lockouts?|minimum|maximum|limits?|advice|details|steps|panel|level|register|booklet"
    r"|polic(?:y|ies)|recovery|history|expiry|entry|storage|hash(?:es)?|boxe?s?|criteria|support|server|library"
    r"|again|twice|first|alone|instead|itself|there|here|today|later|anyway|either|only|directly|found|taken|until"
    r"|while|which|where|after|before|without|through|under|using|within|every|always|still|already|often|sometimes"
    r"|something|anything|everything|neither|rather|other|another|their|these|those|about|since|because"
    r"|ihre[rs]?|zugang|zugriff|erneut|nochmals?|zweimal|oben|fourni|reçu|choisi|actuel|habituel|suivant|initial|ci-\w+"
    r"|administrateur|utilisateur|principal|windows|actual|anterior|nueva|maestra|inicial|siguiente|habitual|antigua",
    re.IGNORECASE,
)
"""Nouns that make a compound with “password”, and the words that carry a sentence on."""
_ADJECTIVE = re.compile(r"\w{3,}(?:[ciutnrmb]al|[ft]ic|ent|[tv]ant|ary|ish|isch|bar|sam)", re.IGNORECASE)

# In a table.
_END_OF_CELL = re.compile(rb"s?[\"`*: ]*+(?:[|,;\t\r]|$)", re.MULTILINE)
_TITLE = re.compile(
    rf"(?:[\w-]+[ _]){{0,2}}(?:(?:\w+-)?{_LABEL}|[\w-]*(?:pass|kenn)wort|contrase[ñn]a)s?:?",
    re.IGNORECASE,
)
_TITLE_OF_A_RULE = re.compile(
    r"\b(?:reset|chang|forgot|need|requir|has|use[sd]?\b|with|no\b|min|max|set|view|see|shar(?:e|ing)\b|edit|allow|ask|stor"
    r"|support|who|can\b|via|by\b|or\b|and\b)",
    re.IGNORECASE,
)
_OWNER = re.compile(
    r"\b(?:user|log ?in|account|system|site|network|wi-?fi|wlan|ssid|e-?mail|host|server|benutzer|konto|netz"
    r"|utilisateur|identifiant|compte|réseau|usuario|cuenta|red\b)",
    re.IGNORECASE,
)
_COMPARISON = re.compile(
    r"feature|criteri(?:on|a)|aspect|factor|property|attribute|setting|requirement|rule|policy|control|risk|threat"
    r"|attack|action|permission|merkmal|kriterium|passkeys?|biometrics?|sso|certificates?|(?:ssh )?keys?|tokens?|oauth",
    re.IGNORECASE,
)
"""The title of a column in a table that compares ways to sign in."""
_REMARK = re.compile(
    r"annual|medium|moderate|basic|normal|manual|automatic"
    r"|pending|legacy|always|ditto|vault|keeper|bitwarden|dashlane|cyberark|keychain|entra|azure|google|microsoft"
    r"|windows|domain|network|helpdesk|reception|manager|owner|users?|employee|email|letter|phone|portal|central"
    r"|custom|standard|special|partial|enforce|tresor|jamais|nunca",
    re.IGNORECASE,
)
"""What a cell says in place of a password: how often it changes, where it is kept or who has it."""


def find_passwords(text: SearchableText) -> Iterator[Password]:
    for pattern in _PASSWORDS:
        for found in pattern.finditer(text.lower):
            start, end = found.span(found.lastindex or 0)
            value = text.text[start:end].rstrip(".,*|)")
            if _is_password(value) or _follows_a_user_name(text, start, value):
                yield start, value
    labels = sorted(label.span() for pattern in _LABELS for label in pattern.finditer(text.lower))
    for start, end in labels:
        if not text.lower.startswith((b"pwd", b"passwd"), start):  # Both are commands too.
            yield from _stated(text, start, end)
            yield from _named(text, start, end)
    yield from _in_tables(text, [start for start, end in labels if _END_OF_CELL.match(text.lower, end)])


def _stated(text: SearchableText, start: int, end: int) -> Iterator[Password]:
    """As in "Das Kennwort lautet Sonnenblume." A plain word counts if it ends a clause and is no description."""
    if not (found := _STATED.match(text.text, end)):
        return
    value = found["value"].rstrip(".,|)")
    word, has_comma = value.rstrip("!"), found["value"].endswith(",")
    is_given = found["end"] is not None and not has_comma
    if not is_given and not found["quote"]:
        rest = text.after(found.end("value"), 12)
        is_labelled = ":" in text.text[end : found.start("value")]  # Code and lists of rules run on after a colon.
        ends_a_clause = rest.startswith(" (") if is_labelled else has_comma or _FURTHER_CLAUSE.match(rest)
        is_given = bool(ends_a_clause) and not (_ADJECTIVE.fullmatch(word) or _GOES_WITH_THE_WORD.fullmatch(word))
    if _is_password(value) or (is_given and _is_plain_password(word) and not _NOT_GIVING_IT.search(text.before(start))):
        yield found.start("value"), value


def _named(text: SearchableText, start: int, end: int) -> Iterator[Password]:
    """As in "Log in with the password sunshine", which must be told from "Log in with the password manager"."""
    if not (found := _NAMED.match(text.text, end)):
        return
    value, before = found["value"].rstrip(".,:|)"), text.text[max(start - 160, 0) : start]
    if before.endswith("la ") and text.lower.startswith(b"p", start):  # Italian, whose adjectives are not known here.
        return
    word = value.rstrip("!")
    if _is_password(value):
        is_given = bool(_BEFORE_A_NAMED_ONE.search(before)) and not _TERM.fullmatch(value)
    elif not _is_plain_password(word) or _GOES_WITH_THE_WORD.fullmatch(word):
        return
    elif found["quote"]:
        is_given = bool(_BEFORE_A_NAMED_ONE.search(before) or _SIGNING_IN.search(before))
    else:
        ends = word != found["value"] or _END_OF_PHRASE.match(text.text, found.end())
        is_given = bool(ends and _SIGNING_IN.search(before))
    if is_given:
        yield found.start("value"), value


def _in_tables(text: SearchableText, labels: list[int]) -> Iterator[Password]:
    """Passwords under or beside a title. `labels` are where the word ends a cell."""
    done = 0
    for label in labels:
        if label < done:
            continue
        lead, rest = text.before(label, LONGEST_ROW), text.after(label, LONGEST_ROW)
        heading, top, done = lead + rest, label - len(lead), label + len(rest)
        if not (delimiter := delimiter_of(heading)):
            continue
        titles = cells_of(heading, delimiter)
        if not (columns := [at for at, title in enumerate(titles) if len(title) < 60 and _TITLE.fullmatch(title)]):
            continue
        giving = [at for at in columns if not _TITLE_OF_A_RULE.search(titles[at])]
        above = text.text[max(top - 300, 0) : top].split("\n")[-4:-1]
        labels_its_row = not any(titles[: columns[0]]) and delimiter in "".join(above[-1:])
        if labels_its_row and giving and (value := _beside_its_label(titles, above, delimiter)):
            yield top + heading.rindex(value), value
            continue
        plain = giving if not labels_its_row and _lists_passwords(titles, delimiter, is_first_line=not top) else []
        for start, line in lines_from(text.text, done + 1):
            if delimiter not in line:
                break
            cells, done = cells_of(line, delimiter), start + len(line)
            is_in_line = delimiter in "|\t" or len(cells) == len(titles)
            for column, value in ((at, cells[at]) for at in columns if at < len(cells) and " " not in cells[at]):
                if _is_password(value) or (is_in_line and column in plain and _is_word_in_a_cell(value)):
                    at = line.find(value, len(delimiter.join(line.split(delimiter)[:column])))
                    yield from [(start + at, value)] * (at >= 0)


def _lists_passwords(titles: list[str], delimiter: str, is_first_line: bool) -> bool:
    """Whether a heading is that of a list of passwords. Commas part the words of prose and code too."""
    if any(map(_COMPARISON.fullmatch, titles)):
        return False
    if delimiter in "|\t":
        return delimiter == "|" or sum(map(bool, titles)) > 1  # One tab may be an indent.
    are_titles = all(re.fullmatch(r"[\w-]+(?: [\w-]+){0,2}", title) for title in titles)
    return are_titles and (is_first_line or any(map(_OWNER.match, titles)))


def _beside_its_label(cells: list[str], above: list[str], delimiter: str) -> str:
    """The plain password that a row gives, as `Password | sunshine` does under `Network | Guests`."""
    values = [cell for cell in cells if cell][1:]
    has_owner = any(delimiter in line and _OWNER.search(line.strip("| ").partition(delimiter)[0]) for line in above)
    is_given = has_owner and len(values) == 1 and _is_word_in_a_cell(values[0])
    return values[0] if is_given and not _GOES_WITH_THE_WORD.fullmatch(values[0]) else ""


def _is_word_in_a_cell(value: str) -> bool:
    return len(value) >= 5 and _is_plain_password(value.lower()) and not _REMARK.fullmatch(value)


def _is_plain_password(word: str) -> bool:
    is_word = word.isalpha() and word[1:].islower()  # Not a name from code, such as `hashedValue`.
    return is_word and not (PLACEHOLDER.search(word) or _NO_PASSWORD.search(word) or _DESCRIBES_IT.fullmatch(word))


def _is_password(value: str) -> bool:
    """Whether a value could be a real password. A plain word is more often prose, so it takes a digit or a symbol."""
    mixed = re.search(r"[A-Za-z]", value) and re.search(r"\d|[!@#$%^+](?<!^.)", value)
    known = PLACEHOLDER.search(value) or _STOCK_PASSWORD.fullmatch(value) or _CODE.search(value)
    is_length = re.match(r"\d+\+?-?(?:char|digit|bit|day|\d)\D*$", value) and not value.isdigit()
    return bool(len(value) >= 6 and value.isascii() and (mixed or value.isdigit()) and not known and not is_length)


def _follows_a_user_name(text: SearchableText, start: int, value: str) -> bool:
    """Whether a plain word ends a login's details, as in `User: hr` and then `Password: sunshine`."""
    if not (value.isascii() and value.isalpha()) or text.after(start + len(value), 20).strip(" \r.*`\"'|"):
        return False
    user = _USER_BEFORE.search(text.text, max(start - 120, 0), start)
    is_stand_in = PLACEHOLDER.search(value) or _NO_PASSWORD.search(value)
    return bool(user and user[1].lower() != value.lower() and not is_stand_in)
