"""Opens the window, or says why it cannot. Left to itself, Qt would abort."""

import ctypes
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from advisor.gui.interpreter import share_the_interpreter, sparing_the_collector
from advisor.store.error_log import watching_for_crashes

if TYPE_CHECKING:
    from advisor.gui.window import MainWindow

QT_PACKAGES = (
    "libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 fonts-dejavu-core libxkbcommon0 libxkbcommon-x11-0 "
    "libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-render-util0 libxcb-shape0 libxcb-xkb1"
)
_INSTALL = f"On Debian or Ubuntu, install Qt's system libraries with:\n  sudo apt-get install {QT_PACKAGES}\n"
_INSTEAD = "The commands need no window: try `gpu-advisor recommend --help`."


def launch() -> int:
    """Runs the window until it closes, and returns the exit status."""
    has_display = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform not in ("win32", "darwin") and not has_display:
        return _refuse("there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set).")
    try:
        with sparing_the_collector():
            from PySide6 import QtCore, QtWidgets

            from advisor.gui.failures import failures
    except ImportError as error:
        return _refuse(f"Qt cannot be loaded: {error}.", _INSTALL if sys.platform == "linux" else "")

    said: list[str] = []

    def on_message(kind: QtCore.QtMsgType, _context: object, message: str) -> None:
        if kind != QtCore.QtMsgType.QtFatalMsg:
            said.append(message)
            return
        plugins = Path(QtCore.QLibraryInfo.path(QtCore.QLibraryInfo.LibraryPath.PluginsPath))
        os._exit(_refuse(*_diagnose(plugins, said)))  # Qt aborts as soon as this handler returns

    QtCore.qInstallMessageHandler(on_message)
    # The one style that takes a palette on every system. Setting it from Python would slow the start.
    app = QtWidgets.QApplication(["gpu-advisor", "-style", "Fusion"])
    QtCore.qInstallMessageHandler(None)

    app.setApplicationName("gpu-advisor")
    app.setApplicationDisplayName("GPU Advisor")
    app.setDesktopFileName("gpu-advisor")
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would otherwise swallow Ctrl+C

    failures().install()
    with watching_for_crashes():
        try:
            _window = open_window()
        except Exception as error:
            failures().give_up(error)
            return 1
        return app.exec()


def open_window() -> "MainWindow":
    with sparing_the_collector():
        from PySide6.QtCore import QLocale

        from advisor.gui.numerals import adopt_locale
        from advisor.gui.window import MainWindow

        adopt_locale(QLocale.system())
        window = MainWindow()
        window.show()
    share_the_interpreter()
    return window


def _diagnose(plugins: Path, said: list[str]) -> tuple[str, str]:
    """Qt blames libxcb-cursor for every failure, so ask the loader what is really missing."""
    platform = os.environ.get("QT_QPA_PLATFORM") or "xcb"
    if sys.platform == "linux" and platform == "xcb":
        try:
            ctypes.CDLL(str(plugins / "platforms" / "libqxcb.so"))
        except OSError as error:
            return f"a system library is missing: {error}.", _INSTALL
        return f"the display {os.environ.get('DISPLAY', '(unset)')} does not answer.", ""
    return f"Qt could not start. {' '.join(said)}", ""


def _refuse(why: str, advice: str = "") -> int:
    print(f"The window cannot open: {why}\n{advice}{_INSTEAD}", file=sys.stderr, flush=True)
    return 1
