"""The bundle's window on a real X server, used from the keyboard and read from the screen."""

import io
import os
import re
import subprocess
import time

import pytest
from PIL import ImageGrab

from tests.smoke.conftest import PATIENCE_S
from tests.stand_in import card


@pytest.fixture
def display():
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "2800x2200x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


class Screen:
    def __init__(self, display, process, log):
        self._display, self._process, self._log = display, process, log

    def xdotool(self, *arguments):
        command, env = ["xdotool", *map(str, arguments)], os.environ | {"DISPLAY": self._display}
        return subprocess.run(command, env=env, capture_output=True, text=True, check=False).stdout

    def words(self):
        picture = io.BytesIO()
        ImageGrab.grab(xdisplay=self._display).convert("L").save(picture, "BMP")
        command, env = ["tesseract", "-", "-", "--psm", "11"], os.environ | {"OMP_THREAD_LIMIT": "1"}
        read = subprocess.run(command, input=picture.getvalue(), env=env, capture_output=True, check=True)
        return " ".join(read.stdout.decode().split())

    def wait_for(self, pattern, look):
        deadline = time.monotonic() + PATIENCE_S / 3
        while not (found := re.search(pattern, seen := look(), re.IGNORECASE)):
            assert self._process.poll() is None, self._log.read_text()
            assert time.monotonic() < deadline, f"{pattern} is not in: {seen}\n{self._log.read_text()}"
            time.sleep(0.2)
        return found[0]


def test_the_window_finds_the_card_gives_advice_with_charts_and_opens_about(desk, nvidia, display):
    nvidia(card())
    desk.env |= {"DISPLAY": display, "QT_SCALE_FACTOR": 2, "XDG_RUNTIME_DIR": desk.home}  # large enough to read
    log = desk.home / "window.log"
    with log.open("w") as stream, desk.start(stdout=stream, stderr=stream) as process:
        try:
            screen = Screen(display, process, log)
            window = screen.wait_for(
                r"\d+", lambda: screen.xdotool("search", "--onlyvisible", "--class", "gpu-advisor")
            )
            screen.xdotool("windowmove", window, 0, 0, "windowsize", window, 2800, 2200, "windowfocus", window)
            screen.wait_for("RTX ?3060", screen.words)
            screen.xdotool("key", "--delay", 500, *["Return"] * 4)
            screen.wait_for(r"(?=.*keep your)(?=.*cost over time)(?=.*months)", screen.words)
            screen.xdotool("key", "--delay", 500, "alt+h", "a")
            screen.wait_for(r"(?=.*version \d)(?=.*software licences)", screen.words)  # the version comes with the list
            assert process.poll() is None
        finally:
            process.kill()
    errors = desk.data / "logs" / "errors.log"
    assert not errors.exists(), errors.read_text()
    assert not re.search("Traceback|Error|Cannot|Could not|Failed", log.read_text()), log.read_text()
