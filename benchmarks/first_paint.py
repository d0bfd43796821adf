"""From the start of the process to the window's first paint, against an empty PySide6 window. It needs a display."""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from shutil import copy
from statistics import median

_ROOT = Path(__file__).parent.parent
_RUNS = 41
# Both are watched alike: the line is printed once the first paint has been put on the screen.
_WATCH = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QApplication, QMainWindow

class Watch(QObject):
    def eventFilter(self, _, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: (print("painted", flush=True), os._exit(0)))
        return False

def watched(*_, run=QApplication.exec, watch=Watch()):
    next(one for one in QApplication.topLevelWidgets() if one.isVisible()).installEventFilter(watch)
    return run()

QApplication.exec = watched
"""
_EMPTY = "app = QApplication([]); window = QMainWindow(); window.resize(1280, 800); window.show(); app.exec()"
_APP = "from advisor.cli import main; main()"


def _seconds(code: str, home: Path) -> float:
    start = time.perf_counter()
    command, env = [sys.executable, "-c", _WATCH + code], os.environ | {"GPU_ADVISOR_HOME": str(home)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as child:
        assert child.stdout and child.stdout.readline() == "painted\n"
        return time.perf_counter() - start


def main() -> None:
    compileall.compile_dir(_ROOT / "advisor", quiet=1)  # as an install does
    with tempfile.TemporaryDirectory() as folder:
        new, used = Path(folder, "new"), Path(folder, "used")
        used.mkdir()
        copy(_ROOT / "tests" / "samples" / "window_format_1.json", used / "window.json")
        price = [sys.executable, "-m", "advisor", "prices", "set", "RTX 3090", "$900", "--condition", "used"]
        subprocess.run(price, env=os.environ | {"GPU_ADVISOR_HOME": str(used)}, check=True, capture_output=True)
        starts = {
            "An empty window": (_EMPTY, new),
            "A first start": (_APP, new),
            "With answers and prices": (_APP, used),
        }
        # In turns, so that a busy moment hits all alike; the first round warms the caches.
        rounds = [[_seconds(*start) for start in starts.values()] for _ in range(_RUNS + 1)][1:]
    for at, name in enumerate(starts):
        seconds, ratio = median(one[at] for one in rounds), median(one[at] / one[0] for one in rounds)
        print(f"{name:<26}{seconds * 1000:5.0f} ms  {ratio:.2f} times")


if __name__ == "__main__":
    main()
