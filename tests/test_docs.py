"""The manual agrees with the product."""

import json
import re
import shlex
from datetime import datetime
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import advisor
from advisor import clock
from advisor.catalog.evidence import bundled_evidence
from advisor.catalog.load import bundled_path
from advisor.inputs.assumptions import usual_assumptions
from advisor.inputs.examples import example_plans
from advisor.inputs.fields import ALLOWANCES
from advisor.inputs.quotes import Quote
from advisor.present.assumptions import EXPLANATIONS
from advisor.present.formats.data import COLUMNS
from advisor.present.names import LINE_NAMES
from advisor.present.wording import default_of
from advisor.text import month_name
from db.builder.pages import pages
from tests.conftest import ROOT
from tests.inputs.manual import commands, current_pages
from tests.reports import pdf_pages, squeezed

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
every_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix())


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def block(name, language):
    return re.search(rf"```{language}\n(.*?)```", page(name), re.DOTALL)[1]


def prose(path):
    return " ".join(path.read_text(encoding="utf-8").split())


def tokens(path):
    return MarkdownIt().enable("table").parse(path.read_text(encoding="utf-8"))


def links(path):
    """The file and the anchor of each link and picture that stays inside the project."""
    for token in (child for parent in tokens(path) for child in parent.children or ()):
        if token.type in ("link_open", "image"):
            address = urlsplit(token.attrs.get("href") or token.attrs["src"])
            if not address.scheme:
                yield (path.parent / unquote(address.path or path.name)).resolve(), unquote(address.fragment)


def anchors(path):
    """As GitHub makes them from the headings."""
    headings = (words for opening, words in pairwise(tokens(path)) if opening.type == "heading_open")
    texts = ("".join(part.content for part in heading.children) for heading in headings)
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def examples(path):
    """The arguments of each `gpu-advisor` command in the page's shell blocks."""
    blocks = (token.content for token in tokens(path) if token.type == "fence" and token.info == "sh")
    lines = (shlex.split(line, comments=True) for text in blocks for line in text.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["gpu-advisor"] and words[1:]]


def test_every_command_and_flag_is_documented():
    for name, command in commands().items():
        assert f"gpu-advisor {name}" in page("command-line.md")
        for flag in (flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")):
            assert f"`{flag}`" in page("command-line.md")


def test_the_generated_tables_are_current():
    for name, text in current_pages().items():
        assert page(name) == text, "run: python -m tests.inputs.manual"


@every_page
def test_the_commands_on_every_page_exist_and_take_their_flags(path):
    known = commands()
    for words in examples(path):
        length = 1 if words[0] in known else 2
        known[" ".join(words[:length])].make_context("gpu-advisor", words[length:])


def test_the_guides_terminal_session_runs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    session = examples(ROOT / "docs" / "guide" / "terminal.md")
    assert session and all(cli(*words, "--json").json["format"] == 1 for words in session)
    assert (tmp_path / "advice.html").exists()


@pytest.mark.parametrize("line", block("command-line.md", "sh").splitlines())
def test_the_examples_run_and_their_json_keys_are_documented(cli, line):
    answer = cli(*shlex.split(line)[1:], "--json").json
    keys = {
        *answer,
        *(
            key
            for part in ("fit", "confidence", "map", "walk_away", "cpu_baseline", "specs", "entry")
            for key in answer.get(part) or ()
        ),
        *(
            key
            for part in ("options", "compared", "serving", "quote_pairs", "gpus", "offers", "history", "measurements")
            for row in answer.get(part, [])
            for key in row
        ),
    }
    assert not {key for key in keys if f"`{key}`" not in page("command-line.md")}


def test_the_example_plan_and_program_run(cli, tmp_path, capsys):
    (tmp_path / "plan.toml").write_text(block("plans.md", "toml"), encoding="utf-8")
    assert cli("recommend", tmp_path / "plan.toml", "--json").json["currency"] == "EUR"
    exec(block("python.md", "python"), {})
    assert "€" in capsys.readouterr().out
    assert all(f"`{name}" in page("python.md") for name in advisor.__all__)


def test_the_sample_report_is_current(cli, tmp_path, monkeypatch):
    sample = pdf_pages(ROOT / "docs" / "sample-report.pdf")[0]
    made_on = datetime.strptime(re.search(r"·(\d+[A-Za-z]+\d{4})·", sample)[1], "%d%B%Y").date()
    monkeypatch.setattr(clock, "today", lambda: made_on)
    *asked, _ = shlex.split(block("reports.md", "sh"))[1:]
    answer = cli(*asked, tmp_path / "sample.pdf", "--json").json
    assert all(squeezed(said) in sample for said in (answer["verdict"], *answer["reasons"])), "see docs/reports.md"


def test_the_columns_and_keys_of_reports_are_documented(cli, tmp_path):
    printed = cli("recommend", "--own", "none", "--report", tmp_path / "r.json", "--json").json
    added = json.loads((tmp_path / "r.json").read_text(encoding="utf-8")).keys() - printed.keys()
    names = {*COLUMNS, *added} - {f"cost_{name}" for name in LINE_NAMES}
    assert not {name for name in names if f"`{name}`" not in page("reports.md")}


def test_the_example_price_list_is_imported(cli, tmp_path):
    (tmp_path / "list.csv").write_text(block("prices.md", "csv"), encoding="utf-8")
    assert cli("prices", "import", tmp_path / "list.csv", "--json").json["added"] == 2


def test_assumptions_and_allowances_are_documented(catalog):
    desk, rack = usual_assumptions(catalog), usual_assumptions(catalog, datacenter=True)
    for name in desk._fields:
        about = EXPLANATIONS[name]
        assert f"| `{name}` | {about.label} | {default_of(name, desk, rack)} | {about.reason} |" in page("costs.md")
    assert all(f"`{name}`" in page("costs.md") for name in LINE_NAMES)
    assert all(f"`{name}`" in page("plans.md") for name in example_plans())
    assert all(f"`{key}`" in page("command-line.md") for key in Quote._fields)
    assert all(f"| `{name}` |" in page("advice.md") for name in ALLOWANCES)


def test_the_generated_pages_are_current():
    for name, text in pages(bundled_path()).items():
        assert page(name) == text, "run: python -m db.builder"


def test_the_readmes_headlines_are_current():
    figures, readme = bundled_evidence().accuracy, prose(ROOT / "README.md")
    card, _, source = (row["as_shown"] for row in figures["speed"]["left_out"] if row["name"] == "all")
    inference, training = (row for row in figures["memory"]["peaks"] if row["target_percent"])
    for row, words in (
        (card, "for a card"),
        (source, "for a tester"),
        (inference, "for inference"),
        (training, "for training"),
        (figures["price"][0], "after three months"),
    ):
        assert f"{row['median_error_percent']:.0f}% {words}" in readme


def test_what_the_limits_say_of_the_catalog_is_current(catalog):
    limits, month = prose(ROOT / "docs" / "limits.md"), month_name(catalog.prices_on)
    assert f"from {month}" in prose(ROOT / "README.md")
    assert f"the newest are from {month}" in limits
    assert f"{len({gpu for gpu, _ in catalog.prices})} of the catalog's {len(catalog.gpus)} GPUs" in limits
    assert f"a price in {len({code[:2] for code, _ in catalog.power_prices})} countries" in limits
    assert f"a rate in {sum(len(code) == 2 for code in catalog.sales_taxes)} countries" in limits


@every_page
def test_links_and_anchors_resolve(path):
    broken = [
        f"{target}#{anchor}"
        for target, anchor in links(path)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_contents_list_every_page():
    contents = ROOT / "docs" / "README.md"
    assert {*PAGES} - {target for target, _ in links(contents)} == {contents, ROOT / "README.md"}
