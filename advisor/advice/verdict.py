"""The advice in words."""

import math
from collections.abc import Iterator

from advisor.advice.ranking import Ranking
from advisor.advice.records import BreakEven, Option
from advisor.advice.request import HOURS_PER_WEEK, Request
from advisor.text import duration, figure, plural, sentence

_NOTABLY_FASTER = 1.2
_SAME_VALUE = 1.1
_FORESEEABLE_MONTHS = 120


def _named(option: Option) -> str:
    """Such as "a second-hand RTX 3090" or "2 × H100 SXM5 80 GB at Lambda"."""
    condition = {"buy_new": "new ", "buy_used": "second-hand "}.get(option.kind, "")
    if option.kind == "keep":
        return f"your {option.label}"
    lines = option.cost_lines
    extra = " and a computer" if "host" in lines else " and a power supply" if "power_supply" in lines else ""
    if option.count > 1:
        return option.label.replace("× ", f"× {condition}") + extra
    vowel_sound = not condition and option.label.startswith(("RTX", "RX", "A", "H", "L"))
    return f"{'an' if vowel_sound else 'a'} {condition}{option.label}{extra}"


def doing(option: Option) -> str:
    verb = {"keep": "keeping", "rent": "renting"}.get(option.kind, "buying")
    return f"{verb} {_named(option)}"


def _pace(option: Option) -> str:
    if option.speed.unit == "images/s" and option.speed.value < 0.5:
        return f"an image in about {figure(1 / option.speed.value, 2)} seconds"
    return f"about {figure(option.speed.value, 2)} {option.speed.unit}"


def verdict(request: Request, ranking: Ranking) -> str:
    option, usage, money = ranking.picks["recommended"], request.usage, request.money
    if option is None:
        nearest = ranking.nearest_over_budget
        if nearest is None:
            tried = "with renting ruled out, no card" if request.needs.no_cloud else "no card or rental"
            return f"Nothing fits: {tried} in the catalog meets these needs, at any budget."
        return (
            f"Nothing fits a budget of {money(request.needs.budget or 0)}: the smallest that would do is "
            f"{money(smallest_budget(ranking) or 0)}, for {doing(nearest)}."
        )
    if option.kind == "keep":
        action = f"Keep {_named(option)}"
    elif option.price and option.kind == "rent":
        per_hour = option.price.value * (1 + (request.setting.place.tax_percent or 0) / 100)
        action = f"Rent {_named(option)} for {money(per_hour, rate=True)} an hour"
        action += " with tax" if "tax" in option.cost_lines else ""
    else:
        action = f"Buy {_named(option)} for about {money(option.upfront)}"
    cost = money(option.total_cost) + {"keep": " in electricity", "rent": " in all"}.get(
        option.kind, " after power and resale"
    )
    if usage.per:
        taken = duration(usage.hours_per_run(option.speed.value))
        if usage.per == "once":
            return f"{action}: the job takes about {taken} and costs {cost}."
        return f"{action}: the work takes about {taken} a {usage.per}, and {usage.horizon} of it costs {cost}."
    if request.setting.workload.memory_only:
        return f"{action}: it has {option.memory_gib:g} GiB, and over {usage.horizon} costs {cost}."
    return f"{action}: it does {_pace(option)}, and over {usage.horizon} costs {cost}."


def smallest_budget(ranking: Ranking) -> float | None:
    """Rounded up, so that asking again with it finds something."""
    nearest = ranking.nearest_over_budget
    return None if ranking.picks["recommended"] or nearest is None else float(math.ceil(nearest.against_budget))


def reasons(request: Request, ranking: Ranking, breakeven: BreakEven | None) -> Iterator[str]:
    recommended = ranking.picks["recommended"]
    if recommended and recommended.kind == "keep":
        yield _upgrade(request, ranking, recommended)
        return
    if recommended is None:
        if held := [o for o in ranking.options if o.kind != "keep" and o is not ranking.rental]:
            option = min(held, key=lambda option: (len(option.holds), option.total_cost))
            cost = request.money(option.against_budget)
            yield f"{sentence(f'{doing(option)} could work for {cost}, but is not advised')} {option.why_held}"
        return
    if breakeven:
        yield _describe_breakeven(request, breakeven)
    alike = [o for o in ranking.options if o.pickable and o.cost_per_work <= _SAME_VALUE * recommended.cost_per_work]
    modest, cheapest = min(alike, key=lambda option: option.total_cost), ranking.picks["cheapest"]
    if modest.total_cost < 0.7 * recommended.total_cost:
        share, cost = modest.speed.value / recommended.speed.value, request.money(modest.total_cost)
        yield sentence(f"{doing(modest)} is as good a value, within our error: {share:.0%} of the speed for {cost}")
    elif cheapest and cheapest.total_cost < 0.9 * recommended.total_cost:
        share = cheapest.speed.value / recommended.speed.value
        saved = request.money(recommended.total_cost - cheapest.total_cost)
        yield f"If {share:.0%} of that speed is enough, {doing(cheapest)} saves {saved}."
    if recommended.kind == "rent" and request.usage.share is not None and request.usage.share < 0.9:
        yield "Rent is billed until you stop the machine, so stop it after each use."


def _upgrade(request: Request, ranking: Ranking, kept: Option) -> str:
    """What money would buy: the best value among faster cards that give nothing up, or else among rentals."""
    mine = kept.candidate.gpu
    faster = [
        option
        for option in ranking.options
        if option.pickable
        and option.speed.value >= _NOTABLY_FASTER * kept.speed.value
        and option.candidate.gpu.vendor in (mine.vendor, "NVIDIA")
        and (mine.unified_memory or option.count * option.memory_gib >= kept.count * kept.memory_gib)
    ]
    if not faster:
        within = "within your budget " if request.needs.budget is not None else ""
        return f"Nothing {within}would be much faster without giving something up."
    option = next((o for o in faster if o.is_purchase), faster[0])
    gain = f"{figure(option.speed.value / kept.speed.value, 2)} times the speed"
    extra = option.total_cost - kept.total_cost
    cost = f"{request.money(abs(extra))} {'more' if extra > 0 else 'less'} in all"
    paid = f" ({request.money(option.upfront)} up front)" if option.is_purchase else ""
    return f"As an upgrade, {doing(option)}{paid} would give {gain} for {cost}."


def why_not_keep(ranking: Ranking) -> Iterator[str]:
    for exclusion in ranking.excluded:
        if exclusion.kind == "keep":
            yield f"Your {exclusion.label} will not do. {exclusion.reason}"
    for option in ranking.options:
        if option.kind == "keep" and option.holds:
            worth_a_try = all(hold.allowance in ("old-software", "unmeasured") for hold in option.holds)
            lead = "has the memory, so try it before you pay" if worth_a_try else "is not advised"
            yield f"Your {option.label} {lead}. {option.why_held}"


def _describe_breakeven(request: Request, breakeven: BreakEven) -> str:
    purchase, rental, money, usage = breakeven.purchase, breakeven.rental, request.money, request.usage
    buying = f"{doing(purchase)} ({money(purchase.total_cost)} in all)"
    over = "" if rental.pickable else ", over your budget"
    renting = f"{doing(rental)} ({money(rental.total_cost)}{over})"
    if usage.per == "once":
        if breakeven.runs is None:
            return sentence(f"{buying} would not pay off, however many such jobs you ran")
        if breakeven.runs <= 1:
            return sentence(f"{buying} costs less than {renting} from the first job")
        return sentence(f"{buying} would pay off after {plural(math.ceil(breakeven.runs), 'such job')}")
    ratio = 1 if usage.share is None else purchase.speed.value / rental.speed.value
    if not 1 / 1.1 < ratio < 1.1:
        buying = f"for the same hours, {buying}"
    if breakeven.months is None:
        parts = [sentence(f"{buying} never becomes cheaper than {renting}")]
    elif breakeven.months > _FORESEEABLE_MONTHS:
        parts = [sentence(f"{buying} would take over ten years to become cheaper than {renting}")]
    else:
        when = f"after {plural(breakeven.months, 'month', 2)}" if breakeven.months >= 1 else "within a month"
        late = "only " if breakeven.months > usage.months else ""
        parts = [sentence(f"{buying} becomes cheaper than {renting} {late}{when}")]
    if level := breakeven.utilization_percent:
        hours = plural(level / 100 * HOURS_PER_WEEK, "hour", 2)
        parts.append(f"Over {usage.horizon} they cost the same at {figure(level, 2)}% utilization ({hours} a week).")
    if ratio >= 1.1:
        parts.append(f"The purchase does {figure(ratio, 2)} times the work in those hours.")
    elif ratio <= 1 / 1.1:
        parts.append(f"The rental does {figure(1 / ratio, 2)} times the work in those hours.")
    return " ".join(parts)
