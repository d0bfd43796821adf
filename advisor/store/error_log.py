"""The log of errors that nobody expected, and of crashes. It is made at the first one."""

import faulthandler
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from pathlib import Path

from advisor.files import data_folder

_MOST_BYTES = 2**20  # then it is started afresh, and one earlier log is kept
_CRASH = "crash-{}.log"


def log_path() -> Path:
    return data_folder() / "logs" / "errors.log"


def record(text: str) -> bool:
    """False if the log cannot be written. It never raises, as it is the last resort."""
    from advisor.installation import version

    entry, path = f"== {datetime.now().astimezone():%Y-%m-%d %H:%M:%S %z}, version {version()}\n{text}\n", log_path()
    with suppress(OSError, AttributeError):  # a window on Windows has no stream
        sys.stderr.write(entry)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _MOST_BYTES:
            path.replace(path.with_suffix(".earlier.log"))
        with path.open("a", encoding="utf-8", errors="replace") as log:
            log.write(entry)
    except OSError:
        return False
    return True


def last_lines(most: int) -> list[str]:
    try:
        return log_path().read_text(encoding="utf-8", errors="replace").splitlines()[-most:]
    except OSError:
        return []


@contextmanager
def watching_for_crashes() -> Iterator[None]:
    """A crash in a driver or in Qt ends the process, so all that can be done is to leave a trace for the next."""
    path = log_path().with_name(_CRASH.format(os.getpid()))
    with ExitStack() as stack:
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            trace = path.open("w")
            stack.callback(_remove, path)
            faulthandler.enable(stack.enter_context(trace))
            stack.callback(faulthandler.disable)
        yield


def collect_crashes() -> str:
    """Moves the traces of processes that have ended into the log, and gives them. One that was killed left none."""
    import psutil

    traces = []
    with suppress(OSError):
        for path in log_path().parent.glob(_CRASH.format("*")):
            pid = path.stem.partition("-")[2]
            if pid.isdecimal() and not psutil.pid_exists(int(pid)):
                trace = path.read_text(encoding="utf-8", errors="replace").strip()
                if trace and record(f"An earlier run crashed.\n{trace}"):
                    traces.append(trace)
                _remove(path)
    return "\n\n".join(traces)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
