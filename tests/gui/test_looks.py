"""The theme, the size, the locale, and what explains itself."""

import json
import shutil

import pytest

pytest.importorskip("PySide6.QtWidgets", reason="Qt's system libraries are missing", exc_type=ImportError)

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor, QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip

from advisor.gui.result.tabs import OPTIONS
from advisor.gui.theme import DARK, LIGHT
from advisor.present.glossary import TERMS, terms_in
from tests.gui.test_keyboard import every_page
from tests.gui.using import click, fill, finish, settle
from tests.locales import in_locale
from tests.present.test_plans import SAMPLES


def test_the_theme_and_the_size_are_remembered(open_window):
    first = open_window()
    first.menus.actions["Dark"].trigger()
    first.resize(first.minimumWidth(), 640)
    first.close()
    second = open_window()
    assert second.looks.theme == DARK and second.menus.actions["Dark"].isChecked()
    assert second.height() == 640


def test_the_stored_sample_opens_with_its_look_and_a_bad_look_does_no_harm(open_window, home):
    home.mkdir()
    shutil.copy(SAMPLES / "window_format_1_look.json", home / "window.json")
    window = open_window()
    assert (window.looks.theme, window.height()) == (DARK, 640)
    window.close()
    (home / "window.json").write_text(json.dumps({"format": 1, "look": {"theme": "pink", "geometry": "é?"}}))
    assert open_window().looks.choice == "system"


def test_the_systems_theme_is_followed_until_one_is_chosen(qapp, window):
    changed = qapp.styleHints().colorSchemeChanged
    for scheme, theme in ((Qt.ColorScheme.Dark, DARK), (Qt.ColorScheme.Light, LIGHT)):
        changed.emit(scheme)
        assert qapp.palette().window().color().name() == theme.window
    window.menus.actions["Light"].trigger()
    changed.emit(Qt.ColorScheme.Dark)
    assert window.looks.theme == LIGHT


def luminance(name):
    parts = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(name).getRgbF()[:3])
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), parts, strict=True))


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_all_text_has_wcags_contrast(theme):
    inks = theme.text, theme.muted, theme.link, theme.good, theme.warning, theme.error
    pairs = [(ink, ground) for ink in inks for ground in (theme.window, theme.surface, theme.tint)]
    for pair in [*pairs, ("#ffffff", theme.accent)]:
        dark, light = sorted(map(luminance, pair))
        assert (light + 0.05) / (dark + 0.05) >= 4.5, pair


def test_no_page_is_wider_than_the_smallest_window(qtbot, window):
    window.resize(window.minimumSize())
    for name in every_page(qtbot, window):
        for _ in range(20):  # each lays out one more level
            QApplication.processEvents()
        assert window.size() == window.minimumSize(), name
        for page in (*window.wizard.pages, window.result, window.selftest, window.saved):
            assert not (page and page.isVisible() and page.horizontalScrollBar().maximum()), name
        if name == OPTIONS:
            assert window.result.tabs.options.view.columnWidth(1) >= 180


def test_resting_the_pointer_on_jargon_explains_it(qtbot, window):
    click(window.sidebar.steps[1])
    tile = window.wizard.workload.tiles["Fine-tune a language model"]
    at = tile.rect().center()
    QApplication.sendEvent(tile, QHelpEvent(QEvent.Type.ToolTip, at, tile.mapToGlobal(at)))
    assert "<b>QLoRA.</b>" in QToolTip.text()
    QToolTip.hideText()


def test_terms_are_found_as_whole_words():
    assert [term.name for term in terms_in("QLoRA in bf16, with a KV\ncache")] == [
        "QLoRA",
        "Precision",
        "KV cache",
    ]
    assert not terms_in("spotless exploration")
    assert [term.name.lower() for term in TERMS] == sorted(term.name.lower() for term in TERMS)


def test_answers_mean_the_same_in_the_next_locale(qtbot, open_window):
    with in_locale("de_DE"):
        window = open_window()
        click(window.sidebar.steps[3])
        fill(window, budget="1.234,50", electricity="0,325", country="Germany")
        result = finish(qtbot, window)
        needs = result.advice.request.needs
        assert (needs.budget, needs.electricity_per_kwh) == (1234.5, 0.325)
        assert result.ways.columns[2].values["total"].text().endswith("\N{NO-BREAK SPACE}€")
        window.close()
    again = open_window()
    assert again.wizard.budget.fields["electricity"].value() == "0.325"
    assert finish(qtbot, again).advice.request.needs == needs


def test_a_slider_writes_back_in_the_locales_numerals(qtbot, open_window):
    with in_locale("de_DE"):
        window = open_window()
        finish(qtbot, window)
        QTest.keyClick(window.sliders.power.slider, Qt.Key.Key_Right)
        settle(qtbot, window)
        slid = window.result.advice.request.needs
        assert window.wizard.budget.fields["electricity"].value() == "0,18 USD"
        click(window.sidebar.steps[3])
        assert finish(qtbot, window).advice.request.needs.electricity_per_kwh == slid.electricity_per_kwh


def test_a_price_in_the_catalog_is_edited_in_the_locales_numerals(qtbot, open_window):
    with in_locale("de_DE"):
        window = open_window()
        click(window.sidebar.steps[3])
        fill(window, country="Germany")
        click(window.sidebar.catalog)
        model = window.catalog.cards.model
        qtbot.waitUntil(lambda: bool(model.rows), timeout=60_000)
        cells = (model.index(row, column) for row in range(model.rowCount()) for column in range(model.columnCount()))
        texts = [cell.data(Qt.ItemDataRole.EditRole) for cell in cells if cell.flags() & Qt.ItemFlag.ItemIsEditable]
        assert any("," in text for text in texts) and not any("." in text for text in texts)
