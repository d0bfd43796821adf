"""What must hold of the whole cost, for any request."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from advisor.decision.way_map import map_kind, way_map
from advisor.options.cost import cost_by
from advisor.present.as_json import advice_json
from advisor.present.names import LINE_NAMES
from tests.decision.test_properties import BUDGETS, REQUESTS, WORKLOADS
from tests.helpers import ask, option, picks
from tests.options.asking import ranked

ASSUMED = st.fixed_dictionaries(
    {},
    optional={
        "discount_percent_per_year": st.floats(0, 30),
        "overhead_percent": st.floats(0, 80),
        "value_loss_percent_per_year": st.sampled_from([0, 10, 50, 100]),
        "egress_gb_per_month": st.floats(0, 5000),
        "rental_idle_percent": st.floats(0, 200),
    },
)
SITES = st.sampled_from([{}, {"site": "datacenter"}, {"country": "DE"}, {"site": "datacenter", "providers": "gcp"}])
TEAMS = st.fixed_dictionaries(
    {
        "task": st.sampled_from(["qlora", "lora", "infer"]),
        "jobs": st.integers(1, 5),
        "peak": st.integers(6, 20),
        "peak_percent": st.floats(1, 100),
        "utilization": st.floats(1, 100),
    }
)
SERVICES = st.fixed_dictionaries(
    {
        "task": st.just("infer"),
        "model": st.just("yolov8s"),
        "streams": st.integers(1, 200),
        "peak": st.integers(201, 2000),
        "peak_percent": st.floats(1, 100),
    }
)
quickly = settings(max_examples=30, phases=[Phase.generate])


@quickly
@given(WORKLOADS | TEAMS, SITES, ASSUMED, st.floats(5, 100))
def test_own_and_rent_cost_the_same_at_the_reported_break_even(workload, site, assume, percent):
    wish = {**workload, **site, "assume": assume, "utilization": percent}
    decision = ranked(**wish)
    if not (even := decision.breakeven):
        return

    def totals(**changes):
        there = {o.id: o.total_cost for o in ranked(**wish | changes).costed}
        return there[even.purchase.id], there[even.rental.id]

    assert (even.months is not None and even.months <= 36) == (even.purchase.total_cost <= even.rental.total_cost)
    if even.months:
        own, rent = (cost_by(o, decision.request, even.months) for o in (even.purchase, even.rental))
        assert own == pytest.approx(rent, rel=1e-6)
        if 1 <= even.months <= 240 and not even.rental.term_months:
            assert totals(months=even.months) == pytest.approx((own, rent))
    if (even.utilization_percent or 0) > 0.01:
        own, rent = totals(utilization=even.utilization_percent)
        assert own == pytest.approx(rent, rel=1e-6)


@quickly
@given(TEAMS | SERVICES, SITES, ASSUMED)
def test_a_mix_is_never_dearer_than_the_better_of_its_parts(load, site, assume):
    wish = {**load, **site, "assume": assume}
    decision = ranked(**wish)
    owned = ranked(**wish | {"no_cloud": True, "providers": ()}).options
    for mix in (o for o in decision.options if o.kind == "mix"):
        alike = (mix.gpu, mix.placement.gpus, mix.system, mix.hardware.used)
        parts = [o for o in owned if (o.gpu, o.placement.gpus, o.system, o.hardware.used) == alike]
        parts.append(option(decision, mix.peak_rental.id))
        assert len(parts) == 2
        assert mix.total_cost < min(part.total_cost for part in parts)
    pure = [o.total_cost for o in decision.options if o.pickable and o.kind != "mix"]
    assert not pure or decision.picks["cheapest"].total_cost <= min(pure)
    assert len({o.id for o in decision.options}) == len(decision.options)


@quickly
@given(REQUESTS | TEAMS, ASSUMED)
def test_with_no_uncertainty_the_confidence_is_0_or_100(answers, assume):
    if sure := ask(**answers, assume=assume | {"uncertainty_percent": 0}).confidence:
        first, second, cheaper, better = sure.duel
        assert cheaper == 100 * (first.total_cost <= second.total_cost)
        assert better == 100 * (first.cost_per_work <= second.cost_per_work * (1 + 1e-9))
        assert not sure.swings
        assert not sure.too_close


def test_the_confidence_is_seeded_and_near_even_at_the_break_even():
    wish = {"task": "qlora", "model": "llama-3.1-8b", "quotes": ["gpu=3090; price=1500", "gpu=3090; per_hour=0.4"]}
    wish |= {"only_quotes": True, "assume": {"selling_loss_percent": 100}}
    level = ranked(**wish).breakeven.utilization_percent
    shares = [ask(**wish, utilization=level * factor).confidence.duel.cheaper_percent for factor in (1 / 1.5, 1, 1.5)]
    assert shares == pytest.approx([10, 50, 90], abs=3)  # the usage's range holds 8 cases of 10
    at_level = ask(**wish, utilization=level)
    assert advice_json(at_level) == advice_json(ask(**wish, utilization=level))
    assert at_level.sureness.level == "toss-up"
    usage = at_level.confidence.swings[0]
    assert (usage.name, usage.turns) == ("usage", True)
    more = ranked(**wish, utilization=level * 1.5).breakeven
    assert usage.saving_at_high == pytest.approx(more.rental.total_cost - more.purchase.total_cost)


@quickly
@given(WORKLOADS | TEAMS, st.floats(1, 100), SITES, ASSUMED, st.none() | BUDGETS, st.integers(0, 8), st.integers(0, 14))
def test_a_cell_of_the_map_is_the_advice_for_that_usage_and_horizon(
    workload, percent, site, assume, budget, row, column
):
    wish = {**workload, **site, "assume": assume, "budget": budget}
    wish.pop("utilization", None)
    if not (found := way_map(ranked(**wish, utilization=percent))):
        return
    for y, x in ((found.row, found.column), (row, column)):
        there = ranked(**wish, utilization=found.utilization_percents[x], months=found.months[y]).picks
        for role in ("recommended", "cheapest", "best_value"):
            assert getattr(found, role)[y][x] == (there[role] and map_kind(there[role]))


@quickly
@given(REQUESTS | TEAMS | SERVICES, ASSUMED, st.none() | BUDGETS)
def test_the_lines_and_the_curve_come_to_the_total(answers, assume, budget):
    decision = ranked(**answers, assume=assume, budget=budget)
    for pick in picks(decision):
        assert sum(pick.cost_lines.get(line, 0) for line in LINE_NAMES) == pytest.approx(pick.total_cost)
        assert cost_by(pick, decision.request, decision.request.usage.months) == pytest.approx(pick.total_cost)
        assert budget is None or pick.upfront + pick.cost_lines.get("peak_rent", 0) <= budget
