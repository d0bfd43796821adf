"""The figures that the advice assumes. Each is one row of `Assumptions`, and the user can change it."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated, NamedTuple

from advisor.catalog.load import Catalog
from advisor.catalog.records import Gpu
from advisor.errors import InputError, choose
from advisor.inputs.amounts import Amount
from advisor.text import number

_OWNING, _POWER, _FIT, _RENTING, _SURE, _CPU = "Owning", "Power", "What fits", "Renting", "How sure", "The CPU baseline"
_RULE = "The rule"
_FROM_CATALOG = math.nan  # `usual_assumptions` fills it in
_IN_THE_OVERHEAD = ("maintenance_percent_per_year", "hosting_usd_per_kw_month", "used_failure_percent_per_year")
_IDLE_AND_WORKING = {"gpu_idle_percent": "gpu_load_percent", "host_idle_w": "host_w", "server_idle_w": "server_w"}
_SPOT = ("spot_interruptions_per_day", "checkpoint_hours")
_MOST_SPOT_LOSS = 9


class About(NamedTuple):
    """Its words are shown through `present.assumptions`, which suits them to the locale."""

    group: str
    label: str
    low: float
    high: float
    reason: str
    in_datacenter: float | None = None  # the default there, if it is another


class Assumptions(NamedTuple):
    # fmt: off
    value_loss_percent_per_year: Annotated[float, About(_OWNING, "Value lost each year, %", 0, 100,
        "What second-hand cards have lost, with every rise counted as no change.")] = _FROM_CATALOG
    selling_loss_percent: Annotated[float, About(_OWNING, "Lost in selling, %", 0, 100,
        "Fees, postage and haggling.")] = 15
    unboxing_loss_percent: Annotated[float, About(_OWNING, "Lost once a new card is used, %", 0, 100,
        "More where its second-hand price is lower still.")] = 10
    used_failure_percent_per_year: Annotated[float, About(_OWNING, "Second-hand cards failing each year, %", 0, 100,
        "They have no warranty. Each is replaced at the price paid.")] = 5
    maintenance_percent_per_year: Annotated[float, About(_OWNING, "Maintenance each year, % of the price", 0, 100,
        "Spares and someone's time: studies of servers use 5 to 12. At a desk the time is your own.",
        in_datacenter=8)] = 0
    hosting_usd_per_kw_month: Annotated[float, About(_OWNING, "Hosting, $ per kW a month", 0, 5000,
        "Rack space, by the hardware's full power, without the electricity. Put 0 if yours is free.",
        in_datacenter=150)] = 0
    overhead_percent: Annotated[float, About(_OWNING, "Flat overhead, % of the price", 0, 999,
        "For the whole ownership, counted at purchase. It replaces maintenance, hosting and failures.")] = 0
    discount_percent_per_year: Annotated[float, About(_OWNING, "Discount rate, % a year", 0, 100,
        "What money could earn elsewhere. It makes later costs and the resale count for less.")] = 0
    new_server_usd: Annotated[float, About(_OWNING, "A new server for four cards, $", 0, 1e6,
        "A tinybox with no GPU was listed at this in October 2026. One for eight cards counts twice.")] = 7000
    riser_usd: Annotated[float, About(_OWNING, "A riser cable, $", 0, 5000,
        "One for each card on an open frame. A builder's guide of February 2026 gives 25 to 50.")] = 40
    frame_usd: Annotated[float, About(_OWNING, "An open frame, $", 0, 5000,
        "For cards that are too wide for a case. The same guide gives 80 to 150.")] = 115

    gpu_load_percent: Annotated[float, About(_POWER, "GPU power in use, % of rated", 1, 120,
        "Few jobs hold a card at its limit.")] = 90
    gpu_idle_percent: Annotated[float, About(_POWER, "GPU power when idle, % of rated", 0, 100,
        "A card that is on draws some power with no work.")] = 8
    host_w: Annotated[float, About(_POWER, "Rest of a desktop, W", 0, 5000,
        "While the GPU works. The rest of a laptop or a Mac draws a quarter of it.")] = 100
    host_idle_w: Annotated[float, About(_POWER, "Rest of an idle desktop, W", 0, 5000,
        "Counted only for a computer that is bought: yours would be on anyway.")] = 50
    server_w: Annotated[float, About(_POWER, "Rest of a server, W", 0, 5000,
        "Larger processors, and fans for passive cards. Twice this with more than four GPUs.")] = 300
    server_idle_w: Annotated[float, About(_POWER, "Rest of an idle server, W", 0, 5000,
        "Its fans and memory never stop.")] = 150
    left_on_percent: Annotated[float, About(_POWER, "Left on, % of the unused time", 0, 100,
        "A desktop is on for other things by day, and a server always.", in_datacenter=100)] = 25
    chat_busy_hours_per_week: Annotated[float, About(_POWER, "Most hours a week that chat keeps a GPU busy", 0.1, 168,
        "For each user, unless you give the busy time. An assistant that is on all day mostly waits.")] = 21
    unknown_gpu_w: Annotated[float, About(_POWER, "GPU with no rated power, W", 1, 5000,
        "Apple publishes none.")] = 100
    pue: Annotated[float, About(_POWER, "Data-centre PUE", 1, 4,
        "Cooling and distribution add to the power that a server draws.")] = 1.5
    cloud_co2_g_per_kwh: Annotated[float, About(_POWER, "CO2 of a rental's power, g a kWh", 0, 2000,
        "The US grid's, since most providers do not say where a machine stands.")] = _FROM_CATALOG

    usual_psu_w: Annotated[float, About(_FIT, "Power supply when not given, W", 100, 10_000,
        "A mid-range desktop's.")] = 650
    psu_spike_percent: Annotated[float, About(_FIT, "Supply headroom for spikes, %", 0, 200,
        "A card briefly draws more than its rating, which can trip a supply.")] = 25
    server_cards_w: Annotated[float, About(_FIT, "Cards that one server can feed, W", 100, 20_000,
        "Eight cards of 350 W, with a little to spare.")] = 3000
    unified_memory_percent: Annotated[float, About(_FIT, "Shared memory open to the GPU, %", 10, 100,
        "What a Mac or a Strix Halo gives it until it is told otherwise.")] = 75
    unified_most_percent: Annotated[float, About(_FIT, "Shared memory once that is raised, %", 10, 100,
        "People run a 128 GB Mac with 112 GB for the GPU, and a 256 GB one with 240.")] = 90
    unified_reserve_gib: Annotated[float, About(_FIT, "Shared memory left to the system, GiB", 0, 512,
        "At the least, when the GPU's share is raised.")] = 8
    serving_headroom_percent: Annotated[float, About(_FIT, "Spare capacity when serving, %", 0, 500,
        "A server that is always full builds a queue, and its speed is an estimate.")] = 20

    storage_base_gb: Annotated[float, About(_RENTING, "Rented disk, GB", 0, 1e6,
        "Kept between runs. Twice the model's size is added, and it is no less than the cloud's least disk.")] = 30
    storage_usd_per_gb_month: Annotated[float, About(_RENTING, "Rented disk, $ per GB a month", 0, 10,
        "AWS's price, for providers whose own is not in the catalog.")] = 0.08
    egress_gb_per_month: Annotated[float, About(_RENTING, "Data sent out of the cloud, GB a month", 0, 1e8,
        "It depends wholly on your work. For one-off work it is counted once.")] = 0
    egress_usd_per_gb: Annotated[float, About(_RENTING, "Data sent out, $ per GB", 0, 10,
        "AWS's price, for providers whose own is not in the catalog.")] = 0.09
    rental_setup_hours: Annotated[float, About(_RENTING, "Billed set-up for each start, hours", 0, 100,
        "Starting the machine and loading the model.")] = 0.25
    session_hours: Annotated[float, About(_RENTING, "Length of a session, hours", 0.1, 10_000,
        "With usage in hours, a rental is started this often: once a working day.")] = 8
    rental_idle_percent: Annotated[float, About(_RENTING, "Billed while idle, % of the hours", 0, 999,
        "A machine is seldom stopped the moment that its work ends.")] = 5
    spot_interruptions_per_day: Annotated[float, About(_RENTING, "Spot interruptions a day", 0, 48,
        "Each costs a new set-up and the work since the last checkpoint.")] = 1
    checkpoint_hours: Annotated[float, About(_RENTING, "Time between checkpoints, hours", 0.01, 168,
        "How often a job on a spot machine saves its progress.")] = 1
    marketplace_markup_percent: Annotated[float, About(_RENTING, "Over a marketplace's lowest listing, %", 0, 500,
        "The lowest listing is one machine, and often taken.")] = 25
    older_price_markup_percent: Annotated[float, About(_RENTING, "Over a small cloud's older price, %", 0, 500,
        "Prices rose in 2026, so an older one must not win by its age.")] = 10
    min_in_stock_percent: Annotated[float, About(_RENTING, "Least time in stock, %", 0, 100,
        "An offer that is sold out more often cannot be counted on.")] = 50

    spare_memory_percent: Annotated[float, About(_RULE, "Memory to spare in a purchase, %", 0, 90,
        "A card outlives today's model.")] = 10
    saver_slowdown_percent: Annotated[float, About(_RULE, "Speed that savers may cost a purchase, %", 0, 100,
        "A card that needs dearer ones is too small to be bought for the work.")] = 15
    comfortable_tokens_per_s: Annotated[float, About(_RULE, "Comfortable chat, tokens/s", 0.1, 1000,
        "Below this, each user waits on the words.")] = 15
    ample_tokens_per_s: Annotated[float, About(_RULE, "Chat speed that counts in full, tokens/s", 0.1, 10_000,
        "It is faster than anyone reads. More counts a quarter as much.")] = 30
    prompt_percent: Annotated[float, About(_RULE, "New prompt in each turn of a chat, % of the context", 0, 100,
        "The rest is in the cache already. Reading it counts against the speed.")] = 15
    answer_tokens: Annotated[float, About(_RULE, "Tokens in an answer", 1, 100_000,
        "A few paragraphs.")] = 500
    comfortable_seconds_per_image: Annotated[float, About(_RULE, "Comfortable wait for an image, seconds", 0.1, 10_000,
        "A longer one gets in the way of trying ideas.")] = 60
    patience_percent: Annotated[float, About(_RULE, "Speed that people put up with, % of the comfortable", 0, 100,
        "The advice warns of less. Pictures that are slower are worth renting for.")] = 40
    heavy_hours_per_week: Annotated[float, About(_RULE, "Heavy use, hours a week", 0, 168,
        "From here, a card that only just copes is a burden.")] = 20
    burden_speed_percent: Annotated[float, About(_RULE, "Too slow for heavy use, % of the alternative", 0, 100,
        "A card that you own is kept while it is faster than this.")] = 25
    worthwhile_speedup: Annotated[float, About(_RULE, "Speed that makes an upgrade worth it, times", 1, 100,
        "For a card that is uncomfortably slow, within a budget that you state.")] = 1.75
    replacement_speedup: Annotated[float, About(_RULE, "Speed of a card that replaces a burden, times", 1, 100,
        "Where the budget allows, or you prefer speed. Nobody wants to pay for much the same.")] = 1.5
    trade_down_factor: Annotated[float, About(_RULE, "A card that you would sell may cost, times", 1, 100,
        "Against a sensible purchase, with the value that it loses. Past that, it is better sold.")] = 1.5
    least_memory_gib: Annotated[float, About(_RULE, "Least memory to buy, GiB", 0, 512,
        "For language models, image generation and training.")] = 12
    heavy_memory_gib: Annotated[float, About(_RULE, "Least memory for heavy use, GiB", 0, 512,
        "For language and image models. Whoever uses them that much soon tries a larger one.")] = 16
    no_downgrade_gib: Annotated[float, About(_RULE, "No less memory than yours, up to GiB", 0, 512,
        "You would miss it.")] = 24
    chore_factor: Annotated[float, About(_RULE, "Rent for chat or pictures counts, times", 1, 100,
        "Starting a machine for each chat or picture is a chore.")] = 1.5
    no_spare_factor: Annotated[float, About(_RULE, "A purchase with none to spare counts, times", 1, 100,
        "With some to spare, in proportion. One that the work may not fit is not sensible at all.")] = 1.5
    further_card_percent: Annotated[float, About(_RULE, "Each further card on a job or a service counts, %", 0, 100,
        "Splitting a job over cards is a bother.")] = 5
    long_job_hours: Annotated[float, About(_RULE, "A long one-off job, hours", 0, 100_000,
        "It counts as heavy use, and a laptop is a burden for it.")] = 100
    most_for_relief_usd: Annotated[float, About(_RULE, "Most to pay to replace a card that copes, USD", 0, 1e9,
        "Above this, old software or tight memory is put up with.")] = 10_000
    most_for_sensible_factor: Annotated[float, About(_RULE, "Most that being sensible may cost, times", 1, 1000,
        "Against the lowest score of all. Past it, a fault is the lesser evil.")] = 4
    most_time_percent: Annotated[float, About(_RULE, "Time that work should take, % of what there is", 1, 100,
        "Its speed is an estimate, and runs fail. Each point beyond counts 2%.")] = 75
    tie_percent: Annotated[float, About(_RULE, "Scores count as equal within, %", 0, 100,
        "The estimates cannot tell closer ones apart.")] = 10

    uncertainty_percent: Annotated[float, About(_SURE, "Width of the ranges drawn from, %", 0, 300,
        "At 0 every figure is taken as exact.")] = 100
    usage_spread_percent: Annotated[float, About(_SURE, "Usage may be off by, %", 0, 900,
        "Few know their usage years ahead. At 50, it is between two thirds and 1.5 times in 8 cases of 10.")] = 50
    power_price_spread_percent: Annotated[float, About(_SURE, "Power price may be off by, %", 0, 900,
        "Tariffs differ, and change.")] = 20
    upkeep_spread_percent: Annotated[float, About(_SURE, "Upkeep may be off by, %", 0, 900,
        "Hosting, maintenance and failures differ widely. At 100, they are between half and double.")] = 100
    rent_drift_percent: Annotated[float, About(_SURE, "Rents may move in a year by, %", 0, 900,
        "Either way. From 2023 to 2026, 8 of 10 yearly moves of a provider's rent were within −31% and +28%.")] = 35
    clear_percent: Annotated[float, About(_SURE, "Clear from, % of cases", 0, 100,
        "The recommended way wins at least so often.")] = 80
    leaning_percent: Annotated[float, About(_SURE, "Leaning from, % of cases", 0, 100,
        "Below this it is a toss-up.")] = 60
    too_close_percent: Annotated[float, About(_SURE, "Too close to call under, % of cases", 50, 100,
        "An option that wins less often than this is not clearly the better.")] = 70

    cpu_tflops: Annotated[float, About(_CPU, "CPU arithmetic, TFLOPS", 0.001, 999,
        "What two Xeon E5-2699 v4 sustained on ResNet-50: 711 hours for 90 epochs, by a system builder's guide.")] = 1.1
    cpu_gb_s: Annotated[float, About(_CPU, "CPU memory traffic, GB/s", 1, 999,
        "It sets the pace of generating text.")] = 60
    cpu_w: Annotated[float, About(_CPU, "CPU computer at work, W", 1, 5000,
        "Two large processors and their memory.")] = 400
    # fmt: on

    def usable_gib(self, gpu: Gpu, memory_gib: float, share_percent: float | None = None) -> float:
        """`share_percent` is of unified memory. NVIDIA's has no limit to raise."""
        if not gpu.unified_memory:
            return memory_gib * gpu.share_after_ecc
        usual = self.raised_share_percent(memory_gib) if gpu.vendor == "NVIDIA" else self.unified_memory_percent
        return memory_gib * (share_percent or usual) / 100

    def raised_share_percent(self, memory_gib: float) -> float:
        most = min(self.unified_most_percent, math.floor(100 - 100 * self.unified_reserve_gib / memory_gib))
        return max(most, self.unified_memory_percent)

    def labelled_gib(self, gpu: Gpu, memory_gib: float) -> float:
        """What "at least 24 GB" speaks of: the size on the box, or the GPU's part of shared memory."""
        return self.usable_gib(gpu, memory_gib) if gpu.unified_memory else memory_gib

    @property
    def spot_lost_share(self) -> float:
        """Further hours for each hour of work, when random interruptions each cost a restart and the unsaved work."""
        per_hour = self.spot_interruptions_per_day / 24
        if not per_hour:
            return 0
        per_checkpoint = per_hour * self.checkpoint_hours
        return math.exp(per_hour * self.rental_setup_hours) * math.expm1(per_checkpoint) / per_checkpoint - 1


ABOUT: dict[str, About] = {name: hint.__metadata__[0] for name, hint in Assumptions.__annotations__.items()}
_IN_A_DATACENTER = {name: about.in_datacenter for name, about in ABOUT.items() if about.in_datacenter is not None}


def usual_assumptions(catalog: Catalog, *, datacenter: bool = False) -> Assumptions:
    return Assumptions(
        value_loss_percent_per_year=catalog.resale[0].loss_percent_per_year,
        cloud_co2_g_per_kwh=round(catalog.grid_carbon["US"].g_co2_per_kwh),
        **(_IN_A_DATACENTER if datacenter else {}),
    )


def read_assumptions(catalog: Catalog, changes: Mapping[str, object], *, datacenter: bool = False) -> Assumptions:
    usual, given = usual_assumptions(catalog, datacenter=datacenter), {}
    for typed, value in changes.items():
        name = choose("assume", "Assumption", typed, ABOUT)
        about, example = ABOUT[name], f"{getattr(usual, name):g}"
        units = {unit: 1 for unit in ("%", "w", "gb") if f", {unit}" in about.label.lower()}
        given[name] = Amount(name, about.label.split(",")[0], about.low, about.high, example, units).parse(value)
    assumed = usual._replace(**given)
    _check(assumed, given)
    # A default gives way to what the user said.
    follow = {idle: min(getattr(assumed, idle), getattr(assumed, busy)) for idle, busy in _IDLE_AND_WORKING.items()}
    return assumed._replace(**follow, **dict.fromkeys(_IN_THE_OVERHEAD if assumed.overhead_percent else (), 0))


def given_assumptions(assumed: Assumptions, typed_names: Iterable[str]) -> dict[str, float]:
    """The user's own, under their proper names and as numbers."""
    names = (choose("assume", "Assumption", typed, ABOUT) for typed in typed_names)
    return {name: float(getattr(assumed, name)) for name in names}


def _check(assumed: Assumptions, given: Collection[str]) -> None:
    def said(name: str) -> str:
        return f"{name}={number(getattr(assumed, name))}"

    for name in _IN_THE_OVERHEAD:
        if assumed.overhead_percent and name in given and getattr(assumed, name):
            message = f"Assumptions {said('overhead_percent')} and {said(name)} would count the same cost twice"
            raise InputError(name, f"{message}: the overhead stands for maintenance, hosting and failures. Give one.")
    for idle, busy in _IDLE_AND_WORKING.items():
        if idle in given and getattr(assumed, idle) > getattr(assumed, busy):
            message = f"Assumptions {said(idle)} and {said(busy)} contradict each other"
            raise InputError(idle, f"{message}: nothing draws more power idle than at work.")
    if (changed := [name for name in _SPOT if name in given]) and assumed.spot_lost_share > _MOST_SPOT_LOSS:
        message = f"With assumptions {', '.join(map(said, _SPOT))} and {said('rental_setup_hours')}"
        raise InputError(changed[0], f"{message}, a spot job would hardly ever reach a checkpoint. Lower one.")
    if "session_hours" in given and assumed.session_hours < assumed.rental_setup_hours:
        message = f"Assumptions {said('session_hours')} and {said('rental_setup_hours')} contradict each other"
        raise InputError("session_hours", f"{message}: a session would be shorter than its set-up.")
