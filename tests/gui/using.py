"""Real clicks and keys, for the window's tests."""

import json

from PySide6.QtCore import Qt
from PySide6.QtGui import QTextDocument
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from advisor.present.as_json import advice_json


def click(widget, at=None):
    assert widget.isVisible()
    QTest.mouseClick(widget, Qt.MouseButton.LeftButton, pos=at or widget.rect().center())


def type_into(editor, text):
    line = editor.lineEdit() if hasattr(editor, "lineEdit") else editor
    click(line)
    line.selectAll()
    QTest.keyClick(line, Qt.Key.Key_Delete)
    QTest.keyClicks(line, text)
    if popup := QApplication.activePopupWidget():
        popup.hide()


def fill(window, **texts):
    for key, text in texts.items():
        type_into(window.wizard.pages[window.wizard.index].fields[key].editor, text)


def finish(qtbot, window):
    with qtbot.waitSignal(window.asking.answered, timeout=30_000):
        for _ in range(4 - window.wizard.index):
            click(window.wizard.next)
    assert window.result.isVisible()
    settle(qtbot, window)
    return window.result


def settle(qtbot, window):
    qtbot.waitUntil(lambda: not (window.asking.busy or window.result.busy), timeout=30_000)


def same(result, answer):
    shown = json.loads(json.dumps(advice_json(result.advice)))
    return {"format": 1, **shown} == answer and result.verdict.text() == answer["verdict"]


def spots(chart):
    """The points on show that can be clicked, by id."""
    return {spot.data(): spot for marks in chart.marks if marks.isVisible() for spot in marks.points() if spot.data()}


def turn_to(qtbot, window, title):
    """One of the advice's tabs, once it has caught up."""
    tabs = window.result.tabs
    qtbot.waitUntil(lambda: tabs.studied is not None, timeout=30_000)
    click(tabs.buttons[title])
    settle(qtbot, window)
    return tabs


def plain_text(rich_label):
    document = QTextDocument()
    document.setHtml(rich_label.text())
    return " ".join(document.toPlainText().split())
