import random

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from studio.ui.preview.markdown_view import MarkdownView
from studio.ui.preview.page import Preview
from tests.support.markdown import FRAGMENTS, sample_document
from tests.support.skills import write_skill


def shown(preview):
    """The HTML of every piece, on screen or not."""
    parts, piece = [], preview.index.at(0)
    while piece:
        parts.append(preview.laid_out(piece).toHtml())
        piece = preview.index.at(piece.end)
    return parts


def visible_text(preview):
    return "\n".join(preview.laid_out(piece).toPlainText() for piece, _ in preview.visible())


def test_after_any_edits_the_preview_equals_a_fresh_one(app):
    chance = random.Random(7)
    app.choose("source")
    app.write(sample_document(chance, 14))
    for _ in range(25):
        for _ in range(4):
            start = chance.randint(app.session.skill.body_start, len(app.editor.text))
            app.editor.select(start, start + chance.choice([0, 0, 1, 40]))
            app.editor.insertPlainText(chance.choice(FRAGMENTS))
        app.settle()
        fresh = Preview(app.workbench.context)
        fresh.setFont(app.workbench.preview.font())
        assert shown(app.workbench.preview) == shown(fresh)
        fresh.deleteLater()


def test_html_and_comments_are_shown_as_the_agent_reads_them(app):
    app.write("<b>bold</b> <!-- secret -->\n\n<img src='a.png'>\n\n[//]: # (hidden note)\n")
    for text in ("<b>bold</b> <!-- secret -->", "<img src='a.png'>", "hidden note"):
        assert text in visible_text(app.workbench.preview)


def test_only_pictures_inside_the_skill_are_shown(launch, tmp_path, server):
    outside = tmp_path / "outside.png"
    body = f"![a](in.png)\n\n![b](../outside.png)\n\n![c]({outside.as_posix()})\n\n![d]({server.url}/x.png)\n"
    folder = write_skill(tmp_path, body=body)
    image = QImage(8, 8, QImage.Format.Format_RGB32)
    image.fill(0)
    for path in (outside, folder / "in.png"):
        image.save(str(path))
    app = launch(folder)
    app.wait(lambda: "<img" in "".join(shown(app.workbench.preview)))
    assert "".join(shown(app.workbench.preview)).count("<img") == 1
    assert visible_text(app.workbench.preview).count("Picture not shown") == 3


def test_typing_at_the_end_of_a_long_text_is_kept_in_view(app):
    app.choose("source")
    app.write("Words.\n\n" * 500)
    app.type("The end")
    assert "The end" in visible_text(app.workbench.preview)


def test_words_can_be_copied_and_only_a_plain_click_follows_a_link(qtbot, app):
    view = MarkdownView(app.window.theme, "Text")
    qtbot.addWidget(view)
    view.set_text("[Holiday rules for everyone](references/rules.md) apply.\n\nSecond.\n")
    view.show()
    followed = []
    view.link_clicked.connect(followed.append)
    left, start, further = Qt.MouseButton.LeftButton, QPoint(30, 26), QPoint(120, 26)
    for there_and_back in ([further], [further, start]):
        QTest.mousePress(view.viewport(), left, pos=start)
        for point in there_and_back:
            QTest.mouseMove(view.viewport(), point)
        QTest.mouseRelease(view.viewport(), left, pos=point)
    QTest.mouseClick(view.viewport(), left, pos=start)
    QTest.mouseDClick(view.viewport(), left, pos=start)
    qtbot.wait(350)
    assert (followed, view.selected_text()) == ([], "Holiday")
    QTest.mouseClick(view.viewport(), left, pos=start)
    assert app.wait(lambda: followed) == ["references/rules.md"]


def test_the_edit_menu_copies_from_the_preview(app):
    app.write("Up to **5 days**.\n\nThen none.")
    app.choose("show-preview")
    app.press("Ctrl+A")
    app.choose("copy")
    assert QApplication.clipboard().text() == "Up to 5 days.\n\nThen none."
