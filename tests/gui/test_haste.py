"""Acts in quick succession: what is shown and saved must be for the answers as they stand."""

import shutil
import tomllib
from threading import Event

import pytest

pytest.importorskip("PySide6.QtWidgets", reason="Qt's system libraries are missing", exc_type=ImportError)

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from advisor.gui.catalog.cards import KEYS
from advisor.gui.window import MainWindow
from advisor.inputs.examples import example_path
from advisor.machine.records import DetectedGpu, Detection
from advisor.market import entering
from advisor.market.entering import stored
from tests.gui.test_saving import WAIT_MS, get_advice, open_plan
from tests.gui.using import click, fill, finish, settle


@pytest.fixture
def plan(qtbot, window, tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text('task = "qlora"\nmodel = "llama-3.1-8b"\nown = "none"\nbudget = 5000\n')
    open_plan(qtbot, window, path)
    return path


def budget_in(path):
    return tomllib.loads(path.read_text())["budget"]


def test_typing_while_it_compares_is_not_lost(qtbot, window, plan):
    click(window.sidebar.steps[3])
    fill(window, budget="90")
    window.menus.actions["Save plan"].trigger()
    QTest.keyClicks(window.wizard.budget.fields["budget"].editor, "0")
    settle(qtbot, window)
    assert budget_in(plan) == window.result.advice.request.needs.budget == 900


def test_a_slider_that_moves_while_it_compares_is_followed(qtbot, window, plan):
    click(window.sidebar.advice)
    QTest.keyClick(window.sliders.budget.slider, Qt.Key.Key_Right)
    settle(qtbot, window)
    assert (window.sliders.budget.reading.text(), window.result.advice.request.needs.budget) == ("$6,000", 6000)


@pytest.mark.parametrize("next_act", ["Saved plans", "Advice", "New plan", "Quit"])
def test_a_save_that_waits_for_the_advice_is_never_dropped(qtbot, window, plan, next_act):
    QTest.keyClick(window.sliders.budget.slider, Qt.Key.Key_Right)
    for name in ("Save plan", next_act):
        window.menus.actions[name].trigger()
    settle(qtbot, window)
    assert budget_in(plan) == 6000
    assert window.result.isVisible() == (next_act == "Advice")


def test_the_last_plan_that_was_asked_for_opens(qtbot, window, plan, tmp_path):
    other = shutil.copy(example_path("servers-2018"), tmp_path / "other.toml")
    window.desk.open(other)
    assert open_plan(qtbot, window, plan).advice.request.needs.budget == 5000
    window.desk.open(other)
    window.menus.actions["New plan"].trigger()
    assert get_advice(qtbot, window).advice.request.needs.budget is None and window.desk.plan is None


def test_advice_follows_a_gpu_that_is_detected_late(qtbot):
    found = Event()
    card = DetectedGpu("NVIDIA GeForce RTX 4090", 23.99, catalog_name="GeForce RTX 4090")
    window = MainWindow(detect=lambda: found.wait(60) and Detection((card,), ()))
    qtbot.addWidget(window)
    window.show()
    assert not get_advice(qtbot, window).advice.request.setting.owned
    with qtbot.waitSignal(window.asking.answered, timeout=WAIT_MS):
        found.set()
    assert window.result.verdict.text().startswith("Keep your RTX 4090")


def test_sliding_the_budget_away_keeps_the_currency_that_it_named(qtbot, window):
    click(window.sidebar.steps[3])
    fill(window, country="Japan", budget="$2000", electricity="0.30")
    finish(qtbot, window)
    QTest.keyClick(window.sliders.budget.slider, Qt.Key.Key_End)
    advice = get_advice(qtbot, window).advice
    assert (advice.currency, advice.request.needs.budget, advice.request.electricity_per_kwh) == ("USD", None, 0.3)


def test_a_second_click_on_a_tile_clears_nothing(window):
    click(window.sidebar.steps[1])
    fill(window, model="13B")
    click(window.wizard.workload.tiles["Fine-tune a language model"])
    assert window.wizard.workload.answers()["model"] == "13B"


def test_space_ticks_a_card_and_a_reload_spares_a_price_that_is_being_typed(qtbot, window):
    entering.set_price("RTX 3090", entering.Money("900", usual="USD"), "used")
    window.find_card()
    page, cards = window.catalog, window.catalog.cards
    qtbot.waitUntil(lambda: bool(cards.model.rows), timeout=WAIT_MS)
    at = [row.gpu.short_name for row in cards.model.rows].index("RTX 3090")
    cards.view.setFocus()
    cards.view.setCurrentIndex(cards.model.index(at, KEYS.index("used")))
    QTest.keyClick(cards.view, Qt.Key.Key_Space)
    assert cards.model.ticked == [cards.model.rows[at].gpu.id] and not cards.view.is_editing
    QTest.keyClick(cards.view, Qt.Key.Key_Return)
    QTest.keyClicks(editor := window.focusWidget(), "85")
    with qtbot.waitSignal(page.loaded, timeout=WAIT_MS):
        page.show_answers(window.wizard.work_and_place())
    with qtbot.waitSignal(page.loaded, timeout=WAIT_MS):
        QTest.keyClicks(editor, "0\r")
    assert [entry.price for entry in stored().entries] == [850]
    assert cards.view.currentIndex().column() == KEYS.index("used")
