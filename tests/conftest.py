import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from advisor.catalog.load import bundled_catalog
from advisor.cli import main

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
_REFERENCE = ROOT.parent / "shared" / "data"
_NO_REFERENCE = "the published figures are not in ../shared/data"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture(scope="session")
def catalog():
    return bundled_catalog()


@pytest.fixture(scope="session")
def reference():
    if not _REFERENCE.is_dir():
        pytest.skip(_NO_REFERENCE)
    return _REFERENCE


@pytest.fixture
def cli(monkeypatch, capsys):
    """Runs the real entry point, with its error handling."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["gpu-advisor", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


def pytest_sessionfinish(session):
    """CI installs all that the tests need, so there the only excuse for a skip is absent data."""
    skipped = session.config.pluginmanager.get_plugin("terminalreporter").stats.get("skipped", [])
    if os.environ.get("CI") and any(_NO_REFERENCE not in str(report.longrepr) for report in skipped):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
