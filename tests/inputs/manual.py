"""The parts of the manual that come from the code. To rewrite them: python -m tests.inputs.manual

Each stands between `<!-- generated: NAME -->` and `<!-- end -->`, and the text around it is left as it is.
"""

import re
from pathlib import Path

import click

from advisor.catalog.load import bundled_catalog
from advisor.cli.commands import cli
from advisor.inputs.assumptions import usual_assumptions
from advisor.inputs.examples import example_plans
from advisor.inputs.fields import WORK, Choice, read_switch
from advisor.inputs.needs import FIELDS
from advisor.present.assumptions import GROUPS
from advisor.present.wording import default_of

DOCS = Path(__file__).parents[2] / "docs"
_PART = re.compile(r"<!-- generated: (.*?) -->\n.*?<!-- end -->\n", re.DOTALL)
_AFTER_COMMANDS = "## Quotes\n"
_WORKLOAD_KEYS = [key for key, row in FIELDS.items() if row.group == WORK]
_REQUEST_KEYS = [key for key in FIELDS if key not in _WORKLOAD_KEYS]


def commands(group=cli):
    """Each that can be run, by its whole name, such as "prices set"."""
    found = {}
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        inner = commands(command) if isinstance(command, click.Group) else {"": command}
        found |= {f"{name} {rest}".strip(): leaf for rest, leaf in inner.items()}
    return found


def _table(header, rows):
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


def _code(names):
    return ", ".join(f"`{name}`" for name in names)


def _flag(row):
    return row.flag or "--" + row.key.replace("_", "-")


def _field_line(row):
    name, either_way = _flag(row), row.parser is read_switch and row.default is None
    meaning = [row.help]
    if isinstance(row.parser, Choice):
        meaning.append(f"It is one of {_code(row.parser.titles)}.")
    if row.unit:
        meaning.append(f"Give it in {row.unit}.")
    return _code([name, f"--no-{name[2:]}"] if either_way else [name]), " ".join(meaning), row.default_text


def _field_table(keys):
    return _table(("Flag", "Meaning", "Default"), (_field_line(FIELDS[key]) for key in keys))


def _is_field(option):
    """The name alone does not tell: `prices set` has a `--currency` of its own."""
    return option.name in FIELDS and FIELDS[option.name].help in option.help


def _shared_flags(keys):
    """The tables that a command takes whole, and any further rows of them."""
    parts = []
    for title, table in (("workload flags", _WORKLOAD_KEYS), ("request flags", _REQUEST_KEYS)):
        link, taken = f"[{title}](#{title.replace(' ', '-')})", [key for key in table if key in keys]
        if taken == table:
            parts.append(f"the {link}")
        elif taken:
            parts.append(f"{_code(_flag(FIELDS[key]) for key in taken)} from the {link}")
    return f" It takes {' and '.join(parts)}." if parts else ""


def _option_line(option):
    flags = _code([*option.opts, *option.secondary_opts])
    value = "" if option.is_flag else f" {option.metavar or option.name.upper()}"
    return flags + value, option.help + (" It can be repeated." if option.multiple else "")


def _command(name, command):
    context = click.Context(command)
    arguments = [one.make_metavar(context) for one in command.params if isinstance(one, click.Argument)]
    options = [one for one in command.params if isinstance(one, click.Option) and "--json" not in one.opts]
    shared = _shared_flags({option.name for option in options if _is_field(option)})
    said = f"`{' '.join(['gpu-advisor', name, *arguments])}`\n\n{' '.join(command.help.split())}{shared}"
    own = [_option_line(option) for option in options if not _is_field(option)]
    return f"{said}\n\n{_table(('Flag', 'Meaning'), own)}" if own else said


def _assumptions():
    desk, rack = (usual_assumptions(bundled_catalog(), datacenter=site) for site in (False, True))
    tables = []
    for title, group in GROUPS.items():
        rows = ((f"`{name}`", one.label, default_of(name, desk, rack), one.reason) for name, one in group.items())
        tables.append(f"### {title}\n\n{_table(('Name', 'Meaning', 'Default', 'Reason'), rows)}")
    return "\n\n".join(tables)


def _filled(text, parts):
    assert sorted(_PART.findall(text)) == sorted(parts), "each generated part needs one place in its page"
    return _PART.sub(lambda match: f"<!-- generated: {match[1]} -->\n\n{parts[match[1]]}\n\n<!-- end -->\n", text)


def _with_a_section_for_each(names, text):
    missing = (name for name in names if name not in _PART.findall(text))
    sections = "".join(f"### {name}\n\n<!-- generated: {name} -->\n<!-- end -->\n\n" for name in missing)
    return text.replace(_AFTER_COMMANDS, sections + _AFTER_COMMANDS)


def current_pages():
    """The text that each page with generated parts should have, by its name in docs/."""
    old = {name: (DOCS / name).read_text(encoding="utf-8") for name in ("command-line.md", "costs.md", "plans.md")}
    of_commands = {name: _command(name, command) for name, command in commands().items()}
    of_fields = {"workload flags": _field_table(_WORKLOAD_KEYS), "request flags": _field_table(_REQUEST_KEYS)}
    examples = _table(("Name", "Title"), ((f"`{name}`", plan["title"]) for name, plan in example_plans().items()))
    command_line = _with_a_section_for_each(of_commands, old["command-line.md"])
    return {
        "command-line.md": _filled(command_line, of_commands | of_fields),
        "costs.md": _filled(old["costs.md"], {"assumptions": _assumptions()}),
        "plans.md": _filled(old["plans.md"], {"examples": examples}),
    }


if __name__ == "__main__":
    for page, current in current_pages().items():
        (DOCS / page).write_text(current, encoding="utf-8")
