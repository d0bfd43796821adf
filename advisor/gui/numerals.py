"""Takes the way to write numbers and money from a locale. The digits stay Latin, like the language."""

import re
import unicodedata

from PySide6.QtCore import QLocale

from advisor.text import PLAIN, SYMBOLS, Numerals, adopt_numerals

_STAND_IN = "¤"


def adopt_locale(locale: QLocale) -> None:
    """Call it before any figure is worded: text that has been made stays as it is."""
    adopt_numerals(numerals_of(locale))


def numerals_of(locale: QLocale) -> Numerals:
    if locale.language() == QLocale.Language.C:
        return PLAIN
    decimal_mark, group_mark = locale.decimalPoint(), locale.groupSeparator()
    if decimal_mark not in (".", ","):  # Arabic's marks go with its own digits
        decimal_mark, group_mark = PLAIN.decimal_mark, PLAIN.group_mark
    # A system's settings are the user's to change, and may leave the two alike.
    group_mark = "" if group_mark == decimal_mark else group_mark
    groups = re.findall(r"\d+", locale.toString(1_000_000_000))
    price = "".join(c for c in locale.toCurrencyString(1.0, _STAND_IN, 0) if unicodedata.category(c) != "Cf")
    return Numerals(
        decimal_mark=decimal_mark,
        group_mark=group_mark,
        upper_group_digits=len(groups[-2]) if len(groups) > 2 else PLAIN.upper_group_digits,
        least_grouped_digits=5 if locale.toString(1000).isdigit() else 4,
        symbol_after=price.endswith(_STAND_IN),
        symbol_gap="\N{NO-BREAK SPACE}" if any(map(str.isspace, price)) else "",
        mistakable=_mistakable(locale),
    )


def _mistakable(locale: QLocale) -> frozenset[str]:
    own_code = locale.currencySymbol(QLocale.CurrencySymbolFormat.CurrencyIsoCode)
    # The territory's own language counts too: English in Mexico may write MXN, where every shop writes $.
    at_home = QLocale(QLocale.Language.AnyLanguage, locale.territory())
    own_symbols = unicodedata.normalize("NFKC", locale.currencySymbol() + at_home.currencySymbol())
    return frozenset(code for code, symbol in SYMBOLS.items() if symbol in own_symbols and code != own_code)
