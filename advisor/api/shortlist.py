"""Pasted listings, and the shortlist that they make. This loads NumPy and the reader of titles."""

from advisor import api
from advisor.decision.shortlist import Shortlist, shortlist
from advisor.inputs.needs import AMOUNTS, FIELDS, Needs
from advisor.market.place import find_place
from advisor.market.price_list.pasted import Pasted, read_pasted


def read_listings(needs: Needs, text: str) -> Pasted:
    """As quotes to add to `needs`. A sign sets the currency only if no other amount would change its meaning."""
    catalog, had = api.current_catalog(), tuple(needs.quotes)
    sums = (getattr(needs, FIELDS[key].attribute) for key, amount in AMOUNTS.items() if amount.is_money)
    any_currency = not (needs.currency or had or any(sums))
    return read_pasted(catalog, text, find_place(catalog, needs), had, any_currency=any_currency)


def compare(needs: Needs) -> Shortlist:
    return shortlist(api.decide(needs))
