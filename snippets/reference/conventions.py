from readleft.attention import masked_attention

# --8<-- [start:imports]
import os
from functools import partial

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["KERAS_BACKEND"] = "jax"

import jax
import keras
import numpy as np
import torch
import torch.nn.functional as F
import transformers

torch.set_grad_enabled(False)
torch.manual_seed(0)
keras.utils.set_random_seed(0)
rng = np.random.default_rng(0)
# --8<-- [end:imports]


# --8<-- [start:torch-calls]
# Each call takes NumPy queries, tokens and a mask, and a causal switch.
def tensors(*arrays):
    return [None if a is None else torch.tensor(a) for a in arrays]


def call_sdpa(q, x, mask, causal):
    q, x, mask = tensors(q, x, mask)
    return F.scaled_dot_product_attention(q, x, x, mask, is_causal=causal)


def call_mha(layer, q, x, mask, causal):
    q, x, mask = tensors(q, x, mask)
    return layer(q, x, x, attn_mask=mask, is_causal=causal)[0]


def call_encoder(layer, q, x, mask, causal):
    x, mask = tensors(x, mask)  # every token is a query here
    return layer(x, src_mask=mask, is_causal=causal)


def encoder_layer(**options):
    return torch.nn.TransformerEncoderLayer(8, 2, 16, dropout=0, **options)
    # --8<-- [end:torch-calls]


# --8<-- [start:other-calls]
def call_jax(q, x, mask, causal):
    return jax.nn.dot_product_attention(q, x, x, mask=mask, is_causal=causal)


def call_keras(layer, q, x, mask, causal):
    mask = None if mask is None else mask[None]
    return layer(q, x, attention_mask=mask, use_causal_mask=causal)


def tiny_gpt2(attention, width=8, heads=2):
    config = transformers.GPT2Config(
        n_embd=width, n_head=heads, n_layer=1, initializer_range=0.3
    )
    build = transformers.AutoModel.from_config
    return build(config, attn_implementation=attention).eval()


def call_gpt2(model, rank, q, x, mask, causal):
    if mask is not None:  # a 2-D mask is one row: which keys are real
        mask = mask[None, -1] if rank == 2 else mask[None, None]
    q, x, mask = tensors(q, x, mask)
    cache = transformers.DynamicCache()
    if cached := x.shape[1] - q.shape[1]:
        model(inputs_embeds=x[:, :cached], cache=cache)
    return model(inputs_embeds=q, attention_mask=mask, cache=cache)[0]
    # --8<-- [end:other-calls]


# --8<-- [start:reads]
def draw(*shape):
    return rng.normal(size=shape).astype(np.float32)


def find_axes(call, rank):
    """T is the axis along which an edit spreads to other positions."""
    x = draw(*[3] * (rank - 1), 8)
    before = np.asarray(call(x, x, None, False))
    for axis in range(rank - 1):
        edited = x.copy()
        edited.swapaxes(0, axis)[0] = draw(*x.shape[1:])
        change = np.asarray(call(edited, edited, None, False)) - before
        if abs(change.swapaxes(0, axis)[1:]).max() > 1e-4:
            others = "BHD" if rank == 4 else "BD"
            return others[:axis] + "T" + others[axis:]


def reads(call, axes, mask=None, causal=False, queries=4):
    """(queries, 4): how far each output moves when a token is redrawn."""
    shape = [{"T": -1, "D": 8}.get(axis, 1) for axis in axes]

    def run(x):
        out = call(x[-queries:].reshape(shape), x.reshape(shape), mask, causal)
        return np.asarray(out).reshape(-1, 8)[-queries:]

    x = draw(4, 8)
    edits = [np.where(one[:, None], draw(8), x) for one in np.eye(4)]
    return np.array([abs(run(e) - run(x)).max(axis=1) for e in edits]).T
    # --8<-- [end:reads]


# --8<-- [start:probes]
def additive(allowed):
    return np.where(allowed, 0, -np.inf).astype(np.float32)


def answer(call, axes, query, meanings, **options):
    """Look up which of the three other tokens a query reads."""
    try:
        row = reads(call, axes, **options)[query - 4]
    except (RuntimeError, TypeError, ValueError):
        return "error"
    pattern = "".join(str(int(x > 1e-5)) for x in np.delete(row, query))
    return "NaN" if np.isnan(row).any() else meanings.get(pattern, "?")


def table_row(call, rank):
    axes = find_axes(call, rank)
    ask = partial(answer, call, axes)

    mask = np.tile([True, False, True, True], (4, 1))
    true = ask(3, {"101": "read", "010": "block", "111": "added"}, mask=mask)

    mask = np.tile(np.float32([0, -np.inf, 1, 0]), (4, 1))
    floats = ask(3, {"101": "added", "011": "cast", "100": "cast"}, mask=mask)

    corners = {"100": "top", "110": "bottom", "111": "none"}
    corner = ask(2, corners, causal=True, queries=2)

    allowed = np.tril(np.tile([False, True, True, True], (4, 1)))  # a left pad
    forms = {"read": allowed, "block": ~allowed, "added": additive(allowed)}
    empty = ask(0, {"000": "none", "111": "all"}, mask=forms[true])
    return true, floats, corner, empty, axes
    # --8<-- [end:probes]


# --8<-- [start:apis]
fast = encoder_layer(batch_first=True).eval()
sdpa, eager = tiny_gpt2("sdpa"), tiny_gpt2("eager")
keras_layer = keras.layers.MultiHeadAttention(2, 4)
jax_device = jax.default_backend()

apis = {  # (library, device): {name: (call, the number of axes that it takes)}
    (torch, fast.linear1.weight.device): {
        "SDPA": (call_sdpa, 4),
        "MHA": (partial(call_mha, torch.nn.MultiheadAttention(8, 2)), 3),
        "Encoder": (partial(call_encoder, encoder_layer()), 3),
        "Enc. fast": (partial(call_encoder, fast), 3),
    },
    (jax, jax_device): {"DPA": (call_jax, 4)},
    (keras, jax_device): {"MHA": (partial(call_keras, keras_layer), 3)},
    (transformers, sdpa.device): {
        "2-D sdpa": (partial(call_gpt2, sdpa, 2), 3),
        "2-D eager": (partial(call_gpt2, eager, 2), 3),
        "4-D sdpa": (partial(call_gpt2, sdpa, 4), 3),
        "4-D eager": (partial(call_gpt2, eager, 4), 3),
    },
}


def print_table():
    line = " {:9} {:5} {:5} {:6} {:5} {}".format
    print(line("", "True", "float", "corner", "empty", "axes"))
    for (library, device), calls in apis.items():
        version = library.__version__.partition("+")[0]
        print(f"{library.__name__} {version} on {device}")
        for name, (call, rank) in calls.items():
            print(line(name, *table_row(call, rank)))
            # --8<-- [end:apis]


# --8<-- [start:table]
print_table()
# --8<-- [end:table]

# --8<-- [start:example]
batch, heads, length, width = 2, 4, 5, 3
x = draw(batch, length, heads * width)
q = k = v = x.reshape(batch, length, heads, width).swapaxes(1, 2)  # BHTD

triangle = np.tri(length, dtype=bool)
real = np.array([[1, 1, 1, 1, 1], [1, 1, 1, 0, 0]], dtype=bool)  # (B, T)
allowed = triangle & real[:, None, :]  # (B, T, T)


def matches(found, q=q, k=k, v=v):
    """Compare an output, with axes BTD or BTHD, with NumPy's."""
    context, _ = masked_attention(q, k, v, allowed[:, None])
    expected = context.swapaxes(1, 2).reshape(found.shape)
    return np.allclose(np.asarray(found), expected, atol=1e-4)
    # --8<-- [end:example]


# --8<-- [start:sdpa]
mask = torch.tensor(allowed)[:, None]  # (B, 1, T, T), True = may read
out = F.scaled_dot_product_attention(*tensors(q, k, v), attn_mask=mask)
print("matches NumPy:", matches(out.transpose(1, 2)))
# --8<-- [end:sdpa]

# --8<-- [start:sdpa-traps]
from torch.nn.attention.bias import causal_lower_right


def show(label, queries=3, **options):
    """With equal scores and one-hot values, the output is the weights."""
    q, k = torch.zeros(1, 1, queries, 3), torch.zeros(1, 1, 3, 3)
    v = torch.eye(3)[None, None]
    weights = F.scaled_dot_product_attention(q, k, v, **options)[0, 0, 0]
    print(f"{label:19}", weights.numpy().round(2))


square = torch.nn.Transformer.generate_square_subsequent_mask(3)
show("boolean triangle", attn_mask=torch.ones(3, 3).tril().bool())
show("float triangle", attn_mask=torch.ones(3, 3).tril())
show("square.bool()", attn_mask=square.bool())
show("no open key", attn_mask=torch.zeros(3, 3).bool())
show("1 query, is_causal", queries=1, is_causal=True)
show("causal_lower_right", queries=1, attn_mask=causal_lower_right(1, 3))
# --8<-- [end:sdpa-traps]


# --8<-- [start:plain]
def make_plain(attention):
    """Set the projections to the identity; their biases start at zero."""
    eye = torch.eye(attention.embed_dim)
    attention.in_proj_weight.copy_(eye.repeat(3, 1))
    attention.out_proj.weight.copy_(eye)
    # --8<-- [end:plain]


# --8<-- [start:mha]
mha = torch.nn.MultiheadAttention(heads * width, heads, batch_first=True)
make_plain(mha)

blocked = ~torch.tensor(allowed)  # True = blocked
blocked = blocked.repeat_interleave(heads, dim=0)  # (B * H, T, T)
out, _ = mha(*tensors(x, x, x), attn_mask=blocked)
print("matches NumPy:", matches(out))

future, pads = tensors(~triangle, ~real)  # or as two masks: (T, T) and (B, T)
out, _ = mha(*tensors(x, x, x), attn_mask=future, key_padding_mask=pads)
print("as two masks: ", matches(out))
# --8<-- [end:mha]

# --8<-- [start:mha-traps]
closed = future.clone()
closed[0] = True  # row 0 has no open key
for need in (True, False):
    out, _ = mha(*tensors(x, x, x), attn_mask=closed, need_weights=need)
    print(f"need_weights={need}: NaN is", out.isnan().any().item())
# --8<-- [end:mha-traps]

# --8<-- [start:encoder-setup]
layer = torch.nn.TransformerEncoderLayer(
    heads * width, heads, dropout=0, batch_first=True
)
make_plain(layer.self_attn)
layer.linear2.weight.zero_()  # silence the feed-forward part
layer.linear2.bias.zero_()

context, _ = masked_attention(q, k, v, allowed[:, None])
mixed = x + context.swapaxes(1, 2).reshape(x.shape)
expected = (mixed - mixed.mean(-1)[..., None]) / mixed.std(-1)[..., None]
# --8<-- [end:encoder-setup]

# --8<-- [start:encoder]
for training in (True, False):
    out = layer.train(training)(torch.tensor(x), src_mask=blocked)
    same = np.allclose(out.numpy(), expected, atol=1e-4)
    print(f"training={training}, matches NumPy:", same)
# --8<-- [end:encoder]

# --8<-- [start:encoder-traps]
ones_above = np.triu(np.ones((4, 4), dtype=np.float32), k=1)
cases = {"is_causal alone": (None, True), "float 0/1 mask": (ones_above, False)}

for label, (mask, causal) in cases.items():
    for training in (True, False):
        call = partial(call_encoder, fast.train(training))
        try:
            leaks = np.triu(reads(call, "BTD", mask, causal), k=1).max() > 1e-5
            result = "leaks" if leaks else "causal"
        except RuntimeError:
            result = "raises"
        print(label, "in", "train():" if training else "eval(): ", result)
# --8<-- [end:encoder-traps]

# --8<-- [start:jax]
by_time = [a.swapaxes(1, 2) for a in (q, k, v)]  # BTHD
mask = allowed[:, None]  # (B, 1, T, T): here heads come before time
out = jax.nn.dot_product_attention(*by_time, mask=mask)
print("matches NumPy:", matches(out))
# --8<-- [end:jax]

# --8<-- [start:jax-traps]
zeros, one_hot = np.zeros((1, 4, 1, 4)), np.eye(4).reshape(1, 4, 1, 4)
weigh = partial(jax.nn.dot_product_attention, zeros, zeros, one_hot)

empty = weigh(mask=np.zeros((4, 4), dtype=bool))
window = weigh(local_window_size=(2, 0))
print("no open key:  ", np.asarray(empty)[0, 0, 0].round(2))
print("window (2, 0):", np.asarray(window)[0, -1, 0].round(2))
# --8<-- [end:jax-traps]

# --8<-- [start:keras]
attention = keras.layers.MultiHeadAttention(heads, width, use_bias=False)
attention.build(x.shape, x.shape)
eye = np.eye(heads * width)  # identity projections
attention.set_weights([eye.reshape(w.shape) for w in attention.weights])

out = attention(x, x, attention_mask=allowed)  # (B, T, T), True = may read
print("matches NumPy:", matches(out))
# --8<-- [end:keras]


# --8<-- [start:keras-traps]
def keras_row(row, sliding_window=None, **options):
    layer = keras.layers.MultiHeadAttention(2, 4, sliding_window=sliding_window)
    call = partial(layer, **options)
    moved = reads(lambda q, x, *_: call(q, x), "BTD")
    return np.flatnonzero(moved[row] > 1e-5)


minus_inf = additive(np.tri(4, dtype=bool))[None]
print("0/-inf mask, row 0 reads", keras_row(0, attention_mask=minus_inf))
print("window 2, row 3 reads", keras_row(3, 2, use_causal_mask=True))
# --8<-- [end:keras-traps]


# --8<-- [start:spy]
def gpt2_matches(attention, mask):
    """Catch q, k, v and the context inside a tiny GPT-2, and compare."""
    model, seen = tiny_gpt2(attention, heads * width, heads), []
    inner = model.h[0].attn
    inner.c_attn.register_forward_hook(lambda _, args, out: seen.append(out))
    inner.c_proj.register_forward_pre_hook(lambda _, args: seen.extend(args))
    model(inputs_embeds=torch.tensor(x), attention_mask=mask)
    qkv = seen[0].numpy().reshape(batch, length, 3, heads, width)
    return matches(seen[1], *qkv.transpose(2, 0, 3, 1, 4))
    # --8<-- [end:spy]


# --8<-- [start:transformers]
open_cells = torch.tensor(allowed)[:, None]  # (B, 1, T, T)
lowest = torch.finfo(torch.float32).min  # use the model's dtype
masks = {
    "2-D, 1 = real": torch.tensor(real).long(),
    "4-D, 0 or lowest": torch.where(open_cells, 0.0, lowest),
    "4-D, boolean": open_cells,
    "4-D, float 0/1": open_cells.float(),
}

print("matches NumPy?    sdpa  eager")
for label, mask in masks.items():
    results = gpt2_matches("sdpa", mask), gpt2_matches("eager", mask)
    print(f"{label:17} {results[0]!s:5} {results[1]}")
# --8<-- [end:transformers]

# --8<-- [start:packing]
ids, edited = torch.tensor([[1, 2, 3, 4]]), torch.tensor([[9, 9, 3, 4]])
packed = partial(sdpa, position_ids=torch.tensor([[0, 1, 0, 1]]))
settings = {
    "default": {},
    "use_cache=False": {"use_cache": False},
    "and a 2-D mask": {"use_cache": False, "attention_mask": ids > 0},
}

for label, options in settings.items():
    change = packed(edited, **options)[0] - packed(ids, **options)[0]
    print(f"{label:15}", "mixed" if change[0, 2:].any() else "separate")
# --8<-- [end:packing]
