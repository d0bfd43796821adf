"""The shortlist, with real pasting, clicks and keys."""

import pytest

pytest.importorskip("PySide6.QtWidgets", reason="Qt's system libraries are missing", exc_type=ImportError)

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtTest import QTest

from advisor.gui.access import tab_stops
from advisor.gui.sheets import SheetsDialog
from advisor.inputs.examples import example_path
from tests.gui.using import click, type_into

WAIT_MS = 60_000


@pytest.fixture
def three(catalog):
    """A sound card, a better buy, and a box."""
    cards = {"RTX 3090": ("EVGA RTX 3090 <b>OC</b>", 1), "RTX 4060 Ti 16GB": ("MSI RTX 4060 Ti 16GB", 0.7)}
    cards["RTX 4090"] = "RTX 4090 empty box only", 0.05
    usual = {name: catalog.price(catalog.gpu_names.find(name, "gpu").id, "used").price_usd for name in cards}
    return "".join(
        f"{title}\nPre-Owned\n${usual[name] * share:,.0f}\nBuy It Now\n" for name, (title, share) in cards.items()
    )


def after(qtbot, page, act):
    with qtbot.waitSignal(page.compared, timeout=WAIT_MS):
        act()
    qtbot.waitUntil(lambda: not page.quotes.busy, timeout=WAIT_MS)
    return page.quotes.table.columns


def turn_to(qtbot, window):
    after(qtbot, window.wizard.quotes, lambda: click(window.sidebar.buttons["Shortlist"]))
    return window.wizard.quotes


def paste(qtbot, page, text):
    QGuiApplication.clipboard().setText(text)
    QTest.keySequence(page.box, QKeySequence.StandardKey.Paste)
    return after(qtbot, page, lambda: click(page.add))


def standings(columns):
    return [one.standing.text() for one in columns]


def test_listings_are_pasted_added_to_and_removed(qtbot, window, three, dialog):
    page = turn_to(qtbot, window)
    columns = paste(qtbot, page, three)
    assert standings(columns) == ["", "Winner", "Set aside"] and page.headline.text().startswith("Buy listing 2")
    assert columns[0].name.text() == "EVGA RTX 3090 <b>OC</b>" and "empty box" in columns[2].warnings.text()
    assert {columns[0].edit, columns[1].remove, columns[2].trust} <= set(tab_stops(page))
    click(columns[1].details)
    sheets = dialog(SheetsDialog)
    assert "Ask the seller" in sheets.view.toPlainText()
    sheets.accept()
    columns = paste(qtbot, page, "RTX 2060 6GB $170\nRTX 4060 Ti $400")
    assert standings(columns) == ["", "Winner", "Set aside", "Will not do"]
    assert page.box.toPlainText() == "RTX 4060 Ti $400" and "could be" in page.problems.text()
    columns = after(qtbot, page, lambda: click(columns[1].remove))
    assert [one.name.text() for one in columns][1:] == ["RTX 4090 empty box only", "RTX 2060 6GB"]
    assert columns[0].standing.text() == "Best of these" and "The overall advice" in page.reason.text()


def test_a_listing_is_corrected_and_a_suspect_price_waits_to_be_checked(qtbot, window, three):
    page = turn_to(qtbot, window)
    click(paste(qtbot, page, three)[0].edit)
    (form,) = page.quotes.forms
    qtbot.waitUntil(form.isVisible)
    type_into(form.inputs["price"].editor, "cheap")
    click(form.done)
    (form,) = page.quotes.forms
    assert form.error.text().startswith('Quote 1: Price "cheap"')
    qtbot.waitUntil(form.isVisible)
    type_into(form.inputs["gpu"].editor, "RTX 4080")
    QTest.keyClick(form.inputs["condition"].editor, Qt.Key.Key_Up)
    columns = after(qtbot, page, lambda: type_into(form.inputs["price"].editor, "200"))
    click(form.done)
    assert not page.quotes.forms and columns[0].cells[0][0].text() == "RTX 4080, new"
    assert standings(columns)[:2] == ["Set aside", "Winner"]
    assert standings(after(qtbot, page, lambda: click(columns[0].trust)))[:2] == ["Winner", ""]


def test_it_follows_every_page_of_answers(qtbot, window, three):
    page = turn_to(qtbot, window)
    paste(qtbot, page, three)
    before = page.comparison.columns[1].cells["total"]
    window.wizard.amend(window.wizard.answers() | {"assume": {"host_w": "900"}}, ["assume"])
    assert turn_to(qtbot, window).comparison.columns[1].cells["total"] != before
    window.wizard.amend(window.wizard.answers() | {"own": "RTX 4090"}, ["own"])
    assert turn_to(qtbot, window).headline.text().startswith("None of these is worth buying")


def test_it_survives_a_restart_and_is_saved_with_the_plan(qtbot, open_window, three, choose, tmp_path):
    first = open_window()
    page = turn_to(qtbot, first)
    paste(qtbot, page, three + "RTX 4060 Ti $400")
    shown = page.comparison
    first.close()
    second = open_window()
    page = turn_to(qtbot, second)
    assert (page.comparison, page.box.toPlainText()) == (shown, "RTX 4060 Ti $400")
    second.menus.actions["Save plan"].trigger()
    with qtbot.waitSignal(second.desk.saved, timeout=WAIT_MS):
        choose(tmp_path / "plan.toml")
    second.desk.drafts.start_afresh()
    assert not turn_to(qtbot, second).quotes.table.columns
    with qtbot.waitSignal(second.asking.answered, timeout=WAIT_MS):
        second.desk.open(tmp_path / "plan.toml")
    assert turn_to(qtbot, second).comparison == shown


def test_a_plan_with_twelve_quotes_makes_no_form(qtbot, window):
    with qtbot.waitSignal(window.asking.answered, timeout=WAIT_MS):
        window.desk.open(example_path("servers-2018"), example=True)
    page = turn_to(qtbot, window)
    assert len(page.quotes.table.columns) == 12 and standings(page.quotes.table.columns).count("Winner") == 1
    assert not page.quotes.forms and window.wizard.as_opened
