"""Tells the stand-in libnvidia-ml what to answer. The figures are made up."""

import sys


def card(name="NVIDIA GeForce RTX 3060", mib=12288, **changes):
    return {
        "Handle": "",
        "Name": name,
        "Memory": f"{mib} 0 300",
        "Memory2": f"{mib} 0 300",
        "PciId": 0x250310DE,
        "CudaComputeCapability": "8 6",
        "EnforcedPowerLimit": 170_000,
        "PowerManagementDefaultLimit": 170_000,
        "MaxPcieLinkGeneration": 4,
        "MaxPcieLinkWidth": 16,
        "CurrPcieLinkGeneration": 4,
        "CurrPcieLinkWidth": 16,
        "Temperature0": 60,
        "TemperatureThreshold1": 95,
        "PowerUsage": 160_000,
        "ClockInfo1": 1800,
        "MaxClockInfo1": 2100,
        "ClockInfo2": 7300,
        "MaxClockInfo2": 7500,
        "Busy": 0,
        "Holds": 0,
    } | changes


class StandIn:
    def __init__(self, folder, monkeypatch):
        self.path, self.shut_down = folder / "nvml.txt", folder / "shut-down"
        self._bin = folder / "bin"
        self._bin.mkdir()
        monkeypatch.setenv("STAND_IN", str(self.path))
        monkeypatch.setenv("STAND_IN_SHUT_DOWN", str(self.shut_down))
        monkeypatch.setenv("PATH", str(self._bin), prepend=":")
        self.smi("sys.exit(9)")
        self()

    def __call__(self, *cards, init="", slices=()):
        """The slices take the handles from 100."""
        answers = {0: {"Init": init, "Count": len(cards), "Driver": "580.82"}}
        answers |= {handle: {"UUID": f"GPU-{handle:08}"} | fields for handle, fields in enumerate(cards, 1)}
        answers |= dict(enumerate(slices, 100))
        lines = [f"{h}.{query}={v}\n" for h, fields in answers.items() for query, v in fields.items() if v is not None]
        draft = self.path.with_suffix(".draft")
        draft.write_text("".join(lines), encoding="latin-1")
        draft.replace(self.path)

    def smi(self, program):
        path = self._bin / "nvidia-smi"
        path.write_text(f"#!{sys.executable}\nimport sys\n{program}\n")
        path.chmod(0o755)
