"""A language model's shape and parameter count from its Hugging Face config.json."""

import json
from pathlib import Path
from typing import Any

from advisor.catalog.records import LanguageModel
from advisor.errors import InputError, quoted
from advisor.files import read_text_file

_ENCODERS = {"bert", "roberta", "xlm-roberta", "distilbert", "electra", "deberta", "deberta-v2", "mpnet"}
# Two feed-forward matrices, where newer models have three.
_UNGATED = _ENCODERS | {
    "gpt2", "gpt_neo", "gpt_neox", "gptj", "gpt_bigcode", "opt", "bloom", "falcon", "phi", "starcoder2", "mpt",
}  # fmt: skip
_TIED_BY_DEFAULT = _ENCODERS | {"gpt2", "gpt_neo", "gpt_bigcode", "opt", "bloom", "falcon", "starcoder2", "mpt"}
# Layers that this reader cannot count. A wrong size would be worse than none.
_UNREAD_KEYS = ("hybrid_override_pattern", "mamba_d_state", "state_size", "block_configs")


class _Config:
    """The keys of one config, under the several names that model families give them."""

    def __init__(self, values: dict[str, Any], path: Path) -> None:
        self.values = values
        self.path = path
        self.type = str(values.get("model_type", ""))

    def refusal(self, why: str) -> InputError:
        return InputError(
            "model",
            f"Model file {quoted(self.path)} {why}. Accepted: the config.json of a Hugging Face language "
            "model, or a size such as 13B.",
        )

    def size(self, *keys: str, default: int | None = None) -> int:
        for key in keys:
            value = self.values.get(key)
            if isinstance(value, str) and value.isdecimal() and len(value) < 10:
                value = int(value)
            if value is None or (value == 0 and default is not None):
                continue
            if isinstance(value, bool) or not isinstance(value, int | float) or not 1 <= value <= 1e8:
                raise self.refusal(f"has {key} {quoted(value)}, which is not a usable size")
            return int(value)
        if default is None:
            raise self.refusal(f"has no {keys[0]}")
        return default


def read_config(path: Path) -> LanguageModel:
    config = _open(path)
    layers = config.size("num_hidden_layers", "n_layer", "n_layers", "num_layers")
    hidden = config.size("hidden_size", "n_embd", "d_model", "dim", "n_embed")
    heads = config.size("num_attention_heads", "n_head", "n_heads", "num_heads")
    single = config.values.get("multi_query") and not config.values.get("new_decoder_architecture")
    kv_heads = 1 if single else config.size("num_key_value_heads", "num_kv_heads", default=heads)
    head_dim = config.size("head_dim", default=max(hidden // heads, 1))
    vocab = config.size("vocab_size")
    tied_default = config.type in _TIED_BY_DEFAULT or config.type.startswith(("gemma", "cohere"))
    tied = bool(config.values.get("tie_word_embeddings", tied_default))
    sliding, linear = _layer_kinds(config, layers)

    attention, cache_width = _attention(config, hidden, heads, kv_heads, head_dim)
    all_ffn, active_ffn, experts, per_token = _feed_forward(config, hidden, layers)
    shared = attention * (layers - linear) + _linear_attention(config, hidden, attention) * linear
    shared += vocab * hidden * (1 if tied else 2)
    if config.type in _ENCODERS:  # learned positions, and the pooler
        shared += hidden * (config.size("max_position_embeddings", default=0) + hidden)
    matrices = 2 if config.type in _UNGATED else 3
    quantised = config.values.get("quantization_config")
    mxfp4 = isinstance(quantised, dict) and quantised.get("quant_method") == "mxfp4"
    return LanguageModel(
        name=f"the {config.type or 'model'} in {path.name}",
        kind="encoder" if config.type in _ENCODERS else "decoder",
        parameters=shared + all_ffn,
        active_parameters=shared + active_ffn,
        layers=layers,
        hidden=hidden,
        intermediate=round(active_ffn / (matrices * hidden * layers)),
        gated=matrices == 3,
        heads=heads,
        kv_heads=kv_heads,
        head_dim=head_dim,
        vocab=vocab,
        tied_embeddings=tied,
        cache_width=cache_width,
        sliding_cache_width=2 * kv_heads * head_dim if sliding else 0,
        sliding_layers=sliding,
        sliding_window=config.size("sliding_window") if sliding else 0,
        linear_layers=linear,
        experts=experts,
        experts_per_token=per_token,
        max_context=config.size("max_position_embeddings", "n_positions", default=0) or None,
        released_precision="MXFP4_MOE" if mxfp4 else None,
    )


def _open(path: Path) -> _Config:
    text = read_text_file(path, "model", "Model file")
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise _Config({}, path).refusal(f"is not valid JSON: {error}") from None
    if not isinstance(values, dict):
        raise _Config({}, path).refusal("is not a JSON object")
    if isinstance(values.get("text_config"), dict):  # a multimodal checkpoint: size its text model
        values = values | values["text_config"]
    config = _Config(values, path)
    if values.get("is_encoder_decoder") or any(key in values for key in _UNREAD_KEYS):
        raise config.refusal(f"describes a kind of model ({quoted(config.type)}) that cannot be sized yet")
    return config


def _layer_kinds(config: _Config, layers: int) -> tuple[int, int]:
    """How many layers have a sliding window, and how many have linear attention."""
    kinds = config.values.get("layer_types")
    if isinstance(kinds, list) and len(kinds) == layers:
        return kinds.count("sliding_attention"), kinds.count("linear_attention")
    if interval := config.size("full_attention_interval", default=0):
        return 0, layers - layers // interval
    usual = {"gemma2": 2, "gemma3": 6, "gemma3_text": 6}.get(config.type, 0)
    if config.values.get("sliding_window") and (every := config.size("sliding_window_pattern", default=usual)):
        return layers - layers // every, 0
    return 0, 0


def _attention(config: _Config, hidden: int, heads: int, kv_heads: int, head_dim: int) -> tuple[int, int]:
    """Parameters of one attention layer, and the values that a full-attention layer caches per token."""
    if rank := config.size("kv_lora_rank", default=0):
        rope, nope = config.size("qk_rope_head_dim"), config.size("qk_nope_head_dim")
        value = config.size("v_head_dim")
        query_rank = config.size("q_lora_rank", default=0)
        query = heads * (rope + nope) * (query_rank or hidden) + hidden * query_rank
        latent = hidden * (rank + rope) + rank * heads * (nope + value)
        return query + latent + heads * value * hidden, rank + rope
    query_matrices = 3 if config.values.get("attn_output_gate") else 2
    full_heads = config.size("num_global_key_value_heads", default=kv_heads)
    full_dim = config.size("global_head_dim", default=head_dim)
    return hidden * head_dim * (query_matrices * heads + 2 * kv_heads), 2 * full_heads * full_dim


def _linear_attention(config: _Config, hidden: int, otherwise: int) -> int:
    keys = config.size("linear_num_key_heads", default=0) * config.size("linear_key_head_dim", default=0)
    values = config.size("linear_num_value_heads", default=0) * config.size("linear_value_head_dim", default=0)
    return hidden * (2 * keys + 3 * values) or otherwise


def _feed_forward(config: _Config, hidden: int, layers: int) -> tuple[int, int, int, int]:
    """All feed-forward parameters, those that one token uses, the experts, and the experts per token."""
    per_width = hidden * (2 if config.type in _UNGATED else 3)
    experts = config.size("num_local_experts", "n_routed_experts", "num_experts", default=0)
    usual = 4 * hidden if config.type in _UNGATED or experts else None
    dense = config.size("intermediate_size", "n_inner", "ffn_dim", "hidden_dim", default=usual)
    if experts <= 1:
        return per_width * dense * layers, per_width * dense * layers, 0, 0
    per_token = config.size("num_experts_per_tok", "top_k_experts", "experts_per_token")
    width = config.size("moe_intermediate_size", default=dense)
    always = config.size("shared_expert_intermediate_size", default=0)
    always += width * config.size("n_shared_experts", default=0)
    if config.values.get("enable_moe_block") or config.type.startswith("llama4"):
        always += dense  # a dense block runs beside the experts
    step = config.size("interleave_moe_layer_step", "decoder_sparse_step", default=1)
    sparse_layers = max(layers - config.size("first_k_dense_replace", default=0), 0) // step
    if per_token > experts:
        raise config.refusal(f"uses {per_token} experts for each token but has only {experts}")
    fixed = config.size("intermediate_size_mlp", default=dense) * (layers - sparse_layers)
    fixed += always * sparse_layers
    total, active = (per_width * (fixed + n * width * sparse_layers) for n in (experts, per_token))
    return total, active, experts, per_token
