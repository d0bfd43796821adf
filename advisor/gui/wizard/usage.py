"""Page three: how much it will be used, and for how long."""

from typing import Any

from advisor.advice.request import USUAL_DEADLINE_DAYS, USUAL_HOURS_PER_WEEK, Request
from advisor.gui.widgets import card, columns, label
from advisor.gui.wizard.fields import ButtonsField, ListField, TextField
from advisor.gui.wizard.page import Page, offer
from advisor.text import sentence

_OCCUPIED = "The GPU is occupied that long whatever its speed, as with notebooks or chat. A faster one does more."
_KINDS = {
    "hours_per_week": ("Hours a week", _OCCUPIED),
    "utilization": ("A share of the time", _OCCUPIED),
    "work": ("An amount of work", "A faster card needs fewer hours for it, so a dear cloud GPU can be the cheap one."),
}


class UsagePage(Page):
    step = "Usage"

    def __init__(self) -> None:
        super().__init__()
        self._unit: str | None = None
        self.kind = ButtonsField("kind", "Count it as", {title: key for key, (title, _) in _KINDS.items()})
        self._work = TextField("work", "Work", "Such as 300M")
        self._per = ListField.of("per", "How often", {"Once": "once", "Every week": "week", "Every month": "month"})
        self._deadline = TextField("deadline_days", "Deadline, in days", str(USUAL_DEADLINE_DAYS))
        amounts = (
            TextField(
                "hours_per_week",
                "Hours a week",
                "Such as 15",
                "A working week is 40; day and night is 168.",
                str(USUAL_HOURS_PER_WEEK),
            ),
            TextField("utilization", "Utilization", "Such as 60%", "Of all the time, day and night.", "25%"),
            self._work,
        )
        months = TextField("months", "For how many months", "36", "A bought card is counted as sold at the end.", "36")
        self._summary = label(role="heading")
        self.lay_out(
            "How much will you use it?",
            "This decides more than anything else whether buying beats renting.",
            card(self.kind, columns(*amounts, self._per, self._deadline, months), spacing=16),
            self._summary,
        )

    def answers(self) -> dict[str, Any]:
        answers = super().answers()
        return {answers.pop("kind"): ""} | answers  # the chosen kind may not be left empty

    def react(self) -> None:
        kind = self.kind.value()
        for key in _KINDS:
            offer(self.fields[key], key == kind)
        offer(self._per, kind == "work")
        offer(self._deadline, kind == "work" and self._per.value() == "once")
        self.kind.hint.setText(_KINDS[kind][1])
        self.kind.hint.show()

    def count_work_in(self, unit: str) -> None:
        if unit != self._unit:  # 300M tokens must not turn into 300M images
            self._unit = unit
            self._work.line.clear()
        self._work.title.setText(f"Work, in {unit}")
        self._work.line.setPlaceholderText('Such as "200 hours"' if "audio" in unit else "Such as 300M or 50k")

    def preview(self, request: Request | None) -> None:
        text = request and sentence(f"That is {request.usage.describe(request.setting.workload.work_unit)}")
        self._summary.setText(text or "")
