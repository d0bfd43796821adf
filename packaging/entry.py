"""Where the bundle starts: as the app, or as one of the app's child processes."""

import ctypes
import io
import os
import sys

from advisor.installation import CHILD_FLAG, bundle_folder, outside_environment


def _keep_the_bundle_to_itself() -> None:
    """Qt opens links and reports with this process's environment, so it is mended here and not only in `Child`."""
    if sys.platform == "win32":
        # Children inherit the bootloader's DLL folder, but not an added one. Qt still needs the bundle on PATH.
        os.add_dll_directory(str(bundle_folder()))
        ctypes.windll.kernel32.SetDllDirectoryW(None)
    else:  # the loader has read its variables already
        outside = outside_environment()
        os.environ.clear()
        os.environ.update(outside)


def _run() -> None:
    if sys.argv[1:2] == [CHILD_FLAG]:
        from advisor.machine.own_children import run_own

        run_own(sys.argv[2:])
    else:
        from advisor.cli import main

        main()


def _run_without_streams() -> None:
    """A windowed program on Windows has none, so a failure's last words go into a dialog."""
    sys.stdout, sys.stderr = io.StringIO(), (said := io.StringIO())
    try:
        _run()
    except SystemExit as stop:
        if sys.platform == "win32" and stop.code and said.getvalue():
            error_icon = 0x10
            ctypes.windll.user32.MessageBoxW(None, said.getvalue()[-2000:], "GPU Advisor", error_icon)
        raise


if __name__ == "__main__":
    _keep_the_bundle_to_itself()
    if sys.stderr is None:
        _run_without_streams()
    else:
        _run()
