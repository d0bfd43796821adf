"""The Self-test page, with real clicks and real child processes."""

import json

import pytest

pytest.importorskip("PySide6.QtWidgets", reason="Qt's system libraries are missing", exc_type=ImportError)

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from advisor.gui.theme import DARK
from advisor.machine.selftest import results
from tests.bench import START, healthy_run
from tests.gui.using import click, finish, type_into
from tests.traces import capped_p40, flipped_bit

WAIT_MS = 60_000


@pytest.fixture
def on_bench(bench, open_window):
    def open_page(actions=None):
        bench(actions=actions)
        window = open_window(*bench.detect().gpus)
        click(window.wizard.computer.test)
        return window, window.selftest

    return open_page


def run(qtbot, page):
    with qtbot.waitSignal(page.finished, timeout=WAIT_MS):
        click(page.start)
    return page.findings.verdict.text()


def points(page, name):
    return (
        len(page.live.plots[name].curves[0].getData()[0])
        if name in page.live.plots and page.live.plots[name].curves
        else 0
    )


def test_a_run_shows_its_verdict_checks_plots_and_place(qtbot, on_bench):
    window, page = on_bench()
    assert window.sidebar.selftest.isChecked() and "RTX 3060 (12 GiB)" in page.form.found.text()
    assert "healthy" in run(qtbot, page)
    assert all("Pass" in status.text() for status, _ in page.findings.checks.values())
    assert all(plot.isVisible() and points(page, name) > 1 for name, plot in page.live.plots.items())
    assert [11.9] in [bar.opts["x1"] for bar in page.figures.charts[0].bars]
    assert "305 GB/s" in page.figures.measured.text()
    qtbot.waitUntil(lambda: "Pass" in page.earlier.currentText())
    window.choose_theme("dark")
    assert page.live.plots["Loss"].plot.backgroundBrush().color().name() == DARK.surface


def test_plots_are_live_and_cancel_frees_the_gpu(qtbot, on_bench, bench):
    _, page = on_bench([*healthy_run()[:9], ("sleep", 100)])
    click(page.start)
    qtbot.waitUntil(lambda: points(page, "Loss") == 3 and page.progress.value() > 0, timeout=WAIT_MS)
    assert page.phase.text() == "Training…" and not page.start.isEnabled()
    with qtbot.waitSignal(page.finished, timeout=WAIT_MS):
        click(page.cancel)
    assert "cancelled" in page.findings.verdict.text() and bench.all_ended and page.start.isEnabled()


def test_closing_the_window_stops_the_engine(qtbot, on_bench, bench):
    window, page = on_bench([*START, ("sleep", 100)])
    click(page.start)
    qtbot.waitUntil(lambda: bool(bench.started), timeout=WAIT_MS)
    window.close()
    assert bench.all_ended


def test_the_window_survives_a_crash_and_tests_again(qtbot, on_bench, bench):
    window, page = on_bench([*START, ("crash",)])
    assert "crashed while training" in run(qtbot, page) and window.isVisible()
    bench()
    assert "healthy" in run(qtbot, page)


def test_bad_answers_are_pointed_out_where_they_are(qtbot, on_bench, bench):
    _, page = on_bench()
    type_into(page.form.seconds.editor, "for ever")
    click(page.start)
    qtbot.waitUntil(page.form.seconds.error.isVisible, timeout=WAIT_MS)
    type_into(page.form.seconds.editor, "5")
    QTest.keyClick(page.form.engine.box, Qt.Key.Key_P)
    click(page.start)
    qtbot.waitUntil(lambda: "No Python with PyTorch" in page.error.text(), timeout=WAIT_MS)
    assert not bench.started and not page.form.seconds.error.isVisible()


def test_with_no_gpu_the_cpu_is_tested(qtbot, window):
    click(window.sidebar.selftest)
    page = window.selftest
    type_into(page.form.seconds.editor, "1")
    assert "CPU result" in run(qtbot, page) and not page.findings.use.isVisible()
    assert points(page, "Loss") >= 10 and not page.live.plots["Power"].isVisible()


def test_a_failed_test_changes_the_advice_unless_it_is_unticked(qtbot, on_bench):
    window, page = on_bench(healthy_run(wrong_words=1))
    run(qtbot, page)
    click(window.sidebar.steps[0])
    assert "wrong data" in window.wizard.computer.tested.hint.text()
    assert not finish(qtbot, window).verdict.text().startswith("Keep")
    click(window.sidebar.steps[0])
    QTest.keyClick(window.wizard.computer.tested.box, Qt.Key.Key_Space)
    assert finish(qtbot, window).verdict.text().startswith("Keep your RTX 3060")


def test_a_file_is_opened_saved_and_used(qtbot, window, tmp_path, choose):
    results.keep(flipped_bit())
    results.save(capped_p40(notes=("<b>a note</b>",)), tmp_path / "p40.json")
    click(window.sidebar.selftest)
    page = window.selftest
    qtbot.waitUntil(page.earlier.isVisible)
    QTest.keyClick(page.earlier, Qt.Key.Key_Down)
    assert "wrong data" in page.findings.verdict.text()
    click(page.open)
    choose(tmp_path / "p40.json")
    assert "70 W" in page.findings.verdict.text() and "<b>a note</b>" in page.figures.measured.text()
    click(page.findings.save)
    choose(tmp_path / "missing" / "copy.json")
    assert "could not be written" in page.error.text()
    (tmp_path / "cut.json").write_text('{"format": 1, "resu')
    click(page.open)
    choose(tmp_path / "cut.json")
    assert "cut.json" in page.error.text()
    click(page.findings.save)
    choose(tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_text()) == json.loads((tmp_path / "p40.json").read_text())
    click(page.findings.use)
    assert "Tesla P40" in window.wizard.computer.answers()["own"]
    assert "70 W" in finish(qtbot, window).reasons.text()
