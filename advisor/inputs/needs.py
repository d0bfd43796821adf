"""`Needs`: one validated request, the same from the wizard, flags, a plan file or Python.

Each attribute is one row, from which its flag, plan key, parsing, widget and line in the manual come.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, Any

from advisor.errors import InputError, choose, quoted
from advisor.inputs import fields as f
from advisor.inputs.amounts import CURRENCY_SIGNS, Amount, as_answer
from advisor.inputs.conflicts import check_conflicts
from advisor.inputs.fields import BUDGET, COMPUTER, QUOTES, UNBOUNDED, USAGE, WORK, Choice, Field
from advisor.inputs.quotes import read_quotes

_TASKS = {"train": "Train all weights", "lora": "LoRA: faster, in more memory", "qlora": "QLoRA: the least memory",
          "infer": "Run it"}  # fmt: skip
_OPTIMIZERS = {"adamw": "AdamW", "adamw-8bit": "8-bit AdamW", "sgd": "SGD", "adafactor": "Adafactor"}
_SHARDINGS = {"zero3": "ZeRO-3 or FSDP2", "zero2": "ZeRO-2", "zero1": "ZeRO-1", "fsdp1": "The first FSDP"}
_KV_PRECISIONS = Choice(
    {"f16": "16 bits", "q8_0": "8 bits", "q4_0": "4 bits"},
    {"fp16": "f16", "bf16": "f16", "fp8": "q8_0", "q8": "q8_0", "8bit": "q8_0", "q4": "q4_0", "4bit": "q4_0"},
)
_PREFERENCES = {"cost": "The lowest cost", "balanced": "A balance", "speed": "Speed"}
_OPEN = "Left to the advice"
_CONTEXT_UNITS = {"k": 1024, "tokens": 1}  # a "32k" context is 32,768 tokens


@dataclass(frozen=True, kw_only=True)
class Needs:
    """A workload, a usage, a budget and a situation. None means "use the default".

    Amounts may also be text as people type it. Bad values raise `InputError`: amounts here, and
    names (model, card, country) when they are looked up in the catalog.
    """

    # fmt: off
    task: Annotated[str, Field(WORK, "Task", Choice(_TASKS), "Train all weights, fine-tune, or run it.")] = "train"
    model: Annotated[str | None, Field(WORK, "Model", f.read_name,
        "A catalog name or hub id, a config.json or its folder, or a size such as 13B.", "Follows the task")] = None
    precision: Annotated[str | None, Field(WORK, "Precision", f.read_name,
        "fp32, tf32, fp16, bf16, fp8, int8, nf4, awq, gptq, or a GGUF name such as Q4_K_M.",
        "Follows the work. Video streams get int8, and vLLM for a throughput or a business fp8")] = None
    batch: Annotated[int | None, Field(WORK, "Batch size", f.whole(1, 65_536, "8"),
        "The batch on each GPU, or users at once.", "Follows the work")] = None
    context: Annotated[int | None, Field(WORK, "Context", f.whole(1, 2**24, "4096 or 32k", _CONTEXT_UNITS),
        "Sequence length.", "2,048 to train and 4,096 to run, or the model's limit if lower", unit="tokens")] = None
    runtime: Annotated[str | None, Field(WORK, "Runtime", f.read_name,
        "To run a language model: llama.cpp, transformers or vllm.", "llama.cpp for GGUF, or else transformers")] = None
    optimizer: Annotated[str, Field(WORK, "Optimizer", Choice(_OPTIMIZERS), "For training.")] = "adamw"
    checkpointing: Annotated[bool | None, Field(WORK, "Checkpointing", f.read_switch,
        "Activations are recomputed, not kept.", "On from 1B parameters")] = None
    accumulation: Annotated[int | None, Field(WORK, "Accumulation", f.whole(1, 65_536, "8"),
        "Batches to each step of the optimizer.", "Follows the work")] = None
    chunked_loss: Annotated[bool | None, Field(WORK, "Chunked loss", f.read_switch,
        "The loss is worked out in pieces, as Liger, Unsloth and torchtune can.", _OPEN)] = None
    lora_rank: Annotated[int, Field(WORK, "LoRA rank", f.whole(1, 4096, "16"),
        "Of the adapters, which are on every linear layer.")] = 16
    sharding: Annotated[str, Field(WORK, "Sharding", Choice(_SHARDINGS),
        "For training a model that one GPU cannot hold. zero3 is also FSDP2, and fsdp1 the first FSDP.")] = "zero3"
    gpu_share_percent: Annotated[float | None, Field(WORK, "GPU share", f.percent(10, 100, "85%"),
        "The share of unified memory that the GPU may use.", "The system's, raised where the work needs it",
        unit="%", key="gpu_share")] = None
    kv_precision: Annotated[str | None, Field(WORK, "KV cache precision", _KV_PRECISIONS,
        "Of the KV cache, when running a language model.", _OPEN)] = None
    offload_encoders: Annotated[bool | None, Field(WORK, "Offload the encoders", f.read_switch,
        "In image generation, the text encoders and VAE wait in system RAM between stages.", _OPEN)] = None
    tiled_decode: Annotated[bool | None, Field(WORK, "Tiled decoding", f.read_switch,
        "A generated image is decoded in tiles.", _OPEN)] = None
    swap_percent: Annotated[float | None, Field(WORK, "Blocks swapped", f.percent(0, 100, "50%"),
        "The share of an image model's blocks that is swapped to system RAM.", _OPEN, unit="%")] = None
    min_memory_gib: Annotated[float | None, Field(WORK, "Memory", f.number(0.1, 4096, "24 or 24 GB", f.GIB_UNITS),
        "The least on each GPU. With no model, this is the whole memory need.", unit="GB", key="min_memory")] = None
    min_speed: Annotated[float | None, Field(WORK, "Speed", f.number(0, UNBOUNDED, "10", f.SPEED_UNITS),
        "The least speed, in the workload's unit a second.", "Any")] = None

    hours_per_week: Annotated[float | None, Field(USAGE, "Hours a week",
        f.number(0.01, 168, "15", {"h": 1, "hours": 1, "hrs": 1}),
        "Time that the GPU is occupied. A working week is 40; day and night is 168.", "10")] = None
    utilization_percent: Annotated[float | None, Field(USAGE, "Utilization", f.percent(0.01, 100, "60%"),
        "The share of all time, day and night, that the GPU is occupied.", unit="%", key="utilization")] = None
    busy_percent: Annotated[float | None, Field(USAGE, "Busy time", f.percent(0.1, 100, "20%"),
        "The share of the hours in use that the GPU is at work, and not waiting for a request.",
        unit="%", key="busy")] = None
    work: Annotated[float | None, Field(USAGE, "Work", f.number(1, UNBOUNDED, "300M", f.WORK_UNITS),
        "A fixed amount instead: tokens, images, sequences or seconds of audio.")] = None
    per: Annotated[str | None, Field(USAGE, "Period",
        Choice({"once": "Once", "week": "Every week", "month": "Every month"}), "How often it comes.", "Once")] = None
    deadline_days: Annotated[float | None, Field(USAGE, "Deadline in days",
        f.number(0.01, 3650, "5", {"d": 1, "day": 1, "days": 1}), "For one-off work.", "14")] = None
    months: Annotated[float, Field(USAGE, "Months", f.number(1, 240, "36", f.MONTH_UNITS),
        "The horizon. A bought card is counted as sold at the end.")] = 36
    jobs: Annotated[int | None, Field(USAGE, "Jobs at once", f.whole(1, 1000, "4"),
        "Each job gets GPUs of its own. People who chat with one model are a batch.", "1")] = None
    throughput: Annotated[float | None, Field(USAGE, "Throughput", f.number(0.001, 1e9, "3,000", f.SPEED_UNITS),
        "Or a total speed to serve, in the workload's unit a second. GPUs are added until they carry it.")] = None
    streams: Annotated[int | None, Field(USAGE, "Video streams", f.whole(1, 1e6, "93"),
        "Or a number of video streams. Each frame is one image.")] = None
    fps: Annotated[float | None, Field(USAGE, "Frames a second", f.number(0.01, 999, "30", {"fps": 1}),
        "In each stream.", "30")] = None
    peak: Annotated[float | None, Field(USAGE, "Peak", f.number(0.001, 1e9, "8", f.SPEED_UNITS),
        "The jobs, throughput or streams at the busiest times. Peaks can be rented.", "No peaks")] = None
    peak_percent: Annotated[float | None, Field(USAGE, "Time at the peak", f.percent(0.01, 100, "10%"),
        "The share of the time in use that is at the peak.", "10", unit="%")] = None

    budget: Annotated[float | None, Field(BUDGET, "Budget", f.money(0, UNBOUNDED, "1,500 or $2k"),
        "Caps what is paid up front, or all the rent.", "No limit")] = None
    prefer: Annotated[str, Field(BUDGET, "Preference", Choice(_PREFERENCES),
        "What counts when usage is in hours: the total cost, speed, or both.")] = "balanced"
    country: Annotated[str, Field(BUDGET, "Country", f.read_name,
        "Sets the currency, tax and power price. An ISO code or a name, or a state or province as US-CA.")] = "US"
    currency: Annotated[str | None, Field(BUDGET, "Currency", f.read_name,
        "Of all amounts, given and shown.", "That of an amount, or the country's, or USD", metavar="CODE")] = None
    electricity_per_kwh: Annotated[float | None, Field(BUDGET, "Power price",
        f.money(0, UNBOUNDED, "0.25", {"/kwh": 1}), "The price of a kWh.", "The country's", key="electricity")] = None
    tax_percent: Annotated[float | None, Field(BUDGET, "Tax", f.percent(0, 100, "19%"),
        "Sales tax or VAT, on hardware and rent. Put 0 if you can reclaim it.", "The country's; none for the US",
        unit="%", key="tax")] = None
    business: Annotated[bool, Field(BUDGET, "For a business", f.read_switch,
        "No tax, and a business's power price where it is known.")] = False
    co2_g_per_kwh: Annotated[float | None, Field(BUDGET, "CO2 of a kWh", f.number(0, 2000, "350", {"g": 1, "g/kwh": 1}),
        "Of your electricity.", "The country's", unit="grams")] = None

    own: Annotated[str | None, Field(COMPUTER, "Your GPU", f.read_name,
        'Your GPU, such as "RTX 3060 12GB", "2x RTX 3090" or "M2 Pro 32GB".', "Detected", metavar="GPU|none")] = None
    selftest: Annotated[str | None, Field(COMPUTER, "Self-test", f.read_name,
        "A saved self-test of that GPU, which also names it.", "Its newest kept one", metavar="FILE|none")] = None
    sell: Annotated[bool, Field(COMPUTER, "I would sell it to pay for a replacement", f.read_switch,
        "You would sell it to pay for a replacement.")] = False
    sell_for: Annotated[float | None, Field(COMPUTER, "Selling price", f.money(0, UNBOUNDED, "700"),
        "You would sell it, for this much.", "Its second-hand price, less the loss in selling")] = None
    host: Annotated[str | None, Field(COMPUTER, "Host", Choice({"have": "Yes", "none": "No, add one to the price"}),
        "Whether you have a computer to put cards in.", "have, but none for a data centre, a laptop or a Mac")] = None
    slots: Annotated[int | None, Field(COMPUTER, "Free slots", f.whole(0, 16, "2"),
        "How many cards the computer takes, counting one that you would take out.", "Two, with a warning")] = None
    psu_w: Annotated[float | None, Field(COMPUTER, "Power supply", f.number(100, 10_000, "650 W", f.WATT_UNITS),
        "It is on the supply's label. If a card needs more, a new one is priced in.", "A mid-range desktop's",
        unit="watts", key="psu")] = None
    psu_plugs: Annotated[int | None, Field(COMPUTER, "8-pin plugs", f.whole(0, 32, "2"),
        "The supply's plugs for cards.", "Enough")] = None
    max_card_watts: Annotated[float | None, Field(COMPUTER, "Power of a card",
        f.number(1, 10_000, "75 W", f.WATT_UNITS), "The most rated power of a card.", "Any", unit="watts")] = None
    max_length_mm: Annotated[float | None, Field(COMPUTER, "Length of a card",
        f.number(100, 999, "300 mm", {"mm": 1, "cm": 10}), "The longest card that fits.", "Any", unit="mm")] = None
    max_slot_width: Annotated[float | None, Field(COMPUTER, "Width of a card",
        f.number(1, 5, "2", {"slot": 1, "slots": 1}), "The widest card that fits.", "Any", unit="slots")] = None
    ecc: Annotated[bool, Field(COMPUTER, "ECC", f.read_switch, "Only GPUs whose memory corrects errors.")] = False
    site: Annotated[str, Field(COMPUTER, "Site", Choice({"desktop": "At a desk", "datacenter": "In a data centre"}),
        "Where bought cards would run.")] = "desktop"

    new_only: Annotated[bool, Field(BUDGET, "New only", f.read_switch, "No second-hand cards.")] = False
    no_cloud: Annotated[bool, Field(BUDGET, "No cloud", f.read_switch, "No rentals.")] = False
    region: Annotated[str | None, Field(BUDGET, "Region", Choice({name: name.capitalize() for name in f.REGIONS}),
        "Rent only there. An offer that does not say where it is is left out.", "Anywhere, yours first")] = None
    providers: Annotated[Iterable[str], Field(BUDGET, "Providers", f.read_names,
        "Rent only from these, such as aws,lambda.", "All", flag="--provider")] = ()
    # Tables or text, and `Quote` records once they are read.
    quotes: Annotated[Iterable[Any], Field(QUOTES, "Quotes", f.read_list,
        'Your own offer, such as "gpu=L40S; per_hour=1.10".', metavar="KEYS", flag="--quote")] = ()
    only_quotes: Annotated[bool, Field(QUOTES, "Compare nothing but these", f.read_switch,
        "Only your quotes count, and the catalog's prices are left out.")] = False
    compare: Annotated[Iterable[str], Field(BUDGET, "GPUs to compare", f.read_names,
        "Up to six to set side by side, such as RTX 4090, L40S.", metavar="GPU")] = ()
    title: Annotated[str | None, Field(BUDGET, "Title", f.read_words, "A name for the plan and its reports.")] = None
    about: Annotated[str | None, Field(BUDGET, "Note", partial(f.read_words, between_paragraphs="\n\n"),
        "A note for whoever reads them.", metavar="TEXT")] = None
    allow: Annotated[Iterable[str], Field(BUDGET, "Allowances", f.read_allowances,
        f"Let these be picks: {', '.join(f.ALLOWANCES)}.", metavar="KIND")] = ()
    assume: Annotated[Mapping[str, float | str], Field(BUDGET, "Assumptions", f.read_changes,
        "Change an assumption; the assumptions command lists them.", metavar="NAME=VALUE")
        ] = field(default_factory=dict, hash=False)
    # fmt: on

    def __post_init__(self) -> None:
        for row in (FIELDS["currency"], *FIELDS.values()):  # first, as amounts are checked against it
            typed = getattr(self, row.attribute)
            if (value := row.default if typed is None else typed) is not None:
                self._set(row.attribute, row.read(value, self._take_currency))
        self._set("quotes", read_quotes(tuple(self.quotes), self._take_currency))
        check_conflicts({key: value for key, value in self._values().items() if value is not None}, AMOUNTS)

    @classmethod
    def from_answers(cls, answers: Mapping[str, Any]) -> "Needs":
        """From flags, a plan file or a form, under their key names."""
        return cls(**{FIELDS[key].attribute: answers[typed] for typed, key in cls.check_keys(answers).items()})

    @classmethod
    def check_keys(cls, typed_keys: Iterable[str]) -> dict[str, str]:
        """The key that each stands for."""
        return {typed: choose(typed, "Key", typed, FIELDS) for typed in typed_keys}

    def changed(self, change: Mapping[str, Any]) -> "Needs":
        """With a finding's change, which is under plan keys."""
        return replace(self, **{FIELDS[key].attribute: value for key, value in change.items()})

    def as_answers(self) -> dict[str, Any]:
        """Those that are not the default, as a plan file holds them."""
        values = {key: as_answer(value) for key, value in self._values().items()}
        values |= {"allow": sorted(self.allow), "quotes": [quote.as_answers() for quote in self.quotes]}
        return {key: value for key, value in values.items() if value not in (FIELDS[key].default, [])}

    def _values(self) -> dict[str, Any]:
        return {key: getattr(self, row.attribute) for key, row in FIELDS.items()}

    def _set(self, attribute: str, value: object) -> None:
        object.__setattr__(self, attribute, value)

    def _take_currency(self, amount: Amount, typed: object, mark: str) -> None:
        """A sign typed with an amount sets the currency, unless it contradicts the one asked for."""
        asked = self.currency or mark
        if not set(CURRENCY_SIGNS.get(asked, (asked.upper(),))) & set(CURRENCY_SIGNS.get(mark, (mark,))):
            message = f"{amount.label} {quoted(typed)} is not in {asked}, the currency of this request."
            raise InputError(amount.key, f"{message} Give all amounts in one currency.")
        self._set("currency", asked if mark in CURRENCY_SIGNS else mark)


FIELDS = f.fields_of(Needs, {**vars(Needs), "assume": {}})
AMOUNTS = {key: row.parser for key, row in FIELDS.items() if isinstance(row.parser, Amount)}
