"""The man page, from the commands' own help."""

import click

from advisor.catalog.load import bundled_catalog
from advisor.cli.commands import cli
from advisor.installation import version
from bundling.names import COMMAND, TITLE


def _escaped(text: str) -> str:
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq")


def manual_page() -> str:
    context, name = click.Context(cli), _escaped(COMMAND)[2:]
    lines = [f'.TH {name.upper()} 1 {bundled_catalog().prices_on} "{TITLE} {version()}"']
    lines += [".SH NAME", f"{name} \\- keep your GPU, buy one, or rent"]
    lines += [".SH SYNOPSIS", f".B {name}", "[\\fICOMMAND\\fR] [\\fIOPTIONS\\fR]"]
    lines += [".SH DESCRIPTION", _escaped(cli.help or ""), _escaped("A command lists its own options with --help.")]
    lines.append(".SH COMMANDS")
    for word in cli.list_commands(context):
        if command := cli.get_command(context, word):
            lines += [".TP", f".B {word}", _escaped(command.get_short_help_str(200))]
    lines += [".SH ENVIRONMENT", ".TP", ".B GPU_ADVISOR_HOME"]
    lines.append(_escaped(f"The folder for your prices and results, in place of ~/.local/share/{COMMAND}."))
    lines += ['.SH "EXIT STATUS"', "0 on an answer, 2 on bad input, and 1 on any other failure."]
    return "\n".join(lines) + "\n"
