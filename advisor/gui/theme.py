"""Light and dark colours, and the fonts.

Widgets take every colour from the application's palette. A style sheet would make building a page, and changing the
theme, four times as slow.
"""

from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontInfo, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QToolTip

_USUAL_FONT_PX = 13  # every size in the code is for this font


class Theme(NamedTuple):
    window: str
    surface: str
    border: str
    edge: str
    text: str
    muted: str
    accent: str
    link: str
    tint: str
    good: str
    warning: str
    error: str


LIGHT = Theme(
    window="#f4f6f9",
    surface="#ffffff",
    border="#e1e5ec",
    edge="#c3cad6",
    text="#18202e",
    muted="#5b6678",
    accent="#2563eb",
    link="#1d54cf",
    tint="#e6eefe",
    good="#0a6b3d",
    warning="#8a5200",
    error="#c0261d",
)
DARK = Theme(
    window="#12161d",
    surface="#1b212b",
    border="#2b3341",
    edge="#465164",
    text="#e7ebf2",
    muted="#9ca7b9",
    accent="#2f6be8",
    link="#8ab2ff",
    tint="#1e2c49",
    good="#6fd6a0",
    warning="#e8b660",
    error="#ff8d84",
)
CHOICES = {"system": "As the &system", "light": "&Light", "dark": "&Dark"}  # the keys are stored

_Role = QPalette.ColorRole
# The last three have no role of their own, and take those that the style leaves unused.
ROLES = {
    "window": _Role.Window,
    "surface": _Role.Base,
    "border": _Role.Midlight,
    "edge": _Role.Mid,
    "text": _Role.WindowText,
    "muted": _Role.PlaceholderText,
    "accent": _Role.Highlight,
    "link": _Role.Link,
    "tint": _Role.AlternateBase,
    "good": _Role.LinkVisited,
    "warning": _Role.ToolTipBase,
    "error": _Role.BrightText,
}


@cache
def colour(name: str) -> QColor:
    """One of the theme in use."""
    return QGuiApplication.palette().color(QPalette.ColorGroup.Active, ROLES[name])


@cache
def _font_px() -> int:
    return max(QFontInfo(QGuiApplication.font()).pixelSize(), _USUAL_FONT_PX)


def scaled(size_px: float) -> int:
    """Larger where the user's system has a larger font."""
    return round(size_px * _font_px() / _USUAL_FONT_PX)


@cache
def font(size_px: int = _USUAL_FONT_PX, *, bold: bool = False, underlined: bool = False) -> QFont:
    made = QFont(QGuiApplication.font())
    made.setPixelSize(scaled(size_px))
    made.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    made.setUnderline(underlined)
    return made


def _palette(theme: Theme) -> QPalette:
    handle = theme.edge if theme is DARK else theme.surface  # of a slider or a scroll bar
    palette = QPalette(QColor(handle), QColor(theme.window))
    colours = {ROLES[name]: value for name, value in theme._asdict().items()}
    colours |= dict.fromkeys((_Role.Text, _Role.ButtonText, _Role.ToolTipText), theme.text)
    for role, value in (colours | {_Role.HighlightedText: "#ffffff", _Role.Accent: theme.accent}).items():
        palette.setColor(role, QColor(value))
    for role in (_Role.Text, _Role.ButtonText, _Role.WindowText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(theme.muted))
    return palette


@cache
def _system_starts_dark() -> bool:
    """Some desktops name no scheme, and give only their colours."""
    return QGuiApplication.palette().window().color().lightnessF() < 0.5


@cache
def _set_up() -> None:
    _system_starts_dark()
    QApplication.setFont(font())


class Looks(QObject):
    """Puts the chosen theme on the application, and follows the system's while none is chosen."""

    changed = Signal(object)  # the theme

    def __init__(self, parent: QObject, choice: str) -> None:
        super().__init__(parent)
        _set_up()
        self.choose(choice)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self.follow)

    def choose(self, choice: str) -> None:
        self.choice = choice if choice in CHOICES else "system"
        hints, schemes = QGuiApplication.styleHints(), {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
        hints.setColorScheme(schemes.get(choice, Qt.ColorScheme.Unknown))  # for the title bar, where that is heeded
        self.follow(hints.colorScheme())

    def follow(self, scheme: Qt.ColorScheme) -> None:
        dark = _system_starts_dark() if scheme == Qt.ColorScheme.Unknown else scheme == Qt.ColorScheme.Dark
        self.theme = {"light": LIGHT, "dark": DARK}.get(self.choice, DARK if dark else LIGHT)
        palette = _palette(self.theme)
        QApplication.setPalette(palette)
        colour.cache_clear()
        palette.setColor(_Role.ToolTipBase, QColor(self.theme.surface))
        QToolTip.setPalette(palette)
        self.changed.emit(self.theme)
