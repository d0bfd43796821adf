"""Opening an estimate, and fetching a model, with real clicks."""

import json

import pytest

pytest.importorskip("PySide6.QtWidgets", reason="Qt's system libraries are missing", exc_type=ImportError)

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from advisor.gui.result.tabs import OPTIONS
from advisor.gui.sheets import SheetsDialog
from advisor.present import wording
from tests.gui.using import click, fill, finish, turn_to
from tests.hub import CONFIG


def opened_by(qtbot, window, widget):
    click(widget)
    qtbot.waitUntil(lambda: any(d.isVisible() for d in window.findChildren(SheetsDialog)), timeout=30_000)
    return next(dialog for dialog in window.findChildren(SheetsDialog) if dialog.isVisible())


def link(facts, name):
    return next(link for link in facts.links if link.text() == name)


def test_each_estimate_of_a_pick_and_of_a_row_opens(qtbot, window):
    result = finish(qtbot, window)
    pick, table = result.advice.picks["recommended"], turn_to(qtbot, window, OPTIONS).options
    dialog = opened_by(qtbot, window, link(table.facts, "Speed"))
    assert dialog.heading.text() == wording.heading(pick)
    assert dialog.view.toPlainText().startswith(wording.ranged(pick.speed))
    assert "The most similar measurements" in dialog.view.toPlainText()
    click(dialog.tabs["Memory"])
    assert "Fragmentation" in dialog.view.toPlainText()
    QTest.keyClick(dialog, Qt.Key.Key_Escape)

    purchase = next(option for option in table.model.options if option.is_purchase and option != pick)
    table.choose(purchase.id)
    assert not link(table.facts, "Up front").isEnabled()
    for name, words in (("Price", "The prices behind it"), ("Resale", "How cards have held their value")):
        dialog = opened_by(qtbot, window, link(table.facts, name))
        assert dialog.heading.text() == wording.heading(purchase)
        assert words in dialog.view.toPlainText()
        dialog.accept()


def test_the_accuracy_page_has_its_figures_and_its_plot(qtbot, window):
    view = opened_by(qtbot, window, window.sidebar.accuracy).view
    assert "Log-linear" in view.toPlainText()
    picture = view.document().resource(view.document().ResourceType.ImageResource, "picture")
    assert len({picture.pixel(x, 150) for x in range(picture.width())}) > 5


def test_the_workload_page_says_what_fits_on_your_card(window):
    fill(window, own="RTX 3080")
    click(window.wizard.next)
    page = window.wizard.workload
    assert "does not fit on your RTX 3080" in page.room.text()
    assert "would fit with a chunked loss" in page.room.text()
    click(page.details.toggle)
    QTest.keyClick(page.fields["chunked_loss"].box, Qt.Key.Key_Down)
    assert "does not fit" not in page.room.text()


def test_a_models_name_stays_text(qtbot, window, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(CONFIG | {"model_type": "<i>odd</i>"}))
    click(window.sidebar.steps[1])
    fill(window, model=str(tmp_path))
    assert "<i>odd</i>" in opened_by(qtbot, window, window.wizard.workload.explain).view.toPlainText()


def test_a_hub_id_is_downloaded_on_a_click_and_a_failure_is_shown(qtbot, window, hub):
    click(window.sidebar.steps[1])
    page = window.wizard.workload
    assert not page.model.download.isVisible()
    fill(window, model="lab/new-model")
    assert not hub.asked
    hub.status = 503
    click(page.model.download)
    qtbot.waitUntil(lambda: "status 503" in page.fields["model"].error.text())
    hub.status = 200
    click(page.model.download)
    qtbot.waitUntil(lambda: page.memory_bar.headline.text().startswith("Needs about"))
    assert not page.fields["model"].error.isVisible()
    assert finish(qtbot, window).advice.request.setting.workload.model.name == "lab/new-model"
