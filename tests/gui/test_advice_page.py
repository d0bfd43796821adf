"""The page of advice, with real clicks and keys."""

import re

import pytest

pytest.importorskip("PySide6.QtWidgets", reason="Qt's system libraries are missing", exc_type=ImportError)

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPalette
from PySide6.QtTest import QTest

from advisor.gui.theme import DARK, LIGHT
from advisor.present.names import label
from tests.gui.using import click, fill, finish, same, settle, spots, type_into


def test_sliders_rerank_and_carry_back_into_the_wizard(qtbot, window, cli):
    result = finish(qtbot, window)
    sliders = window.sliders
    QTest.keyClick(sliders.usage.slider, Qt.Key.Key_End)
    QTest.keyClick(sliders.power.slider, Qt.Key.Key_Home)
    QTest.keyClick(sliders.budget.slider, Qt.Key.Key_Home)
    settle(qtbot, window)
    assert result.verdict.text().startswith("Nothing fits")
    assert not result.cost_chart.isVisible()
    for _ in range(10):
        QTest.keyClick(sliders.budget.slider, Qt.Key.Key_Right)
    assert sliders.budget.reading.text() == "$1,000"
    settle(qtbot, window)
    flags = "--task qlora --model llama-3.1-8b --own none --hours-per-week 168 --electricity 0 --budget 1000 --json"
    answer = cli("recommend", *flags.split()).json
    assert same(result, answer)
    click(window.sidebar.steps[3])
    assert same(finish(qtbot, window), answer)


def test_the_charts_draw_the_advice(qtbot, window):
    click(window.sidebar.steps[2])
    fill(window, hours_per_week="40")
    result = finish(qtbot, window)
    advice = result.advice
    months, costs = result.cost_chart.curves[0].getData()
    assert (months[-1], costs[-1]) == pytest.approx((36, advice.picks["recommended"].total_cost))
    assert result.cost_chart.marks[0].getData()[0][0] == pytest.approx(advice.breakeven.months)
    drawn = len(spots(result.value_chart))
    most = float(re.search(r"over \$([\d,]+) are not shown", result.value_chart.caption.text())[1].replace(",", ""))
    assert drawn == sum(option.pickable and option.total_cost <= most for option in advice.options)
    assert most > 4 * max(pick.total_cost for pick in advice.picks.values())
    speeds, costs = result.value_chart.curves[0].getData()
    assert 10 ** costs[0] == pytest.approx(advice.picks["cheapest"].total_cost)
    assert list(speeds) == sorted(speeds)


def test_the_table_sorts_and_a_row_opens_its_costs_and_sources(qtbot, window, qtmodeltester):
    table = finish(qtbot, window).options
    qtmodeltester.check(table.model)
    header = table.view.horizontalHeader()
    click(header.viewport(), QPoint(header.sectionViewportPosition(5) + 40, 12))
    totals = [option.total_cost for option in table.model.options]
    assert totals == sorted(totals)
    click(table.view.viewport(), table.view.visualRect(table.model.index(table.view.rowAt(40), 1)).center())
    chosen = table.model.options[table.view.rowAt(40)]
    assert label(chosen) in table.name.text()
    assert f"Total ${chosen.total_cost:,.0f}" in table.costs.text()
    assert "2026" in table.sources.text()
    click(table.everything, QPoint(8, table.everything.height() // 2))
    assert table.model.rowCount() == len(window.result.advice.options) > len(totals)
    assert label(chosen) in table.name.text()


def test_why_not(qtbot, window):
    panel = finish(qtbot, window).why_not
    type_into(panel.box, "RTX 3070")
    assert "Too little memory" in panel.answer.text()
    type_into(panel.box, "RTX 3079")
    assert "Did you mean" in panel.answer.text()


def test_light_and_dark(qtbot, window):
    result = finish(qtbot, window)
    for name, theme in (("Dark", DARK), ("Light", LIGHT)):
        window.menus.actions[name].trigger()
        qtbot.waitUntil(lambda: result.palette().window().color().name() == theme.window)  # noqa: B023
        assert result.verdict.palette().color(QPalette.ColorRole.WindowText).name() == theme.text
        assert result.grab().toImage().pixelColor(4, 4).name() == theme.window
        assert result.cost_chart.plot.backgroundBrush().color().name() == theme.surface


def test_a_sliders_money_keeps_its_currency_when_the_country_changes(qtbot, window):
    finish(qtbot, window)
    QTest.keyClick(window.sliders.budget.slider, Qt.Key.Key_Left)
    click(window.sidebar.steps[3])
    fill(window, country="India")
    advice = finish(qtbot, window).advice
    assert (advice.currency, advice.request.needs.budget) == ("USD", 200_000)
