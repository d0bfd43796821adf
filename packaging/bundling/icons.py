"""The icon in the forms that each system wants, drawn from the one SVG."""

from pathlib import Path

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from advisor.files import resources_folder

SIZES_PX = (16, 24, 32, 48, 64, 128, 256)
_MAC_PX, _MAC_MARGIN_PX = 1024, 100  # a Mac's icons do not fill their square


def svg_path() -> Path:
    return resources_folder() / "icon.svg"


def drawn(size_px: int, margin_px: int = 0) -> Image.Image:
    image = QImage(size_px, size_px, QImage.Format.Format_RGBA8888)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(svg_path())).render(painter, image.rect().adjusted(*[margin_px] * 2, *[-margin_px] * 2))
    return Image.frombytes("RGBA", (size_px, size_px), bytes(image.constBits()))


def write_ico(folder: Path) -> str:
    *smaller, largest = map(drawn, SIZES_PX)
    largest.save(folder / "icon.ico", sizes=[(size, size) for size in SIZES_PX], append_images=smaller)
    return str(folder / "icon.ico")


def write_icns(folder: Path) -> str:
    drawn(_MAC_PX, _MAC_MARGIN_PX).save(folder / "icon.icns")
    return str(folder / "icon.icns")
