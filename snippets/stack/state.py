import numpy as np

from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors


# --8<-- [start:layers]
def convolve(x, carry=1):  # x is (batch, T, d_model)
    previous = np.pad(x, [(0, 0), (1, 0), (0, 0)])[:, :-1]
    return x + 0.5 * carry * previous + 0.1  # the last term is a bias


def scan(x, carry=1):
    decay = np.broadcast_to(0.8 * carry, x.shape)
    state, outputs = 0, []
    for t in range(x.shape[1]):
        state = decay[:, t] * state + x[:, t]
        outputs.append(state)
    return np.stack(outputs, axis=1)
    # --8<-- [end:layers]


# --8<-- [start:picture]
# Give each token a feature of its own, to see how much of it reaches an output.
one_each = np.eye(6)[None]
shares = {
    "A convolution": (convolve(one_each) - convolve(0 * one_each))[0],
    "A recurrent state": scan(one_each)[0],
}
documents = np.array([[0, 0, 0, 1, 1, 1]])
crosses = documents != documents.T
heatmaps(shares, tokens, axes=("output", "input"), leaks=crosses)
# --8<-- [end:picture]


# --8<-- [start:pads-wrong]
def zeroed_once(x, real):  # real is (batch, T), and False at a pad
    return scan(convolve(x * real[..., None]))


text = vectors[None]  # a batch of one
real = np.array([[False, False, False, True, True, True]])
alone = scan(convolve(text[:, 3:]))  # "soil is dry" by itself


def error(outputs):
    return abs(outputs[:, 3:] - alone).max(axis=-1)[0].round(2)


print("error:", error(zeroed_once(text, real)))
# --8<-- [end:pads-wrong]


# --8<-- [start:pads-right]
def zeroed_twice(x, real):
    real = real[..., None]
    return scan(convolve(x * real) * real)


print("error:", error(zeroed_twice(text, real)))
# --8<-- [end:pads-right]


# --8<-- [start:packed-wrong]
def continues(documents):  # (batch, T, 1): False where a document starts
    return (np.diff(documents, prepend=-1) == 0)[..., None]


def state_reset(x, documents):
    return scan(convolve(x), continues(documents))


print("error:", error(state_reset(text, documents)))
# --8<-- [end:packed-wrong]


# --8<-- [start:packed-right]
def both_reset(x, documents):
    carry = continues(documents)
    return scan(convolve(x, carry), carry)


print("error:", error(both_reset(text, documents)))
# --8<-- [end:packed-right]

# --8<-- [start:linear]
q = k = v = vectors  # (T, d_k)
on_a_grid = np.tril(q @ k.T) @ v  # causal attention, with no softmax

states = np.cumsum(k[:, :, None] * v[:, None, :], axis=0)  # (T, d_k, d_k)
from_states = (q[:, None, :] @ states)[:, 0]
print("same outputs:", np.allclose(on_a_grid, from_states))
# --8<-- [end:linear]

# --8<-- [start:check]
from textwrap import fill

from readleft import check_causal, check_packing, check_padding

print("causal:", check_causal(lambda x: scan(convolve(x)), text).is_causal)
for check, wrong, right in [
    (check_padding, zeroed_once, zeroed_twice),
    (check_packing, state_reset, both_reset),
]:
    report = check(wrong, text)
    print(f"\n{wrong.__name__} passes:", bool(report))
    print(fill(f"Cause: {report.cause}", 64))
    print(f"{right.__name__} passes:", bool(check(right, text)))
# --8<-- [end:check]
