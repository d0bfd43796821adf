"""The map of what wins, with a choice of what counts as winning."""

from PySide6.QtWidgets import QButtonGroup

from advisor.api.study import WayMap
from advisor.gui.chart import Chart
from advisor.gui.controls import Button
from advisor.gui.widgets import STRETCH, row
from advisor.present.charts.advice import MAP_MEASURES, map_plot


class MapChart(Chart):
    def __init__(self) -> None:
        super().__init__()
        self.found: WayMap | None = None
        self.measures = {measure: Button(title, "choice", checkable=True) for measure, title in MAP_MEASURES.items()}
        self._group = QButtonGroup(self)
        for choice in self.measures.values():
            self._group.addButton(choice)
        self.measures["recommended"].setChecked(True)
        self._group.buttonClicked.connect(self._redraw)
        self.body.addLayout(row(*self.measures.values(), STRETCH))

    def show_map(self, found: WayMap) -> None:
        self.found = found
        self._redraw()

    def _redraw(self) -> None:
        assert self.found
        self.draw(map_plot(self.found, next(name for name, choice in self.measures.items() if choice.isChecked())))
