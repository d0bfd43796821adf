"""A cash flow adds up to the option's total, whatever is asked."""

import random

import pytest

from advisor.inputs.examples import example_plans
from advisor.options.cash_flow import cash_flow
from advisor.options.cost import paid_today, per_month, resale_estimate
from tests.decision.requests import realistic
from tests.helpers import ask


def awkward(seed):
    """With what a sum by years could miss: discounting, an overhead, a sale and part of a year."""
    draw = random.Random(seed)
    asked = [*realistic(14, seed), *(example_plans()[name] for name in ("team", "lab", "providers", "servers-2018"))]
    for answers in asked:
        assume = {"discount_percent_per_year": draw.choice([0, 3, 12]), "overhead_percent": draw.choice([0, 0, 30])}
        sale = {"own": "RTX 3090", "sell_for": draw.choice([150, 900, 5000])} if draw.random() < 0.5 else {}
        yield answers | sale | {"months": draw.choice([1, 7, 12, 18.5, 30, 36, 61, 120]), "assume": assume}


def test_the_parts_add_up_to_the_total():
    seen = set()
    for answers in awkward(seed=19):
        advice = ask(**answers)
        request = advice.request
        for option in advice.costed:
            flow = cash_flow(option, request, 5)
            parts = [flow.today, *(period.paid for period in flow.periods), *flow[2:]]
            assert sum(parts) == pytest.approx(option.total_cost, abs=1e-6), (answers, option.id)
            assert flow.today == paid_today(option, request) and flow.resale <= 0 <= flow.own_gpu
            assert len(flow.periods) <= 5 and flow.periods[-1].end_month == request.usage.months
            if (monthly := per_month(option, request)) is not None:
                paid = [monthly * (period.end_month - period.start_month) for period in flow.periods]
                assert [period.paid for period in flow.periods] == pytest.approx(paid)
            if (sold := resale_estimate(option, request, advice.catalog.resale)) and option.replaces_own:
                assert flow.resale == pytest.approx(-sold.value, abs=1e-6)
            seen |= {option.kind, request.usage.per, *(name for name in flow._fields if getattr(flow, name))}
            seen |= {"commitment"} if option.term_months else set()
    assert seen >= {"keep", "buy_new", "rent", "mix", "commitment", "once", "overhead", "own_gpu", "discount"}
