from studio.cli import run


def test_a_changed_document_comes_before_a_review_or_an_export(launch, tmp_path):
    (source := tmp_path / "Rules.md").write_text("# Rules\n\n## Carry-over\n\nYou may carry over 8 days.\n")
    assert run(["import", str(source), "--into", str(tmp_path / "skills")]) == 0
    source.write_text(source.read_text().replace("8", "9"))
    app = launch(tmp_path / "skills")
    app.choose("agent-page")
    app.sees("Your skills are behind Rules.md")
    app.click("Update the skills…")
    app.click("Apply the update")
    assert "9 days" in app.session.skill.body
