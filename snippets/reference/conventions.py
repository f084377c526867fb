from readleft.attention import masked_attention

# --8<-- [start:imports]
import os
import textwrap
import warnings
from functools import partial

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["KERAS_BACKEND"] = "jax"

import jax
import keras
import numpy as np
import torch
import torch.nn.functional as F
import transformers
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

warnings.filterwarnings("ignore", "flex_attention called without torch.compile")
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


def call_flex(q, x, mask, causal):
    q, x, mask = tensors(q, x, mask)
    queries, keys = q.shape[2], x.shape[2]
    if mask is None:  # it has no switch, so write the usual rule
        mask = torch.arange(queries)[:, None] >= torch.arange(keys)
        mask = mask if causal else torch.ones_like(mask)

    def rule(batch, head, query, key):
        return mask[query, key]

    blocks = create_block_mask(rule, None, None, queries, keys, device="cpu")
    return flex_attention(q, x, x, block_mask=blocks)


def call_mha(layer, q, x, mask, causal):
    q, x, mask = tensors(q, x, mask)
    return layer(q, x, x, attn_mask=mask, is_causal=causal)[0]


def call_mha_on_itself(layer, q, x, mask, causal):
    x, mask = tensors(x, mask)  # the fast path needs one tensor three times
    return layer(x, x, x, attn_mask=mask, is_causal=causal)[0]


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


def tiny_gpt2(attention, d_model=8, heads=2):
    config = transformers.GPT2Config(
        n_embd=d_model, n_head=heads, n_layer=1, initializer_range=0.3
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
    except (AssertionError, RuntimeError, TypeError, ValueError):
        return "refused"
    pattern = "".join(str(int(x > 1e-5)) for x in np.delete(row, query))
    return "NaN" if np.isnan(row).any() else meanings.get(pattern, "?")


def table_row(call, rank):
    axes = find_axes(call, rank)
    ask = partial(answer, call, axes)

    mask = np.tile([True, False, True, True], (4, 1))
    meanings = {"101": "may read", "010": "blocked", "111": "adds 1"}
    true = ask(3, meanings, mask=mask)

    mask = np.tile(np.float32([0, -np.inf, 1, 0]), (4, 1))
    cast = "cast to boolean"
    floats = ask(3, {"101": "added", "011": cast, "100": cast}, mask=mask)

    corners = {"100": "top left", "110": "bottom right", "111": "ignored"}
    corner = ask(2, corners, causal=True, queries=2)

    allowed = np.tril(np.tile([False, True, True, True], (4, 1)))  # a left pad
    forms = {"may read": allowed, "blocked": ~allowed}
    mask = forms.get(true, additive(allowed))
    empty = ask(0, {"000": "reads nothing", "111": "reads all"}, mask=mask)
    return true, floats, corner, empty
    # --8<-- [end:probes]


# --8<-- [start:apis]
slow_mha = torch.nn.MultiheadAttention(8, 2)
fast_mha = torch.nn.MultiheadAttention(8, 2, batch_first=True).eval()
fast = encoder_layer(batch_first=True).eval()
sdpa, eager = tiny_gpt2("sdpa"), tiny_gpt2("eager")
keras_layer = keras.layers.MultiHeadAttention(2, 4)

apis = {  # library: {name: (the number of its input's axes, call, arguments)}
    torch: {
        "scaled_dot_product_attention": (4, call_sdpa),
        "flex_attention": (4, call_flex),
        "MultiheadAttention": (3, call_mha, slow_mha),
        "MultiheadAttention, fast path": (3, call_mha_on_itself, fast_mha),
        "TransformerEncoderLayer": (3, call_encoder, encoder_layer()),
        "TransformerEncoderLayer, fast path": (3, call_encoder, fast),
    },
    jax: {"dot_product_attention": (4, call_jax)},
    keras: {"MultiHeadAttention": (3, call_keras, keras_layer)},
    transformers: {
        "2-D mask, sdpa": (3, call_gpt2, sdpa, 2),
        "2-D mask, eager": (3, call_gpt2, eager, 2),
        "4-D mask, sdpa": (3, call_gpt2, sdpa, 4),
        "4-D mask, eager": (3, call_gpt2, eager, 4),
    },
}


def print_table():
    line = "{:34} | {:10} | {:15} | {:13} | {}".format
    names = "True means", "A float mask is", "Causal switch", "An empty row"
    print(line("Call", *names))
    for library, calls in apis.items():
        print(library.__name__, library.__version__.partition("+")[0])
        for name, (rank, *call) in calls.items():
            print(line(name, *table_row(partial(*call), rank)))
            # --8<-- [end:apis]


# --8<-- [start:table]
print_table()
# --8<-- [end:table]

# --8<-- [start:axes]
words = {"B": "batch", "H": "heads", "T": "tokens", "D": "vector"}
print(f"{'Call':34} | Axes of the input")
for library, calls in apis.items():
    print(library.__name__)
    for name, (rank, *call) in calls.items():
        axes = find_axes(partial(*call), rank)
        print(f"{name:34} |", ", ".join(words[axis] for axis in axes))
# --8<-- [end:axes]

# --8<-- [start:example]
batch, heads, length, size = 2, 4, 5, 3
x = draw(batch, length, heads * size)
q = k = v = x.reshape(batch, length, heads, size).swapaxes(1, 2)  # BHTD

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
    print(f"{label:26}", *(f"{w:5.2f}" for w in weights), sep=" | ")


square = torch.nn.Transformer.generate_square_subsequent_mask(3)
print(f"{'Mask':26} | Key 0 | Key 1 | Key 2")
show("boolean triangle", attn_mask=torch.ones(3, 3).tril().bool())
show("float triangle", attn_mask=torch.ones(3, 3).tril())
show("square.bool()", attn_mask=square.bool())
show("no open key", attn_mask=torch.zeros(3, 3).bool())
show("one query, is_causal", queries=1, is_causal=True)
show("one query, lower right", queries=1, attn_mask=causal_lower_right(1, 3))
# --8<-- [end:sdpa-traps]


# --8<-- [start:flex]
is_real = torch.tensor(real)


def mask_mod(batch, head, query, key):  # True = may read
    return (key <= query) & is_real[batch, key]


blocks = create_block_mask(mask_mod, batch, None, length, length, device="cpu")
out = flex_attention(*tensors(q, k, v), block_mask=blocks)
print("matches NumPy:", matches(out.transpose(1, 2)))
# --8<-- [end:flex]


# --8<-- [start:plain]
def make_plain(attention):
    """Set the projections to the identity; their biases start at zero."""
    eye = torch.eye(attention.embed_dim)
    attention.in_proj_weight.copy_(eye.repeat(3, 1))
    attention.out_proj.weight.copy_(eye)
    # --8<-- [end:plain]


# --8<-- [start:mha]
mha = torch.nn.MultiheadAttention(heads * size, heads, batch_first=True)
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

# --8<-- [start:mha-flag]
text, edited = torch.tensor(x), torch.tensor(x)
edited[:, -1] += 1  # only the last token differs

mha.eval()
before, after = (mha(t, t, t, is_causal=True)[0] for t in (text, edited))
print("is_causal alone, token 0 moves:", not before[:, 0].equal(after[:, 0]))

for flag in (False, True):
    options = {"attn_mask": blocked, "need_weights": False, "is_causal": flag}
    out, _ = mha.train()(text, text, text, **options)
    print(f"mask with padding, is_causal={flag}, is right:", matches(out))
# --8<-- [end:mha-flag]

# --8<-- [start:encoder-setup]
layer = torch.nn.TransformerEncoderLayer(
    heads * size, heads, dropout=0, batch_first=True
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

print("You pass        | In train() | In eval()")
for label, (mask, causal) in cases.items():
    results = []
    for training in (True, False):
        call = partial(call_encoder, fast.train(training))
        try:
            leaks = np.triu(reads(call, "BTD", mask, causal), k=1).max() > 1e-5
            results.append("leaks" if leaks else "causal")
        except RuntimeError:
            results.append("raises")
    print(f"{label:15} | {results[0]:10} | {results[1]}")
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
attention = keras.layers.MultiHeadAttention(heads, size, use_bias=False)
attention.build(x.shape, x.shape)
eye = np.eye(heads * size)  # identity projections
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

# --8<-- [start:keras-dropped]
embedded = keras.layers.Embedding(9, 8, mask_zero=True)(np.array([[1, 2, 0]]))
with warnings.catch_warnings(record=True) as caught:
    keras.layers.Conv1D(8, 2, padding="causal")(embedded)
print(textwrap.fill(str(caught[0].message), 60))
# --8<-- [end:keras-dropped]


# --8<-- [start:spy]
def gpt2_matches(attention, mask):
    """Catch q, k, v and the context inside a tiny GPT-2, and compare."""
    model, seen = tiny_gpt2(attention, heads * size, heads), []
    inner = model.h[0].attn
    inner.c_attn.register_forward_hook(lambda _, args, out: seen.append(out))
    inner.c_proj.register_forward_pre_hook(lambda _, args: seen.extend(args))
    model(inputs_embeds=torch.tensor(x), attention_mask=mask)
    qkv = seen[0].numpy().reshape(batch, length, 3, heads, size)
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

print("Mask             | Right under sdpa | Right under eager")
for label, mask in masks.items():
    results = gpt2_matches("sdpa", mask), gpt2_matches("eager", mask)
    print(f"{label:16} | {results[0]!s:16} | {results[1]}")
# --8<-- [end:transformers]

# --8<-- [start:packing]
ids, edited = torch.tensor([[1, 2, 3, 4]]), torch.tensor([[9, 9, 3, 4]])
packed = partial(sdpa, position_ids=torch.tensor([[0, 1, 0, 1]]))
settings = {
    "the defaults": {},
    "use_cache=False": {"use_cache": False},
    "that and a 2-D mask": {"use_cache": False, "attention_mask": ids > 0},
}

print("Called with         | The documents are")
for label, options in settings.items():
    change = packed(edited, **options)[0] - packed(ids, **options)[0]
    print(f"{label:19} |", "mixed" if change[0, 2:].any() else "separate")
# --8<-- [end:packing]

# --8<-- [start:grouped]
q4, k2 = torch.zeros(1, 4, 1, 8), torch.zeros(1, 2, 1, 8)  # 4 heads, and 2
v2 = k2 + torch.arange(2.0)[:, None, None]  # each value is its head's number
attend = F.scaled_dot_product_attention
by_time = [a.transpose(1, 2).numpy() for a in (q4, k2, v2)]
interleaved = [a.repeat_interleave(2, dim=1) for a in (k2, v2)]
repeated = [a.repeat(1, 2, 1, 1) for a in (k2, v2)]

outputs = {
    "SDPA, enable_gqa=True": attend(q4, k2, v2, enable_gqa=True),
    "flex_attention, enable_gqa=True": flex_attention(
        q4, k2, v2, enable_gqa=True
    ),
    "JAX": jax.nn.dot_product_attention(*by_time),
    "by hand, with repeat_interleave": attend(q4, *interleaved),
    "by hand, with repeat": attend(q4, *repeated),
}
print(f"{'Call':31} | Head 0 | Head 1 | Head 2 | Head 3")
for label, out in outputs.items():
    read = np.asarray(out).reshape(4, 8)[:, 0]
    print(f"{label:31}", *(f"{head:6.0f}" for head in read), sep=" | ")
# --8<-- [end:grouped]

# --8<-- [start:grouped-mask]
for count in (1, 2, 4):
    mask = torch.ones(1, count, 1, 1, dtype=torch.bool)  # (B, count, T, T)
    try:
        attend(q4, k2, v2, attn_mask=mask, enable_gqa=True)
        print(f"a mask with a heads axis of {count}: fits")
    except RuntimeError:
        print(f"a mask with a heads axis of {count}: refused")
# --8<-- [end:grouped-mask]
