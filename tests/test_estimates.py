"""Memory, speed and price against published figures, and against made-up markets with known answers."""

import sqlite3
from contextlib import closing
from statistics import median

import pytest

import advisor
from advisor import Needs
from advisor.catalog.load import bundled_path
from advisor.catalog.records import Offer, PriceObservation
from advisor.estimate.memory import estimate_memory
from advisor.estimate.offers import current_offers
from advisor.estimate.price import current_prices
from advisor.estimate.speed import estimate_speed
from advisor.estimate.workload import precisions, resolve_workload


@pytest.fixture(scope="module")
def memory_runs(catalog):
    with closing(sqlite3.connect(bundled_path())) as db:
        db.row_factory = sqlite3.Row
        rows = db.execute("SELECT * FROM memory_runs").fetchall()
    keys = ("task", "model", "precision", "batch", "context")
    needs = [Needs(**{key: row[key] for key in keys}, checkpointing=bool(row["checkpointing"])) for row in rows]
    return [
        (row, estimate_memory(resolve_workload(catalog, n), row["gpu_count"]))
        for row, n in zip(rows, needs, strict=True)
    ]


def test_inference_memory_is_near_the_published_peaks(memory_runs):
    errors = [
        abs(need.tensors_gib / row["peak_gib"] - 1)
        for row, need in memory_runs
        if row["peak_gib"] and row["task"] == "infer"
    ]
    print(f"inference: {len(errors)} runs, median error {median(errors):.1%}, worst {max(errors):.1%}")
    assert median(errors) < 0.05


def test_training_memory_is_near_the_published_peaks(memory_runs):
    errors = [
        abs(need.tensors_gib / row["peak_gib"] - 1)
        for row, need in memory_runs
        if row["peak_gib"] and row["task"] != "infer"
    ]
    print(f"training: {len(errors)} runs, median error {median(errors):.1%}, worst {max(errors):.1%}")
    assert median(errors) < 0.15


def test_runs_that_ran_out_of_memory_are_not_said_to_fit_but_for_the_documented_one(catalog, memory_runs):
    failed = [(dict(row), need.total_gib) for row, need in memory_runs if row["failed_on_gpu_id"]]
    wrong = [(row, gib) for row, gib in failed if gib <= catalog.gpus[row["failed_on_gpu_id"]].memory_gib]
    print(f"out of memory: {len(wrong)} of {len(failed)} said to fit")
    # That trainer hardly shards frozen weights; docs/estimates.md lists it as a weak spot.
    assert [(row["task"], row["model"], row["gpu_count"]) for row, _ in wrong] == [("lora", "llama-2-13b", 2)]


@pytest.mark.parametrize(
    ("settings", "published_gib"),
    [
        ({"task": "infer", "model": "sdxl"}, 10.47),
        ({"task": "infer", "model": "sd-1.5"}, 3.15),
        ({"task": "infer", "model": "whisper"}, 4.42),
        ({"task": "train", "model": "bert-large", "precision": "fp32", "batch": 4}, 13.29),
    ],
)
def test_other_kinds_of_model(settings, published_gib):
    assert advisor.memory(Needs(**settings)).tensors_gib == pytest.approx(published_gib, rel=0.15)


def test_each_memory_saver_saves():
    def total(**settings):
        return advisor.memory(Needs(model="llama-3.2-3b", **settings)).total_gib

    assert total(checkpointing=False) > total() > total(optimizer="adamw-8bit") > total(precision="pure-bf16")
    assert total(context=512) < total() < total(batch=4)


def test_every_model_task_and_precision_has_a_memory_and_a_speed(catalog):
    for name, model in catalog.models.items():
        vision = model.kind in ("classification", "detection")
        for task in ("train", "infer") if vision else ("train", "lora", "qlora", "infer"):
            for precision in precisions(catalog, task, model):
                workload = resolve_workload(catalog, Needs(task=task, model=name, precision=precision))
                for count in (1, 2):
                    need = estimate_memory(workload, count).total
                    speed = estimate_speed(catalog.speed_fits, workload, catalog.gpus["h100-sxm5-80gb"], count)
                    assert 0 < need.low < need.value < need.high
                    assert 0 < speed.low < speed.value < speed.high


@pytest.mark.parametrize("model", ["8B", "resnet-50", "bert-base", "sdxl", "whisper"])
def test_every_gpu_has_a_speed_with_sources(catalog, model):
    for task in ("infer", "train"):
        workload = resolve_workload(catalog, Needs(task=task, model=model))
        for gpu in catalog.gpus.values():
            speed = estimate_speed(catalog.speed_fits, workload, gpu)
            assert speed.value > 0
            assert speed.source_ids


@pytest.mark.parametrize(
    ("settings", "gpu", "published"),
    [
        ({"model": "resnet-50", "batch": 256}, "RTX 3090", 905),
        ({"model": "bert-large", "context": 384}, "RTX 4090", 93),
        ({"task": "lora", "model": "7B"}, "A100 SXM4 80GB", 3151),
        ({"task": "infer", "model": "llama-2-7b", "precision": "Q4_0", "context": 128}, "RTX 3060 12GB", 75.6),
        ({"task": "infer", "model": "sd-1.5"}, "RTX A6000", 0.518),
        ({"task": "infer", "model": "whisper"}, "RTX 3070 Ti", 12.4),
        ({"task": "infer", "model": "resnet-50", "precision": "int8"}, "T4", 5540),
    ],
)
def test_a_published_speed_of_each_family_lies_in_the_range(settings, gpu, published):
    speed = advisor.speed(Needs(**settings), gpu)
    assert speed.low <= published <= speed.high


def test_fp16_is_not_assumed_faster_without_tensor_cores():
    def gain(gpu):
        half, full = (advisor.speed(Needs(model="resnet-50", precision=p), gpu).value for p in ("fp16", "fp32"))
        return half / full

    assert 1 <= gain("TITAN Xp") < 1.4 < gain("RTX 2080 Ti")


def test_the_range_is_wider_where_nothing_like_it_was_measured():
    nvidia, amd = (advisor.speed(Needs(task="qlora"), gpu) for gpu in ("RTX 4090", "RX 7900 XTX"))
    assert amd.high / amd.low > 1.5 * nvidia.high / nvidia.low


def prices(catalog, *rows):
    observations = [
        PriceObservation(gpu, condition, usd, statistic, n, day, "hardwaredeals")
        for gpu, condition, usd, statistic, n, day in rows
    ]
    return {(p.gpu_id, p.condition): p for p in current_prices(observations, catalog.gpus, catalog.sources)}


def test_an_older_price_moves_with_its_own_part_of_the_market(catalog):
    found = prices(
        catalog,
        ("rtx-3090", "used", 1000, "median_asking", 50, "2026-07"),
        ("rtx-3090", "used", 1380, "median_sold", 50, "2026-11"),
        ("rtx-4090", "used", 2000, "median_asking", 50, "2026-07"),
        ("rtx-3070", "used", 300, "median_asking", 50, "2026-07"),
    )
    assert [found[gpu, "used"].price_usd for gpu in ("rtx-3090", "rtx-4090", "rtx-3070")] == [1500, 3000, 300]
    assert (found["rtx-4090", "used"].evidence, found["rtx-4090", "used"].basis) == ("indexed", "modelled")


def test_launch_and_old_shop_prices_are_no_price_and_an_outlier_barely_counts(catalog):
    found = prices(
        catalog,
        ("rtx-4090", "launch", 1599, "list_price", None, "2026-11-01"),
        ("rtx-3090", "new", 900, "median_asking", 9, "2026-06-01"),
        ("rtx-3090", "used", 1600, "median_asking", 90, "2026-11-10"),
        ("rtx-3090", "used", 16_000, "single_listing", 1, "2026-11-11"),
    )
    assert list(found) == [("rtx-3090", "used")]
    assert found["rtx-3090", "used"].price_usd == pytest.approx(1600, rel=0.03)


def test_the_bundled_prices_are_novembers(catalog):
    assert 1599 <= catalog.prices["rtx-3090", "used"].price_usd <= 2030
    assert ("rtx-3090", "new") not in catalog.prices


def test_offers_are_brought_forward(catalog):
    def offer(provider, count, usd, day, stock=None, gpu="l40s"):
        return Offer(provider, "x", None, None, gpu, count, False, "datacenter", "on_demand", usd, stock, day, "s")

    listed = [
        offer("lambda", 1, 1.0, "2026-08-22"),
        offer("lambda", 4, 3.8, "2026-08-22"),
        offer("lambda", 1, 1.5, "2026-11-27", stock=0.1),
        offer("lambda", 1, 0.5, "2026-08-22", gpu="l4"),
        offer("ovh", 1, 0.8, "2026-08-22"),
        offer("nebius", 1, 1.2, "2026-08-22"),
        offer("aws", 1, 0.8, "2026-08-06"),
    ]
    found = current_offers(listed, catalog.gpus, catalog.providers)
    assert {(o.provider, o.usd_per_hour, o.in_stock_share, o.standing) for o in found} == {
        ("lambda", 1.5, 0.1, "current"),
        ("lambda", 5.7, 0.1, "carried"),
        ("lambda", 0.5, None, "unlisted"),
        ("ovh", 0.8, None, "stale"),
        ("nebius", 1.2, None, "older"),
        ("aws", 0.8, None, "older"),
    }
