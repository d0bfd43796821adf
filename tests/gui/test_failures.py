"""Errors that nobody expected: the dialog, the log, and the diagnostics."""

import subprocess
import sys
import threading
from pathlib import Path

import pytest

pytest.importorskip("PySide6.QtWidgets", reason="Qt's system libraries are missing", exc_type=ImportError)

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox

from advisor import api
from advisor.gui.failures import FailureDialog, failures
from advisor.machine.records import DetectedGpu
from advisor.store import error_log
from tests.gui.using import click, fill, finish


@pytest.fixture(autouse=True)
def closing_dialogs(qtbot, qapp):
    yield
    for shown in qapp.topLevelWidgets():
        if isinstance(shown, FailureDialog):
            shown.close()
    qtbot.wait(1)
    failures.cache_clear()


@pytest.fixture
def installed(monkeypatch):
    for module in (sys, threading):
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    failures().install()


def test_a_failure_in_the_background_is_told_and_logged_and_the_answers_stay(qtbot, window, dialog, monkeypatch):
    click(window.wizard.computer.details.toggle)
    fill(window, psu="550")
    with monkeypatch.context() as broken:
        broken.setattr(api, "decide", lambda needs: 1 / 0)
        click(window.sidebar.advice)
        shown = dialog(FailureDialog)
    assert "ZeroDivisionError" in shown.summary.text() and str(error_log.log_path()) in shown.where.text()
    assert "Traceback" in error_log.log_path().read_text()
    click(shown.close_it)
    assert finish(qtbot, window).advice.request.needs.psu_w == 550


@pytest.mark.qt_no_exception_capture
def test_a_failure_in_a_slot_gets_one_dialog_however_often_it_comes(qtbot, window, dialog, installed):
    window.wizard.status.linkActivated.connect(lambda _: {}["<b>key</b>"])
    for _ in range(3):
        window.wizard.status.linkActivated.emit("")
    assert "<b>key</b>" in dialog(FailureDialog).summary.text()
    assert len(window.findChildren(FailureDialog)) == 1 and window.isVisible()
    assert error_log.log_path().read_text().count("Traceback") == 1


def test_a_log_that_cannot_be_written_is_said_so_and_the_trace_can_be_copied(window, dialog, home):
    home.mkdir(exist_ok=True)
    (home / "logs").write_text("in the way")
    failures().report(ValueError("unlogged"))
    shown = dialog(FailureDialog)
    click(shown.copy)
    assert "could not be written" in shown.where.text() and "unlogged" in QGuiApplication.clipboard().text()


def test_a_crash_is_told_at_the_next_start(open_window, dialog):
    crash = "import os\nfrom advisor.store.error_log import *\nwith watching_for_crashes(): os.abort()"
    assert subprocess.run([sys.executable, "-c", crash]).returncode
    open_window()
    assert "Aborted" in dialog(FailureDialog).details.toPlainText()
    assert [path.name for path in error_log.log_path().parent.iterdir()] == ["errors.log"]


def test_a_clean_end_leaves_no_trace():
    code = "from advisor.store.error_log import *\nwith watching_for_crashes(): pass"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert not list(error_log.log_path().parent.iterdir())


def test_the_log_stays_small():
    for _ in range(5):
        assert error_log.record("x" * 600_000)
    sizes = [path.stat().st_size for path in error_log.log_path().parent.iterdir()]
    assert len(sizes) == 2 and max(sizes) < 2**21


def test_diagnostics_name_the_gpu_and_the_errors_but_not_the_user(open_window, dialog, catalog):
    window = open_window(DetectedGpu("NVIDIA GeForce RTX 4090", 23.99, catalog_name="GeForce RTX 4090"))
    error_log.record(f"OSError: {Path.home() / 'thesis' / 'plan.toml'} is busy")
    window.menus.actions["Copy diagnostics"].trigger()
    assert "copied" in dialog(QMessageBox).text()
    copied = QGuiApplication.clipboard().text()
    assert all(words in copied for words in ("RTX 4090", catalog.prices_on, "PySide", "is busy"))
    assert str(Path.home()) not in copied
