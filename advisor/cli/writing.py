"""Writes the files that a command was asked for."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import click

from advisor.errors import CannotWrite, InputError


class Job(NamedTuple):
    path: Path
    write: Callable[[], object]  # any text that it gives is a warning about the file


@contextmanager
def written_first(jobs: Sequence[Job]) -> Iterator[None]:
    """The files come before the printing, as the terminal may have gone. One that fails costs nothing else."""
    said, status = [], 0
    for path, write in jobs:
        try:
            warning = write()
            said += [f"Wrote {path}", *([warning] if warning and isinstance(warning, str) else [])]
        except (CannotWrite, InputError) as error:
            said.append(f"Error: {error}")
            status = max(status, 2 if isinstance(error, InputError) else 1)
    try:
        yield
    finally:
        tell("".join(f"{line}\n" for line in said))
    if status:
        sys.exit(status)


def tell(text: str) -> None:
    with suppress(OSError):  # a dropped connection must not lose the result
        click.echo(text, err=True, nl=False)
