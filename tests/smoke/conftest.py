import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.conftest import ROOT, Outcome

collect_ignore = [] if sys.platform == "linux" else ["smoke_linux.py", "smoke_window.py"]
IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
NOBODY = 65534
PATIENCE_S = 300
# Windows cannot start a program, or tell where its user lives, without these.
_KEPT = ("SYSTEMROOT", "WINDIR", "TEMP", "TMP", "USERNAME")


def download(pattern):
    found = list((ROOT / "dist").glob(pattern))
    assert len(found) == 1, f"dist/ should have one {pattern}. Build it: python3 packaging/bootstrap.py bundle"
    return found[0]


def unpack(folder):
    """Gives the command-line program."""
    if sys.platform == "darwin":
        volume = folder / "volume"
        subprocess.run(["hdiutil", "attach", "-nobrowse", "-mountpoint", volume, download("*.dmg")], check=True)
        subprocess.run(["ditto", volume / "GPU Advisor.app", folder / "GPU Advisor.app"], check=True)
        subprocess.run(["hdiutil", "detach", "-force", volume], check=True)
        return folder / "GPU Advisor.app" / "Contents" / "MacOS" / "gpu-advisor"
    if sys.platform == "win32":
        shutil.unpack_archive(download("*.zip"), folder)
        return folder / "gpu-advisor" / "gpu-advisor.exe"
    subprocess.run(["tar", "-xf", download("*.tar.gz"), "-C", folder], check=True)
    return folder / "gpu-advisor" / "gpu-advisor"


@pytest.fixture(scope="session")
def commons():
    """A folder that any user can enter, as pytest's own is private."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder).chmod(0o755)
        yield Path(folder).resolve()


@pytest.fixture(scope="session")
def program(commons):
    """Unpacked where a user might put it, and then made read-only."""
    (folder := commons / "Téléchargements 100%").mkdir()
    found = unpack(folder)
    if sys.platform != "win32":
        subprocess.run(["chmod", "-R", "a-w,a+rX", folder], check=True)
    return found


class Desk:
    """An ordinary user, with a home of their own and nothing on PATH but what a test puts in `bin`."""

    def __init__(self, program, folder):
        self.program, self.home, self.bin, self.data = program, folder, folder / "bin", folder / "data"
        self.bin.mkdir()
        self.env = {name: os.environ[name] for name in _KEPT if name in os.environ}
        self.env |= {"PATH": self.bin, "HOME": folder, "USERPROFILE": folder, "GPU_ADVISOR_HOME": self.data}
        self.env |= {"LANG": "C.UTF-8", "no_proxy": "127.0.0.1"}
        self.user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if IS_ROOT else {}
        if IS_ROOT:
            os.chown(folder, NOBODY, NOBODY)

    def start(self, *arguments, program=None, **streams):
        command = [program or self.program, *map(str, arguments)]
        env = {name: str(value) for name, value in self.env.items()}
        return subprocess.Popen(command, cwd=self.home, env=env, stdin=subprocess.DEVNULL, **self.user, **streams)

    def __call__(self, *arguments, program=None):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
        with self.start(*arguments, program=program, **pipes) as process:
            try:
                out, err = process.communicate(timeout=PATIENCE_S)
            finally:
                process.kill()
        return Outcome(process.returncode, out, err)

    def script(self, name, body):
        """A stand-in for one of the system's programs. It notes its environment first."""
        path = self.bin / name
        path.write_text(f'#!/bin/sh\nexport -p >"$HOME/.env" && /bin/mv "$HOME/.env" "$HOME/{name}.env"\n{body}\n')
        path.chmod(0o755)
        return self.home / f"{name}.env"

    def inside(self, name):
        """A file of the bundle's."""
        return self.program.parent / ("../Resources" if sys.platform == "darwin" else "_internal") / name

    def components(self):
        return {one["name"]: one for one in json.loads(self.inside("components.json").read_bytes())}


@pytest.fixture
def desk(program, commons):
    return Desk(program, Path(tempfile.mkdtemp(dir=commons)))


@pytest.fixture
def nvidia(desk, nvml_library, monkeypatch):
    """The stand-in driver, on the user's own library path."""
    from tests.stand_in import StandIn

    (folder := desk.home / "driver").mkdir()
    shutil.copy(nvml_library / "libnvidia-ml.so.1", folder)
    driver = StandIn(folder, monkeypatch)
    desk.env |= {"LD_LIBRARY_PATH": folder, "STAND_IN": driver.path, "STAND_IN_SHUT_DOWN": desk.home / "shut-down"}
    return driver
