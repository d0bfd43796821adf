"""Light and dark colours, and the style sheet made from them."""

from string import Template
from typing import NamedTuple

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from advisor.files import resources_folder

RESOURCES = resources_folder()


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
    accent="#3470ee",
    link="#8ab2ff",
    tint="#1e2c49",
    good="#6fd6a0",
    warning="#e8b660",
    error="#ff8d84",
)


def apply_theme(theme: Theme) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    colours = {
        role.WindowText: theme.text, role.Text: theme.text, role.ButtonText: theme.text, role.Base: theme.surface,
        role.PlaceholderText: theme.muted, role.Highlight: theme.accent, role.HighlightedText: "#ffffff",
    }  # fmt: skip
    for colour_role, colour in colours.items():
        palette.setColor(colour_role, QColor(colour))
    sheet = Template((RESOURCES / "style.qss").read_text(encoding="utf-8"))
    text = sheet.substitute(theme._asdict(), folder=RESOURCES.as_posix())
    if app.styleSheet() == text:
        return
    if not app.styleSheet():
        app.setStyle("Fusion")  # the one style that takes a palette on every system
    app.setPalette(palette)
    app.setStyleSheet(text)
