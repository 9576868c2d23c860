import csv
import io
from dataclasses import replace
from pathlib import Path

from studio.checks import check_skill
from studio.importer.drafts import ImportPlan, review
from studio.importer.sources import read_source
from studio.importer.update import prepare_update
from studio.package import Package
from studio.skill.source_record import origins_of, with_origins
from studio.targets import load_target

TARGET = load_target("agent-builder")


def rates(year, more=0):
    rows = [f"Land {n // 30},Town number {n},{100 + n % 50 + year * (n % 2)}" for n in range(1500)]
    return "\n".join(["Land,Town,Rate", *(f"Land 0,New town {n},90" for n in range(more)), *rows]) + "\n"


def imported(path):
    return review([read_source(path)], ImportPlan(), TARGET).drafts[0].skill


def parts(skill):
    return {file.path: file.read_text() for file in skill.files if file.suffix == "csv"}


def rows_in(texts):
    return sorted(row for text in texts for row in list(csv.reader(io.StringIO(text)))[1:])


def updated_with_an_edit(skill, path):
    """The author corrects the last row of the first part, and next year's table has more rows above it."""
    first, text = next(iter(parts(skill).items()))
    row = text.splitlines()[-2]
    corrected = row.replace("Town number", "Renamed town")
    skill = skill.with_text_of(first, text.replace(row, corrected))
    path.write_text(rates(1, more=150))
    update = prepare_update(skill, origins_of(skill)[0], read_source(path))
    assert update.clashes == []
    assert rows_in(parts(update.applied()).values()) == rows_in([rates(1, more=150).replace(row, corrected)])
    return update.applied()


def test_an_import_splits_a_large_table_and_an_update_keeps_each_row_in_its_part(tmp_path):
    (path := tmp_path / "Rates.csv").write_text(rates(0))
    skill = imported(path)
    assert len(parts(skill)) > 1
    assert rows_in(parts(skill).values()) == rows_in([rates(0)])
    assert check_skill(Package(skill, TARGET)).findings == ()
    assert parts(updated_with_an_edit(skill, path)).keys() == parts(skill).keys()


def test_a_table_that_was_imported_whole_is_updated_whole_or_as_the_fix_split_it(tmp_path, monkeypatch):
    (path := tmp_path / "Rates.csv").write_text(rates(0))
    with monkeypatch.context() as earlier:
        earlier.setattr("studio.skill.large_tables.LARGEST_TABLE", 10**9)
        whole = imported(path)
    assert list(parts(updated_with_an_edit(whole, path))) == ["references/rates.csv"]
    [finding] = check_skill(Package(whole, TARGET)).findings
    split = finding.fixes[0].apply(whole)
    after = updated_with_an_edit(split, path)
    assert parts(after).keys() == parts(split).keys()
    assert check_skill(Package(after, TARGET)).findings == ()


def test_the_rows_of_an_erased_part_do_not_come_back_in_another(tmp_path):
    (path := tmp_path / "Rates.csv").write_text(rates(0))
    skill, gone = imported(path), "references/rates-part-2.csv"
    [origin], towns = origins_of(skill), {row[1] for row in rows_in([skill.text_of(gone)])}
    origin = replace(origin, baseline={p: t for p, t in origin.baseline.items() if p != gone}, erased=(gone,))
    path.write_text(rates(1, more=150))
    after = prepare_update(with_origins(skill.with_files({gone: None}), [origin]), origin, read_source(path)).applied()
    everywhere = {row[1] for row in rows_in([rates(1, more=150)])}
    assert {row[1] for row in rows_in(parts(after).values())} == everywhere - towns


def test_the_real_rates_are_split_by_state(shared):
    skill = imported(Path(shared, "real", "handbook", "Per diem rates 2025.xlsx"))
    assert len(rows_in(parts(skill).values())) == 650
    assert "- STATE AL, AR, AZ" in skill.text_of("references/per-diem-rates.md")
    assert check_skill(Package(skill, TARGET)).findings == ()
