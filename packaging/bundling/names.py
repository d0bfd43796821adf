"""Names and places that the parts of the build share."""

from pathlib import Path

COMMAND = "gpu-advisor"
TITLE = "GPU Advisor"
LICENCES_FILE = "THIRD-PARTY-LICENCES.txt"
CREDITS_FILE = "DATA-CREDITS.txt"
PACKAGING = Path(__file__).resolve().parent.parent
LINUX_FILES = PACKAGING / "linux"
ROOT = PACKAGING.parent

# A row of one of PyInstaller's tables: its name in the bundle, where it is taken from, and its kind.
Entry = tuple[str, str, str]
