"""docs/sources.md: the credit that each source is due."""

from collections.abc import Iterable

from advisor.catalog.records import Source

_HEAD = """# Sources

`python -m db.builder` writes this page from the two `sources.csv` files in `db/`, which also record each source's
version. Figures were taken from these sources and changed in form, as [Catalog data](data.md) describes.

The date is that of a source's newest figure, or the day that it was read if it gives no date. "Facts only" means that
no open licence was found. "Relayed" means that a third party quoted the figures, and the site itself was not opened.

| Source | Date | Licence | Credit |
|---|---|---|---|
"""


def credits_page(sources: Iterable[Source]) -> str:
    def line(source: Source) -> str:
        title = f"[{source.title}]({source.url})" if source.has_address else source.title
        return (
            f"| {title}{' (relayed)' * source.relayed} | {source.dated} | {source.licence} | {source.credit or ''} |\n"
        )

    return _HEAD + "".join(map(line, sources))
