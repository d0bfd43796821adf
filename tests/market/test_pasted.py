"""Listings as people paste them. The titles and prices are made up."""

import pytest

from advisor.api.shortlist import read_listings
from advisor.errors import InputError
from advisor.inputs.needs import Needs
from advisor.inputs.quotes import MOST_QUOTES

MARKETPLACE = """New ListingEVGA GeForce RTX 3090 FTW3 24GB
EVGA GeForce RTX 3090 FTW3 24GB
Opens in a new window or tab
Pre-Owned · EVGA · 24 GB
$1,450.00
Was: $1,599.00
or Best Offer
+$15.35 shipping
12 watchers
gpu_seller (1,234) 99.8%

MSI RTX 4060 Ti 16GB
Brand New
$520.00
Buy It Now
Free delivery
ASUS TUF RTX 3080 10GB
Parts Only
$150.00
"""


def read(text, **answers):
    pasted = read_listings(Needs(**answers), text)
    return Needs(quotes=[one.quote for one in pasted.found]), pasted


@pytest.mark.parametrize(
    "text",
    [
        "EVGA RTX 3090 FTW3 24GB $1,450",
        "Title\tPrice\nEVGA RTX 3090 FTW3 24GB\t1450",
        '"EVGA RTX 3090, 24GB",Pre-Owned,"US $1,450.00"',
        "| EVGA RTX 3090 | $1,450 | https://shop.example/rtx-4090?price=$5 |",
        "1. EVGA RTX 3090 (used) - $1450 (was $1,700)",
        "$1,450 EVGA RTX 3090",
        "$1,450\nEVGA RTX 3090\nSeattle, WA",
        "EVGA RTX 3090\n1450",
        "```\n\x1b[32mEVGA RTX 3090 $\uff11450\x1b[0m\0\n```",
        "EVGA RTX 3090\n$1,450 shipping included",
        "EVGA RTX 3090 $1.45k obo",
        "EVGA RTX 3090 $1,430 + $20 shipping",
        "EVGA RTX 3090 $1,430 + 20 shipping",
        "EVGA RTX 3090\n$1,430\nShipping: $20\n$62/mo with a card",
        "EVGA RTX 3090 for $1,450! " + "It is a fine card. " * 30,
    ],
)
def test_each_form_gives_the_same_quote(text):
    needs, pasted = read(text)
    assert [(one.gpu, one.price, one.condition) for one in needs.quotes] == [("RTX 3090", 1450, "used")]
    assert (needs.currency, pasted.unread) == ("USD", [])


def test_a_marketplaces_page_keeps_its_conditions_shipping_and_faults():
    needs, pasted = read(MARKETPLACE)
    assert [(one.name, one.price, one.condition) for one in needs.quotes] == [
        ("EVGA GeForce RTX 3090 FTW3 24GB", 1465.35, "used"),
        ("MSI RTX 4060 Ti 16GB", 520, "new"),
        ("ASUS TUF RTX 3080 10GB, Parts Only", 150, "used"),
    ]
    assert (pasted.found[0].shipping, pasted.unread) == ((15.35, "USD"), [])


def test_german_prices_with_tax_to_add():
    needs, _ = read("RTX 3090\n1.150 € VB\n+ 6,99 € Versand\nRTX 5080;€ 1.000,-- zzgl. MwSt.", country="DE")
    assert ([one.price for one in needs.quotes], needs.currency) == ([1156.99, 1190], "EUR")


def test_a_lot_is_priced_as_a_whole():
    needs, _ = read("2x RTX 3090 $1,400 each\nLot of 2 RTX 3090 $2,900")
    assert [(one.count, one.price) for one in needs.quotes] == [(2, 2800), (2, 2900)]


@pytest.mark.parametrize("words", ["24GB box only $2,900", "$2,900 for parts", "$2,900\nFor parts or not working"])
def test_words_beside_the_price_stay_in_the_name(words):
    (quote,) = read(f"RTX 4090 {words}")[0].quotes
    assert "box only" in quote.name or "for parts" in quote.name.lower()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("RTX 4060 Ti $400", "16 GB or the RTX 4060 Ti 8 GB"),
        ("RTX 3090 FTW3", "no price"),
        ("RTX 3090 $1,400 to $1,500", "several prices"),
        ("RTX 3090\n$900\n3 bids", "auction"),
        ("RTX 3090 1.400 €", "is in EUR"),
        ("RTX 3090 $1,400 + tax", "before tax"),
        ("RTX 3090 $1", "not believable"),
        ("H100 PCIe $2 an hour", "no price"),
        ("RTX 9090 $900", "not in the catalog"),
        ("Gaming graphics card\nPre-Owned\n$500", "names no card"),
        ("RTX 3090 " + "fine " * 1000 + "$900", "over 5,000 characters"),
        ("RTX 3090 " + "$6 $7 " * 800, "several prices"),
    ],
    ids=lambda text: text[:30],
)
def test_what_is_in_doubt_comes_back_whole_and_spoils_no_neighbour(text, cause):
    needs, pasted = read(f"RTX 4070 $600\n{text}\nRTX 4080 $1,100")
    assert [one.price for one in needs.quotes] == [600, 1100]
    ((line, kept, why),) = pasted.unread
    assert (line, kept) == (2, text) and cause in why


@pytest.mark.parametrize("text", ["$900\nRTX 3090\n$500\nRTX 4070\n$700", "RTX 3090\nSome other card $300"])
def test_a_price_is_not_put_on_a_title_by_guess(text):
    _, pasted = read(text)
    assert not pasted.found and "\n".join(one.text for one in pasted.unread) == text


def test_a_sign_does_not_change_what_the_budget_means():
    assert read("RTX 3090 1400 €")[0].currency == "EUR"
    assert not read("RTX 3090 1400 €", budget=1500)[1].found
    assert read("RTX 3090 $1,900", country="CA")[0].currency == "CAD"


def test_the_limits():
    had = [{"name": "RTX 3090", "gpu": "RTX 3090", "price": 1000, "condition": "used"}]
    _, pasted = read("\n".join(f"RTX 3090 ${1000 + n}" for n in range(MOST_QUOTES + 2)), quotes=had)
    assert (pasted.repeated, len(pasted.found), len(pasted.unread)) == (1, MOST_QUOTES - 1, 2)
    with pytest.raises(InputError, match="2,000 lines"):
        read("x\n" * 2001)
