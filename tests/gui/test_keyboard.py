"""The menus, the keyboard, and what a screen reader is told."""

import pytest

pytest.importorskip("PySide6.QtWidgets", reason="Qt's system libraries are missing", exc_type=ImportError)

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QGuiApplication, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QLineEdit,
    QMenu,
    QSlider,
    QTableView,
    QTextEdit,
    QWidget,
)

from advisor.gui.about import AboutDialog
from advisor.gui.sheets import SheetsDialog
from advisor.gui.widgets import Fold
from advisor.store import remembered
from tests.gui.using import click, fill, finish, turn_to

WAIT_MS = 60_000
CONTROLS = QAbstractButton | QLineEdit | QComboBox | QSlider | QTableView | QTextEdit


def press(qtbot, window, keys):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    QTest.keySequence(window.focusWidget() or window, QKeySequence(keys))


def every_page(qtbot, window):
    """With all that can be unfolded or added."""
    finish(qtbot, window)
    for name, step in window.sidebar.buttons.items():
        click(step)
        if name == "Advice":
            qtbot.waitUntil(
                lambda: window.result.isVisible() and window.result.tabs.studied is not None, timeout=WAIT_MS
            )
        for fold in window.findChildren(Fold):
            fold.toggle.setChecked(True)
        if name == "Shortlist":
            click(window.wizard.quotes.quotes.add_purchase)
            click(window.wizard.quotes.quotes.add_rental)
            yield name
            window.wizard.quotes.quotes.set_value(None)
        elif name == "Catalog and prices":
            qtbot.waitUntil(lambda: bool(window.catalog.cards.model.rows), timeout=WAIT_MS)
            for tab, button in window.catalog.tabs.items():
                click(button)
                yield tab
        elif name == "Advice":
            for title, button in window.result.tabs.buttons.items():
                if button.isVisible():
                    turn_to(qtbot, window, title)
                    yield title
        else:
            yield name


def controls(window):
    """Not the parts that Qt makes inside one."""
    found = (one for one in window.centralWidget().findChildren(QWidget) if isinstance(one, CONTROLS))
    return [one for one in found if one.isVisible() and one.isEnabled() and not isinstance(one.parent(), CONTROLS)]


def test_tab_reaches_every_control_and_each_has_a_name(qtbot, window):
    for page in every_page(qtbot, window):
        press(qtbot, window, "Tab")
        reached = []
        while window.focusWidget() not in reached:
            reached.append(window.focusWidget())
            QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        groups = {one.group() for one in reached if isinstance(one, QAbstractButton)} - {None}  # arrows go on there
        missed = [one for one in controls(window) if one not in reached and getattr(one, "group", int)() not in groups]
        assert not missed, page
        for one in controls(window):
            assert one.accessibleName() or QAccessible.queryAccessibleInterface(one).text(QAccessible.Text.Name), page


def test_the_first_tab_goes_to_the_first_question(qtbot, window):
    press(qtbot, window, "Tab")
    assert window.focusWidget() is window.wizard.computer.kind.buttons["desktop"]


def test_advice_by_keyboard_alone(qtbot, window):
    press(qtbot, window, "Ctrl+2")
    window.wizard.workload.tiles["Fine-tune a language model"].setFocus()
    for keys in ("Right", "Space", "Return", "Return"):
        press(qtbot, window, keys)
    with qtbot.waitSignal(window.asking.answered, timeout=WAIT_MS):
        press(qtbot, window, "Return")
    assert window.result.advice.request.needs.task == "infer"
    press(qtbot, window, "Ctrl+Shift+C")
    assert QGuiApplication.clipboard().text().startswith(f"{window.result.verdict.text()}\n- ")


def test_no_two_shortcuts_or_mnemonics_clash(window):
    keys = [key.toString() for action in window.menus.actions.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) and all(keys)
    assert all(action.shortcuts() for name, action in window.menus.actions.items() if name in window.sidebar.buttons)
    for menu in (window.menuBar(), *window.menuBar().findChildren(QMenu)):
        letters = [action.text().partition("&")[2][0].lower() for action in menu.actions() if "&" in action.text()]
        assert len(letters) == len(set(letters))


def test_saving_from_the_wizard_saves_the_answers_as_they_stand(qtbot, window, choose, tmp_path):
    finish(qtbot, window)
    press(qtbot, window, "Ctrl+4")
    fill(window, budget="640")
    press(qtbot, window, "Ctrl+S")
    choose(tmp_path / "a & b")
    assert "budget = 640" in (tmp_path / "a & b.toml").read_text()
    press(qtbot, window, "Ctrl+N")
    assert window.wizard.budget.fields["budget"].value() is None and window.windowTitle() == "GPU Advisor"
    window.menus.recent.aboutToShow.emit()
    (action,) = window.menus.recent.actions()
    assert action.text().startswith("a && b.toml") and len(remembered.recent_plans()) == 1
    with qtbot.waitSignal(window.asking.answered, timeout=WAIT_MS):
        action.trigger()
    assert window.result.advice.request.needs.budget == 640


def test_a_card_is_found_sorted_and_copied(qtbot, window):
    press(qtbot, window, "Ctrl+F")
    cards = window.catalog.cards
    assert not window.menus.actions["Save plan"].isEnabled()
    qtbot.waitUntil(lambda: bool(cards.model.rows), timeout=WAIT_MS)
    QTest.keyClicks(window.focusWidget(), "rtx 40")
    cards.view.setFocus()
    QTest.keyClick(cards.view, Qt.Key.Key_F10, Qt.KeyboardModifier.ShiftModifier)
    menu = QApplication.activePopupWidget()
    next(action for action in menu.actions() if action.text() == "Sort by Memory (GiB)").trigger()
    menu.close()
    sizes = [row.gpu.memory_gib for row in cards.model.rows]
    assert sizes == sorted(sizes, reverse=True) and len(set(sizes)) > 2
    cards.view.selectRow(0)
    window.menus.actions["Copy"].trigger()
    titles, cells = (line.split("\t") for line in QGuiApplication.clipboard().text().splitlines())
    assert cells[titles.index("Memory (GiB)")] == f"{sizes[0]:g}"


def test_a_fields_hint_and_error_are_told_with_it(window):
    field = window.wizard.computer.fields["own"]
    assert field.editor.accessibleDescription() == field.hint.text()
    fill(window, own="rtx4900")
    click(window.wizard.next)
    assert "Did you mean" in field.editor.accessibleDescription()


def test_help_lists_the_real_shortcuts(qtbot, window, dialog):
    press(qtbot, window, "F1")
    shown = dialog(SheetsDialog)
    click(shown.tabs["Keyboard"])
    assert "Ctrl+Shift+E\nExport" in shown.view.toPlainText()


def test_about_has_the_version_the_credits_and_the_licences(qtbot, window, dialog, catalog, cli):
    window.menus.actions["About GPU Advisor"].trigger()
    about = dialog(AboutDialog)
    qtbot.waitUntil(lambda: bool(about.software.model.items), timeout=WAIT_MS)
    assert about.version.text().split()[1].rstrip(",") in cli("--version").out
    assert {source.credit for source in about.figures.model.items} >= {
        source.credit for source in catalog.sources.values() if source.licence.startswith("CC")
    }
    names = [component.name.lower() for component in about.software.model.items]
    about.software.view.selectRow(names.index("click"))
    assert "Redistribution and use" in about.software.text.toPlainText()
