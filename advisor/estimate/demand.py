"""The physics of speed: how long one unit of work would take at a GPU's datasheet limits.

Each term is a time. The build fits one coefficient to each term of each family of work.
"""

import math
from typing import NamedTuple

from advisor.catalog.records import Gpu, LanguageModel, OtherModel
from advisor.estimate import memory
from advisor.estimate.workload import DIFFUSION_STEPS, Workload

_SPEECH_CLIP_SECONDS = 30
_SPEECH_TOKENS_PER_CLIP = 100
# llama.cpp reads these faster than the K and IQ formats, whose blocks carry scales within scales.
_PLAIN_BLOCKS = {"F16", "fp16", "bf16", "Q8_0", "Q4_0", "Q4_1", "Q5_0", "Q5_1", "MXFP4", "MXFP4_MOE"}
_USUAL_SUSTAINED_SHARE = 0.75  # where the class has not been measured: about that of the full-rate chips
_PCIE_3_GB_S = 32  # both ways; it doubles with each generation


class Demand(NamedTuple):
    family: str
    terms: dict[str, float]
    # How far this is from what the family was measured on, as a standard deviation of logs.
    stretch: float = 0.0


class _Device(NamedTuple):
    """Operations and bytes a second."""

    matrix_term: str
    matrix: float
    vector: float
    bandwidth: float
    link: float

    def compute(self, flops: float) -> dict[str, float]:
        return {self.matrix_term: flops / self.matrix}


def demand(workload: Workload, gpu: Gpu, count: int, *, split: bool, prompt: bool = False) -> Demand | None:
    """None where the GPU's rates are unknown. With `split` the model is spread over the GPUs."""
    device = _device(workload, gpu, prompt)
    if device is None:
        return None
    model = workload.model
    if isinstance(model, LanguageModel):
        if workload.generates_text and not prompt:
            return _generation(workload, model, device, count)
        single = _transformer(workload, model, device)
    elif model.kind == "diffusion":
        single = _diffusion(workload, model, device)
    elif model.kind == "speech":
        single = _speech(workload, model, device)
    else:
        single = _vision(workload, model, device)
    if count == 1 or (not workload.trains and (split or prompt)):
        return single
    terms = {name: seconds / count for name, seconds in single.terms.items()}
    if workload.trains:
        terms["straggle"] = single.terms[device.matrix_term] / count * math.log2(count)
        terms["traffic"] = _traffic_bytes(workload, count, split) / device.link / count
    return Demand(single.family, terms, math.hypot(single.stretch, 0.2 if split else 0.05))


def _device(workload: Workload, gpu: Gpu, prompt: bool) -> _Device | None:
    vector = gpu.shader_tflops
    if not vector or not gpu.bandwidth_gb_s:
        return None
    precision = workload.precision
    eight_bit = None
    if workload.runtime == "tensorrt":
        # Pascal's inference chips do four 8-bit products in the time of one 32-bit.
        eight_bit = gpu.tensor_int8_tops or (4 * vector if gpu.compute_capability == 6.1 else None)
    elif prompt and workload.runtime == "llama.cpp" and workload.weight_bits < 16:
        eight_bit = gpu.tensor_int8_tops
    elif precision == "fp8" and workload.task == "train":
        eight_bit = gpu.tensor_fp8_tflops
    half = (gpu.tensor_bf16_tflops if "bf16" in precision else None) or gpu.tensor_fp16_tflops
    tensor = {"fp32": None, "tf32": gpu.tensor_tf32_tflops}.get(precision, half)
    tensor = tensor and tensor * (gpu.sustained_share or _USUAL_SUSTAINED_SHARE)
    # Without tensor cores FP16 is not assumed faster: a Titan Xp runs it at a 64th of the rate.
    term, rate = ("eight_bit", eight_bit) if eight_bit else ("tensor", tensor) if tensor else ("shader", vector)
    pcie = _PCIE_3_GB_S * 2 ** (min(gpu.pcie_generation or 4, 4) - 3)
    link = gpu.nvlink_gb_s if gpu.is_module and gpu.nvlink_gb_s else pcie
    return _Device(term, rate * 1e12, vector * 1e12, gpu.bandwidth_gb_s * 1e9, link * 1e9)


def _traffic_bytes(workload: Workload, count: int, split: bool) -> float:
    """What each GPU sends and receives for each unit of its own work."""
    gradients = 2 * 2 * memory.trained_parameters(workload)
    gathers = 2 * memory.weight_bytes(workload) if split else 0
    if split and workload.task == "train":
        gradients /= 2  # scattered to their owners, not gathered again
    units = workload.batch * {"decoder": workload.context, "speech": _SPEECH_CLIP_SECONDS}.get(workload.model.kind, 1)
    return 2 * (gradients + gathers) * (count - 1) / count / units


def _passes(workload: Workload) -> float:
    """Forward passes' worth of arithmetic. A frozen weight needs no gradient of its own."""
    return {"infer": 1, "train": 3, "lora": 2, "qlora": 2}[workload.task] + workload.checkpointing


def _used_parameters(model: LanguageModel, active: float) -> float:
    """The input embedding is looked up, not multiplied; an encoder has no output layer either."""
    looked_up = model.kind == "encoder" or not model.tied_embeddings
    return max(active - looked_up * model.vocab * model.hidden, active / 2)


def _touched_parameters(model: LanguageModel, tokens: int) -> float:
    """Parameters read in one step: of a mixture's experts, only those that some token is sent to."""
    if not model.experts:
        return model.active_parameters
    idle_share = (1 - model.experts_per_token / model.experts) ** (tokens - 1)
    return model.parameters - (model.parameters - model.active_parameters) * idle_share


def _generation(workload: Workload, model: LanguageModel, device: _Device, count: int) -> Demand:
    batch = workload.batch
    read = _used_parameters(model, _touched_parameters(model, batch))
    flops = 2 * _used_parameters(model, model.active_parameters)
    # Only vLLM works on every GPU at once; the others pass each token from one to the next.
    lanes = count if workload.runtime == "vllm" else 1
    step = {
        "weights": read * workload.weight_bits / 8 / device.bandwidth / lanes,
        "unpack": 2 * read / device.vector / lanes if workload.weight_bits < 16 else 0,
        # On average the context is half full.
        "cache": batch * memory.cache_bytes(model, workload.context / 2) / device.bandwidth / lanes,
        "batched": (batch - 1) * flops / device.matrix / lanes,
        "hops": (count - 1) if lanes == 1 else model.layers,
    }
    if workload.runtime == "llama.cpp" and workload.precision not in _PLAIN_BLOCKS:
        step["mixed_blocks"] = step["weights"]
    if workload.runtime == "transformers":
        step["host"] = model.layers * (1 + model.experts_per_token)
    else:
        step["launches"] = model.layers
    stretch = math.hypot(0.35 if batch > 1 else 0, 0.25 if model.experts else 0, 0.2 * (workload.context > 16384))
    return Demand(f"generate:{workload.runtime}", {name: s / batch for name, s in step.items()}, stretch)


def _transformer(workload: Workload, model: LanguageModel, device: _Device) -> Demand:
    context, passes = workload.context, _passes(workload)
    full_layers = model.layers - model.sliding_layers - model.linear_layers
    attended = full_layers * context + model.sliding_layers * min(context, model.sliding_window)
    attention = 4 * attended * model.heads * model.head_dim / (2 if model.kind == "decoder" else 1)
    matrices = 2 * _used_parameters(model, model.active_parameters)
    moved = model.layers * memory.layer_activation_bytes(workload, model)
    step_tokens = workload.batch * context
    terms = device.compute(passes * (matrices + attention))
    terms["activations"] = passes * moved / device.bandwidth
    stretch = 0.3 if model.experts else 0.0
    if workload.runtime == "llama.cpp":
        terms["attention"] = attention / device.vector
        terms["unpack"] = matrices / device.vector if workload.weight_bits < 16 else 0
        return Demand("prompt:llama.cpp", terms, stretch)
    if workload.weight_bits < 8:  # each pass writes the weights out in 16 bits and reads them back
        terms["unpack"] = passes * 4 * model.parameters / device.bandwidth / step_tokens
    if not model.gated:  # older models write their attention scores out
        terms["scores"] = passes * model.layers * model.heads * context * workload.activation_bytes / device.bandwidth
    terms["host"] = passes * model.layers / step_tokens
    tokens_per_unit = context if model.kind == "encoder" else 1
    terms = {name: seconds * tokens_per_unit for name, seconds in terms.items()}
    return Demand("transformer", terms, stretch if workload.trains else math.hypot(stretch, 0.25))


def _vision(workload: Workload, model: OtherModel, device: _Device) -> Demand:
    passes = _passes(workload)
    # Without tensor cores, 16 bits save little: convolutions work in 32.
    width = {"eight_bit": 1, "shader": 4}.get(device.matrix_term, workload.activation_bytes)
    terms = device.compute(passes * 2e9 * model.forward_gmacs)
    # A detector also proposes and sorts boxes, which its count of operations leaves out.
    traffic = "detection" if model.kind == "detection" and workload.trains else "activations"
    terms[traffic] = passes * memory.image_activations(model) * width / device.bandwidth
    terms["host"] = passes / workload.batch
    family = "vision:tensorrt" if workload.runtime == "tensorrt" else "vision"
    return Demand(family, terms, 0.0 if model.activations else 0.4)


def _diffusion(workload: Workload, model: OtherModel, device: _Device) -> Demand:
    denoiser = model.core_parameters or model.parameters
    steps = 1 if workload.trains else DIFFUSION_STEPS
    passes = _passes(workload) if workload.trains else steps * (model.passes_per_step or 1)
    flops = 2e9 * (passes * model.forward_gmacs + (0 if workload.trains else model.decode_gmacs or 0))
    terms = device.compute(flops)
    # Wider layers do more arithmetic for each byte moved, and width grows as the root of size.
    terms["activations"] = flops * workload.activation_bytes / math.sqrt(denoiser) / device.bandwidth
    terms["host"] = steps * (passes if workload.trains else 1) / workload.batch
    # Only the smallest model, generating, has been measured.
    return Demand("diffusion", terms, math.hypot(0.3 * (denoiser > 1e9), 0.35 * workload.trains))


def _speech(workload: Workload, model: OtherModel, device: _Device) -> Demand:
    decoder = model.parameters - (model.core_parameters or 0)
    flops = 2e9 * model.forward_gmacs + 2 * decoder * _SPEECH_TOKENS_PER_CLIP
    terms = device.compute(_passes(workload) * flops)
    if workload.trains:
        terms["host"] = _passes(workload) / workload.batch
    else:
        steps = _SPEECH_TOKENS_PER_CLIP / workload.batch
        terms["weights"] = steps * decoder * workload.weight_bits / 8 / device.bandwidth
        terms["launches"] = steps
    terms = {name: seconds / _SPEECH_CLIP_SECONDS for name, seconds in terms.items()}
    return Demand("speech", terms, 0.5 if workload.trains else 0.25)
