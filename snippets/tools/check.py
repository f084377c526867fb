import numpy as np

# --8<-- [start:import]
import readleft
from readleft import masked_attention, masks
# --8<-- [end:import]


# --8<-- [start:rotate]
def rotate(x, positions):
    """Turn each pair of features by an angle that grows with the position."""
    angles = positions[..., None] / 100 ** (np.arange(8) / 8)  # (..., T, 8)
    cos, sin = np.cos(angles), np.sin(angles)
    a, b = x[..., :8], x[..., 8:]
    return np.concatenate([a * cos - b * sin, a * sin + b * cos], axis=-1)
    # --8<-- [end:rotate]


# --8<-- [start:gpt]
rng = np.random.default_rng(0)
table = rng.normal(size=(50, 16))  # an embedding for each of 50 token ids
layers = rng.normal(0, 0.2, (2, 4, 16, 16))  # two layers of four matrices


def gpt(ids, allowed, positions, cache=None):
    x, kept = table[ids], []  # (batch, T, 16)
    for layer, (w_q, w_k, w_v, w_out) in enumerate(layers):
        q = rotate(x @ w_q, positions)
        kv = np.stack([rotate(x @ w_k, positions), x @ w_v])
        if cache:
            kv = np.concatenate([cache[layer], kv], axis=-2)
        kept.append(kv)  # (2, batch, tokens so far, 16)
        x = x + np.tanh(masked_attention(q, *kv, allowed)[0] @ w_out)
    return x @ table.T, kept  # the logits, and the new cache
    # --8<-- [end:gpt]


# --8<-- [start:calls]
def plain(ids, allowed=True):
    length = ids.shape[1]
    return gpt(ids, masks.causal(length) & allowed, np.arange(length))[0]


def padded(ids, real):  # real is (batch, T), and False for padding
    return plain(ids, masks.padding(real))


def packed(ids, documents):  # documents is (batch, T), such as 0 0 0 1 1
    return plain(ids, masks.packed(documents))


def cached(chunk, cache):  # the first cache is None
    new, old = chunk.shape[1], cache[0].shape[-2] if cache else 0
    return gpt(chunk, masks.causal(new, old + new), old + np.arange(new), cache)
    # --8<-- [end:calls]


# --8<-- [start:all]
ids = np.array([[3, 41, 7, 19, 0, 26, 49, 12], [8, 30, 22, 5, 44, 17, 1, 36]])
window = masks.sliding_window(8, 3)
reach = masks.reach(window, layers=2)

reports = {
    "causal": readleft.check_causal(plain, ids),
    "mask": readleft.check_mask(lambda x: plain(x, window), ids, reach),
    "padding": readleft.check_padding(padded, ids),
    "packing": readleft.check_packing(packed, ids),
    "cache": readleft.check_cache(cached, ids),
    "batch": readleft.check_batch(plain, ids),
    "prefix": readleft.check_prefix(plain, ids),
}
print("check | passes")
for name, report in reports.items():
    print(f"check_{name} | {bool(report)}")
# --8<-- [end:all]


# --8<-- [start:diagonal]
def one_too_high(ids):
    length = ids.shape[1]
    return gpt(ids, np.tri(length, k=1, dtype=bool), np.arange(length))[0]


report = readleft.check_causal(one_too_high, ids)
print(report)
# --8<-- [end:diagonal]


# --8<-- [start:restart]
def restarts(chunk, cache):
    new, old = chunk.shape[1], cache[0].shape[-2] if cache else 0
    return gpt(chunk, masks.causal(new, old + new), np.arange(new), cache)


print(readleft.check_cache(restarts, ids))
# --8<-- [end:restart]


# --8<-- [start:pads]
def ignores_real(ids, real):
    return plain(ids)


print(readleft.check_padding(ignores_real, ids))
# --8<-- [end:pads]


# --8<-- [start:pytest]
def test_the_model():
    readleft.assert_causal(plain, ids)
    readleft.assert_padding(padded, ids)
    readleft.assert_cache(cached, ids)


test_the_model()  # passes in silence
# --8<-- [end:pytest]


# --8<-- [start:rounding]
def running_sum(x):
    later = x[::-1].cumsum(axis=0)[::-1] - x  # the sum of the later tokens
    return x.sum(axis=0) - later  # they cancel, but their rounding does not


def faint_leak(x):
    return running_sum(x) + 1e-9 * x[-1]  # every output reads the last token


print("function | earlier outputs move | leaks")
for model in (running_sum, faint_leak):
    found = readleft.check_causal(model, table[:6])
    print(model.__name__, found.size > 0, len(found.leaks), sep=" | ")
# --8<-- [end:rounding]

# --8<-- [start:cannot]
import textwrap

time_first = table[ids.T]  # (T, batch, 16)
try:
    readleft.check_causal(lambda x: x - x.mean(axis=0), time_first)
except readleft.CannotJudge as error:
    print(textwrap.fill(str(error), 72))
# --8<-- [end:cannot]


# --8<-- [start:missed]
def long_texts_leak(ids):
    return one_too_high(ids) if ids.shape[1] > 8 else plain(ids)


print("tokens | passes")
for example in (ids, np.tile(ids, 2)):
    passes = bool(readleft.check_causal(long_texts_leak, example))
    print(f"{example.shape[1]:6} | {passes}")
# --8<-- [end:missed]
