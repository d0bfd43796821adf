"""What the Help menu shows."""

from collections.abc import Sequence

from advisor.present.glossary import TERMS
from advisor.present.sheet import Block, Bullets, Heading, Sheet, Table

_GUIDE: list[Block] = [
    Heading("Get advice"),
    "Answer four pages: your computer, the work, how much you will use it, and your budget. Every answer has a "
    "default. Type amounts as you would write them, such as 2k, 60% or 300M. To see a finished one first, open an "
    "example from the File menu.",
    Heading("Read it"),
    Bullets(
        [
            "The first sentence is the advice. The lines under it say when the other way wins, and how sure it is.",
            "A figure in brackets is the range. Click an underlined name to see the measurements behind it.",
            "The sliders at the left try another budget, usage or power price.",
            'Further down are all the options with their costs, and "Why not…?" for any card that you miss.',
            "Rest the pointer on any word that you do not know, or look in the glossary.",
        ]
    ),
    Heading("Before you pay"),
    Bullets(
        [
            "Our prices are American and dated. Put in those that you really see, under Catalog and prices.",
            "Paste listings under Shortlist. It sets aside boxes and broken cards, and names the best for your work.",
            "A quote for a server or a rental goes there too, and your own figures go under Assumptions.",
            "When a second-hand card arrives, run the self-test while you can still return it.",
        ]
    ),
    Heading("Keep it"),
    "Save the plan, and it tells you later what has changed. Export writes a report as PDF, HTML or a spreadsheet.",
]
_FURTHER_KEYS = [
    ("Tab, Shift+Tab", "To the next control, or the one before"),
    ("Arrow keys", "Within the sidebar, a row of choices, a list, a table or a slider"),
    ("Space or Enter", "Press the button that has the focus"),
    ("Enter", "Elsewhere in the four pages: Next"),
    ("Page Up, Page Down", "Scroll the page"),
    ("Menu key or Shift+F10", "In a table: sort it"),
    ("Space, F2, Enter", "In the catalog: tick a card, type over a price, and on its name open its details"),
    ("Esc", "Close a dialog"),
]


def help_sheets(shortcuts: Sequence[tuple[str, str]]) -> list[Sheet]:
    return [
        Sheet("Guide", _GUIDE),
        Sheet("Glossary", [Table([(term.name, term.meaning) for term in TERMS])]),
        Sheet("Keyboard", [Table([*_FURTHER_KEYS, *shortcuts], ("Keys", "What they do"))]),
    ]
