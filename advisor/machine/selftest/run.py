"""Runs an engine to its end, whatever end that is. It only ever reads the card's settings."""

import time
from collections.abc import Callable
from threading import Event
from typing import NamedTuple

import msgspec

from advisor.machine.child import Child
from advisor.machine.messages import Message
from advisor.machine.selftest import launch
from advisor.machine.selftest.plan import Plan
from advisor.machine.selftest.recorder import Recorder
from advisor.machine.selftest.records import Result
from advisor.machine.selftest.watch import Watch

PATIENCE_S = 30  # of silence, unless a phase asks for more
_TICK_S = 0.1
_SHOW_EVERY_S = 0.2


class Progress(NamedTuple):
    share: float
    phase: str
    so_far: Result


class _Schedule:
    """How far along the engine is, and whether it has been silent for too long."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._before, self._share = seconds, 0.0, 0.0
        self._began = self._heard = time.monotonic()
        self.patience_s: float = PATIENCE_S

    def take(self, message: Message) -> None:
        self._heard = time.monotonic()
        if message["event"] == "phase":
            self._before, self._share, self._began = self._before + self._share, message.get("share", 0), self._heard
            self.patience_s = message.get("patience_s", PATIENCE_S)

    @property
    def share(self) -> float:
        return min(self._before + min((time.monotonic() - self._began) / self._seconds, self._share), 0.99)

    @property
    def hung(self) -> bool:
        return time.monotonic() - self._heard > self.patience_s


def run_plan(plan: Plan, cancel: Event, show: Callable[[Progress], None]) -> Result:
    with Watch(gpu.sensor for gpu in launch.watched(plan)) as watch:
        recorder = Recorder(plan, watch)
        show(Progress(0, "idle", recorder.result()))
        while not (watch.has_rested or cancel.is_set()):
            watch.read("idle", _TICK_S)
        place, certain = launch.find_adapter(plan, watch, cancel.is_set)
        if plan.gpu and not certain and not cancel.is_set():
            recorder.gpu = launch.anonymous(plan.gpu)
            recorder.notes.append("It could not be told from its twins, so it may be any of them and has no sensors.")
        if _may_go_on(recorder, watch, cancel):
            with launch.start_engine(plan, watch, place) as engine:
                _follow(engine, _Schedule(plan.seconds), recorder, watch, cancel, show)
        if watch.gone_quiet:
            recorder.notes.append("The sensors stopped answering, so their readings are incomplete.")
        return recorder.result()


def _may_go_on(recorder: Recorder, watch: Watch, cancel: Event) -> bool:
    if cancel.is_set():
        recorder.stop("cancelled")
    elif watch.too_hot(recorder.sensor):
        recorder.stop("overheated")
    return recorder.stopped is None


def _follow(
    engine: Child,
    schedule: _Schedule,
    recorder: Recorder,
    watch: Watch,
    cancel: Event,
    show: Callable[[Progress], None],
) -> None:
    recorder.phase, shown = "start", 0.0
    while not recorder.done and _may_go_on(recorder, watch, cancel):
        if message := engine.next_message(_TICK_S):
            schedule.take(message)
            try:
                recorder.take(message)
            except msgspec.ValidationError as error:
                recorder.stop("crashed", f"it reported an impossible figure: {error}")
        elif engine.ended:
            recorder.stop("crashed", engine.last_words())
        elif schedule.hung:
            recorder.stop("hung", f"{schedule.patience_s:g} seconds")
        watch.read(recorder.phase)
        if time.monotonic() - shown > _SHOW_EVERY_S:
            shown = time.monotonic()
            show(Progress(schedule.share, recorder.phase, recorder.result()))
