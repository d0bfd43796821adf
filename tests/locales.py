from contextlib import contextmanager

from PySide6.QtCore import QLocale

from advisor.gui.numerals import adopt_locale
from advisor.text import adopt_numerals, numerals


@contextmanager
def in_locale(name):
    before = numerals()
    adopt_locale(QLocale(name))
    try:
        yield
    finally:
        adopt_numerals(before)
