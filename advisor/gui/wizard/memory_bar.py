"""The memory that the workload needs, by part, against the usual card sizes."""

from collections import defaultdict
from itertools import cycle

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from advisor.api import Memory
from advisor.gui.theme import colour, font, scaled
from advisor.gui.widgets import Grow, column, label, row
from advisor.present.work import PART_NAMES, ranged
from advisor.text import figure

_CARD_SIZES_GIB = (8, 12, 16, 24, 32, 48, 80, 96, 141)
# Small parts are shown together. The evidence has each.
_TOGETHER = {
    "gradients": "Training state",
    "optimizer": "Training state",
    "logits": PART_NAMES["activations"],
    "runtime": "Overhead",
    "slack": "Overhead",
}
_OPACITIES = (1, 0.4, 0.6, 0.35, 0.55)
_BAR_PX, _LEAST_GIB = 22, 0.05


class _Bar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.parts_gib: dict[str, float] = {}
        self.setFixedHeight(scaled(_BAR_PX + 22))

    def paintEvent(self, _event: QPaintEvent) -> None:
        total_gib, height = sum(self.parts_gib.values()), scaled(_BAR_PX)
        next_size = next((size for size in _CARD_SIZES_GIB if size >= max(total_gib * 1.1, 16)), total_gib)
        px_per_gib = self.width() / (next_size * 1.06)
        with QPainter(self) as painter:
            painter.setFont(font(12))
            painter.fillRect(QRectF(0, 0, self.width(), height), colour("window"))
            left = 0.0
            for (name, gib), opacity in zip(self.parts_gib.items(), cycle(_OPACITIES)):
                box, fill = QRectF(left, 0, max(gib * px_per_gib - 2, 1), height), QColor(colour("accent"))
                fill.setAlphaF(opacity)
                painter.fillRect(box, fill)
                if painter.fontMetrics().horizontalAdvance(name) + 8 < box.width():
                    painter.setPen(QColor("white") if opacity == 1 else colour("text"))
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)
                left += gib * px_per_gib
            painter.setPen(colour("muted"))
            last_x = -20.0
            for size in _CARD_SIZES_GIB:
                if (x := size * px_per_gib) - last_x > scaled(52) and size <= next_size:
                    painter.drawLine(QPointF(x, height if x < left else 0), QPointF(x, height + 4))
                    painter.drawText(
                        QRectF(x - 50, height + 5, 100, height), Qt.AlignmentFlag.AlignHCenter, f"{size} GB"
                    )
                    last_x = x


class MemoryBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.headline, self.parts, self._bar = label(role="heading", wrap=False), label(role="small"), _Bar()
        self.parts.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(column(row(self.headline, Grow(self.parts), spacing=14), self._bar, spacing=6))

    def show_memory(self, memory: Memory | None) -> None:
        parts_gib: dict[str, float] = defaultdict(float)
        for part, gib in memory.parts.items() if memory else ():
            parts_gib[_TOGETHER.get(part, PART_NAMES[part])] += gib
        self._bar.parts_gib = parts_gib
        self._bar.update()
        if memory is None:
            self.headline.setText("VRAM needed")
            self.parts.setText("This is shown once the answers above are complete.")
            return
        total = memory.total
        self.headline.setText(f"Needs {'about ' if total.high > total.low else ''}{ranged(total)}")
        self.parts.setText(
            " · ".join(f"{name} {figure(gib, 2)} GiB" for name, gib in parts_gib.items() if gib >= _LEAST_GIB)
        )
