"""A self-test's report, for whoever buys the card or takes it back."""

from collections.abc import Iterator
from datetime import datetime

from advisor.catalog.load import Catalog
from advisor.machine.selftest.records import NOT_CHECKED, PASS, Result
from advisor.machine.selftest.verdict import CHECK_NAMES, Verdict
from advisor.present import selftest as wording
from advisor.present.charts.selftest import comparison_plot, trace_plot
from advisor.present.charts.svg import drawn
from advisor.present.documents import sources
from advisor.present.documents.model import Document
from advisor.present.documents.privacy import anonymous, without_folders
from advisor.present.sheet import Block, Bullets, Heading, Sheet, Table
from advisor.text import day_name, figure, paragraphs, pcie_link

_NEVER_CHECKED = (
    "No test like this shows the state of the display outputs, fans, connectors or thermal pads, how the card was "
    "used before, or how long it will last."
)
_LIMITS = (
    "This report is not signed, so it is only as good as the word of whoever made it. To check it, run "
    "gpu-advisor selftest on the card yourself.",
    "The limits for speed are assumptions, and the self-test has not been tried on a real GPU by its makers.",
)


def selftest_document(verdict: Verdict, catalog: Catalog, *, identify: bool = False, note: str = "") -> Document:
    result, card = verdict.result, verdict.card
    outside = [result.missed, result.stopped.detail if result.stopped else None, result.software, *result.notes]

    def clean(text: str) -> str:
        for said in filter(None, outside):
            text = text.replace(said.rstrip("."), anonymous(said.rstrip(".")))
        return without_folders(text)

    checks = [
        (CHECK_NAMES[name], wording.STATUS_NAMES[f.status], clean(f.detail)) for name, f in verdict.checks.items()
    ]
    troubled = [index for index, f in enumerate(verdict.checks.values()) if f.status not in (PASS, NOT_CHECKED)]
    measured = [row for row in wording.facts(result) if row[0] not in ("Device", "Started")]
    measured += [("Note", said) for said in result.notes]
    plots = [
        trace_plot(name, trace, max(result.taken_s, 1))
        for name, trace in wording.traces(result).items()
        if not trace.is_empty
    ]
    compared = wording.comparisons(verdict, catalog)
    credits = sources.of_specifications(card, catalog)
    sections = [
        Sheet("What was measured", [Table([(name, clean(value)) for name, value in measured])]),
        Sheet("During the test", [drawn(plot, 105, titled=True) for plot in plots]),
        Sheet(
            "Among other GPUs", [drawn(comparison_plot(one), 18 * len(one.bars) + 14, titled=True) for one in compared]
        ),
        Sheet("Sources and credits", sources.source_blocks(credits) if card or compared else []),
    ]
    front: list[Block] = [Heading("What was tested"), Table(list(_identity(verdict, identify)))]
    front += [Heading("The checks"), Table(checks, ("Check", "Result", "What was found"), strong=troubled)]
    front += [Heading("What could not be checked"), Bullets([*_unchecked(verdict), _NEVER_CHECKED, *_LIMITS])]
    # Green would say that a GPU had passed.
    undecided = verdict.status == NOT_CHECKED or (verdict.status == PASS and not result.hardware.is_gpu)
    return Document(
        title=f"Self-test of {card.name if card else result.device}",
        byline=f"GPU Advisor {result.app_version} · {_when(result)}",
        about=paragraphs(note),
        verdict=clean(verdict.text),
        status="info" if undecided else verdict.status,
        reasons=(),
        front=front,
        sections=[sheet for sheet in sections if sheet.blocks],
    )


def _when(result: Result) -> str:
    """As the tester's clock had it, since the reader's may be anywhere."""
    started = datetime.fromisoformat(result.started_at)
    return f"{day_name(started.date().isoformat())}, {started:%H:%M} {started.tzname() or ''}".strip()


def _identity(verdict: Verdict, identify: bool) -> Iterator[tuple[str, str]]:
    result, hardware = verdict.result, verdict.result.hardware
    power = hardware.power_limit_w and f"{hardware.power_limit_w:.0f} W"
    default = hardware.default_power_limit_w
    rows = {
        "Reported name": dict(wording.facts(result))["Device"],
        "Catalog entry": verdict.card.name if verdict.card else hardware.is_gpu and "None matches",
        "Sold as": result.sold_as,
        "Driver": hardware.driver,
        "Power limit": power and power + (f", of a default {default:.0f} W" if default else ""),
        "Fastest PCIe link": pcie_link(hardware.pcie_generation, hardware.pcie_lanes),
        "Tested": f"{_when(result)}, for {figure(result.taken_s)} seconds",
        "Fingerprint": identify and _fingerprint(result),
    }
    yield from ((name, value) for name, value in rows.items() if isinstance(value, str) and value)


def _fingerprint(result: Result) -> str:
    if result.hardware.id is None:
        return "None: the driver gave no UUID."
    return f"{result.hardware.id}: the start of the SHA-256 of its UUID. Another test of this card gives the same."


def _unchecked(verdict: Verdict) -> Iterator[str]:
    if names := [CHECK_NAMES[name] for name, finding in verdict.checks.items() if finding.status == NOT_CHECKED]:
        yield f"Not checked, for the reasons given above: {', '.join(names)}."
    found = wording.traces(verdict.result)
    if unread := [name.lower() for name in wording.SENSORS if found[name].is_empty]:
        yield f"No sensor could be read for: {', '.join(unread)}."
