"""The user's quotes side by side. The rule picks among them, as it does among all the options."""

from collections.abc import Sequence
from typing import NamedTuple

from advisor.catalog.owned import Owned
from advisor.catalog.title import Title
from advisor.decision.listing import Listing, check_listing
from advisor.decision.ranking import chosen_from
from advisor.decision.records import Decision
from advisor.decision.rule import table
from advisor.decision.sensible import about_faults
from advisor.findings import Finding
from advisor.inputs.quotes import Quote
from advisor.options.option import Costed, Option
from advisor.options.quoted import is_for_cards, title_of, why_set_aside


class Entry(NamedTuple):
    number: int
    quote: Quote
    gpus: Owned
    title: Title | None  # of cards, where the quote's name is one
    listing: Listing | None  # the verdict on the price of cards
    option: Costed | None
    why_out: Finding | None  # where it has no option
    set_aside: bool  # for its title or its price, until the user has checked it


class Shortlist(NamedTuple):
    advice: Decision  # among all the options
    entries: list[Entry]
    winner: Entry | None
    runner_up: Entry | None
    rival_fault: Finding | None  # one that the runner-up has and the winner has not

    @property
    def is_advised(self) -> bool:
        """Whether the winner also beats keeping, renting and what else is on sale."""
        return self.winner is not None and self.winner.option is self.advice.picks["recommended"]


def shortlist(advice: Decision) -> Shortlist:
    quoted, advised = [option for option in advice.contenders if option.quote], advice.picks["recommended"]
    # A near tie can fall otherwise among fewer options, and the two pages must not disagree.
    first = advised if advised and advised.quote else _chosen(advice, quoted)
    second = first and _chosen(advice, [option for option in quoted if option.quote != first.quote])
    picked = [option for option in (first, second) if option]
    entries = [_entry(advice, number, *one, picked) for number, one in enumerate(advice.request.setting.quotes, 1)]
    winner, runner_up = (next((e for e in entries if one and e.option is one), None) for one in (first, second))
    fault = None
    if first and second:
        shared = {finding.code for finding in about_faults(advice.request, first)}
        fault = next((f for f in reversed([*about_faults(advice.request, second)]) if f.code not in shared), None)
    return Shortlist(advice, entries, winner, runner_up, fault)


def _chosen(advice: Decision, options: Sequence[Costed]) -> Costed | None:
    return chosen_from(advice.request, options, table(advice.request, options))[0]


def _entry(advice: Decision, number: int, quote: Quote, gpus: Owned, picked: Sequence[Costed]) -> Entry:
    catalog, setting = advice.catalog, advice.request.setting
    option = next((one for one in (*picked, *advice.options, *advice.costed) if one.quote == quote), None)
    out = (e.why for e in advice.excluded if (e.of.quote if isinstance(e.of, Option) else e.of) == quote)
    title = listing = None
    if quote.price and is_for_cards(quote, gpus):
        title, boards = title_of(catalog, quote), gpus.gpu.boards(gpus.count)
        read = title or Title("card")
        if quote.checked or read.what in ("card", "lot", "unknown"):  # the user may have corrected the card
            read = read._replace(what="lot" if boards > 1 else "card", gpu=gpus.gpu, count=boards)
        listing = check_listing(catalog, setting, read, quote.price, quote.condition or "new")
    set_aside = why_set_aside(catalog, setting, quote, gpus) is not None
    return Entry(number, quote, gpus, title, listing, option, None if option else next(out, None), set_aside)
