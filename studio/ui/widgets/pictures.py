"""Pictures from a skill's files."""

from PySide6.QtCore import QBuffer, QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from studio.skill.model import SkillFile


def read_picture(file: SkillFile, room: QSize) -> QImage:
    """A file as a picture no larger than `room`, or a null one if it is not a picture."""
    data = QBuffer()
    data.setData(file.read())
    reader = QImageReader(data)
    reader.setAutoTransform(True)
    if (size := reader.size()).width() > room.width() or size.height() > room.height():
        reader.setScaledSize(size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
    return reader.read()
