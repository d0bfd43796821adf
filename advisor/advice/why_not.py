"""Why a given GPU is not the recommendation."""

from collections.abc import Iterator

from advisor.advice.records import KIND_NAMES, PICK_NAMES, Advice, Option
from advisor.text import figure


def why_not(advice: Advice, gpu_name: str) -> list[tuple[str, str]]:
    """For each way to get this GPU, a heading and the explanation."""
    return [row for kind in KIND_NAMES for row in _explain(advice, gpu_name, kind)]


def _explain(advice: Advice, gpu_name: str, kind: str) -> Iterator[tuple[str, str]]:
    name = KIND_NAMES[kind]
    options = [option for option in advice.options if option.gpu == gpu_name and option.kind == kind]
    excluded = [e for e in advice.excluded if e.gpu == gpu_name and e.kind == kind]
    for count in sorted({option.count for option in options} | {e.count for e in excluded}):
        # Both lists come best first, and of many providers the best speaks for the rest.
        option = next((option for option in options if option.count == count), None)
        exclusion = next((e for e in excluded if e.count == count), None)
        if exclusion and not (option and option.pickable):
            yield f"{name}: {exclusion.label}", exclusion.reason
        if option:
            yield f"{name}: {option.label}", _standing(advice, option)
        if option or not (exclusion and exclusion.reason.startswith(("Too little memory", "Too slow"))):
            return  # more of them would not help
    if kind == "rent" and not options and not excluded:
        yield name, "No provider in the catalog offers it."


def _standing(advice: Advice, option: Option) -> str:
    """Where an option that could work stands against the picks."""
    if roles := [PICK_NAMES[role].lower() for role, pick in advice.picks.items() if pick is option]:
        return f"It is a pick: {', '.join(roles)}."
    best = advice.picks["best_value"]
    if not option.pickable or best is None:
        return f"It could work, but is no pick. {option.why_held}"
    money = advice.request.money
    text = f"It would work: {figure(option.speed.value)} {option.speed.unit} for {money(option.total_cost)} in all."
    if not best.cost_per_work:
        return text
    ratio = figure(option.cost_per_work / best.cost_per_work)
    return f"{text} For the same work that is {ratio} times the best value's cost."
