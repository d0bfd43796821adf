import pytest

from advisor.machine.records import Detection


@pytest.fixture
def open_window(qtbot, monkeypatch):
    from PySide6.QtCore import QLocale

    from advisor.gui.window import MainWindow

    monkeypatch.setattr(QLocale, "system", lambda: QLocale("en_US"))

    def open_with(*gpus):
        window = MainWindow(detect=lambda: Detection(gpus, ()))
        qtbot.addWidget(window)
        with qtbot.waitExposed(window):
            window.show()
        qtbot.waitUntil(
            lambda: window.result is not None and "Looking" not in window.wizard.computer.found.text(), timeout=30_000
        )
        return window

    return open_with


@pytest.fixture
def window(open_window):
    return open_window()


@pytest.fixture
def dialog(qtbot, qapp):
    def find(kind):
        return next((one for one in qapp.topLevelWidgets() if isinstance(one, kind) and one.isVisible()), None)

    def shown(kind):
        qtbot.waitUntil(lambda: find(kind) is not None, timeout=60_000)
        return find(kind)

    return shown


@pytest.fixture
def choose(qtbot, dialog):
    from PySide6.QtWidgets import QFileDialog, QLineEdit

    def name(path):
        chooser = dialog(QFileDialog)
        line = chooser.findChild(QLineEdit, "fileNameEdit")
        qtbot.waitUntil(line.hasFocus)  # or the file that the dialog began with stays selected
        line.setText(str(path))
        chooser.accept()

    return name
