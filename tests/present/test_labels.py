"""What people read has plain, full labels and figures of a readable size, and fits a terminal."""

import re

import pytest

from advisor import Needs, api
from advisor.api.cards import value_table
from advisor.decision.way_map import way_map
from advisor.inputs.assumptions import ABOUT
from advisor.inputs.examples import example_path
from advisor.present import comparisons, explain, plans
from advisor.present.catalog.card import Dossier
from advisor.present.glossary import TERMS
from advisor.present.sheet import Table
from advisor.present.speed_columns import Ratio, speed_cell
from advisor.present.speeds import Scale
from advisor.present.work import PART_NAMES
from tests.helpers import ask

BANNED = re.compile(
    r"(?i:\b(no pick|an? pick|picks|frontier|for a w(att)?|a gib|cost of a million|cost for work|allocator slack"
    r"|context cache|rent/h|as an ask)\b)|\bFor [$€]1,000| ea\."
)
TOO_SMALL = re.compile(r"\b0\.\d+ (images|tokens|sequences)/s|(?<![\d.])0\.00\d|\b0\.00 GiB")
WORK = [
    "",
    "--task infer --model flux.1-dev",
    "--task infer --model stable-diffusion-1.5",
    "--task lora --model sdxl --country DE",
    "--task infer --model llama-3.3-70b",
    "--task qlora --model llama-3.1-8b",
    "--task infer --model whisper",
    "--task infer --model bert-base",
]


@pytest.fixture(autouse=True)
def terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")


def check(text):
    words = re.sub(r"https?://\S+", "", text)
    assert words.strip()
    assert not BANNED.search(" ".join(words.split()))
    assert not TOO_SMALL.search(" ".join(words.split()))
    assert [line for line in words.splitlines() if len(line) > 100] == []


def printed(cli, command):
    outcome = cli(*command.split())
    assert outcome.status == 0, outcome.err
    return outcome.out


def check_tables(sheets):
    tables = [block for sheet in sheets for block in sheet.blocks if isinstance(block, Table)]
    assert tables
    for table in tables:
        assert not {"", "W", "GiB"} & set(table.header)
        check("\n".join(cell[:100] for row in (table.header, *table.rows) for cell in row))


@pytest.mark.parametrize("work", WORK)
def test_the_commands_for_a_workload(cli, work):
    for command in ("catalog list --all", "catalog show 3090", "catalog compare 3090 4090 P40 T4"):
        check(printed(cli, f"{command} {work}"))
    for command in ("memory --gpu T4 --explain", "speed --gpu T4 --explain"):
        check(printed(cli, f"{command} {work.removesuffix(' --country DE')}"))


@pytest.mark.parametrize(
    "command", ["accuracy", "assumptions", "examples", "breakeven --upfront 900 --rent-per-hour 1"]
)
def test_the_other_commands(cli, command):
    check(printed(cli, command))


@pytest.mark.parametrize("command", ["memory", "speed", "catalog list", "catalog show", "selftest", "accuracy"])
def test_the_help(cli, command):
    check(printed(cli, f"{command} --help"))


@pytest.mark.parametrize("example", ["video", "servers-2018"])
def test_the_sheets_beside_the_advice(example):
    advice = api.decide(Needs.from_answers(plans.open_plan(example_path(example)).answers))
    check_tables([*comparisons.sheets(advice), comparisons.how_sure(advice), comparisons.map_sheet(advice)])


def test_the_evidence_and_a_cards_details(catalog):
    advice = ask(task="infer", model="flux.1-dev")
    for option in {option.kind: option for option in advice.options}.values():
        check_tables(explain.of_option(advice, option))
    row = next(row for row in value_table(catalog, advice.request.setting) if row.gpu.id == "rtx-3090")
    check_tables(Dossier(catalog, advice.request, row).sheets())


def test_the_map_says_in_words_what_is_advised_at_each_level_of_use():
    advice = ask(task="qlora", hours_per_week=30)
    found, table = way_map(advice), comparisons.map_sheet(advice).blocks[0]
    for kinds, (_, said) in zip(found.recommended, table.rows, strict=True):
        changes = [at for at in range(len(kinds)) if at == 0 or kinds[at] != kinds[at - 1]]
        starts = [float(start) for start in re.findall(r"at ([\d.]+)", said)]
        assert starts == pytest.approx([found.utilization_percents[at] for at in changes], rel=0.05)
    assert table.rows[found.row][1].startswith("Rent at 1") and "; buy" in table.rows[found.row][1]


def test_names_and_reasons_are_plain():
    reasons = [about.reason for about in ABOUT.values()] + [term.meaning for term in TERMS]
    names = [about.label for about in ABOUT.values()] + [term.name for term in TERMS] + [*PART_NAMES.values()]
    assert not BANNED.search("\n".join(reasons + names))
    assert all(reason.endswith(".") for reason in reasons)


def test_slow_work_is_listed_in_seconds_with_the_fastest_first(cli):
    command = "catalog list --task infer --model flux.1-dev --search 3090 --sort speed"
    rows, listed = cli(*command.split(), "--json").json["gpus"], printed(cli, command)
    seconds = [float(cell) for cell in re.findall(r"RTX 3090(?: Ti)? +24 +(\S+)", listed)]
    assert seconds == sorted(seconds) == pytest.approx([1 / row["speed"]["value"] for row in rows], rel=0.005)
    assert "are in images an hour" in listed


def test_a_column_that_does_not_fit_is_named_and_can_be_had(cli, monkeypatch):
    assert "To see price per GiB, widen the terminal or add --sort per-gb." in printed(cli, "catalog list")
    assert "To see price per GiB" not in printed(cli, "catalog list --sort per-gb")
    monkeypatch.setenv("COLUMNS", "120")
    assert "To see" not in printed(cli, "catalog list")


def test_small_figures_change_their_unit_or_are_rounded():
    fast, slow = Scale("tokens/s", inverted=False), Scale("images/s", inverted=True)
    assert (speed_cell(slow, 0.0247), speed_cell(fast, 0.0247), speed_cell(fast, 0.004)) == ("40.5", "0.02", "<0.01")
    assert Ratio.of("", fast, [0.01, 2, 3]).cell(2) == "2"
    by_the_hour = Ratio.of("", fast, [0.01, 0.02, 3])
    assert (by_the_hour.unit, by_the_hour.cell(0.02)) == ("tokens an hour", "72")
