"""The `catalog` commands."""

import shutil
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import click

from advisor import api
from advisor.api import Request, current_catalog
from advisor.api.cards import FIGURES, Filters, Value, in_order, value_table
from advisor.catalog.load import Catalog
from advisor.cli import flags
from advisor.cli.layout import print_json, print_lines, print_sheets, wrap, wrapped_table
from advisor.errors import choose
from advisor.present.as_json import card_json, workload_json
from advisor.present.catalog import table
from advisor.present.catalog.card import Dossier, compared, comparison_sheet
from advisor.present.speed_columns import SpeedColumns
from advisor.present.work import described
from advisor.text import listed, uncapitalised

_SHARED = (*flags.WORKLOAD, *flags.PLACE, flags.DOWNLOAD, flags.JSON)
_SPARE = ("per-gb", "per-watt")
_HEADING_WIDTH, _STATUS_WIDTH = 7, 11
_PIPED_SIZE = (200, 24)  # a pipe gets every column


@click.group(short_help="Browse and compare GPUs, with their speeds and prices.")
def catalog() -> None:
    """Browse the GPUs, with their speed on a workload and their prices."""


def _asked(values: Mapping[str, Any], download: bool) -> tuple[Catalog, Request]:
    known = current_catalog()
    return known, api.browsing(flags.read_needs(flags.answers(values), download), known)


@catalog.command("list", short_help="List the GPUs, with their speeds and prices.")
@click.option("--search", default="", metavar="WORDS", help="Search the name, vendor, architecture and segment.")
@flags.text("--vendor", "NAME", "Show one vendor: NVIDIA, AMD, Intel or Apple.")
@flags.text("--max-price", "AMOUNT", "The most to pay for all the cards that the work needs.")
@flags.switch("--new-only", "Use only the prices of new cards.")
@click.option("--pickable", is_flag=True, help="Show only the cards that could be advised as a purchase.")
@click.option("--all", "everything", is_flag=True, help="Include the GPUs that cannot do the work.")
@click.option("--sort", default="value", metavar="KEY", help=f"Sort by name, {', '.join(FIGURES)}.", show_default=True)
@click.option("--reverse", is_flag=True, help="Put the worst first.")
@flags.flags(*_SHARED)
def list_gpus(
    search: str,
    vendor: str | None,
    max_price: str | None,
    pickable: bool,
    everything: bool,
    sort: str,
    reverse: bool,
    download: bool,
    as_json: bool,
    **values: Any,
) -> None:
    """List the GPUs with their speed, prices, speed for the money, speed per watt and lowest rent."""
    known, request = _asked(values | {"budget": max_price}, download)
    vendor = vendor and choose("vendor", "Vendor", vendor, sorted({gpu.vendor for gpu in known.gpus.values()}))
    filters = Filters(search, vendor, request.needs.budget, pickable, everything)
    key = choose("sort", "Sort key", sort, ["name", *FIGURES])
    every = in_order(value_table(known, request.setting), key, reverse=reverse)
    rows = list(filter(filters.passes, every))
    if as_json:
        print_json(table.table_json(known, request, rows))
        return
    speeds = SpeedColumns.of(request, every)
    lines, left_out = _fitted(table.columns(request, speeds), rows, key)
    notes = [speeds.note, *table.table_notes(known, request)]
    if unable := sum(map(filters._replace(everything=True).passes, every)) - len(rows):
        notes.insert(0, f"{unable} more cannot do this work. Add --all to list them.")
    if any(row.holds or row.alarms for row in rows):
        notes.append('Run "catalog show GPU" to see why a card is not advised, or what to check.')
    if left_out:
        titles = listed([uncapitalised(column.title) for column in left_out])
        notes.append(f"To see {titles}, widen the terminal or add --sort {left_out[0].key}.")
    heading = click.style(wrap(f"GPUs for {described(request.setting.workload)}"), bold=True)
    print_lines([heading, *(lines if rows else ["No GPU matches."]), "", *(wrap(note, "- ") for note in notes)])


def _fitted(columns: list[table.Column], rows: Sequence[Value], sort: str) -> tuple[list[str], list[table.Column]]:
    """The table's lines, and the columns that had to go for it to fit the terminal."""
    spare = [column for key in _SPARE for column in columns if column.key == key != sort]
    for count in range(len(spare) + 1):
        lines = _lines([column for column in columns if column not in spare[:count]], rows)
        if max(map(len, lines)) <= shutil.get_terminal_size(_PIPED_SIZE).columns:
            break
    return lines, spare[:count]


def _lines(columns: Sequence[table.Column], rows: Sequence[Value]) -> list[str]:
    """Headings and statuses take several lines, so that they are hardly wider than the figures."""
    cells = []
    for row in rows:
        *figures, status = (column.text(row) for column in columns)
        first, *rest = textwrap.wrap(status, _STATUS_WIDTH) or [""]
        cells += [[*figures, first], *([""] * len(figures) + [line] for line in rest)]
    titles = [textwrap.wrap(column.title, _HEADING_WIDTH, break_long_words=False) for column in columns]
    depth = max(map(len, titles))
    headings = zip(*([""] * (depth - len(title)) + title for title in titles), strict=True)
    return list(wrapped_table([*headings, *cells], right=range(1, len(columns) - 1)))


@catalog.command(short_help="Show all that is known about one GPU.")
@click.argument("gpu")
@click.option("--all", "everything", is_flag=True, help="Show the long tables in full.")
@flags.flags(*_SHARED)
def show(gpu: str, everything: bool, download: bool, as_json: bool, **values: Any) -> None:
    """Show one GPU's specifications, software support, prices, cloud offers, measurements and sources."""
    known, request = _asked(values, download)
    card = known.gpu_names.find(gpu, "gpu")
    dossier = Dossier(known, request, next(row for row in value_table(known, request.setting) if row.gpu == card))
    if as_json:
        print_json(dossier.json())
    else:
        print_lines([click.style(card.name, bold=True)])
        print_sheets(dossier.sheets(everything=everything))


@catalog.command(short_help="Compare two to four GPUs side by side.")
@click.argument("gpus", nargs=-1)
@flags.flags(*_SHARED)
def compare(gpus: tuple[str, ...], download: bool, as_json: bool, **values: Any) -> None:
    """Compare two to four GPUs side by side, with their advertised speed and their speed on this work."""
    known, request = _asked(values, download)
    cards = compared(known, request, [known.gpu_names.find(name, "gpu") for name in gpus])
    if as_json:
        asked = {"currency": request.setting.place.currency, "workload": workload_json(request.setting.workload)}
        print_json(asked | {"notes": list(known.problems), "gpus": [card_json(card, known.sources) for card in cards]})
    else:
        print_sheets([comparison_sheet(known, request, cards)])
