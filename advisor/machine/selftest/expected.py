"""What a healthy card of the catalog reaches. docs/self-test.md gives the evidence for each share."""

from typing import NamedTuple

from advisor.catalog.records import Gpu
from advisor.machine.selftest.records import Result
from advisor.text import figure


class Rate(NamedTuple):
    key: str  # in a result's rates
    name: str
    unit: str
    healthy_share: float  # of the datasheet
    slow_below: float  # of the healthy figure


PEAK = Rate("fp32_peak_tflops", "peak FP32 rate", "TFLOPS", 0.9, 0.65)
MATMUL = Rate("matmul_tflops", "FP32 matrix product", "TFLOPS", 0.71, 0.65)
COPY = Rate("bandwidth_gb_s", "memory bandwidth", "GB/s", 0.8, 0.75)
# These datasheets count instructions issued in pairs, which compilers seldom manage.
_FP32_IN_REACH = {"RDNA 3": 0.5, "RDNA 3.5": 0.5, "RDNA 4": 0.5, "Xe-HPG": 0.7, "Xe2-HPG": 0.7}


class Showing(NamedTuple):
    """One measured rate beside a healthy card's."""

    rate: Rate
    measured: float
    healthy: float

    @property
    def share(self) -> float:
        return self.measured / self.healthy

    @property
    def is_slow(self) -> bool:
        return self.share < self.rate.slow_below

    def describe(self) -> str:
        return (
            f"its {self.rate.name} is {figure(self.measured)} {self.rate.unit}, "
            f"{self.share:.0%} of the {figure(self.healthy)} that a healthy one reaches"
        )


def comparable_rates(engine: str) -> tuple[Rate, Rate]:
    """Our own matrix kernel is no match for a maker's library, so the built-in engine is judged on its peak."""
    return (PEAK if engine == "builtin" else MATMUL), COPY


def healthy(card: Gpu, rate: Rate) -> float | None:
    if rate is COPY:
        return card.bandwidth_gb_s and card.bandwidth_gb_s * rate.healthy_share
    listed = card.fp32_tflops or (card.fp16_tflops if card.vendor == "Apple" else None)
    return listed and listed * rate.healthy_share * _FP32_IN_REACH.get(card.architecture, 1)


def showings(result: Result, card: Gpu | None) -> list[Showing]:
    found = []
    for rate in comparable_rates(result.engine):
        measured, wanted = getattr(result.rates, rate.key), card and healthy(card, rate)
        if measured and wanted:
            found.append(Showing(rate, measured, wanted))
    return found
