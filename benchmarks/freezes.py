"""A tour of the window, with the longest time that it did not answer at each stop. It needs a display."""

import os
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import check_output

from pulse import Act, Pulse
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QLineEdit, QScrollBar, QSlider, QWidget

from advisor.gui.launch import open_window
from advisor.gui.result.tabs import OPTIONS, TITLES
from advisor.gui.window import MainWindow
from advisor.inputs.examples import example_path

_RUNS = 5
_LONG_LIST_ROWS = 100_000
Stop = tuple[str, Act | list[Act]]


def _dialog() -> QDialog:
    dialog = QApplication.activeModalWidget()
    assert isinstance(dialog, QDialog)
    return dialog


def _close_popup() -> None:
    if popup := QApplication.activePopupWidget():
        popup.hide()


def _typing(box: QWidget, text: str) -> list[Act]:
    return [*(partial(QTest.keyClicks, box, letter) for letter in text), _close_popup]


def _dragging(slider: QSlider) -> list[Act]:
    return [partial(slider.setValue, position) for position in (*range(slider.maximum() + 1), slider.value())]


def _paging(bar: QScrollBar) -> list[Act]:
    return [partial(bar.setValue, place) for place in range(0, bar.maximum() + bar.pageStep(), bar.pageStep())]


def _chosen_file(path: Path) -> None:
    dialog = _dialog()
    assert isinstance(dialog, QFileDialog)
    name = dialog.findChild(QLineEdit, "fileNameEdit")
    assert name
    name.setText(str(path))
    dialog.accept()


def _advice(window: MainWindow, folder: Path) -> Iterator[Stop]:
    wizard, menus = window.wizard, window.menus.actions
    yield "Type a GPU", _typing(wizard.computer.fields["own"].editor, "GTX 1070")
    yield "Next", wizard.next.click
    yield "Choose a preset", wizard.workload.tiles["Run a model locally"].click
    yield "Choose a preset", wizard.workload.tiles["Fine-tune a language model"].click
    yield from [("Next", wizard.next.click)] * 2
    yield "Get advice", wizard.next.click
    assert window.result
    for slider in (window.sliders.budget, window.sliders.usage, window.sliders.power):
        yield "Drag a slider", _dragging(slider.slider)
    yield "Scroll the advice", _paging(window.result.verticalScrollBar())
    for title in (*TITLES[1:], OPTIONS):
        yield "Turn to a tab", window.result.tabs.buttons[title].click
    yield "Show every option", window.result.tabs.options.everything.click
    yield "Pin an option", window.result.tabs.options.pin.click
    yield "Apply a suggestion", window.result.offers.buttons[0].click
    yield "Undo it", window.result.undo_button.click
    yield "Why not", _typing(window.result.why_not.box, "RTX 4090")
    yield "Evidence", window.result.tabs.options.facts.links[0].click
    yield "Evidence", _dialog().accept
    for theme in ("Dark", "Light"):
        yield "Change the theme", menus[theme].trigger
    yield "Save a plan", menus["Save plan"].trigger
    yield "Save a plan", lambda: _chosen_file(folder / "plan.toml")
    for suffix in (".pdf", ".xlsx"):
        yield "Export", menus["Export"].trigger
        menu = window.desk.bar.menu
        menu.hide()
        yield "Export", next(action for action in menu.actions() if suffix in action.text()).trigger
        yield "Export", partial(_chosen_file, folder / f"report{suffix}")
    for name in ("lab", "servers-2018", "team"):
        yield "Open an example", partial(window.desk.open, example_path(name), example=True)
    for name in ("Shortlist", "Assumptions", "Saved plans"):
        yield name, menus[name].trigger
    for name in ("How accurate is it?", "Glossary", "About GPU Advisor"):
        yield name, menus[name].trigger
        yield name, _dialog().accept


def _rest(window: MainWindow, folder: Path) -> Iterator[Stop]:
    yield "Catalog", window.sidebar.catalog.click
    assert window.catalog
    cards = window.catalog.cards
    yield "Sort the catalog", lambda: cards.view.sortByColumn(2, Qt.SortOrder.DescendingOrder)
    yield "Search the catalog", _typing(cards.search, "rtx 4")
    yield "The catalog's chart", cards.as_chart.click
    yield "A card's details", partial(cards.view.selectRow, 0)
    yield "A card's details", cards.details.click
    yield "A card's details", _dialog().accept
    yield "Shortlist", window.sidebar.buttons["Shortlist"].click
    window.wizard.quotes.box.setPlainText("EVGA RTX 3090 FTW3 24GB $1,500\nMSI RTX 4090 $3,100\nRTX 5090 box only $60")
    yield "Add three listings", window.wizard.quotes.add.click
    yield "Self-test", window.sidebar.selftest.click
    assert window.selftest
    window.selftest.form.seconds.line.setText("3")
    yield "Run a self-test", window.selftest.start.click
    rows = (f"RTX 3090,used,{700 + row / 1000:.3f}0,USD,2026-11-01\n" for row in range(_LONG_LIST_ROWS))
    (folder / "list.csv").write_text("gpu,condition,price,currency,date\n" + "".join(rows), encoding="utf-8")
    yield "Catalog", window.sidebar.catalog.click
    yield "Your prices", window.catalog.tabs["Your prices"].click
    yield "Your prices", window.catalog.own.import_list.click
    yield "Preview 100,000 prices", lambda: _chosen_file(folder / "list.csv")
    yield "Import 100,000 prices", _dialog().keep.click  # type: ignore[attr-defined]


def _tour() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["GPU_ADVISOR_HOME"] = home
        _app, window, pulse = QApplication([]), open_window(), Pulse()
        print(f"Loading the charts, once\t{pulse.longest_ms(lambda: None)}")
        for part in (_advice, _rest):
            for name, act in part(window, Path(home)):
                print(f"{name}\t{pulse.longest_ms(act):.1f}", flush=True)
        window.close()
        assert not Path(home, "logs", "errors.log").exists()


def main() -> None:
    runs: list[dict[str, float]] = []
    for _ in range(_RUNS):  # each in a new process, as the first time is the slowest
        runs.append({})
        for line in check_output([sys.executable, __file__, "tour"], text=True).splitlines():
            name, ms = line.split("\t")
            runs[-1][name] = max(float(ms), runs[-1].get(name, 0))
    for name in runs[0]:
        times_ms = [run[name] for run in runs]
        print(f"{name:<28}{median(times_ms):5.0f} ms  (worst {max(times_ms):.0f})")


if __name__ == "__main__":
    _tour() if sys.argv[1:] else main()
