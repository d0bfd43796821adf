"""Detection, through the real pynvml and a stand-in library."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from advisor.machine.detect import probe_gpus


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("the stand-in library needs Linux and a C compiler")
    folder = tmp_path_factory.mktemp("nvml")
    source = Path(__file__).with_name("stand_in_nvml.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "libnvidia-ml.so.1", source], check=True)
    return folder


@pytest.fixture
def driver(library, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", str(library), prepend=":")
    return lambda mode: monkeypatch.setenv("STAND_IN", mode)


def test_twins_are_detected_and_kept(driver, cli):
    driver("healthy")
    card = {
        "name": "NVIDIA GeForce RTX 3060",
        "memory_gib": 12,
        "catalog_name": "GeForce RTX 3060 12 GB",
        "error": None,
    }
    assert cli("detect", "--json").json == {"format": 1, "gpus": [card, card], "problems": []}
    assert (
        cli("recommend", "--task", "infer", "--model", "qwen3-32b", "--json").json["picks"]["recommended"]
        == "keep:rtx-3060-12gb:2"
    )


def test_a_lost_gpu_does_not_hide_the_other(driver, cli):
    driver("lost")
    lost, alive = cli("detect").out.splitlines()
    assert "GPU 0 does not answer" in lost
    assert "RTX 3060 12 GB" in alive


@pytest.mark.parametrize(
    ("mode", "words"),
    [
        ("mismatch", "Restart the computer"),
        ("crash", "failed"),
        ("modified", "not in the catalog"),
        ("garbage", "not in the catalog"),
    ],
)
def test_advice_is_still_given_and_says_that_keeping_was_not_compared(driver, cli, mode, words):
    driver(mode)
    answer = cli("recommend", "--json").json
    assert not answer["picks"]["recommended"].startswith("keep")
    assert words in answer["reasons"][0]


def test_a_hung_driver_is_given_up_on(driver):
    driver("hang")
    assert "did not answer" in probe_gpus(time_limit_s=1).problems[0]
