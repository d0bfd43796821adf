"""Made-up self-test results: a healthy one for any card, into which faults are planted."""

from msgspec.structs import replace

from advisor.catalog.load import bundled_catalog
from advisor.machine.selftest import records as r
from advisor.machine.selftest.verdict import judge

PHASES = ["idle"] * 4 + ["train"] * 20 + ["rates"] * 8 + ["memory"] * 8


def trace(name="RTX 3090", *, compute=1.0, bandwidth=1.0, hardware=None, loaded=None, idle=None, **changes):
    """`compute` and `bandwidth` scale its rates. `loaded` and `idle` change what the sensors read."""
    gpu = bundled_catalog().gpu_names.find(name, "gpu")
    watts, lanes = gpu.board_power_w, gpu.pcie_lanes or 16
    resting = {"temperature_c": 38, "power_w": 20, "clock_mhz": 210, "memory_clock_mhz": 405, "busy_percent": 1}
    resting |= {"used_gib": 0.4, "pcie_generation": 1, "pcie_lanes": lanes, "holds": ()}
    working = {"temperature_c": 74, "power_w": watts, "clock_mhz": 1750, "memory_clock_mhz": 9500, "busy_percent": 99}
    working |= {"pcie_generation": 4, "holds": ("power_cap",)}  # at the default limit, which is by design
    sensed = {"idle": resting | (idle or {})}
    readings = [
        r.Reading(at_s=index, phase=phase, **sensed.get(phase, resting | working | (loaded or {})))
        for index, phase in enumerate(PHASES)
    ]
    known = {"kind": "integrated" if gpu.unified_memory else "dedicated", "vendor": gpu.vendor, "id": "abc"}
    known |= {"catalog_name": gpu.name, "memory_gib": gpu.memory_gib, "compute_capability": gpu.compute_capability}
    known |= {"power_limit_w": watts, "default_power_limit_w": watts, "pcie_generation": 4, "pcie_lanes": lanes}
    known |= {"slowdown_c": 95, "top_clock_mhz": 2100, "top_memory_clock_mhz": 9751}
    tflops = compute * (gpu.fp32_tflops or gpu.fp16_tflops)
    result = r.Result(
        started_at="2026-12-01T10:00:00+00:00",
        app_version="0.1.0",
        engine="builtin",
        device=gpu.name,
        hardware=r.Hardware(**known | (hardware or {})),
        seconds=30,
        taken_s=40,
        stopped=None,
        trainings=(training(),),
        rates=r.Rates(
            fp32_peak_tflops=0.95 * tflops,
            matmul_tflops=0.7 * tflops,
            bandwidth_gb_s=0.85 * bandwidth * gpu.bandwidth_gb_s,
            transfer_gb_s=12,
        ),
        arithmetic=r.Arithmetic(gradient_error=1e-5, products=150, wrong=0),
        memory_test=r.MemoryTest(tested_gib=0.9 * gpu.memory_gib, passes=40, wrong=0),
        steps=steps([1e5] * 40),
        readings=tuple(readings),
    )
    return replace(result, **changes)


def training(workload="network", precision="fp32", batch=2048, samples_per_second=1e5, **changes):
    fields = {"description": workload, "loss_first": 4.9, "loss_last": 1.5} | changes
    return r.Training(
        workload=workload, precision=precision, batch=batch, samples_per_second=samples_per_second, **fields
    )


def steps(rates):
    return tuple(
        r.Step(at_s=4 + index / 2, workload="network", samples_per_second=rate, loss=1 + 4 / (index + 1))
        for index, rate in enumerate(rates)
    )


def judged(*name, **changes):
    return judge(trace(*name, **changes), bundled_catalog())


def capped_p40(**changes):
    loaded = {"power_w": 69, "clock_mhz": 650, "temperature_c": 55}
    return judged("P40", compute=0.4, bandwidth=0.55, hardware={"power_limit_w": 70}, loaded=loaded, **changes)


def flipped_bit(*name, **changes):
    return judged(*name, memory_test=r.MemoryTest(tested_gib=10, passes=3, wrong=1), **changes)


def troubles(verdict):
    return {name: finding.status for name, finding in verdict.checks.items() if finding.status in ("warn", "fail")}
