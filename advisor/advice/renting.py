"""Renting an instance."""

from collections import defaultdict
from collections.abc import Iterator

from advisor.advice.fitness import Fit, Judge
from advisor.advice.records import Candidate, Caution, Exclusion, times
from advisor.advice.request import Setting
from advisor.catalog.load import Catalog
from advisor.catalog.records import Offer
from advisor.estimate.memory import weight_bytes
from advisor.estimate.value import Estimate, source_ids
from advisor.text import month_name


def renting(catalog: Catalog, setting: Setting, judge: Judge) -> Iterator[Candidate | Exclusion]:
    refused = set()
    for offer in _nearest_offers(catalog, setting):
        gpu = catalog.gpus[offer.gpu_id]
        fit = "You ruled out renting." if setting.no_cloud else judge.fit(gpu, offer.gpu_count, gpu.memory_gib)
        if not isinstance(fit, str):
            yield _rental(catalog, setting, offer, fit)
        elif (gpu.id, offer.gpu_count) not in refused:  # the reason is the same at every provider
            refused.add((gpu.id, offer.gpu_count))
            yield Exclusion(gpu.name, offer.gpu_count, "rent", fit, times(offer.gpu_count, gpu))


def _nearest_offers(catalog: Catalog, setting: Setting) -> Iterator[Offer]:
    """Of a shape that is sold in many regions, the one on the user's continent, or else the cheapest."""
    shapes: dict[str, list[Offer]] = defaultdict(list)
    for offer in catalog.offers:
        shapes[_offer_id(offer)].append(offer)
    home = setting.place.country.continent
    for offers in shapes.values():
        yield min(offers, key=lambda offer: (offer.continent != home, offer.usd_per_hour))


def _offer_id(offer: Offer) -> str:
    return f"rent:{offer.gpu_id}:{offer.gpu_count}:{offer.provider}:{offer.tier}:{offer.pricing}"


def _rental(catalog: Catalog, setting: Setting, offer: Offer, fit: Fit) -> Candidate:
    gpu, provider = catalog.gpus[offer.gpu_id], catalog.providers[offer.provider]
    place, assume = setting.place, setting.assumptions
    terms = [word for word in (offer.tier, offer.pricing) if word in ("community", "spot")]
    floats = provider.kind == "marketplace" or offer.pricing == "spot"
    rise = 1.3 if floats or offer.standing in ("older", "stale") else 1.1
    price = Estimate(
        offer.usd_per_hour,
        offer.usd_per_hour * (0.9 if floats else 1),
        offer.usd_per_hour * rise,
        "USD/h",
        "modelled" if offer.standing == "carried" else "quoted",
        source_ids([offer.source_ids]),
        offer.observed_on,
    )
    storage_gb = assume.storage_base_gb + 2 * weight_bytes(setting.workload) / 1e9
    storage_usd = storage_gb * (provider.storage_usd_per_gb_month or assume.storage_usd_per_gb_month)
    return Candidate(
        id=_offer_id(offer),
        kind="rent",
        gpu=gpu,
        count=offer.gpu_count,
        label=f"{times(offer.gpu_count, gpu)} at {provider.name}" + (f" ({', '.join(terms)})" if terms else ""),
        memory_gib=gpu.memory_gib,
        needed_gib=fit.needed_gib,
        split=fit.split,
        speed=fit.speed,
        cautions=(*fit.cautions, *_cautions(setting, offer, provider.kind)),
        price=price.scaled(place.per_usd, f"{place.currency}/h"),
        offer=offer,
        storage_per_month=storage_usd * place.per_usd,
    )


def _cautions(setting: Setting, offer: Offer, provider_kind: str) -> Iterator[Caution]:
    seen = month_name(offer.observed_on)
    if offer.pricing == "spot":
        yield Caution("Spot: it can be taken away at any time, and lost work is not in the cost.", "spot")
    if offer.tier == "community":
        yield Caution("Community: it is someone else's own machine, so keep private data off it.", "community")
    elif provider_kind == "marketplace":
        yield Caution("A marketplace's lowest data-centre listing: the next one may cost more.")
    if offer.in_stock_share is not None and offer.in_stock_share < setting.assumptions.min_in_stock_percent / 100:
        yield Caution(f"Mostly sold out: in stock {offer.in_stock_share:.0%} of the time.", "unavailable")
    if offer.standing == "stale":
        yield Caution(f"This price from {seen} is far below later ones, and has probably gone.", "unavailable")
    elif offer.standing == "older":
        risen = "" if provider_kind == "hyperscaler" else " Many have risen since, and stock is unknown."
        yield Caution(f"The price is from {seen}.{risen}")
    if offer.form_assumed:
        yield Caution("The provider does not say PCIe or SXM, so the slower is assumed.")
