"""The self-test's plots over time."""

from collections.abc import Iterator

from PySide6.QtWidgets import QWidget

from advisor.api.selftests import Result
from advisor.gui.background import Slices
from advisor.gui.chart import Chart
from advisor.gui.theme import Theme
from advisor.gui.widgets import column, label, row, show_text
from advisor.present.charts.selftest import trace_plot
from advisor.present.selftest import SENSORS, traces
from advisor.text import listed


class LivePlots(QWidget):
    """Its plots are made one at a time, as all at once would stall the window."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.plots: dict[str, Chart] = {}
        self._theme, self._no_sensors = theme, label(role="muted")
        self._work, self._sensors = row(spacing=14), row(spacing=14)
        self.setLayout(column(self._work, self._sensors, self._no_sensors))
        Slices(self).run(self._make_plots())

    def _make_plots(self) -> Iterator[None]:
        for name in ("Throughput", "Loss", *SENSORS):
            yield
            self._plot(name)

    def _plot(self, name: str) -> Chart:
        if name not in self.plots:
            plot = self.plots[name] = Chart(150, 64)
            plot.set_theme(self._theme)
            (self._sensors if name in SENSORS else self._work).addWidget(plot, 1)
        return self.plots[name]

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        for plot in self.plots.values():
            plot.set_theme(theme)

    def show_result(self, result: Result, running: bool) -> None:
        end_s = max(result.taken_s, result.seconds if running else 1)
        missing = []
        for name, trace in traces(result).items():
            self._plot(name).draw(trace_plot(name, trace, end_s))
            if name in SENSORS:
                self.plots[name].setVisible(not trace.is_empty)
                if trace.is_empty:
                    missing.append(name.lower())
        is_due = missing and (result.steps or not running)
        show_text(self._no_sensors, f"The {listed(missing)} could not be read." if is_due else "")
