"""The command line. It shows what `advisor.api` returns and computes nothing."""

import io
import sys

from advisor.errors import MEANT_FOR_PEOPLE, InputError


def main() -> None:
    """Exits 0 on an answer, 2 on bad input and 1 on any other failure, never with a traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # not every terminal has € and ×
    try:
        _run()
    except MEANT_FOR_PEOPLE as error:
        _complain(str(error))
        sys.exit(2 if isinstance(error, InputError) else 1)
    except Exception as error:
        _complain(f"{type(error).__name__}: {error}")
        sys.exit(1)


def _run() -> None:
    """The window does not wait for the commands to load."""
    if not sys.argv[1:]:
        from advisor.gui.launch import launch

        sys.exit(launch())
    from advisor.cli.commands import cli

    cli(prog_name="gpu-advisor")


def _complain(message: str) -> None:
    import click

    click.echo(f"Error: {message}", err=True)
