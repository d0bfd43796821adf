"""The catalog's headings fit, and its columns sort as they read."""

import pytest

pytest.importorskip("PySide6.QtWidgets", reason="Qt's system libraries are missing", exc_type=ImportError)

from PySide6.QtCore import QPoint, QRect, Qt

from advisor.gui.catalog.cards import KEYS
from tests.gui.using import click


@pytest.fixture
def show(qtbot, window):
    window.resize(1366, 730)
    click(window.sidebar.catalog)
    qtbot.waitSignal(window.catalog.loaded, timeout=30_000).wait()

    def show_work(**answers):
        with qtbot.waitSignal(window.catalog.loaded, timeout=30_000):
            window.catalog.show_answers(answers)
        return window.catalog.cards

    return show_work


def sort_by(cards, key):
    header = cards.view.horizontalHeader()
    click(header.viewport(), QPoint(header.sectionViewportPosition(KEYS.index(key)) + 30, 20))


def cells(cards, key):
    return [cards.model.index(row, KEYS.index(key)).data() for row in range(cards.model.rowCount())]


@pytest.mark.parametrize("answers", [{"model": "bert-base", "country": "CZ"}, {"model": "whisper"}, {"model": "sdxl"}])
def test_every_heading_is_whole_on_a_small_screen(show, answers):
    cards = show(task="infer", **answers)
    header = cards.view.horizontalHeader()
    for column in range(len(KEYS)):
        title, room = cards.model.headerData(column, Qt.Orientation.Horizontal), header.sectionSize(column) - 14
        taken = header.fontMetrics().boundingRect(QRect(0, 0, room, 0), Qt.TextFlag.TextWordWrap, title)
        assert title and taken.width() <= room and taken.height() <= header.height(), title


def test_the_arrow_follows_the_figures_when_speeds_turn_into_seconds(show):
    cards = show(task="infer", model="resnet-50")
    header = cards.view.horizontalHeader()
    sort_by(cards, "speed")
    assert header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
    show(task="infer", model="flux.1-dev")
    seconds = [float(cell.replace(",", "")) for cell in cells(cards, "speed")]
    assert seconds == sorted(seconds) and header.sortIndicatorOrder() == Qt.SortOrder.AscendingOrder
    sort_by(cards, "speed")
    assert [float(cell.replace(",", "")) for cell in cells(cards, "speed")] == seconds[::-1]


def test_the_status_sorts_the_best_first(show):
    cards = show(task="qlora")
    sort_by(cards, "status")
    assert list(dict.fromkeys(cells(cards, "status"))) == ["Fastest for the price", "", "Not advised"]
