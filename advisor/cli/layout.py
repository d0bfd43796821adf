"""How the commands print: JSON, or text laid out for a terminal."""

import json
import shutil
import textwrap
from collections.abc import Collection, Iterable, Iterator, Sequence

import click

from advisor.report.as_json import FORMAT, Json


def print_json(body: Json) -> None:
    click.echo(json.dumps({"format": FORMAT, **body}, allow_nan=False))


def print_lines(lines: Iterable[str]) -> None:
    click.echo("\n".join(lines))


def wrap(text: str, lead: str = "") -> str:
    width = max(min(shutil.get_terminal_size().columns, 110), 60)
    return textwrap.fill(text, width, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False)


def table(rows: Sequence[Sequence[str]], right: Collection[int] = ()) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.rjust(widths[i]) if i in right else cell.ljust(widths[i]) for i, cell in enumerate(row))
        yield "  " + "  ".join(cells).rstrip()


def section(title: str, lines: Iterable[str]) -> list[str]:
    body = list(lines)
    return ["", click.style(title, bold=True), *body] if body else []
