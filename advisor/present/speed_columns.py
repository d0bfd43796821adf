"""The units for several GPUs' speeds side by side, chosen so that the figures are of a size that people can read."""

from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

from advisor.decision.value import Value
from advisor.options.request import Request
from advisor.present.speeds import Scale
from advisor.text import capitalised, figure, money, number

UNKNOWN = "–"
_LEAST_A_SECOND, _LEAST_SHOWN = 0.1, 0.01


def _rounded(value: float) -> str:
    if value < _LEAST_SHOWN:
        return f"<{number(_LEAST_SHOWN)}"
    return figure(value if value >= 1 else round(value, 2))


def _typical(values: Iterable[float | None]) -> float:
    """One very slow card must not set the unit for hundreds."""
    return median([value for value in values if value] or [1])


def speed_title(scale: Scale) -> str:
    return f"Speed ({scale.name})" if scale.name == scale.unit else capitalised(scale.name)


def speed_cell(scale: Scale, speed: float | None) -> str:
    return _rounded(scale.value(speed)) if speed else UNKNOWN


class Ratio(NamedTuple):
    """Speed per watt, or for the money. More is always better, so slow work is counted by the hour."""

    title: str
    unit: str
    seconds: int

    @classmethod
    def of(cls, title: str, scale: Scale, ratios: Iterable[float | None]) -> "Ratio":
        if scale.inverted or _typical(ratios) < _LEAST_A_SECOND:
            return cls(title, f"{scale.unit.removesuffix('/s')} an hour", 3600)
        return cls(title, scale.name, 1)

    def cell(self, ratio: float | None) -> str:
        return _rounded(ratio * self.seconds) if ratio else UNKNOWN


class SpeedColumns(NamedTuple):
    scale: Scale
    per_thousand: Ratio
    per_watt: Ratio

    @classmethod
    def of(cls, request: Request, rows: Sequence[Value]) -> "SpeedColumns":
        speed = _typical(row.speed and row.speed.value for row in rows)
        scale = Scale.of(request.setting.workload.speed_unit, [speed])
        return cls(
            scale,
            Ratio.of(f"Speed per {money(1000, request.currency)}", scale, (row.speed_per_thousand for row in rows)),
            Ratio.of("Speed per watt", scale, (row.speed_per_watt for row in rows)),
        )

    @property
    def note(self) -> str:
        """The units that the headings have no room for."""
        value, watt = self.per_thousand, self.per_watt
        if value.unit == watt.unit:
            return f"{value.title} and speed per watt are in {value.unit}."
        return f"{value.title} is in {value.unit}, and speed per watt is in {watt.unit}."
