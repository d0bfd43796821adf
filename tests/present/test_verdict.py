"""The short answer: the action, what is paid and any setting, then at most three reasons."""

import re

import pytest

from advisor.inputs.examples import example_plans
from advisor.options.cost import per_month
from advisor.present.messages import say
from advisor.present.names import label
from advisor.present.verdict import answer, verdict
from tests.helpers import ask
from tests.reports import ASKED

CASES = example_plans() | ASKED


def advised(kind, **answers):
    decision = ask(**answers)
    chosen = decision.picks["recommended"]
    assert chosen.kind.startswith(kind)
    return verdict(decision), chosen, per_month(chosen, decision.request)


def amounts(text):
    return [float(found.replace(",", "")) for found in re.findall(r"[$€]([\d,]+(?:\.\d+)?)", text)]


def as_printed(*figures):
    return [pytest.approx(figure, abs=0.5 if figure >= 10 else 0.006) for figure in figures]


def test_keeping_says_what_a_month_costs():
    text, chosen, _ = advised("keep", task="infer", own="RTX 4090", months=24)
    assert re.fullmatch(r"Keep your RTX 4090: about \$[\d.]+ a month to run\.", text)
    assert amounts(text) == as_printed(chosen.cost_lines["electricity"] / 24)


@pytest.mark.parametrize(
    ("answers", "setting", "words"),
    [
        ({"task": "infer", "model": "flux", "own": "RTX 5080"}, "tiled_decode", "tiled decoding"),
        ({"task": "qlora", "own": "RTX 3060 12GB"}, "chunked_loss", "a chunked loss"),
    ],
)
def test_a_setting_that_it_depends_on_is_in_the_verdict(answers, setting, words):
    text, chosen, _ = advised("keep", **answers)
    assert chosen.settings[setting] and re.search(rf"a month to run\. To save memory, run it with .*{words}", text)


def test_buying_says_what_is_paid_today_with_tax():
    text, chosen, _ = advised("buy_new", task="qlora", utilization=80, country="DE", new_only=True, host="have")
    assert re.match(rf"Buy a new {label(chosen)}.*: about €[\d,]+ today\.", text) and "desktop" not in text
    assert amounts(text) == as_printed(chosen.upfront) and chosen.cost_lines["tax"] > 0


def test_buying_says_where_the_card_goes():
    asked = {"task": "qlora", "utilization": 80, "no_cloud": True}
    assert " for your desktop PC: " in advised("buy", **asked)[0]
    assert " and a computer: " in advised("buy", **asked, host="none")[0]


def test_a_sale_comes_first():
    text, chosen, _ = advised("buy", task="qlora", own="GTX 1070", sell_for=100, no_cloud=True)
    assert text.startswith("Sell your GTX 1070 for about $100 and buy ")
    assert amounts(text) == as_printed(100, chosen.upfront - 100) and "today, after the sale" in text


def test_renting_says_what_a_month_and_an_hour_cost():
    text, chosen, _ = advised("rent", task="qlora", hours_per_week=2, country="DE", months=12)
    assert re.match(
        rf"Rent an? {re.escape(label(chosen))}: about €[\d.]+ a month with storage, at €[\d.]+ an hour\.", text
    )
    per_hour = chosen.cost_lines["rent"] / chosen.hours * (1 + chosen.lease.markup_share) * 1.19
    assert amounts(text) == as_printed(chosen.total_cost / 12, per_hour)


def test_a_commitment_says_for_how_long():
    quote = {"gpu": "L40S", "per_month": 500, "term_months": 12}
    text, _, monthly = advised("rent", task="qlora", utilization=100, quotes=[quote], only_quotes=True)
    assert text.startswith("Rent the L40S (your quote): ") and "a month, committed for 12 months." in text
    assert amounts(text) == as_printed(monthly) and monthly >= 500


def test_a_mix_says_both_what_is_paid_today_and_each_month():
    text, chosen, monthly = advised("mix", **example_plans()["team"])
    assert re.match(r"Buy .*, and rent .* at peaks: about \$[\d,]+ today and \$[\d,]+ a month\.", text)
    assert amounts(text) == as_printed(chosen.upfront, monthly)


@pytest.mark.parametrize(("kind", "own"), [("rent", "none"), ("keep", "RTX 4090")])
def test_one_job_says_what_the_job_costs(kind, own):
    text, chosen, _ = advised(kind, task="qlora", work="100M", own=own)
    assert " for the job" in text and "a month" not in text
    assert amounts(text)[:1] == as_printed(chosen.total_cost)


def test_nothing_fits_says_the_smallest_budget_or_that_there_is_none():
    text = verdict(decision := ask(task="qlora", no_cloud=True, budget=20))
    assert text.startswith("Nothing fits a budget of $20") and label(decision.nearest) in text
    assert amounts(text) == [20, decision.smallest_budget]
    assert re.fullmatch(r"Nothing fits: .* at any budget\.", verdict(ask(min_memory=2000)))


@pytest.mark.parametrize("asked", CASES.values(), ids=CASES)
def test_the_answer_is_short_and_nothing_is_lost_or_said_twice(asked):
    said = answer(decision := ask(**asked))
    assert len(said.reasons) <= 3 and len(" ".join([said.verdict, *said.reasons]).split()) <= 80
    assert said.reasons or not decision.picks["recommended"]
    rest = [text for text in {say(finding) for finding in decision.findings} if not said.verdict.startswith(text)]
    assert sorted([*said.reasons, *said.suggestions, *said.notes]) == sorted(rest)
