"""Opens plans and examples into the wizard, and saves or exports the advice from the bar under it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, QPoint, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from advisor import api
from advisor.api import Decision
from advisor.errors import CannotStore, CannotWrite, InputError
from advisor.gui.asking import Asking
from advisor.gui.background import Newest, Slices
from advisor.gui.controls import Button, Panel
from advisor.gui.dialogs import NotesDialog, choose_to_open, choose_to_write, confirm, tell_of
from advisor.gui.exporter import Exporter, file_name
from advisor.gui.plans.drafts import Drafts
from advisor.gui.widgets import menu_text, row
from advisor.gui.wizard.fields import TextField
from advisor.gui.wizard.wizard import Wizard, with_words
from advisor.inputs.examples import PEOPLE, example_groups, example_path
from advisor.inputs.needs import Needs
from advisor.present import names, plans
from advisor.present.formats.choose import ADVICE_FORMATS, write_report
from advisor.store import remembered

if TYPE_CHECKING:
    from advisor.present.changes import Changes

_TASK = ".yaml"


class PlanBar(Panel):
    def __init__(self) -> None:
        super().__init__("footer")
        self.advice: Decision | None = None
        self.plan_path: Path | None = None
        self.exporter, self.words = Exporter(), Button("Title and notes…", "link")
        self.save_as, self.save = Button("Save as…", "link"), Button("Save plan")
        self.export = Button("Export…", "primary")
        self.menu = QMenu(self)
        layout = row(self.exporter, self.words, self.save_as, self.save, self.export, spacing=14)
        layout.setContentsMargins(18, 7, 18, 7)
        self.setLayout(layout)
        self.menu.triggered.connect(self._export)

    def show_advice(self, advice: Decision, plan_path: Path | None, status: str) -> None:
        self.advice, self.plan_path = advice, plan_path
        self.save_as.setVisible(plan_path is not None)
        self.exporter.say(status)

    @property
    def stem(self) -> str:
        assert self.advice
        if self.plan_path:
            return self.plan_path.stem
        return file_name(self.advice.request.needs.title or "") or "gpu-advice"

    def offer_formats(self) -> None:
        from advisor.present.formats.skypilot import rented_picks, why_no_task

        assert self.advice
        self.menu.clear()
        for suffix, name in ADVICE_FORMATS.items():
            if suffix != _TASK:
                self.menu.addAction(f"{name} ({suffix})").setData((suffix, None))
        self.menu.addSeparator()
        for option in rented_picks(self.advice):
            why_not = why_no_task(option)
            action = self.menu.addAction(menu_text(why_not or f"SkyPilot task: {names.label(option)}"))
            action.setData((_TASK, option.id))
            action.setEnabled(not why_not)
        size = self.menu.sizeHint()
        self.menu.popup(self.export.mapToGlobal(QPoint(self.export.width() - size.width(), -size.height() - 4)))

    def _export(self, action: QAction) -> None:
        advice, (suffix, option_id) = self.advice, action.data()
        assert advice
        rental = next((pick for pick in advice.picks.values() if pick and pick.id == option_id), None)
        needs = advice.request.needs
        write = partial(write_report, advice, rental=rental)
        self.exporter.export(self.stem, suffix, write, (self.plan_path, needs.model, needs.selftest))


def _advise(path: Path) -> tuple[plans.Plan, Decision, dict[str, Any]]:
    plan = plans.open_plan(path)
    try:
        advice = api.decide(Needs.from_answers(plan.answers))
    except InputError as error:
        raise InputError("plan", f"{path.name} cannot be opened. {error} A text editor can mend it.") from None
    return plan, advice, plans.typed_answers(advice)


class Desk(QObject):
    saved = Signal()

    def __init__(self, wizard: Wizard, asking: Asking) -> None:
        super().__init__(wizard)
        self._wizard, self._asking, self.bar = wizard, asking, PlanBar()
        self.examples, self.example_menu = Button("Open an example…", "link"), QMenu("Open an e&xample", wizard)
        wizard.links.addWidget(self.examples)
        self.drafts = Drafts(wizard)
        self._background, self._slices = Newest(self), Slices(self)
        self._background.failed.connect(self._fail)
        self.examples.clicked.connect(self._offer_examples)
        self.example_menu.aboutToShow.connect(self._list_examples)
        self.example_menu.triggered.connect(self._open_example)
        self.bar.words.clicked.connect(self._ask_for_words)
        self.drafts.leaving.connect(self._leave)
        bar = self.bar
        for button, act in ((bar.save, self.save), (bar.save_as, self.save_as), (bar.export, bar.offer_formats)):
            button.clicked.connect(lambda _=False, act=act: asking.then(act))

    @property
    def plan(self) -> plans.Plan | None:
        return self._wizard.origin and self._wizard.origin.plan

    def follow(self, advice: Decision) -> "Changes | None":
        """Takes note of the advice on show. What has changed is told only of the answers that were opened."""
        wizard, plan = self._wizard, self.plan
        edited = not wizard.unedited
        status = f"{plan.path.name}{', with changes that are not saved' if edited else ''}" if plan else ""
        self.bar.show_advice(advice, plan and plan.path, status)
        return plans.changes(plan.saved, advice) if plan and wizard.as_opened else None

    def browse(self) -> None:
        choose_to_open(self._wizard, "Open a plan", "Plans (*.toml)", self.open, self.bar.exporter.start_in(""))

    def open(self, path: Path, *, example: bool = False) -> None:
        def show(found: tuple[plans.Plan, Decision, dict[str, Any]]) -> Iterator[None]:
            plan, advice, answers = found
            yield from self._wizard.quotes.quotes.prepare(answers.get("quotes", ()))
            self.drafts.set_aside()
            self._wizard.fill_in(answers, advice.request.needs, None if example else plan)
            if not example:
                self._note(path)
            self._asking.adopt(advice)

        self._leave()
        self._background.run(lambda: _advise(path), lambda found: self._slices.run(show(found)))

    def _leave(self) -> None:
        """What was under way is for answers that are about to be replaced."""
        self._asking.stop()
        self._background.forget()
        self._slices.stop()

    def _list_examples(self) -> None:
        if self.example_menu.isEmpty():
            for heading, examples in example_groups().items():
                menu = self.example_menu
                if heading != PEOPLE:
                    menu.addSeparator()
                    menu = menu.addMenu(heading)
                for name, plan in examples.items():
                    menu.addAction(plan["title"]).setData(name)

    def _offer_examples(self) -> None:
        self.example_menu.popup(self.examples.mapToGlobal(self.examples.rect().topLeft()))

    def _open_example(self, action: QAction) -> None:
        self.open(example_path(action.data()), example=True)

    def _ask_for_words(self) -> None:
        words, title = self._wizard.current_words(), TextField("title", "Title", "Such as: A GPU for my thesis")
        dialog = NotesDialog(self._wizard.window(), "For the plan and its reports", "Done", [title], [])
        title.set_value(words.get("title"))
        dialog.notes.setPlainText(words.get("about", ""))

        def take() -> None:
            assert self.bar.advice
            typed = {"title": title.line.text(), "about": dialog.notes.toPlainText()}
            needs = with_words(self.bar.advice.request.needs, typed)
            self._wizard.words = {key: text for key, text in (("title", needs.title), ("about", needs.about)) if text}
            self._asking.rerank(needs)

        dialog.accepted.connect(take)
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def save(self) -> None:
        if self.plan is None:
            self.save_as()
        elif plans.was_edited(self.plan):
            path = self.plan.path
            question = f"{path.name} has been changed since you opened it. Replace those changes? Save as keeps both."
            confirm(self._wizard.window(), question, "Replace", lambda: self._save_to(path))
        else:
            self._save_to(self.plan.path)

    def save_as(self) -> None:
        start = self.bar.exporter.start_in(f"{self.bar.stem}.toml")
        choose_to_write(self._wizard, "Save this plan", start, "Plans", self._save_to)

    def _save_to(self, path: Path) -> None:
        advice = self.bar.advice
        assert advice
        try:
            plan = plans.save_plan(advice, path)
        except (InputError, CannotWrite) as error:
            self._fail(error)
            return
        self._wizard.words = self._wizard.current_words()
        # Without its result, as nothing has changed since.
        self._wizard.mark_origin(advice.request.needs, self._asking.answers, plan._replace(saved=None), opened=False)
        self._note(path)
        self.bar.show_advice(advice, path, f"Saved {path.name}")
        self.saved.emit()

    def _note(self, path: Path) -> None:
        self.bar.exporter.folder = path.parent
        with suppress(CannotStore):  # the plan itself is safe
            remembered.note_plan(path)

    def _fail(self, error: Exception) -> None:
        tell_of(self._wizard.window(), error)
