"""GPUs side by side: their specifications, and their speed and price on one workload."""

from collections.abc import Callable, Sequence

from advisor.catalog.records import Gpu
from advisor.decision.cards import Card
from advisor.options.request import Request
from advisor.present.messages import say
from advisor.present.sheet import Block, Bullets, Table
from advisor.present.speed_columns import UNKNOWN, SpeedColumns, speed_cell, speed_title
from advisor.text import figure, listed, money, number
from advisor.workloads.device import pcie_gb_s

PRICE_KINDS = {"new": "new", "used": "second-hand", "quote": "your quote", "user": "your price"}


def shown(value: float | None, digits: int = 3) -> str:
    return UNKNOWN if value is None else figure(value, digits)


def price_cell(request: Request, card: Card) -> str:
    return UNKNOWN if card.value.board_cost is None else money(card.value.board_cost, request.currency)


def _link(gpu: Gpu) -> str:
    links = {"PCIe": pcie_gb_s(gpu) if gpu.pcie_generation else None, "NVLink": gpu.nvlink_gb_s}
    return ", ".join(f"{name} {number(gb_s)}" for name, gb_s in links.items() if gb_s) or UNKNOWN


SPECS: dict[str, Callable[[Gpu], str]] = {
    "Memory (GiB)": lambda gpu: number(gpu.memory_gib),
    "Memory bandwidth (GB/s)": lambda gpu: shown(gpu.bandwidth_gb_s),
    "ECC memory": lambda gpu: UNKNOWN if gpu.ecc is None else "yes" if gpu.ecc else "no",
    "CUDA or shader cores": lambda gpu: shown(gpu.shader_cores, 6),
    "Tensor cores": lambda gpu: shown(gpu.tensor_cores, 6),
    "Interconnect (GB/s)": _link,
    "FP64 TFLOPS": lambda gpu: shown(gpu.fp64_tflops, 2),
    "FP32 TFLOPS": lambda gpu: shown(gpu.fp32_tflops),
    "FP16 TFLOPS without tensor cores": lambda gpu: shown(gpu.fp16_tflops, 2),
    "FP16 TFLOPS on tensor cores": lambda gpu: shown(gpu.tensor_fp16_only_tflops or gpu.tensor_fp16_tflops),
    "FP8 TFLOPS on tensor cores": lambda gpu: shown(gpu.tensor_fp8_tflops),
    "INT8 TOPS on tensor cores": lambda gpu: shown(gpu.tensor_int8_tops),
    "Rated power (watts)": lambda gpu: shown(gpu.board_power_w, 4),
    "Licensed for data centres": lambda gpu: "no" if gpu.is_geforce else "yes",
}


def side_by_side(request: Request, cards: Sequence[Card]) -> list[Block]:
    scale, value, watt = SpeedColumns.of(request, [card.value for card in cards])
    points: dict[str, Callable[[Card], str]] = {
        speed_title(scale): lambda card: speed_cell(scale, card.speed and card.speed.value),
        "GPUs needed": lambda card: shown(card.gpus_needed, 7),
        "Price per card": lambda card: price_cell(request, card),
        "Kind of price": lambda card: PRICE_KINDS.get(card.value.cost_kind or "", UNKNOWN),
        f"{value.title} ({value.unit})": lambda card: value.cell(card.value.speed_per_thousand),
        f"{watt.title} ({watt.unit})": lambda card: watt.cell(card.value.speed_per_watt),
        f"Advertised TFLOPS in {request.setting.workload.precision}": lambda card: shown(card.advertised_tflops),
        "Achieved TFLOPS on this work": lambda card: shown(card.achieved_tflops, 2),
    }
    rows = [(name, *map(point, cards)) for name, point in points.items()]
    rows += [(name, *(spec(card.gpu) for card in cards)) for name, spec in SPECS.items()]
    table = Table(rows, ("GPU", *(card.gpu.short_name for card in cards)), figures=range(1, len(cards) + 1))
    return [table, *_remarks(cards)]


def _remarks(cards: Sequence[Card]) -> list[Block]:
    shared: dict[str, list[str]] = {}
    for card in cards:
        for remark in map(say, card.findings):
            shared.setdefault(remark, []).append(card.gpu.short_name)
    return [Bullets([f"{listed(names)}: {remark}" for remark, names in shared.items()])] if shared else []
