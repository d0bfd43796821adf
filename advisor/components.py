"""Whose software comes with the app, and under what licence."""

import json
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from advisor.installation import DISTRIBUTION, bundle_folder, is_frozen

COMPONENTS_FILE = "components.json"  # the build writes it into the bundle
_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_HOME_LABELS = ("homepage", "home", "repository", "source", "source code", "documentation")


class Component(NamedTuple):
    name: str
    version: str
    licence: str
    url: str  # empty if its package gives none
    text: str


def components() -> list[Component]:
    """By name. In the bundle, all that it ships; otherwise, the packages that were installed for the app."""
    if is_frozen():
        listed = json.loads((bundle_folder() / COMPONENTS_FILE).read_text(encoding="utf-8"))
        found = [Component(**fields) for fields in listed]
    else:
        found = [described(distribution) for distribution in _required()]
    return sorted(found, key=lambda component: component.name.casefold())


def _required() -> list[metadata.Distribution]:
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


def described(distribution: metadata.Distribution) -> Component:
    text = licence_text(distribution)
    licence = _licence_name(distribution.metadata) or _title(text)
    text = text or f"Its package names the licence ({licence}), and holds no text of it."
    return Component(distribution.name, distribution.version, licence, _home_page(distribution.metadata), text)


def licence_text(distribution: metadata.Distribution) -> str:
    """Every licence file in the package's metadata, its own before those of what it includes. Empty if it has none."""
    texts = {}
    for file in sorted(distribution.files or (), key=lambda file: (len(file.parts), file)):
        name, path = "/".join(file.parts[1:]), Path(str(file.locate()))
        if file.parts[0].endswith(".dist-info") and _LICENCE_FILE.search(name) and path.is_file():
            texts[name.removeprefix("licenses/")] = path.read_text(encoding="utf-8", errors="replace").strip("\n")
    return "\n\n".join(text if len(texts) == 1 else f"[{name}]\n\n{text}" for name, text in texts.items())


def _licence_name(fields: metadata.PackageMetadata) -> str:
    stated = [*(fields.get_all("License-Expression") or ()), *(fields.get_all("License") or ())]
    # The older field may hold a name, a whole text or nothing.
    names = [name for name in stated if name and "\n" not in name and name != "UNKNOWN"][:1]
    classified = [line.split(" :: ")[-1] for line in fields.get_all("Classifier") or () if line.startswith("License")]
    return " or ".join(names or classified)


def _title(text: str) -> str:
    first = text.strip().partition("\n")[0]
    return first if len(first) < 50 and _LICENCE_FILE.search(first) else "See its text"


def _home_page(fields: metadata.PackageMetadata) -> str:
    pairs = (str(line).partition(",") for line in fields.get_all("Project-URL") or ())
    links = {label.strip().lower(): address.strip() for label, _, address in pairs}
    named = [links[label] for label in _HOME_LABELS if label in links]
    return str(next(iter([*(fields.get_all("Home-page") or ()), *named, *links.values()]), ""))
