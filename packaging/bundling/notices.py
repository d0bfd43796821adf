"""Writes the licences and the data credits that travel with the bundle."""

import json
from collections.abc import Iterable
from pathlib import Path

from advisor.catalog.load import bundled_catalog
from advisor.catalog.records import Source
from advisor.components import COMPONENTS_FILE, Component
from bundling.licences import shipped_components
from bundling.names import CREDITS_FILE, LICENCES_FILE, TITLE, Entry

_RULE = "=" * 78


def write(folder: Path, shipped: Iterable[Entry]) -> list[Entry]:
    components = shipped_components(shipped)
    texts = {
        COMPONENTS_FILE: json.dumps([component._asdict() for component in components], indent=1),
        LICENCES_FILE: licences_text(components),
        CREDITS_FILE: credits_text(bundled_catalog().sources.values()),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [(name, str(folder / name), "DATA") for name in texts]


def licences_text(components: list[Component]) -> str:
    titles = [f"{component.name} {component.version}".strip() + f": {component.licence}" for component in components]
    parts = [f"{TITLE} comes with this software by others. Each licence follows in full.", "\n".join(titles)]
    parts += [f"{_RULE}\n{title}\n{c.url}\n{_RULE}\n\n{c.text}" for title, c in zip(titles, components, strict=True)]
    return "\n\n".join(parts) + "\n"


def credits_text(sources: Iterable[Source]) -> str:
    def credit(source: Source) -> str:
        lines = (source.has_address and source.url, f"{source.dated}; {source.licence}", source.credit)
        return "\n  ".join([source.title + " (relayed)" * source.relayed, *(line for line in lines if line)])

    head = (
        f"The figures in {TITLE}'s catalog were taken from these sources, and changed in form.\n"
        '"Facts only" means that no open licence was found. "Relayed" figures were quoted by a third party.'
    )
    return "\n\n".join([head, *map(credit, sources)]) + "\n"
