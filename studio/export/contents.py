"""What an export holds: a list for the author to look over first, and a sheet for whoever signs it off."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from datetime import date
from html import escape

from studio import __version__
from studio.checks import SkillReport
from studio.checks.finding import Severity
from studio.export import Export
from studio.export.names import named_files
from studio.export.plan import CONTENTS_SHEET, SHEET_MARK, ExportPlan
from studio.package import Package
from studio.package.content import PLAIN_TEXT_TYPES, once_per_version, shipped_digest, shipped_size
from studio.progress import Progress, silently
from studio.skill.dates import spelled_out
from studio.skill.model import LeftOutFile, SkillFile
from studio.store.cache import cache_key, keep, recall
from studio.targets import Layout
from studio.wording import counted, file_size


@dataclass(frozen=True)
class ShippedFile:
    path: str
    size: int
    label: str | None
    """Its sensitivity label."""


@dataclass(frozen=True)
class Contents:
    name: str
    size: int
    """The size zipped, unless the target takes folders."""
    files: tuple[ShippedFile, ...]
    left_out: tuple[LeftOutFile, ...]


def contents_of(export: Export, progress: Progress = silently) -> list[Contents]:
    found: list[Contents] = []
    for package in export.packages:
        progress(f"Measuring {package.name}", len(found), len(export.packages))
        labels = sensitivity_labels(package)
        files = tuple(ShippedFile(file.path, shipped_size(file), labels.get(file.path)) for file in package.files)
        size = package.unpacked_size if export.target.layout is Layout.FOLDERS else package.zipped_size
        found.append(Contents(package.name, size, files, package.left_out))
    return found


def sensitivity_labels(package: Package) -> dict[str, str]:
    """The labels that would ship, by path. They are listed for the author, and are never a finding."""
    return {file.path: label for file in package.companions if (label := _label(file))}


@once_per_version
def _label(file: SkillFile) -> str:
    if file.suffix in PLAIN_TEXT_TYPES:
        return ""
    key = cache_key("label", file.digest)
    if (label := recall([key]).get(key)) is None:
        from studio.documents.sensitivity_labels import sensitivity_label

        label = sensitivity_label(file.read()) or ""
        if file.suffix in ("pdf", "docx", "xlsx", "pptx") and file.is_still_on_disk():  # Their readers load slowly.
            keep({key: label})
    return label


_STYLE = """
@page { margin: 14mm }
body { font: 9.5pt/1.35 "Segoe UI", system-ui, sans-serif; color: #1b1b1f; max-width: 190mm; margin: 0 auto }
@media screen { body { padding: 12mm; background: #fff } }
h1 { font-size: 17pt; margin: 0 } h2 { font-size: 11pt; margin: 14pt 0 4pt; break-after: avoid }
p, ul { margin: 3pt 0 } ul { padding-left: 14pt } li, tr, footer { break-inside: avoid }
h1, li, td, th { overflow-wrap: anywhere }
table { width: 100%; border-collapse: collapse; table-layout: fixed }
th, td { text-align: left; vertical-align: top; padding: 2pt 6pt 2pt 0; border-bottom: .5pt solid #d5d5db }
tbody th { padding-top: 6pt } thead th, .quiet { color: #55555f; font-weight: normal }
.size { width: 10%; text-align: right; padding-right: 12pt } .label { width: 18% } .hash { width: 27% }
code { font: 6.5pt/1.2 Consolas, ui-monospace, monospace; display: block; width: 32.5ch }
footer { display: flex; gap: 18pt; margin-top: 34pt } footer span { flex: 1; border-top: .5pt solid; padding-top: 2pt }
"""
_COLUMNS = (
    '<thead><tr><th>File<th class="size">Size<th class="label">Sensitivity label<th class="hash">SHA-256</tr></thead>'
)


def with_contents_sheet(
    plan: ExportPlan, export: Export, accepted_rules: Collection[str] = (), progress: Progress = silently
) -> ExportPlan:
    """The plan with the sheet: one HTML file that loads nothing. Sizes and hashes are those of the bytes that ship."""
    from studio.checks.privacy import private_details
    from studio.checks.scripts import is_program

    packages, today = export.packages, date.today()
    files = [(package.name, file) for package in packages for file in package.files]
    size = file_size(sum(package.unpacked_size for package in packages))
    title = escape(f"Contents of {packages[0].name if len(packages) == 1 else export.shipped.title}")
    summary = f"{counted(len(packages), 'skill')}, {counted(len(files), 'file')}, {size}, for {export.target.title}."
    accepted = [item for report in export.report.skills for item in _accepted(report, accepted_rules)]
    details = private_details(export.shipped.settings.agent, export.target.details)
    accepted += [f"{finding.problem} Accepted." for finding in details]  # Else nothing would be exported.
    scripts = [f"{name}/{file.path}" for name, file in files if is_program(file)]
    left_out = [f"{package.name}/{item.path}: {item.reason}." for package in packages for item in package.left_out]
    people = [named.line for named in named_files(packages, progress)]
    lines = [
        f'<!doctype html><html lang="en"><meta charset="utf-8">{SHEET_MARK}',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{title}</title><style>{_STYLE}</style><h1>{title}</h1><p>{escape(summary)}</p>",
        f'<p class="quiet">Exported on {spelled_out(today)} with Skill Studio {__version__}.</p>',
        _section("Accepted review items", accepted, "None."),
        _section("Scripts", scripts, "None."),
        *([_section("Names in the files’ properties", people, "")] if people else []),
        f"<h2>Files</h2><table>{_COLUMNS}",
        *_rows(export, len(files), progress),
        "</table>",
        _section("Left out", left_out, "Nothing."),
        "<footer><span>Signed off by</span><span>Signature</span><span>Date</span></footer></html>\n",
    ]
    return replace(plan, outputs={**plan.outputs, CONTENTS_SHEET: "\n".join(lines).encode(errors="replace")})


def _accepted(report: SkillReport, accepted_rules: Collection[str]) -> Iterator[str]:
    by_rule = [(f, f"Accepted with --accept {f.rule}") for f in report.findings if f.rule in accepted_rules]
    for finding, how in [*((finding, "Accepted by the author") for finding in report.dismissed), *by_rule]:
        if finding.severity is Severity.REVIEW:
            yield f"{report.package.name}: {finding.problem} {how}."


def _section(title: str, items: list[str], if_empty: str) -> str:
    listing = "".join(f"<li>{escape(item)}</li>" for item in items)
    return f"<h2>{title}</h2>" + (f"<ul>{listing}</ul>" if items else f"<p>{if_empty}</p>")


def _rows(export: Export, total: int, progress: Progress) -> Iterator[str]:
    done = 0
    for package in export.packages:
        labels = sensitivity_labels(package)
        yield f'<tr><th colspan="4">{escape(package.name)}</tr>'
        for file in package.files:
            progress(f"Listing {file.path}", done, total)
            done += 1
            yield (
                f'<tr><td>{escape(file.path)}<td class="size">{file_size(shipped_size(file))}'
                f"<td>{escape(labels.get(file.path, '–'))}<td><code>{shipped_digest(file)}</code></tr>"
            )
