"""Retakes the manual's screenshots, from a real window with nothing of yours in it. It needs a display."""

import os
import tempfile
from functools import partial
from pathlib import Path

from pulse import Pulse
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from advisor.gui.launch import open_window
from advisor.gui.result.tabs import OPTIONS
from advisor.market import entering

_DOCS = Path(__file__).parent.parent / "docs"


def _take(pulse: Pulse) -> None:
    window = open_window()
    wizard, do = window.wizard, pulse.longest_ms

    def shoot(name: str) -> None:
        window.grab().save(str(_DOCS / f"{name}.png"))

    do([partial(window.resize, 1280, 860), window.menus.actions["Light"].trigger])
    answers = {"own": "GTX 1070", "psu": 550, "hours_per_week": 15, "budget": 800, "country": "Germany"}
    for key, value in answers.items():
        next(page.fields[key] for page in wizard.pages if key in page.fields).set_value(value)
    do(window.sidebar.steps[1].click)
    shoot("workload")
    do(window.sidebar.advice.click)
    shoot("advice")
    result = window.result
    assert result
    do([window.menus.actions["Dark"].trigger, lambda: result.tabs.turn_to(OPTIONS)])
    do(lambda: result.verticalScrollBar().setValue(result.cost_chart.mapTo(result, QPoint()).y() - 30))
    shoot("charts")
    entering.set_price("RTX 3090", entering.Money("750", usual="EUR"), "used")
    do([window.menus.actions["Light"].trigger, window.sidebar.catalog.click])
    shoot("catalog")
    do(window.sidebar.selftest.click)
    assert window.selftest
    window.selftest.form.seconds.set_value(10)
    do(window.selftest.start.click)
    shoot("self-test")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["GPU_ADVISOR_HOME"] = home
        app = QApplication([])
        _take(Pulse())
