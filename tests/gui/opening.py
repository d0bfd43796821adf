"""Opens an example from its menu, with real clicks."""

from tests.gui.using import click, settle


def open_example(qtbot, window, name):
    click(window.desk.examples)
    menu = window.desk.example_menu
    if name not in [action.data() for action in menu.actions()]:
        studies = menu.actions()[-1]
        click(menu, menu.actionGeometry(studies).center())
        menu = studies.menu()
        qtbot.waitUntil(menu.isVisible)
    with qtbot.waitSignal(window.asking.answered, timeout=30_000):
        click(menu, menu.actionGeometry(next(a for a in menu.actions() if a.data() == name)).center())
    settle(qtbot, window)
    return window.result
