"""Published speeds and memory peaks, restated as the workloads that the estimates describe."""

from collections.abc import Mapping

import pandas as pd

from advisor.catalog.models import model_key
from db.intake.common import GpuReader, Reference

_SPEED, _MEMORY = "speed_runs", "memory_runs"
_UNUSABLE_SOURCES = {
    "ryujaehun": "bound by kernel launches, so it does not rank cards",
    "geerling": "engine and quantisation are not stated",
}
# Hand-tuned kernels, scores, or software far older than anyone installs now.
_RATIOS_ONLY = {"llmq", "gpu_insights", "jcjohnson", "cnn_cloud", "u39kun"}
_MODELS = {"bert_base_squad": "bert-base", "bert_large_squad": "bert-large", "resnet50_32px": "resnet-50",
           "vit_base_16_224px": "vit-b/16", "Qwen/Qwen-1_8B": "1.8B", "Qwen/Qwen-7B": "7B", "Qwen/Qwen-14B": "14B",
           "Qwen/Qwen-72B": "72B"}  # fmt: skip
_PRECISIONS = {
    "amp": "fp16", "amp_bf16": "bf16", "fp16 mixed": "fp16", "amp_fp8": "fp8", "BF16": "bf16", "FP8": "fp8",
    "GPTQ-Int8": "int8", "GPTQ-Int4": "gptq", "GPTQ-INT4": "gptq", "AWQ": "awq", "AWQ-INT4": "awq", "nf4-dq": "nf4",
}  # fmt: skip
_RUNTIMES = {"llama.cpp": "llama.cpp", "Transformers": "transformers", "vLLM": "vllm", "SGLang": "vllm"}


def _with_models(reference: Reference, table: str, rows: pd.DataFrame, names: Mapping[str, str]) -> pd.DataFrame:
    known = {model_key(spelling): name for spelling, name in names.items()}
    rows["named_model"] = rows["model"]
    rows["model"] = rows["model"].map(lambda name: known.get(model_key(name)))
    return reference.drop(table, rows, rows["model"].isna(), "the model is not in the catalog", "named_model")


def _top_apple_bins(reference: Reference, table: str, rows: pd.DataFrame) -> pd.DataFrame:
    """The catalog describes each Apple chip with all its cores."""
    parts = rows["gpu"].str.extract(r"^(Apple .*) (\d+)-core GPU")
    cores = parts[1].astype(float)
    lower = cores < cores.groupby(parts[0]).transform("max")
    rows = reference.drop(table, rows, lower, "an Apple chip with fewer cores than the catalog's", "gpu")
    rows["gpu"] = parts[0].fillna(rows["gpu"])
    return rows


def speed_runs(reference: Reference, reader: GpuReader, model_names: Mapping[str, str]) -> pd.DataFrame:
    rows = reference.read("measurements/throughput.csv").fillna({"notes": ""})
    for unusable, reason in _UNUSABLE_SOURCES.items():
        rows = reference.drop(_SPEED, rows, rows["source_id"] == unusable, reason, "source_id")
    sizes = rows["notes"].str.extract(r"params=(\d+)")[0].dropna().map(lambda count: f"{int(count) / 1e9:.3g}B")
    rows["model"] = sizes.reindex(rows.index).fillna(rows["model"].replace(_MODELS))
    by_size = {name: name for name in rows["model"] if name[0].isdigit()}
    rows = _with_models(reference, _SPEED, rows, {**model_names, **by_size})
    rows = _drop_unmodelled(reference, rows)
    rows = reader.join(reference, _SPEED, _top_apple_bins(reference, _SPEED, rows), "gpu")

    source, notes = rows["source_id"], rows["notes"]
    task = rows["task"].replace({"infer_generate": "infer", "infer_prompt": "prompt"})
    task = task.mask(notes.str.match("(?i)lora"), "lora").mask(notes.str.match("(?i)q-?lora"), "qlora")
    precision = rows["precision"].replace(_PRECISIONS).mask(task == "qlora", "nf4")
    # PyTorch's convolutions and NVIDIA's containers use TF32 wherever the card has it.
    precision = precision.replace({"fp32": "tf32"})
    runtime = rows["software"].str.split().str[0].map(_RUNTIMES)
    # A score means something only beside the same model's.
    series = rows["software"] + (" " + rows["named_model"]).where(source.isin(_RATIOS_ONLY), "")
    table = pd.DataFrame(
        {
            "gpu_id": rows["gpu_id"],
            "gpu_count": rows["gpu_count"],
            "task": task,
            "model": rows["model"],
            "precision": precision,
            "runtime": runtime.where(task.isin(["infer", "prompt"])),
            "batch": rows["batch_size"].mask(source.isin(["nikolasent", "gpu_insights"]), 256),
            "context": rows["sequence_length"],
            "checkpointing": (
                notes.str.contains("ckpt=True|checkpointing yes|Activation Checkpointing")
                | source.isin(["qwen1_finetune", "torchtune"])
            ).astype(int),
            "sharded": (source == "llm_foundry").astype(int),
            "value": rows["value"],
            "unit": rows["unit"],
            "series": series,
            "sets_level": (~source.isin(_RATIOS_ONLY)).astype(int),
            "observed_on": rows["observed_on"],
            "source_id": source,
        }
    )
    return table.sort_values(list(table.columns[::-1]), key=lambda column: column.astype(str))


def _drop_unmodelled(reference: Reference, rows: pd.DataFrame) -> pd.DataFrame:
    source, software, notes = rows["source_id"], rows["software"], rows["notes"]
    reasons = {
        "more than one machine": rows["gpu_count"] > 8,
        "another image size than the catalog's": notes.str.contains(r"img=(?!224)"),
        "compiled or fused kernels, which are not modelled": software.str.contains("dynamo")
        | ((source == "anakin_p4") & (rows["precision"] == "fp32")),
        "another speech runtime than faster-whisper": (source == "faster_whisper") & (software != "faster-whisper"),
        "its own scheme for several GPUs": source.isin(["llmq", "gpu_insights"]) & (rows["gpu_count"] > 1),
        "offloads to the CPU": (source == "llmq") & rows["model"].str.contains("-(?:7|14|32)b"),
        "checkpointing is not stated": (source == "torchtune") & ~rows["gpu"].str.contains("4090|A100"),
        "trains part of the weights in full, or offloads": notes.str.contains(r"\(emb\)")
        | ((source == "torchtune") & notes.str.startswith("full; settings")),
    }
    for reason, mask in reasons.items():
        rows = reference.drop(_SPEED, rows, mask[rows.index], reason, "source_id")
    return rows


def memory_runs(reference: Reference, reader: GpuReader, model_names: Mapping[str, str]) -> pd.DataFrame:
    peaks = _with_models(reference, _MEMORY, reference.read("measurements/memory.csv"), model_names)
    settings = peaks["other_settings"]
    reasons = {
        "not the allocated peak": peaks["measured_as"] != "allocated",
        "the length is a cap or is not stated": settings.str.contains("cap|shorter") | peaks["sequence_length"].isna(),
        "memory savers that are not modelled": settings.str.contains("Compile"),
        "several GPUs, counted in differing ways": peaks["gpu_count"] > 1,
    }
    for reason, mask in reasons.items():
        peaks = reference.drop(_MEMORY, peaks, mask[peaks.index], reason, "source_id")
    peaks["peak_gib"] = (peaks["peak_gb"] * peaks["unit"].map({"GB": 1e9 / 2**30}).fillna(1)).round(3)
    peaks["checkpointing"] = (peaks["gradient_checkpointing"] == "yes").astype(int)

    failed = _with_models(reference, _MEMORY, reference.read("measurements/out_of_memory.csv"), model_names)
    apple = failed["gpu"].str.startswith("Apple")
    failed = reference.drop(_MEMORY, failed, apple, "less memory than the catalog's Apple chip", "gpu")
    failed = reader.join(reference, _MEMORY, failed, "gpu").rename(columns={"gpu_id": "failed_on_gpu_id"})
    words = failed["precision"].str.split()
    failed = failed.assign(precision=words.str[0], task=words.str[1].fillna("infer"), checkpointing=0)

    rows = pd.concat([peaks, failed], ignore_index=True)
    rows = rows.rename(columns={"batch_size": "batch", "sequence_length": "context"})
    rows["task"] = rows["task"].replace({"full": "train"})
    # These sources train without 32-bit master weights.
    rows["precision"] = rows["precision"].replace(_PRECISIONS).mask(rows["task"] == "train", "pure-bf16")
    names = "task model precision batch context checkpointing gpu_count peak_gib failed_on_gpu_id source_id"
    columns = names.split()
    return reference.drop(_MEMORY, rows, rows.duplicated(columns), "repeats another row", "source_id")[columns]
