"""What the advice says of the self-test that it used."""

from collections.abc import Iterator
from dataclasses import replace

from advisor.advice.fitness import Judge
from advisor.advice.ranking import could_keep
from advisor.advice.request import Request
from advisor.catalog.load import Catalog


def selftest_remarks(catalog: Catalog, request: Request) -> Iterator[str]:
    setting, owned = request.setting, request.setting.owned
    if owned is None or (tested := owned.tested) is None:
        return
    untested = replace(request, setting=replace(setting, owned=replace(owned, tested=None)))
    if tested.fault:
        if could_keep(catalog, untested):
            yield "A sound one would do. If yours is overclocked, undo that and test it again before you pay."
        if owned.count > 1:
            yield "To compare keeping only the others, name them and use no self-test."
        return
    fit = Judge(catalog, setting).fit_owned(owned)
    if isinstance(fit, str):
        return
    yours, share = f"your {owned.gpu.short_name}", fit.speed.value / fit.usual_speed
    if tested.run_like(setting.workload):
        how = "measured by" if fit.speed.basis == "measured" else "scaled from"
        text = f"The speed of {yours} is {how} its self-test of {tested.day}: {share:.0%} of the catalog's."
    elif tested.is_slow:
        text = f"By its self-test of {tested.day}, {yours} is counted at {share:.0%} of the catalog's speed."
    else:
        text = f"The catalog's speed stands for {yours} after its self-test of {tested.day}."
    mend = "At the catalog's speed it would do, so look into that before you pay."
    mendable = not could_keep(catalog, request) and could_keep(catalog, untested)
    troubled = tested.troubles or tested.is_slow
    yield " ".join([text, *[tested.verdict] * bool(troubled), *[*tested.troubles, mend] * mendable])
