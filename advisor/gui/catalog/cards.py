"""The cards, filtered, as a table or a chart."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from advisor.api import Request
from advisor.api.cards import CONDITIONS, FIGURES, Filters, Value, in_order
from advisor.catalog.load import Catalog
from advisor.errors import InputError
from advisor.gui.catalog.scatter import Scatter
from advisor.gui.controls import Button, CheckBox, ComboBox, LineEdit, mark
from advisor.gui.table import ROOT, Index, Role, Table, alignment
from advisor.gui.theme import colour, scaled
from advisor.gui.tips import tooltip
from advisor.gui.widgets import STRETCH, Grow, card, column, label, row, tabbed
from advisor.inputs.amounts import for_editing
from advisor.inputs.needs import AMOUNTS
from advisor.present.catalog import table
from advisor.present.catalog.card import COMPARED, Dossier, compared, comparison_sheet
from advisor.present.charts.cards import price_plot
from advisor.present.messages import say_all
from advisor.present.speed_columns import SpeedColumns

KEYS = ("name", *FIGURES, "status")
_WIDTHS_PX = (0, 70, 106, 96, 106, 104, 72, 68, 76, 146)
_SPARE = ("per-gb", "per-watt", "status", "rent")
_NO_MATCH = "No GPU matches. Clear a filter, or include unsuitable GPUs."
_HINT = "Double-click a price to enter your own, or clear it to go back to ours. Tick cards to compare them."


class ValueModel(QAbstractTableModel):
    """It sorts, its cards can be ticked, and its prices can be typed over."""

    price_typed = Signal(object, str, str)  # the GPU, the condition and the text
    ticks_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Value] = []
        self.ticked: list[str] = []  # ids, kept while the filters change
        self._columns: dict[str, table.Column] = {}
        self._sorting, self._shows_seconds = ("value", False), False

    def show_rows(self, request: Request, speeds: SpeedColumns, rows: Sequence[Value]) -> None:
        self.beginResetModel()
        self._columns = {column.key: column for column in table.columns(request, speeds)}
        self._shows_seconds, self.rows = speeds.scale.inverted, self._sorted(rows)
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self.beginResetModel()
        self._sorting = KEYS[column], order != self.first_order(column)
        self.rows = self._sorted(self.rows)
        self.endResetModel()

    def _sorted(self, rows: Sequence[Value]) -> list[Value]:
        key, reverse = self._sorting
        if key == "status":
            return sorted(in_order(rows, "value"), key=lambda r: table.STATUSES.index(table.status(r)), reverse=reverse)
        return in_order(rows, key, reverse=reverse)

    def first_order(self, column: int) -> Qt.SortOrder:
        """The best first."""
        key = KEYS[column]
        more_is_better = key in FIGURES and FIGURES[key][1] and not (key == "speed" and self._shows_seconds)
        return Qt.SortOrder.DescendingOrder if more_is_better else Qt.SortOrder.AscendingOrder

    def indicator(self) -> tuple[int, Qt.SortOrder]:
        """Other work may turn the speeds into seconds, and the arrow over them must then turn too."""
        column = KEYS.index(self._sorting[0])
        return column, Qt.SortOrder(self.first_order(column).value ^ self._sorting[1])

    def untick(self) -> None:
        self.ticked.clear()
        self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, 0))
        self.ticks_changed.emit()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(KEYS)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.column() == 0:
            return flags | Qt.ItemFlag.ItemIsUserCheckable
        is_price = index.isValid() and KEYS[index.column()] in CONDITIONS and self.rows[index.row()].gpu.is_card
        return flags | Qt.ItemFlag.ItemIsEditable if is_price else flags

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        row, key = self.rows[index.row()], KEYS[index.column()]
        match role:
            case Role.DisplayRole:
                return self._columns[key].text(row)
            case Role.EditRole:
                return for_editing(f"{price:.2f}".removesuffix(".00")) if (price := row.price(key)) else ""
            case Role.CheckStateRole if key == "name":
                return Qt.CheckState.Checked if row.gpu.id in self.ticked else Qt.CheckState.Unchecked
            case Role.ToolTipRole if key in ("name", "status"):
                return tooltip(row.gpu.name if key == "name" else say_all(row.findings))
            case Role.ForegroundRole if row.why_not or row.holds:
                return colour("muted")
        return alignment(key in FIGURES) if role == Role.TextAlignmentRole else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        gpu = self.rows[index.row()].gpu
        if role == Role.CheckStateRole:
            if gpu.id in self.ticked:
                self.ticked.remove(gpu.id)
            else:
                self.ticked.append(gpu.id)
            self.dataChanged.emit(index, index)
            self.ticks_changed.emit()
        elif value.strip() != self.data(index, Role.EditRole):  # or looking at our price would make it theirs
            self.price_typed.emit(gpu, KEYS[index.column()], value.strip())
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if orientation != Qt.Orientation.Horizontal or not self._columns:
            return None
        column = self._columns[KEYS[section]]
        by_role: dict[int, object] = {
            Role.DisplayRole: column.title,
            Role.ToolTipRole: tooltip(column.about),
            Role.TextAlignmentRole: alignment(column.key in FIGURES),
            Role.InitialSortOrderRole: self.first_order(section).value,
        }
        return by_role.get(role)


class Browsed(NamedTuple):
    catalog: Catalog
    request: Request
    rows: list[Value]

    @property
    def speeds(self) -> SpeedColumns:
        """Of all the rows, so that a filter never changes a unit."""
        return SpeedColumns.of(self.request, self.rows)


class CardsTab(QWidget):
    sheets_wanted = Signal(str, object)  # a title, and what makes the sheets

    def __init__(self) -> None:
        super().__init__()
        self._browsed: Browsed | None = None
        self._chosen_id: str | None = None
        self._column, self._is_behind = 0, False
        self.search = _box("Search, such as 3090 or Ampere")
        self.min_memory, self.max_price = _box("Minimum memory (GiB)", 180), _box("Maximum price", 170)
        self.vendor = ComboBox()
        self.vendor.setAccessibleName("Vendor")
        self.vendor.addItems(["Any vendor", "NVIDIA", "AMD", "Intel", "Apple"])
        self.pickable, self.everything = CheckBox("Only advisable cards"), CheckBox("Include unsuitable GPUs")
        self.model, self.scatter = ValueModel(), Scatter()
        self.view = Table("Cards", self.model, _WIDTHS_PX, "Loading…")
        self.view.wrap_headings()
        self.view.spare = [KEYS.index(key) for key in _SPARE]
        self.view.horizontalHeader().setSortIndicator(*self.model.indicator())
        self.view.setSortingEnabled(True)
        choices, self._views = tabbed({"Table": self.view, "Chart": self.scatter}, "choice")
        self.as_table, self.as_chart = choices.values()
        self.count, self.about, self.notes = label(role="muted", wrap=False), label(), label(role="small")
        self.about.setMinimumHeight(36)
        self.details, self.compare, self.untick = Button("Details"), Button("Compare"), Button("Untick all", "link")
        foot = row(Grow(self.about), self.untick, self.compare, self.details, spacing=12)
        shown = row(self.pickable, self.everything, STRETCH, self.count, self.as_table, self.as_chart, spacing=10)
        filters = row(self.search, self.vendor, self.min_memory, self.max_price)
        self.setLayout(column(filters, shown, card(self._views, foot), self.notes))
        self._connect()
        self._show_ticks()

    def _connect(self) -> None:
        for box in (self.search, self.min_memory, self.max_price):
            box.textChanged.connect(self._refill)
        for signal in (self.vendor.currentIndexChanged, self.pickable.toggled, self.everything.toggled):
            signal.connect(self._refill)
        self.view.itemDelegate().closeEditor.connect(self._catch_up, Qt.ConnectionType.QueuedConnection)
        self.model.modelAboutToBeReset.connect(self._note_column)
        self.model.modelReset.connect(self._reselect)
        self.model.ticks_changed.connect(self._show_ticks)
        self.view.selectionModel().selectionChanged.connect(self._show_chosen)
        self.view.activated.connect(self._open)
        self.scatter.clicked.connect(self.choose)
        self.details.clicked.connect(self._show_details)
        self.compare.clicked.connect(self._show_comparison)
        self.untick.clicked.connect(self.model.untick)

    def show_browsed(self, browsed: Browsed) -> None:
        self._browsed, self.view.empty = browsed, _NO_MATCH
        self.max_price.setPlaceholderText(f"Maximum price ({browsed.request.currency})")
        self.notes.setText(" ".join([browsed.speeds.note, *table.table_notes(browsed.catalog, browsed.request)]))
        if not set(self.model.ticked) <= browsed.catalog.gpus.keys():
            self.model.untick()
        self._refill()

    def choose(self, gpu_id: str) -> None:
        self._chosen_id = gpu_id
        self._reselect()

    def _refill(self) -> None:
        self._is_behind = self.view.is_editing  # refilling would lose what is being typed
        if self._browsed is None or self._is_behind:
            return
        vendor = self.vendor.currentText() if self.vendor.currentIndex() else None
        most, least_gib = _amount(self.max_price, "budget"), _amount(self.min_memory, "min_memory") or 0
        filters = Filters(self.search.text(), vendor, most, self.pickable.isChecked(), self.everything.isChecked())
        rows = [row for row in self._browsed.rows if filters.passes(row) and row.gpu.memory_gib >= least_gib]
        self.model.show_rows(self._browsed.request, self._browsed.speeds, rows)
        self.view.horizontalHeader().setSortIndicator(*self.model.indicator())
        self.count.setText(f"{len(rows)} of {len(self._browsed.rows)} GPUs")

    def _catch_up(self) -> None:
        if self._is_behind:
            self._refill()

    def _note_column(self) -> None:
        self._column = max(self.view.currentIndex().column(), 0)

    def _reselect(self) -> None:
        ids = [row.gpu.id for row in self.model.rows]
        if self._chosen_id in ids:
            self.view.setCurrentIndex(self.model.index(ids.index(self._chosen_id), self._column))
        self._show_chosen()

    def _chosen(self) -> Value | None:
        return next((self.model.rows[index.row()] for index in self.view.selectionModel().selectedRows()), None)

    def _show_chosen(self) -> None:
        chosen = self._chosen()
        self.details.setEnabled(chosen is not None)
        if self._browsed:
            self.scatter.draw(price_plot(self._browsed.request, self.model.rows, chosen.gpu.id if chosen else None))
        if chosen and self._browsed:
            self._chosen_id = chosen.gpu.id
            self.about.setText(f"{table.name_of(chosen)}. {table.explained(self._browsed.request, chosen) or _HINT}")
        else:
            self.about.setText(_HINT if self.model.rows else _NO_MATCH if self.as_chart.isChecked() else "")

    def _show_ticks(self) -> None:
        count = len(self.model.ticked)
        self.compare.setText(f"Compare {count if count in COMPARED else f'{COMPARED[0]} to {COMPARED[-1]}'} cards")
        self.compare.setEnabled(count in COMPARED)
        self.untick.setVisible(count > 0)

    def _open(self, index: QModelIndex) -> None:
        if KEYS[index.column()] not in CONDITIONS:
            self._show_details()

    def _show_details(self) -> None:
        if (chosen := self._chosen()) and self._browsed:
            dossier = partial(Dossier, *self._browsed[:2], chosen)
            self.sheets_wanted.emit(chosen.gpu.short_name, lambda: dossier().sheets())

    def _show_comparison(self) -> None:
        assert self._browsed
        catalog, request, _ = self._browsed
        cards = compared(catalog, request, [catalog.gpus[gpu_id] for gpu_id in self.model.ticked])
        self.sheets_wanted.emit("Side by side", lambda: [comparison_sheet(catalog, request, cards)])


def _box(name: str, width_px: int | None = None) -> QLineEdit:
    box = LineEdit(placeholder=name)
    box.setClearButtonEnabled(width_px is None)
    box.setAccessibleName(name)
    if width_px:
        box.setFixedWidth(scaled(width_px))
    return box


def _amount(box: QLineEdit, key: str) -> float | None:
    try:
        amount, error = AMOUNTS[key].parse(box.text()) if box.text().strip() else None, ""
    except InputError as refusal:
        amount, error = None, refusal.message
    mark(box, "invalid", bool(error))
    box.setToolTip(tooltip(error) or "")
    return amount
