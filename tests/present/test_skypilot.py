"""The SkyPilot task asks for the pick's GPU at the pick's provider."""

import pytest
import yaml

from advisor.inputs.examples import example_plans
from advisor.present import ways
from advisor.present.formats.skypilot import CLOUDS, names_of, task_for
from tests.helpers import ask
from tests.reports import MARKUP


def offer_of(catalog, provider, gpu_id):
    return min((o for o in catalog.offers if (o.provider, o.gpu_id) == (provider, gpu_id)), key=lambda o: o.gpu_count)


@pytest.mark.parametrize(
    ("provider", "gpu_id", "names"),
    [
        ("aws", "h100-sxm5-80gb", (None, "p5.4xlarge", True)),
        ("lambda", "h100-sxm5-80gb", ("H100", "gpu_1x_h100_sxm5", True)),
        ("lambda", "rtx-a6000", ("A6000", None, True)),
        ("paperspace", "tesla-v100-pcie-32gb", ("V100-32GB", None, True)),
        ("runpod", "a100-pcie-80gb", ("A100-80GB", None, True)),
        ("runpod", "h100-sxm5-80gb", ("H100-SXM", None, True)),
        ("runpod", "rtx-2000-ada", ("RTX2000-Ada", None, True)),
        ("runpod", "rtx-pro-6000-blackwell-server", ("RTXPRO6000", None, True)),
        ("vast", "rtx-3060-12gb", (None, "1x-RTX_3060-32-65536", True)),
        ("vast", "rtx-4080-super", (None, "1x-RTX_4080S-32-65536", True)),
        ("verda", "rtx-6000-ada", ("RTX-6000-Ada", None, True)),
        ("digitalocean", "instinct-mi325x", ("MI325X", None, False)),
    ],
)
def test_gpus_have_skypilots_names(catalog, provider, gpu_id, names):
    assert names_of(offer_of(catalog, provider, gpu_id)) == names


@pytest.mark.parametrize("provider", CLOUDS)
def test_the_task_is_for_the_rented_pick(provider):
    advice = ask(task="lora", providers=[provider], hours_per_week=1, host="none", allow=["spot", "unavailable"])
    offer, task = advice.picks["recommended"].offer, yaml.safe_load(task_for(advice).text)
    resources = task["resources"]
    assert resources["infra"].split("/")[0] == CLOUDS[provider] and resources["use_spot"] == (offer.pricing == "spot")
    if "accelerators" in resources:
        assert resources["accelerators"].endswith(f":{offer.gpu_count}")
    else:
        assert resources["instance_type"].startswith(f"{offer.gpu_count}x-" if provider == "vast" else offer.instance)
    assert not (resources["use_spot"] and "autostop" in resources)


@pytest.mark.parametrize("provider", CLOUDS)
def test_the_disk_holds_the_clouds_boot_image_and_the_model(provider):
    least_gb = {"aws": 45, "azure": 30, "paperspace": 100}
    least_gb |= dict.fromkeys(("gcp", "oci", "nebius", "verda", "primeintellect"), 50)
    for base_gb, costed_gb in ((1, 2), (300, 301)):  # twice ResNet-50's weights are under 1 GB
        asked = {"providers": [provider], "hours_per_week": 1, "host": "none", "allow": ["spot", "unavailable"]}
        advice = ask(task="train", model="resnet-50", assume={"storage_base_gb": base_gb}, **asked)
        expected_gb = 500 if (provider, base_gb) == ("paperspace", 300) else max(costed_gb, least_gb.get(provider, 0))
        assert yaml.safe_load(task_for(advice).text)["resources"]["disk_size"] == expected_gb
        rental = next(option for option in advice.options if option.lease)
        per_gb = rental.provider.storage_usd_per_gb_month or advice.request.setting.assumptions.storage_usd_per_gb_month
        assert rental.lease.storage_per_month / per_gb == pytest.approx(expected_gb, abs=1)


def test_a_mix_says_how_many_to_launch_for_a_peak():
    advice = ask(**example_plans()["team"], providers=list(CLOUDS))
    count = advice.picks["recommended"].peak.instances
    assert count > 1 and f"and {count} instances" in ways.name(advice.picks["recommended"])
    assert f"For a peak, launch {count}," in task_for(advice).text


def test_a_title_stays_a_comment():
    title = f"x\nrun: evil\u2028setup: evil\x85 {MARKUP} {'long ' * 50}"
    task = yaml.safe_load(task_for(ask(task="qlora", title=title)).text)
    assert set(task) <= {"name", "resources", "config", "run"} and task["run"] == "nvidia-smi\n"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--no-cloud",), "no pick is a rental"),
        (("--provider", "hyperstack", "--host", "none"), "does not know the provider"),
    ],
)
def test_no_task_is_explained_and_the_advice_is_still_given(cli, tmp_path, flags, message):
    asked = "recommend", "--task", "qlora", "--own", "none", "--hours-per-week", "1", *flags
    outcome = cli(*asked, "--report", tmp_path / "task.yaml")
    assert outcome.status == 2 and message in outcome.err and "You asked" in outcome.out
    assert not (tmp_path / "task.yaml").exists()
