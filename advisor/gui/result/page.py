"""The advice: the verdict first, and then what stands behind it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea

from advisor.api import Costed, Decision
from advisor.catalog.load import Catalog
from advisor.gui.background import Slices
from advisor.gui.chart import Chart
from advisor.gui.controls import Button
from advisor.gui.result.options import OptionsTable
from advisor.gui.result.picks import PickPanel
from advisor.gui.result.study import Study
from advisor.gui.result.trying import Trying
from advisor.gui.result.why_not import WhyNot
from advisor.gui.theme import Theme
from advisor.gui.widgets import STRETCH, Rows, card, column, columns, frame, label, row, show_text
from advisor.present import wording
from advisor.present.charts.advice import cost_plot, value_plot
from advisor.present.messages import warnings_of
from advisor.present.names import PICK_NAMES
from advisor.present.sureness import sureness_words
from advisor.present.verdict import answer

if TYPE_CHECKING:
    from advisor.present.changes import Changes

_LONGEST_NOTE = 500  # in letters; reports have it whole


class ResultPage(QScrollArea):
    evidence_wanted = Signal(Costed, str)

    def __init__(self, catalog: Catalog, theme: Theme, trying: Trying) -> None:
        super().__init__()
        self.advice: Decision | None = None
        self.slices = Slices(self)
        self.verdict, self._asked, self.reasons = label(role="verdict"), label(role="small"), Rows()
        self.verdict.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.panels = [PickPanel() for _ in PICK_NAMES]
        self.suggestions = Rows()
        self._suggested = card(label("What would change it", "heading"), self.suggestions)
        self.cost_chart, self.value_chart = Chart(), Chart()
        self._value_card = card(self.value_chart)
        self._charts = frame(columns(card(self.cost_chart), self._value_card))
        self.options, self.why_not = OptionsTable(), WhyNot(catalog)
        self._options_card = card(self.options)
        self.about, self._notes, self.study = label(role="strong"), Rows(role="muted"), Study(theme)
        self.words, self.sure = label(), label(role="strong")
        for of_the_user in (self.about, self.words, self.verdict):
            of_the_user.setMinimumWidth(1)  # a long address must not widen the page
        self.assumptions = Button("See and change what is assumed", "link")
        self._since, self.headline, self.moves = label(role="role"), label(role="heading"), Rows()
        self._changes = card(self._since, self.headline, self.moves, spacing=4)
        content = column(
            self._changes,
            frame(
                column(self.about, self.words, self.verdict, self.reasons, self.sure, self._asked, margin=16), "verdict"
            ),
            columns(*self.panels),
            self._suggested,
            self._charts,
            self.study,
            self._options_card,
            card(self.why_not),
            card(label("Good to know", "heading"), self._notes, row(self.assumptions, STRETCH)),
            STRETCH,
            spacing=14,
            margin=18,
        )
        self.setAccessibleName("Advice")
        self.setFrameShape(QScrollArea.Shape.NoFrame)
        self.setWidgetResizable(True)
        self.setWidget(frame(content))
        self.value_chart.clicked.connect(self._open_option)
        for facts in (*(panel.facts for panel in self.panels), self.options.facts):
            facts.opened.connect(self.evidence_wanted)
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        self.cost_chart.set_theme(theme)
        self.value_chart.set_theme(theme)
        self.study.set_theme(theme)

    def show_changes(self, changes: "Changes | None") -> None:
        self._changes.setVisible(changes is not None)
        if changes:
            self._since.setText(changes.title.upper())
            self.headline.setText(changes.headline)
            self.moves.set_bullets(changes.details)

    def show_advice(self, advice: Decision, changes: "Changes | None", *, is_new: bool) -> None:
        self.advice = advice
        if is_new:
            self.options.choose(None)
            self.verticalScrollBar().setValue(0)
        self.show_changes(changes)
        words = " ".join((advice.request.needs.about or "").split())
        show_text(self.about, advice.request.needs.title or "")
        show_text(self.words, words if len(words) <= _LONGEST_NOTE else f"{words[:_LONGEST_NOTE]}…")
        said = answer(advice)
        self.verdict.setText(said.verdict)
        self.reasons.set_bullets(said.reasons)
        show_text(self.sure, sureness_words(advice.request, advice.sureness) if advice.sureness else "")
        self.suggestions.set_bullets(said.suggestions)
        self._suggested.setVisible(bool(said.suggestions))
        self._asked.setText(f"You asked: {wording.asked(advice)}")
        picks = wording.panels(advice)
        for index, panel in enumerate(self.panels):
            panel.setVisible(index < len(picks))
            if index < len(picks):
                panel.show_pick(advice, *picks[index])
        self._charts.setVisible(bool(picks))
        self._value_card.setVisible(sum(option.pickable for option in advice.options) > 1)
        if picks:
            self.cost_chart.draw(cost_plot(advice))
            self.value_chart.draw(value_plot(advice))
        self.study.show_advice(advice, is_new=is_new)
        self.slices.run(self._show_rest(advice))

    def _show_rest(self, advice: Decision) -> Iterator[None]:
        """What is furthest down waits until the top has been painted."""
        yield
        self._options_card.setVisible(bool(advice.options))
        self.options.show_advice(advice)
        self.why_not.show_advice(advice)
        self._notes.set_bullets(wording.notes(advice))

    def as_text(self) -> str:
        """The verdict with what qualifies it, to be pasted."""
        assert self.advice
        said, recommended = answer(self.advice), self.advice.picks["recommended"]
        points = [*said.reasons, *(warnings_of(recommended) if recommended else ())]
        return "\n".join([said.verdict, *(f"- {point}" for point in points), self._asked.text()])

    def _open_option(self, option_id: str) -> None:
        self.options.choose(option_id)
        self.ensureWidgetVisible(self.options.costs)
