"""What this copy of the app is: its version, and whether it is the bundle."""

import os
import sys
from pathlib import Path

DISTRIBUTION = "gpu-advisor"
CHILD_FLAG = "--child"  # makes the bundle run one of its own modules
_SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_BUNDLE_VARIABLES = ("_PYI_", "LD_LIBRARY_PATH_ORIG", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH")


def is_frozen() -> bool:
    """True in the downloadable bundle, where `sys.executable` is the app and not a Python."""
    return bool(getattr(sys, "frozen", False))


def bundle_folder() -> Path:
    """Where the bundle keeps its libraries and data. Only for a frozen app."""
    return Path(vars(sys)["_MEIPASS"])


def command_line_program() -> Path:
    """Only for a frozen app. On Windows and macOS the window is a second program, which may have no output."""
    program = Path(sys.executable)
    return program if sys.platform == "linux" else program.with_name(DISTRIBUTION + program.suffix)


def outside_environment() -> dict[str, str]:
    """The environment for another program, which must find its own libraries and not the bundle's."""
    environment = dict(os.environ)
    if not is_frozen():
        return environment
    for name in _SEARCH_PATHS:
        entries = environment.get(name, "").split(os.pathsep)
        theirs = [entry for entry in entries if not Path(entry).is_relative_to(bundle_folder())]
        if not theirs:
            del environment[name]
        elif theirs != entries:
            environment[name] = os.pathsep.join(theirs)
    # With its bootloader's notes gone, a child that is the app itself sets itself up afresh.
    return {name: value for name, value in environment.items() if not name.startswith(_BUNDLE_VARIABLES)}


def version() -> str:
    from importlib import metadata  # slow to import, and every child process imports this module

    return metadata.version(DISTRIBUTION)
