"""The `shortlist` command."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

from advisor.api.shortlist import compare, read_listings
from advisor.cli import flags
from advisor.cli.layout import block_lines, print_json, print_lines, wrap
from advisor.cli.writing import Job, written_first
from advisor.errors import InputError
from advisor.files import MAX_FILE_BYTES, decoded, read_text_file
from advisor.inputs.fields import read_list
from advisor.present import plans
from advisor.present.sheet import Block, Bullets, Heading
from advisor.present.shortlist import added_notes, comparison, comparison_blocks, shortlist_json


@click.command()
@click.argument("path", required=False, type=flags.PATH, metavar="[FILE|-]")
@click.option("--plan", "plan_path", type=flags.PATH, metavar="PLAN.toml", help="Start from its answers and quotes.")
@flags.flags(*flags.WORKLOAD, *flags.SITUATION, flags.DOWNLOAD, flags.JSON)
@click.option("--save", type=flags.PATH, metavar="PLAN.toml", help="Save the answers as a plan, with the listings.")
def shortlist(
    path: Path | None, plan_path: Path | None, save: Path | None, as_json: bool, download: bool, **values: Any
) -> None:
    """Compare listings for your work. FILE has their titles and prices, and - reads standard input."""
    plan = plans.open_plan(plan_path) if plan_path else None
    answers = flags.over_plan(plan, flags.answers(values), save)
    if save:
        plans.check_plan_target(save)
    # Before the listings are added, there may be no quote for only_quotes to mean.
    pasted = read_listings(flags.read_needs(answers | {"only_quotes": False}, download), _text(path) if path else "")
    unread = [f"Line {one.line}: {one.why}" for one in pasted.unread]
    had = read_list("quotes", answers.get("quotes") or ())
    if not (had or pasted.found):
        hint = 'Give a file with a title and a price on each line, such as "EVGA RTX 3090 24GB $950".'
        raise InputError("listings", "\n".join(["There is no listing to compare.", *(unread[:10] or [hint])]))
    found = compare(flags.read_needs(answers | {"quotes": [*had, *(one.quote for one in pasted.found)]}, False))
    with written_first([Job(save, partial(plans.save_plan, found.advice, save))] if save else []):
        if as_json:
            print_json(shortlist_json(found, pasted))
            return
        shown = comparison(found)
        left_out: list[Block] = [Heading("Not read, and so not compared"), Bullets(unread)] if unread else []
        first, *rest = comparison_blocks(shown)
        blocks = [first, *left_out, *rest, *added_notes(pasted, len(had))]
        print_lines([click.style(wrap(shown.headline), bold=True), *block_lines(blocks)])


def _text(path: Path) -> str:
    if str(path) != "-":
        return read_text_file(path, "listings", "File")
    data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES or not (found := decoded(data)):
        raise InputError("listings", "Standard input is not text of at most 1 MiB.")
    return found[0]
