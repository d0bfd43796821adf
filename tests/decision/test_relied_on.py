"""The assumptions that a report lists, against asking the whole question again."""

import pytest

from advisor.decision.relied_on import assumptions_relied_on
from advisor.inputs.assumptions import ABOUT
from advisor.inputs.examples import example_plans
from tests.helpers import ask
from tests.reports import STUDENT

QUOTED = {
    "task": "infer", "model": "qwen3-14b", "hours_per_week": 60, "own": "RTX 3090", "sell": True, "only_quotes": True,
    "quotes": [{"gpu": "RTX 4090", "price": 1500, "condition": "used"}, {"gpu": "L4", "per_hour": 0.3, "spot": True}],
}  # fmt: skip


def best(advice):
    return [option for option in advice.best.values() if option]


def relied_on(**asked):
    advice = ask(**asked)
    return assumptions_relied_on(advice, best(advice))


def outcome(advice):
    return [(option.id, option.total_cost) for option in best(advice)], advice.sureness[:3]


@pytest.mark.parametrize("asked", [QUOTED, example_plans()["servers-2018"]], ids=["quoted", "servers"])
def test_one_that_is_left_out_changes_nothing(asked):
    advice = ask(**asked)
    left_out = ABOUT.keys() - assumptions_relied_on(advice, best(advice))
    assert len(left_out) > len(ABOUT) / 2
    for name in sorted(left_out):
        for factor in (0.5, 2):
            value = min(
                max(getattr(advice.request.setting.assumptions, name) * factor, ABOUT[name].low), ABOUT[name].high
            )
            again = ask(**asked | {"assume": asked.get("assume", {}) | {name: value}})
            assert outcome(again) == outcome(advice), name


def test_they_follow_what_was_asked():
    at_a_desk = relied_on(task="qlora", no_cloud=True)
    assert {"value_loss_percent_per_year", "host_w"} <= at_a_desk and not at_a_desk & {"pue", "rental_setup_hours"}
    in_a_rack = relied_on(task="qlora", site="datacenter")
    assert {"pue", "hosting_usd_per_kw_month", "rental_setup_hours"} <= in_a_rack and "host_w" not in in_a_rack
    assert "unified_memory_percent" in relied_on(task="infer", own="M2 Pro 16GB") - at_a_desk
    # The best rental is costed at its match's price, so this moves only the runners-up.
    assert "marketplace_markup_percent" in relied_on(**STUDENT)
    assert relied_on(min_memory=2000) == set()
