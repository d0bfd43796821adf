"""What stands beside the picks. It takes longer than a slider's step, so it follows once the slider rests."""

from typing import NamedTuple

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from advisor.advice.records import Advice
from advisor.advice.study.cheapest_map import CheapestMap, cheapest_map
from advisor.gui.background import Newest
from advisor.gui.controls import Panel
from advisor.gui.result.study_charts import MapChart, StackChart
from advisor.gui.rich_text import to_html
from advisor.gui.theme import Theme
from advisor.gui.widgets import card, column, columns, frame, label
from advisor.report import comparisons
from advisor.report.sheet import Sheet

_REST_MS = 150


class _Findings(NamedTuple):
    advice: Advice
    sheets: list[Sheet]
    found: CheapestMap | None


class SheetCard(Panel):
    def __init__(self) -> None:
        super().__init__()
        self.title, self.body = label(role="heading"), QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.body.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)  # a wide table wraps
        self.setLayout(column(self.title, self.body, spacing=2, margin=16))


class Study(QWidget):
    shown = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._advice: Advice | None = None
        self._sheets: list[Sheet] = []
        self.stack_chart, self.map_chart = StackChart(), MapChart()
        self._map_card = card(self.map_chart)
        self._charts = frame(columns(card(self.stack_chart), self._map_card))
        self.cards: list[SheetCard] = []
        self._column = column(self._charts, spacing=14)
        self.setLayout(self._column)
        self._background = Newest(self)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self._start)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.stack_chart.set_theme(theme)
        self.map_chart.set_theme(theme)
        self._show_sheets()

    def show_advice(self, advice: Advice) -> None:
        self._advice = advice
        self._background.forget()
        if self.isVisible():
            self._rest.start()
        else:  # a new question, whose page must not show the last one's figures
            self.hide()
            self._start()

    def _start(self) -> None:
        advice = self._advice
        assert advice

        def find() -> _Findings:
            sheets = [*comparisons.sheets(advice), comparisons.how_sure(advice)]
            return _Findings(advice, [sheet for sheet in sheets if sheet], cheapest_map(advice))

        self._background.run(find, self._show)

    def _show(self, findings: _Findings) -> None:
        advice, self._sheets, found = findings
        picked = advice.picks["recommended"] is not None
        self._charts.setVisible(picked)
        if picked:
            self.stack_chart.show_advice(advice)
        self._map_card.setVisible(found is not None)
        if found:
            self.map_chart.show_map(found)
        self._show_sheets()
        self.setVisible(picked or bool(self._sheets))
        self.shown.emit()

    def _show_sheets(self) -> None:
        for _ in range(len(self.cards), len(self._sheets)):
            self.cards.append(SheetCard())
            self._column.addWidget(self.cards[-1])
        for index, sheet_card in enumerate(self.cards):
            sheet_card.setVisible(index < len(self._sheets))
            if index < len(self._sheets):
                sheet_card.title.setText(self._sheets[index].title)
                sheet_card.body.setText(to_html(self._sheets[index].blocks, self._theme))
