"""The recommendation's report."""

from collections.abc import Iterator, Sequence

from advisor import clock
from advisor.catalog.records import OWN
from advisor.decision.records import Decision
from advisor.installation import version
from advisor.machine.selftest.verdict import CHECK_NAMES
from advisor.present import comparisons
from advisor.present.details import before_you_act
from advisor.present.documents import asked, assumed, exclusions, front, options, sources
from advisor.present.documents.cash_flow import cash_flow_blocks
from advisor.present.documents.model import Document, SmallPrint
from advisor.present.documents.privacy import without_folders
from advisor.present.messages import judged
from advisor.present.selftest import STATUS_NAMES
from advisor.present.sheet import Block, Bullets, Heading, Sheet, Table
from advisor.present.sureness import sureness_words
from advisor.present.verdict import answer
from advisor.text import day_name, month_name, paragraphs

COSTS = "Cost, line by line"
_UNCOUNTED_WORDS = 16  # the page's number, the bullets, and words that a line's end cuts in two
_LONGEST_ABOUT = 500  # letters, for the first page
_NOT_DRAWN = SmallPrint(
    "The share of cases is not a tested forecast. It leaves out the other assumptions, and whether an option meets a "
    "speed or a deadline."
)


def advice_document(advice: Decision) -> Document:
    first, moved = _first_page(advice)
    costed, how_sure = options.costed(advice), comparisons.how_sure(advice)
    # Page one has said how sure the answer is.
    notes = [note for note in answer(advice).notes if note not in first.front]
    notes += [front.accuracy()] if costed else []
    also_printed = [*options.alternatives(advice), *exclusions.over_budget(advice)]
    sections = [
        *moved,
        Sheet("The request in full", [asked.asked_table(advice)]),
        Sheet(COSTS, [*options.cost_blocks(advice)]),
        Sheet("Warnings and notes", options.warning_blocks(advice, notes)),
        Sheet(
            "What could change the answer",
            [*(block for block in how_sure.blocks if block not in first.front), _NOT_DRAWN] if how_sure else [],
        ),
        *comparisons.sheets(advice),
        Sheet("Alternatives", [*options.alternative_blocks(advice)]),
        Sheet("What was ruled out, and why", [*exclusions.exclusion_blocks(advice)]),
        Sheet("The test of your GPU", [*_own_test(advice)]),
        Sheet("Assumptions", [*assumed.used_blocks(advice, costed)]),
        Sheet("Sources and credits", [*sources.used_blocks(advice, costed, also_printed)]),
    ]
    appendix = [
        Sheet("Every option", [*options.every_option(advice)]),
        Sheet("Every exclusion", [exclusions.every_exclusion(advice)] if advice.excluded else []),
        Sheet("Every assumption", [assumed.every_assumption(advice)]),
        Sheet("Every source", sources.source_blocks(sources.of_every_option(advice))),
    ]
    return first._replace(
        sections=[sheet for sheet in sections if sheet.blocks], appendix=[sheet for sheet in appendix if sheet.blocks]
    )


def _first_page(advice: Decision) -> tuple[Document, list[Sheet]]:
    """And the sections that its words leave no room for, which go on the next."""
    needs, chosen, said = advice.request.needs, advice.picks["recommended"], answer(advice)
    title, byline, question = needs.title or "Keep, buy or rent a GPU?", _byline(advice), front.question(advice)
    lead: list[Block] = [sureness_words(advice.request, advice.sureness)] if advice.sureness else []
    lead.append(front.side_by_side(advice))
    close = [front.CAUTION] if options.costed(advice) else []
    room = front.MOST_WORDS - _UNCOUNTED_WORDS
    room -= front.word_count(title, byline, question, said.verdict, said.reasons, lead, close)
    moved: list[Sheet] = []

    def placed(name: str, blocks: Sequence[Block], *, headed: bool = True, moves: bool = True) -> list[Block]:
        nonlocal room
        shown: list[Block] = [Heading(name), *blocks] if headed and blocks else [*blocks]
        if (words := front.word_count(shown)) > room:
            moved.extend([Sheet(name, blocks)] if moves else [])
            return []
        room -= words
        return shown

    # In the order of their claim to the room.
    about = paragraphs(needs.about or "")
    _, warnings = before_you_act(advice)
    cash_flow = placed("Cash flow", cash_flow_blocks(advice))
    chart = placed("Cost over time", front.chart(advice), headed=False)
    if len(needs.about or "") > _LONGEST_ABOUT:
        moved.append(Sheet("Notes from the author", about))
        about = []
    elif not placed("Notes from the author", about, headed=False):
        about = []
    cautions = placed("Before you decide", [Bullets(warnings)] if warnings else [], moves=False)
    changes = placed("What you could change", [Bullets(said.suggestions)] if said.suggestions else [])
    nearest = [] if chosen else placed("With a larger budget", exclusions.over_budget_blocks(advice))
    blocks = [*lead, *cash_flow, *chart, *cautions, *changes, *nearest, *close]
    status = "info" if chosen else "warn"
    return Document(title, byline, [*about, question], said.verdict, status, said.reasons, blocks, ()), moved


def _byline(advice: Decision) -> str:
    own = ", and the author's own" if OWN in advice.sources or bool(advice.request.needs.quotes) else ""
    made = f"GPU Advisor {version()} · {day_name(clock.today().isoformat())}"
    return f"{made} · Prices of {month_name(advice.catalog.prices_on)}{own}"


def _own_test(advice: Decision) -> Iterator[Block]:
    if (tested := advice.request.setting.tested) is None:
        return
    found = judged(tested)
    yield f"{without_folders(found.text)} It was tested on {day_name(tested.day)}."
    rows = [
        (CHECK_NAMES[name], STATUS_NAMES[check.status], without_folders(check.detail))
        for name, check in found.checks.items()
    ]
    yield Table(rows, ("Check", "Result", "What was found"))
