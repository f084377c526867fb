"""Build a small random model with the architecture of a transformers config.

Widths shrink by the names of the config's fields. The depth shrinks to the
fewest first layers that still hold a layer of each kind.
"""

import copy
import re
from itertools import accumulate, pairwise
from typing import Any

VOCABULARY = 256
# Windows, chunks and top-k attention get this size, so a short text exceeds it.
WINDOW = 6
# Half a gigabyte. More means that a size was missed.
MOST_PARAMETERS = 128_000_000

DEPTH = (
    r"(num|n)_(hidden_|decoder_|encoder_)?(layers?|blocks)|(de|en)coder_layers"
)
# The first pattern that matches a whole name gives the field's largest value.
SIZES = {
    r".*vocab(_size.*)?": VOCABULARY,
    r".*(window(_size|_len)?|chunk_(size|length))|local_attention": WINDOW,
    r"index_topk|index_num_local_tokens": WINDOW,
    r"indexer_budget": 8,
    # With few heads, many keys score exactly 0, and top-k breaks ties at will.
    r"index(er)?_n_heads": 32,
    r"index_(block_size|topk_blocks|compression|num_sink_tokens)": 2,
    r"(num|n|moe_num)_(local_|routed_)?experts|zero_expert_num": 4,
    r"num_experts_per_tok(en)?|moe_(top_?)?k|top_k_experts": 2,
    r"n_groups?|topk_group|num_expert_group|mamba_n_groups": 1,
    r"mamba_(n|num)_heads|n_mamba_heads": 8,
    r".*(heads?|heads_per_layer)(?<!d_head)(?<!dim_head)|num_query_groups": 4,
    r"o_groups": 2,
    r"qk_head_dim": 32,
    r".*(head_?dim|head_size|d_head|dim_head)|kv_channels|d_kv": 16,
    r"rotary_dim": 8,
    r".*(rank|d_state|state_size)|query_pre_attn_scalar": 16,
    r".*(intermediate|ffn|feed_forward).*(size|dim|mlp)|d_?ff|dim_ff": 128,
    r"[nd]_inner|mamba_d_ssm|hidden_dim": 128,
    r".*(hidden_size.*|embed.*_(dim|size))|d_model|n_embd|(emb_)?dim": 64,
    r"lru_width|adapter_(in_dim|out_dim|input_size)": 64,
    r"num_kv_shared_layers": 2,
}
# Sizes that an architecture ties to one another in a way of its own.
TIED: dict[str, dict[str, Any]] = {
    "dory": {
        "n_input_layers": 1,
        "n_output_layers": 1,
        "n_recurrent_layers": None,
    },
    "dots3_note_text": {"head_dim": 32},
    "falcon_h1": {"mamba_n_heads": 8, "mamba_d_head": 16},
    "hrm_text": {"num_hidden_layers": 1, "num_layers_per_stack": None},
    "kolibri1_1": {"num_attention_heads": 32, "index_num_heads": 16},
    "mamba2": {"num_heads": 8},
    "reformer": {"axial_pos_embds_dim": [16, 48]},
    "xlstm": {"qk_dim_factor": 1.0},
    "zamba": {"attention_hidden_size": 128, "attention_head_dim": 32},
    "zamba2": {"attention_hidden_size": 128, "attention_head_dim": 32},
}


def build(config: Any, auto_class: Any, seed: int = 0) -> Any:
    """Return a small seeded model in eval mode, in float32.

    `auto_class` is one such as `AutoModelForCausalLM`.
    """
    import torch

    def create(settings: dict[str, Any]) -> Any:
        small = type(config).from_dict(copy.deepcopy(settings))
        return auto_class.from_config(
            small, dtype=torch.float32, trust_remote_code=False
        )

    def runs(settings: dict[str, Any]) -> bool:
        try:
            model = create(settings).eval()
            if not model.config.is_encoder_decoder:
                model(torch.ones(1, 2, dtype=torch.long))
        except Exception:  # the config needs a later layer
            return False
        return True

    settings = _narrow(config.to_dict())
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        with torch.device("meta"):
            outline = create(settings)
        if (size := outline.num_parameters()) > MOST_PARAMETERS:
            raise ValueError(f"it still has {size:,} parameters when shrunk")
        depth = _depth(outline.config.get_text_config().to_dict())
        depths = range(_layers_needed(outline, depth), depth)
        shorter = (_shorten(settings, layers) for layers in depths)
        settings = next(filter(runs, shorter), settings)

        torch.default_generator.manual_seed(seed)
        model = create(settings)
        # The usual start has zeros and near-zeros, behind which bugs hide.
        for weight in model.parameters():
            scale = weight.shape[-1] ** -0.5 if weight.ndim > 1 else 0.1
            weight += scale * torch.randn_like(weight)
    return model.eval()


def _narrow(settings: dict[str, Any]) -> dict[str, Any]:
    """Shrink every size in a config, and in the configs inside it."""
    small = {name: _shrink(name, value) for name, value in settings.items()}
    small.pop("quantization_config", None)
    heads = settings.get("num_attention_heads")
    shared = settings.get("num_key_value_heads")
    if isinstance(heads, int) and isinstance(shared, int) and shared < heads:
        is_odd = small["num_attention_heads"] % 2
        small["num_key_value_heads"] = 1 if is_odd else min(shared, 2)
    rope = small.get("rope_parameters")
    if rope and _head_size(settings):
        _narrow_rope(rope, _head_size(small) / _head_size(settings))
    return small | TIED.get(settings.get("model_type", ""), {})


def _head_size(settings: dict[str, Any]) -> int:
    heads = settings.get("num_attention_heads") or 1
    return settings.get("head_dim") or settings.get("hidden_size", 0) // heads


def _narrow_rope(rope: dict[str, Any], ratio: float) -> None:
    """Shrink the settings that count a head's rotary frequencies."""
    for name in ("short_factor", "long_factor"):
        if rope.get(name):
            rope[name] = rope[name][: round(len(rope[name]) * ratio)]
    if sections := rope.get("mrope_section"):
        ends = [round(end * ratio) for end in accumulate(sections, initial=0)]
        rope["mrope_section"] = [end - start for start, end in pairwise(ends)]


def _shrink(name: Any, value: Any) -> Any:
    if isinstance(value, dict):
        return _narrow(value)
    if isinstance(value, list):
        return [_shrink(name, each) for each in value]
    if type(value) is not int or not isinstance(name, str):
        return value
    if name.endswith(("token_id", "token_index")):
        return value if value < VOCABULARY else value % VOCABULARY
    for pattern, size in SIZES.items():
        if re.fullmatch(pattern, name):
            return min(value, size)
    return value


def _depth(settings: dict[str, Any]) -> int:
    depths = [
        value
        for name, value in settings.items()
        if re.fullmatch(DEPTH, str(name)) and isinstance(value, int)
    ]
    return max(depths, default=0)


def _layers_needed(model: Any, depth: int) -> int:
    """Count the layers up to the last one that is the first of its kind.

    Layers differ in their modules, or in a list such as `layer_types`.
    """
    import torch

    lists = [
        [{type(part) for part in layer.modules()} for layer in module]
        for module in model.modules()
        if isinstance(module, torch.nn.ModuleList)
    ]
    for value in model.config.get_text_config().to_dict().values():
        if isinstance(value, list) and len({*map(str, value)}) <= 4:
            lists.append(value)
    firsts = [
        kinds.index(kind)
        for kinds in lists
        if len(kinds) == depth
        for kind in kinds
    ]
    # With one layer, nothing would read what another position had read.
    return max([1, *firsts]) + 1


def _shorten(settings: dict[str, Any], layers: int) -> dict[str, Any]:
    """Keep the first layers, in a config and in the configs inside it."""
    depth, short = _depth(settings), dict(settings)
    for name, value in settings.items():
        if name == "per_layer_config" and isinstance(value, dict):
            short[name] = {i: v for i, v in value.items() if int(i) < layers}
        elif isinstance(value, dict):
            short[name] = _shorten(value, layers)
        elif re.fullmatch(DEPTH, str(name)) and isinstance(value, int):
            short[name] = min(value, layers)
        elif isinstance(value, list) and len(value) == depth > 0:
            short[name] = value[:layers]
        elif isinstance(value, list) and re.search("layer|idx", str(name)):
            short[name] = [i for i in value if type(i) is not int or i < layers]
    return short
