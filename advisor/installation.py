"""What this copy of the app is: its version, whether it is the bundle, and whose software comes with it."""

import json
import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from importlib import metadata  # slow to import, and every child process imports this module

DISTRIBUTION = "gpu-advisor"
CHILD_FLAG = "--child"  # makes the bundle run one of its own modules
COMPONENTS_FILE = "components.json"  # the build writes it into the bundle
_SEARCH_PATHS = ("PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_BUNDLE_VARIABLES = ("_PYI_", "LD_LIBRARY_PATH_ORIG", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH")
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_HOME_LABELS = ("homepage", "home", "repository", "source", "source code", "documentation")


class Component(NamedTuple):
    name: str
    version: str
    licence: str
    url: str  # empty if its package gives none
    text: str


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
    from importlib import metadata

    return metadata.version(DISTRIBUTION)


def components() -> list[Component]:
    """By name. In the bundle, all that it ships; otherwise, the packages that were installed for the app."""
    if is_frozen():
        listed = json.loads((bundle_folder() / COMPONENTS_FILE).read_text(encoding="utf-8"))
        found = [Component(**fields) for fields in listed]
    else:
        found = [described(distribution) for distribution in _required()]
    return sorted(found, key=lambda component: component.name.casefold())


def _required() -> "list[metadata.Distribution]":
    from importlib import metadata

    found: dict[str, metadata.Distribution] = {}
    waiting = list(metadata.requires(DISTRIBUTION) or ())
    while waiting:
        requirement, _, marker = waiting.pop().partition(";")
        if "extra" in marker:
            continue
        try:
            distribution = metadata.distribution(re.split(r"[^\w.-]", requirement)[0])
        except metadata.PackageNotFoundError:  # it is for another system
            continue
        if distribution.name not in found:
            found[distribution.name] = distribution
            waiting += distribution.requires or ()
    return list(found.values())


def described(distribution: "metadata.Distribution") -> Component:
    text = licence_text(distribution)
    licence = _licence_name(distribution.metadata) or _title(text)
    text = text or f"Its package names the licence ({licence}), and holds no text of it."
    return Component(distribution.name, distribution.version, licence, _home_page(distribution.metadata), text)


def licence_text(distribution: "metadata.Distribution") -> str:
    """Every licence file in the package's metadata, its own before those of what it includes. Empty if it has none."""
    texts = {}
    for file in sorted(distribution.files or (), key=lambda file: (len(file.parts), file)):
        name, path = "/".join(file.parts[1:]), Path(str(file.locate()))
        if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search(name) and path.is_file():
            texts[name.removeprefix("licenses/")] = path.read_text(encoding="utf-8", errors="replace").strip("\n")
    return "\n\n".join(text if len(texts) == 1 else f"[{name}]\n\n{text}" for name, text in texts.items())


def _licence_name(fields: "metadata.PackageMetadata") -> str:
    stated = [*(fields.get_all("License-Expression") or ()), *(fields.get_all("License") or ())]
    # The older field may hold a name, a whole text or nothing.
    names = [name for name in stated if name and "\n" not in name and name != "UNKNOWN"][:1]
    classified = [line.split(" :: ")[-1] for line in fields.get_all("Classifier") or () if line.startswith("License")]
    return " or ".join(names or classified)


def _title(text: str) -> str:
    first = text.strip().partition("\n")[0]
    return first if len(first) < 50 and _LICENCE_FILE.search(first) else "See its text"


def _home_page(fields: "metadata.PackageMetadata") -> str:
    pairs = (str(line).partition(",") for line in fields.get_all("Project-URL") or ())
    links = {label.strip().lower(): address.strip() for label, _, address in pairs}
    named = [links[label] for label in _HOME_LABELS if label in links]
    return str(next(iter([*(fields.get_all("Home-page") or ()), *named, *links.values()]), ""))
