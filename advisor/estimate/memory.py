"""The memory that a workload needs on each GPU, by part. docs/estimates.md explains each term."""

from collections.abc import Mapping
from typing import NamedTuple

from advisor.catalog.records import Gpu, LanguageModel, OtherModel
from advisor.estimate.value import Estimate, source_ids
from advisor.estimate.workload import LORA_RANK, Workload

GIB = 2**30
_OPTIMIZER_STATES = {"adamw": 2, "adamw-8bit": 0.5, "sgd": 1}  # in 32-bit values for each parameter
# What the runtime holds outside its tensors, in GiB, and the allocator's slack as a share of them.
_OVERHEADS = {"llama.cpp": (0.4, 0.0), "vllm": (1.0, 0.1), "faster-whisper": (0.4, 0.0)}
_PYTORCH_OVERHEAD_GIB, _INFERENCE_SLACK, _TRAINING_SLACK = 0.5, 0.03, 0.06
_PROMPT_CHUNK_TOKENS = {"llama.cpp": 512, "vllm": 8192}
# The loss keeps 16-bit logits and two 32-bit copies, and builds a gradient beside them.
_LOGIT_BYTES = 12
_DIFFUSION_GIB_PER_MEGAPIXEL = 4.0
_COUNTED_PARTS = ("weights", "gradients", "optimizer", "kv_cache")
_ADAPTER_SHARE = 0.01  # of a diffusion or speech model's parameters
# ResNet-50's layer outputs for each GMAC, for the models whose own count is not published.
_ACTIVATIONS_PER_GMAC = 11.11e6 / 4.11


class Memory(NamedTuple):
    parts: Mapping[str, float]  # GiB on each GPU; they sum to the total
    tensors_gib: float
    total: Estimate

    @property
    def total_gib(self) -> float:
        return self.total.value


def estimate_memory(workload: Workload, count: int = 1) -> Memory:
    """The need on each of `count` GPUs, with the model spread over them wherever it can be."""
    floor_gib = workload.min_memory_gib
    if floor_gib is not None and workload.is_reference:
        asked = Estimate(floor_gib, floor_gib, floor_gib, "GiB", "user", ())
        return Memory({"asked_for": floor_gib}, floor_gib, asked)
    model = workload.model
    if isinstance(model, LanguageModel):
        spread, local = _language_parts(workload, model)
    else:
        spread, local = _other_parts(workload, model)
    shards = count if can_split(workload) else 1
    parts = {name: size / shards / GIB for name, size in spread.items()}
    for name, size in local.items():
        parts[name] = parts.get(name, 0) + size / GIB
    if shards > 1 and isinstance(model, LanguageModel):
        # Layers do not divide evenly, and a sharded step gathers the next one whole.
        parts["weights"] += weight_bytes(workload) / model.layers / GIB * (2 if workload.trains else 0.5)
    tensors_gib = sum(parts.values())
    pytorch = (_PYTORCH_OVERHEAD_GIB, _TRAINING_SLACK if workload.trains else _INFERENCE_SLACK)
    runtime_gib, slack = _OVERHEADS.get(workload.runtime, pytorch)
    parts |= {"runtime": runtime_gib, "slack": slack * tensors_gib}
    total = sum(parts.values())
    below, above = _range_shares(workload, sum(parts.get(name, 0) for name in _COUNTED_PARTS) / total)
    sources = source_ids([model.source_ids, workload.quantisation.source_id if workload.quantisation else ""])
    estimate = Estimate(total, total * (1 - below), total * (1 + above), "GiB", "modelled", sources)
    return Memory({name: size for name, size in parts.items() if size > 0}, tensors_gib, estimate)


def can_split(workload: Workload) -> bool:
    """Whether several GPUs add up their memory. A vision or diffusion model sits whole on each."""
    return isinstance(workload.model, LanguageModel) and not workload.memory_only


def usable_gib(gpu: Gpu, memory_gib: float, unified_share: float) -> float:
    if gpu.unified_memory:
        return memory_gib * unified_share
    # Server cards with GDDR give a sixteenth to error correction: an L40S reports 46,068 MiB.
    return memory_gib * 15 / 16 if gpu.segment == "server" and "GDDR" in (gpu.memory_type or "") else memory_gib


def weight_bytes(workload: Workload) -> float:
    """The model as it is stored for running, or as the frozen base of an adapter."""
    model, bits = workload.model, workload.weight_bits
    if bits >= 16 or (workload.quantisation and workload.quantisation.whole_file):
        return model.parameters * bits / 8
    if isinstance(model, LanguageModel):
        embeddings = min(model.embedding_parameters, model.parameters)
        return (model.parameters - embeddings) * bits / 8 + embeddings * 2
    if model.kind == "diffusion" and model.core_parameters:  # the text encoders wait in system memory
        return model.core_parameters * bits / 8
    return model.parameters * bits / 8


def cache_bytes(model: LanguageModel, tokens: float) -> float:
    """The 16-bit key-value cache of one sequence."""
    full_layers = model.layers - model.sliding_layers - model.linear_layers
    sliding = model.sliding_layers * model.sliding_cache_width * min(tokens, model.sliding_window)
    return 2 * (full_layers * model.cache_width * tokens + sliding)


def trained_parameters(workload: Workload) -> float:
    model = workload.model
    if isinstance(model, OtherModel):
        whole = model.core_parameters if model.kind == "diffusion" and model.core_parameters else model.parameters
        return whole if workload.task == "train" else whole * _ADAPTER_SHARE
    if workload.task == "train":
        return model.parameters
    attention = 4 * model.hidden + 2 * model.head_dim * (model.heads + model.kv_heads)
    feed_forward = (3 if model.gated else 2) * (model.hidden + model.intermediate)
    return LORA_RANK * model.layers * (attention + feed_forward)


def layer_activation_bytes(workload: Workload, model: LanguageModel) -> float:
    """What one layer keeps of one token for the backward pass, with fused attention."""
    attention = 2 * model.head_dim * (model.heads + model.kv_heads)
    feed_forward = model.intermediate * (4 if model.gated else 2)
    # Two norms, each with a 32-bit input.
    return workload.activation_bytes * (attention + feed_forward + 4 * model.hidden) + 8 * model.hidden


def image_activations(model: OtherModel) -> float:
    return model.activations or model.forward_gmacs * _ACTIVATIONS_PER_GMAC


def _training_state(workload: Workload) -> dict[str, float]:
    trained = trained_parameters(workload)
    width = 2 if workload.precision == "pure-bf16" else 4  # mixed precision keeps 32-bit master weights
    frozen = weight_bytes(workload) if workload.task != "train" else 2 * (workload.model.parameters - trained)
    states = _OPTIMIZER_STATES[workload.optimizer]
    return {
        "weights": frozen + trained * width,
        "gradients": trained * width,
        "optimizer": trained * states * (4 if workload.optimizer == "adamw-8bit" else width),
    }


def _language_parts(workload: Workload, model: LanguageModel) -> tuple[dict[str, float], dict[str, float]]:
    """Bytes that several GPUs share out, and bytes that each of them needs."""
    tokens = workload.batch * workload.context
    if not workload.trains:
        chunk = min(tokens, _PROMPT_CHUNK_TOKENS.get(workload.runtime, tokens))
        width = workload.activation_bytes
        working = chunk * width * ((3 if model.gated else 2) * model.intermediate + 4 * model.hidden)
        spread = {"weights": weight_bytes(workload)}
        if model.kind == "encoder":
            return spread, {"activations": working}
        spread["kv_cache"] = workload.batch * cache_bytes(model, workload.context) * width / 2
        logit_rows = chunk if workload.runtime == "llama.cpp" else workload.batch
        return spread, {"activations": working, "logits": logit_rows * model.vocab * 4}
    layer = layer_activation_bytes(workload, model)
    if not model.gated:  # older models keep the attention scores and their dropout mask
        layer += model.heads * workload.context * (2 * workload.activation_bytes + 1)
    kept = model.layers * layer
    if workload.checkpointing:
        kept = model.layers * model.hidden * workload.activation_bytes + 2 * layer
    local = {"activations": tokens * kept}
    if model.kind == "decoder":
        local["logits"] = tokens * model.vocab * _LOGIT_BYTES
    if workload.task == "train" and workload.precision in ("fp16", "bf16", "fp8"):
        # Autocast's 16-bit copies: of every layer, or with checkpointing of the output and the layer in hand.
        in_hand = model.vocab * model.hidden + model.parameters / model.layers
        local["weights"] = 2 * (in_hand if workload.checkpointing else model.parameters)
    return _training_state(workload), local


def _other_parts(workload: Workload, model: OtherModel) -> tuple[dict[str, float], dict[str, float]]:
    width, batch = workload.activation_bytes, workload.batch
    spread = _training_state(workload) if workload.trains else {"weights": weight_bytes(workload)}
    recompute = 1 if workload.checkpointing else 3
    if model.kind == "diffusion":
        image = _DIFFUSION_GIB_PER_MEGAPIXEL * GIB * (model.input_pixels or 0) / 2**20 * width / 2
        # Past four images the decoder works in slices, and only the denoiser's share grows.
        working = image * (batch * recompute if workload.trains else min(batch, 4) + max(batch - 4, 0) / 4)
    elif model.kind == "speech":
        # From faster-whisper's published peaks at batches of 1 and 8, in proportion to the model.
        clip = 0.22 * GIB * (model.parameters / 1.55e9) * width / 2
        working = clip * (batch * 4 * recompute**2 if workload.trains else batch + 4.5)
    else:
        # Training keeps each layer's output and its normalised copy; inference only the layers in hand.
        working = batch * image_activations(model) * width * (2 if workload.trains else 0.4)
    return spread, {"activations": working}


def _range_shares(workload: Workload, counted_share: float) -> tuple[float, float]:
    """How far below and above the estimate a real run may lie. What is counted exactly hardly varies."""
    model = workload.model
    counted = 0.05 if isinstance(model, LanguageModel) and model.assumed_shape else 0.02
    above = counted * counted_share + (0.5 if workload.trains else 0.3) * (1 - counted_share)
    return counted * counted_share + 0.5 * (1 - counted_share), above
