"""The offer to keep an imported Word document's comments beside the text."""

from collections.abc import Sequence

from PySide6.QtWidgets import QCheckBox

from studio.importer.sources import Source
from studio.review.imported import comment_count, keep_comments
from studio.ui.state.context import WorkspaceContext
from studio.ui.widgets.properties import tip
from studio.wording import counted


def comments_offer(sources: Sequence[Source]) -> list[QCheckBox]:
    """The tick box, if there are comments to keep."""
    if not (count := comment_count(sources)):
        return []
    box = QCheckBox(f"Keep {counted(count, 'comment')} beside the text, never to ship")
    box.setToolTip(tip("Colleagues who share the folder can read them. The agent cannot."))
    return [box]


def store_comments(context: WorkspaceContext, sources: Sequence[Source]) -> None:
    """Once the skills that were made or updated from the sources are in the window."""

    def store() -> None:
        workspace, disk = context.session.workspace, context.saver.disk
        disk.run(lambda _: keep_comments(workspace, sources), show, writes=True)

    def show(_: int) -> None:
        context.comments.reload()

    context.saver.after_saving(store)
