"""Messages and short questions."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QMessageBox, QWidget

from advisor.gui.controls import Button
from advisor.gui.failures import is_meant
from advisor.gui.widgets import STRETCH, Item, column, label, row, text_box


def tell(parent: QWidget, text: str, *, warning: bool = True) -> None:
    _message(parent, text, QMessageBox.Icon.Warning if warning else QMessageBox.Icon.Information).open()


def tell_of(parent: QWidget, error: Exception) -> None:
    """For the failure of background work. One that was not meant for people has its own dialog."""
    if is_meant(error):
        tell(parent, str(error))


def confirm(parent: QWidget, question: str, verb: str, act: Callable[[], object]) -> None:
    """Before something is lost."""
    box = _message(parent, question, QMessageBox.Icon.Warning)
    box.addButton(verb, QMessageBox.ButtonRole.DestructiveRole).clicked.connect(lambda: act())
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.open()


def _message(parent: QWidget, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "GPU Advisor", "", parent=parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(text)
    return box


class NotesDialog(QDialog):
    def __init__(self, parent: QWidget, title: str, action: str, above: list[Item], below: list[Item]) -> None:
        super().__init__(parent)
        self.setWindowTitle("GPU Advisor")
        self.notes = text_box("Notes")
        self.go, cancel = Button(action, "primary"), Button("Cancel")
        self.go.setDefault(True)
        notes = column(
            label("Notes", "strong"), self.notes, label("An empty line starts a paragraph.", "small"), spacing=4
        )
        notes.setStretch(1, 1)
        body = column(
            label(title, "heading"), *above, notes, *below, row(STRETCH, cancel, self.go), spacing=12, margin=16
        )
        body.setStretch(len(above) + 1, 1)
        self.setLayout(body)
        self.resize(560, 400)
        self.go.clicked.connect(self.accept)
        cancel.clicked.connect(self.reject)
