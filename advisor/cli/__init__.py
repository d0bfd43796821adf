"""The command line. It shows what `advisor.api` returns and computes nothing."""

import io
import sys

import click

from advisor.cli.commands import cli
from advisor.errors import CannotFetch, CannotStore, CannotTest, CannotWrite, InputError


def main() -> None:
    """Exits 0 on an answer, 2 on bad input and 1 on any other failure, never with a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # not every terminal has € and ×
    try:
        cli(prog_name="gpu-advisor")
    except (InputError, CannotFetch, CannotStore, CannotTest, CannotWrite) as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
    except Exception as error:
        click.echo(f"Error: {type(error).__name__}: {error}", err=True)
        sys.exit(1)
