"""The pages of the manual that are made from the catalog."""

from pathlib import Path

from advisor.catalog.evidence import load_evidence
from advisor.catalog.load import load_catalog
from advisor.present.accuracy import accuracy_sheet
from advisor.present.markdown import as_markdown
from advisor.present.sheet import Picture
from db.builder.credits import credits_page

_PREFACE = (
    "`python -m db.builder` writes this page, and `gpu-advisor accuracy` prints the same figures. "
    "[Estimates](estimates.md) explains the methods, and [Catalog data](data.md#when-a-figure-worsens) says what "
    "happens when a figure worsens."
)


def pages(catalog: Path) -> dict[str, str]:
    """Each file's text, by its name in docs/."""
    sheet = accuracy_sheet(load_evidence(catalog))
    return {
        "sources.md": credits_page(load_catalog(catalog).sources.values()),
        "accuracy.md": as_markdown(sheet, "accuracy.svg", _PREFACE),
        "accuracy.svg": next(block.svg for block in sheet.blocks if isinstance(block, Picture)),
    }
