import numpy as np

from readleft.attention import softmax
from readleft.plots import heatmaps
from readleft.tiled import tiled_causal_attention

# --8<-- [start:picture]
query, key = np.indices((12, 12))  # each cell's row and column
needed = key <= query
computed = key // 3 <= query // 3  # blocks of 3 by 3
heatmaps({"Scores needed": needed, "Scores computed in blocks": computed})
# --8<-- [end:picture]


# --8<-- [start:direct]
def direct(q, k, v):
    scores = q @ k.mT / q.shape[-1] ** 0.5  # (..., T, T); .mT transposes
    allowed = np.tri(q.shape[-2], dtype=bool)
    return softmax(np.where(allowed, scores, -np.inf)) @ v
    # --8<-- [end:direct]


# --8<-- [start:cost]
print("tokens | scores computed | whole grid, MiB | one strip, MiB")
for length in (1024, 4096, 16384):
    strips = [128 * end for end in range(128, length + 1, 128)]  # scores each
    share = sum(strips) / length**2
    grid, strip = (4 * n / 2**20 for n in (length**2, max(strips)))
    print(f"{length:6} | {share:15.1%} | {grid:15.0f} | {strip:14.1f}")
# --8<-- [end:cost]

# --8<-- [start:equal]
rng = np.random.default_rng(0)
print("shape | same as direct")
for shape in [(1, 8), (127, 8), (128, 8), (129, 8), (2, 3, 150, 8)]:
    q, k, v = rng.normal(size=(3, *shape))
    same = [
        np.allclose(tiled_causal_attention(s * q, k, v), direct(s * q, k, v))
        for s in (1, 1000)  # ordinary scores, and huge ones
    ]
    print(f"{shape} | {all(same)}")
# --8<-- [end:equal]

# --8<-- [start:cases]
q, k, v = rng.normal(size=(3, 2, 12, 8))  # two heads
k[:, 6] *= 1e5  # one huge key, so only the rows before it are safe
cases = {
    "heads share k and v": (q, k[0], v[0]),
    "heads share q and k": (q[0], k[0], v),
    "scores below -1e9": (abs(q), k - 1e10, v),
}
print("case | same as direct")
for name, args in cases.items():
    same = np.allclose(tiled_causal_attention(*args), direct(*args), atol=1e-3)
    print(f"{name} | {same}")
# --8<-- [end:cases]

# --8<-- [start:cached]
for block in (1, 3):
    new = tiled_causal_attention(q[:, -4:], k, v, block)  # 8 tokens are cached
    print(f"block {block}:", np.allclose(new, direct(q, k, v)[:, -4:]))

large = (300 * v).astype(np.float16)  # its products overflow float16
context = tiled_causal_attention(large, large, large)
print(context.dtype, "finite:", np.isfinite(context).all())
# --8<-- [end:cached]

# --8<-- [start:skips]
q, k, v = rng.normal(size=(3, 12, 8))
v[8] = np.nan

spoilt_direct = np.isnan(direct(q, k, v)).any(axis=1)
spoilt_tiled = np.isnan(tiled_causal_attention(q, k, v, block=3)).any(axis=1)
print("direct:", spoilt_direct.astype(int))
print("tiled: ", spoilt_tiled.astype(int))
# --8<-- [end:skips]

# --8<-- [start:default]
q, k, v = rng.normal(size=(3, 300, 8))
v[200] = np.nan
spoilt = np.isnan(tiled_causal_attention(q, k, v)).any(axis=1)
print("first spoilt output:", spoilt.argmax())
# --8<-- [end:default]

# --8<-- [start:running-wrong]
scores = np.array([[1.0, 0.0], [4.0, 2.0], [3.0, 0.0]])  # one row, in 3 blocks
values = np.array([[10.0, 20.0], [30.0, 40.0], [50.0, 60.0]])

whole = softmax(scores.ravel()) @ values.ravel()
averaged = np.mean([softmax(s) @ v for s, v in zip(scores, values)])
print(f"whole row: {whole:.3f}")
print(f"averaged:  {averaged:.3f}")
# --8<-- [end:running-wrong]

# --8<-- [start:running-right]
peak, total, mix = -np.inf, 0.0, 0.0
print("peak | shrink | total | context")
for block_scores, block_values in zip(scores, values):
    new_peak = max(peak, block_scores.max())
    shrink = np.exp(peak - new_peak)  # 1 unless the peak has risen
    exps = np.exp(block_scores - new_peak)
    total = total * shrink + exps.sum()
    mix = mix * shrink + exps @ block_values
    peak = new_peak
    print(f"{peak:4.0f} | {shrink:6.3f} | {total:.3f} | {mix / total:7.3f}")

assert np.isclose(mix / total, whole)
# --8<-- [end:running-right]

# --8<-- [start:check]
import torch
from transformers import LlamaConfig, LlamaModel

from readleft import check_causal

torch.manual_seed(0)
sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2}
llama = LlamaModel(LlamaConfig(num_attention_heads=2, **sizes)).eval()
ids = torch.randint(100, (1, 1024))  # one text of token ids

report = check_causal(llama, ids, max_calls=64)
print("causal:", bool(report))
# --8<-- [end:check]
