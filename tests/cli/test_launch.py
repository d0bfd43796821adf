"""Where the window cannot open, the app says what to do and Qt does not abort."""

import os
import subprocess
import sys

import pytest

from advisor.gui.launch import QT_PACKAGES, _diagnose
from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")


def start(cwd=None, **variables):
    env = {k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")}
    child = subprocess.run(
        [sys.executable, "-m", "advisor"], env=env | variables, cwd=cwd, capture_output=True, text=True, timeout=60
    )
    assert child.returncode == 1
    assert "gpu-advisor recommend" in child.stderr
    assert "Traceback" not in child.stderr
    return child.stderr


def test_no_display():
    assert "no display" in start()


@pytest.mark.parametrize("variables", [{"QT_QPA_PLATFORM": "xcb"}, {"QT_QPA_PLATFORM": "no-such-platform"}])
def test_a_platform_that_does_not_start(variables):
    assert "The window cannot open" in start(**variables)


def test_a_library_that_qt_needs_cannot_be_loaded(tmp_path):
    (tmp_path / "libEGL.so.1").write_text("not a library")
    message = start(QT_QPA_PLATFORM="offscreen", LD_LIBRARY_PATH=str(tmp_path))
    assert "libEGL.so.1" in message
    assert "apt-get install" in message


def test_a_platform_plugin_that_cannot_be_loaded(tmp_path, monkeypatch):
    monkeypatch.delenv("QT_QPA_PLATFORM")
    why, advice = _diagnose(tmp_path, [])
    assert "library is missing" in why
    assert "libxcb-cursor0" in advice


@pytest.mark.parametrize("name", [".ci/run", "docs/install.md"])
def test_the_same_packages_are_named_everywhere(name):
    assert set(QT_PACKAGES.split()) <= set((ROOT / name).read_text(encoding="utf-8").split())


@pytest.mark.parametrize("front", ["advisor.cli.commands", "advisor.gui.window"])
def test_neither_front_loads_numpy_before_it_is_asked_for_advice(front):
    loaded = subprocess.run([sys.executable, "-c", f"import sys, {front}; sys.exit('numpy' in sys.modules)"])
    assert loaded.returncode == 0
