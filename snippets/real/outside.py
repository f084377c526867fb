import numpy as np

from readleft.attention import causal_self_attention
from readleft.plots import heatmaps
from snippets.core.attention import vectors

# --8<-- [start:find]
from readleft import assert_causal, check_causal


def with_attention(layer):
    """A model: correctly masked attention, and then this layer."""
    return lambda x: layer(causal_self_attention(x)[0])


def find_leaks(layer):
    """Count the model's leaks, and draw who reads whom."""
    report = check_causal(with_attention(layer), vectors)
    print(f"{layer.__name__}: {len(report.leaks)} of 15 future pairs leak")
    panels, future = {"Who reads whom": report.grid}, ~np.tri(6, dtype=bool)
    heatmaps(panels, axes=("output", "input"), leaks=future)
    return report
    # --8<-- [end:find]


# --8<-- [start:conv-wrong]
def centred(x):  # (T, d_model)
    padded = np.pad(x, [(1, 1), (0, 0)])  # a row of zeros at each end
    return 0.25 * padded[:-2] + 0.5 * padded[1:-1] + 0.25 * padded[2:]


report = find_leaks(centred)
# --8<-- [end:conv-wrong]


# --8<-- [start:conv-right]
def left_padded(x):
    padded = np.pad(x, [(2, 0), (0, 0)])  # both rows of zeros in front
    return 0.25 * padded[:-2] + 0.5 * padded[1:-1] + 0.25 * padded[2:]


print("causal:", check_causal(with_attention(left_padded), vectors).is_causal)
# --8<-- [end:conv-right]


# --8<-- [start:norm-wrong]
def normalise(x, axis):
    spread = np.sqrt(x.var(axis, keepdims=True) + 1e-5)
    return (x - x.mean(axis, keepdims=True)) / spread


def over_time(x):
    return normalise(x, axis=0)  # each feature, across the tokens


report = find_leaks(over_time)
# --8<-- [end:norm-wrong]


# --8<-- [start:norm-right]
def per_token(x):
    return normalise(x, axis=-1)  # each token, across its features


print("causal:", check_causal(with_attention(per_token), vectors).is_causal)
# --8<-- [end:norm-right]


# --8<-- [start:pool-wrong]
def pooled(x):
    pairs = x.reshape(-1, 2, x.shape[-1]).mean(axis=1)  # (T / 2, d_model)
    return x + pairs.repeat(2, axis=0)  # each token gets its own pair


report = find_leaks(pooled)
# --8<-- [end:pool-wrong]


# --8<-- [start:pool-right]
def delayed(x):
    pairs = x.reshape(-1, 2, x.shape[-1]).mean(axis=1)
    late = np.pad(pairs.repeat(2, axis=0), [(1, 0), (0, 0)])[:-1]
    return x + late  # each token gets the last pair that is complete


print("causal:", check_causal(with_attention(delayed), vectors).is_causal)
# --8<-- [end:pool-right]


# --8<-- [start:route-wrong]
def expert_choice(x):
    fit = x[:, :2]  # (T, experts): how well each token suits each expert
    chosen = fit > np.median(fit, axis=0)  # each expert takes its best half
    return x + chosen[:, :1] * np.tanh(x) + chosen[:, 1:] * np.sin(x)


report = find_leaks(expert_choice)
# --8<-- [end:route-wrong]


# --8<-- [start:route-right]
def token_choice(x):
    fit = x[:, :2]
    chosen = fit == fit.max(axis=1, keepdims=True)  # each token's best expert
    return x + chosen[:, :1] * np.tanh(x) + chosen[:, 1:] * np.sin(x)


print("causal:", check_causal(with_attention(token_choice), vectors).is_causal)
# --8<-- [end:route-right]


# --8<-- [start:whole]
def model(x):
    for layer in (left_padded, per_token, delayed, token_choice):
        x = with_attention(layer)(x)
    return x


assert_causal(model, vectors)
print("the repaired model passes")
# --8<-- [end:whole]

# --8<-- [start:check]
from collections import OrderedDict

import torch

from readleft import find_leaky_module

torch.manual_seed(0)
parts = OrderedDict(
    pad=torch.nn.ZeroPad1d((2, 0)),
    convolution=torch.nn.Conv1d(4, 4, kernel_size=3),
    batch_norm=torch.nn.BatchNorm1d(4),
)
net = torch.nn.Sequential(parts)
example = torch.randn(2, 4, 6)  # (batch, d_model, T): the tokens are last

print("train:", find_leaky_module(net.train(), example, input_axis=-1))
print("eval: ", find_leaky_module(net.eval(), example, input_axis=-1))
# --8<-- [end:check]
