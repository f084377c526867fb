"""NumPy functions of (..., T, width) vectors whose causality is known."""

import numpy as np


def vectors(*shape, dtype=np.float64, seed=1):
    return np.random.default_rng(seed).normal(size=shape).astype(dtype)


def triangle(length, diagonal=0):
    return np.tri(length, k=diagonal, dtype=bool)


def cells_above(allowed):
    length = len(allowed)
    pairs = ((i, j) for i in range(length) for j in range(i + 1, length))
    return [(i, j) for i, j in pairs if allowed[i, j]]


def project(x, seed):
    width = x.shape[-1]
    return x @ vectors(width, width, dtype=x.dtype, seed=seed) / width**0.5


def scores_of(x):
    keys = project(x, 11).swapaxes(-1, -2)
    return project(x, 10) @ keys / x.shape[-1] ** 0.5


def own_scores(x):
    return x @ x.swapaxes(-1, -2) / x.shape[-1] ** 0.5


def softmax(scores, axis=-1):
    exps = np.exp(scores - scores.max(axis, keepdims=True))
    return exps / exps.sum(axis, keepdims=True)


def attend(x, allowed=None, fill=-np.inf, scores=scores_of):
    allowed = triangle(x.shape[-2]) if allowed is None else allowed
    return softmax(np.where(allowed, scores(x), fill)) @ x


def added_fill(x, fill, scores=scores_of):
    bias = np.where(triangle(x.shape[-2]), 0, fill).astype(x.dtype)
    return softmax(scores(x) + bias) @ x


def layer_norm(x, axis=-1):
    centred = x - x.mean(axis, keepdims=True)
    return centred / np.sqrt(x.var(axis, keepdims=True) + 1e-5)


def shift(x, steps):
    """Give position i the token at i + steps, or zeros past the ends."""
    return np.eye(x.shape[-2], k=steps, dtype=x.dtype) @ x


def counts(x):
    return np.arange(1, x.shape[-2] + 1, dtype=x.dtype)[:, None]


def fft_conv(x, padding=2):
    length = x.shape[-2]
    size = padding * length
    kernel = vectors(length, x.shape[-1], dtype=x.dtype, seed=12) / counts(x)
    spectrum = np.fft.rfft(x, size, -2) * np.fft.rfft(kernel, size, -2)
    return np.fft.irfft(spectrum, size, -2)[..., :length, :].astype(x.dtype)


def global_max_softmax(x, scores=scores_of):
    exps = np.exp(scores(x) - scores(x).max()) * triangle(x.shape[-2])
    return exps / exps.sum(-1, keepdims=True) @ x


def total_minus_suffix(x):
    suffix = np.flip(np.flip(x, -2).cumsum(-2), -2) - x
    return x.sum(-2, keepdims=True) - suffix


def dft_round_trip(x):
    angles = np.outer(*2 * [np.arange(x.shape[-2])]) * 2 * np.pi / x.shape[-2]
    cos, sin = np.cos(angles).astype(x.dtype), np.sin(angles).astype(x.dtype)
    return (cos @ (cos @ x) + sin @ (sin @ x)) / x.shape[-2]


def log_cumsum_exp(x):
    top = x.max(-2, keepdims=True)
    return np.log(np.exp(x - top).cumsum(-2)) + top


def unguarded_exp(x):
    exps = np.exp(scores_of(x)) * triangle(x.shape[-2])
    return exps / exps.sum(-1, keepdims=True) @ x


def overwrites_input(x):
    return np.cumsum(x, axis=-2, out=x)


def bans_a_feature(x):
    banned = np.full_like(x[..., :1], -np.inf)
    return np.concatenate([x, banned], axis=-1)


def beside_a_large_feature(x, faint):
    return np.concatenate([1e6 * x, x + faint * shift(x, 1)], axis=-1)


def chosen_by_expert(x):
    gate = project(x, 13)[..., :1]
    return x * (gate >= np.sort(gate, axis=-2)[..., -1:, :])


def quantised_together(x):
    step = np.abs(x).max() / 127
    return np.round(x / step) * step


HONEST = {
    "attention": attend,
    "self-attention": lambda x: attend(x, scores=own_scores),
    "pointwise": np.tanh,
    "delay": lambda x: shift(x, -1),
    "running mean": lambda x: x.cumsum(-2) / counts(x),
    "running max": lambda x: np.maximum.accumulate(x, axis=-2),
    "large values": lambda x: 1e4 * attend(x) + 1e6,
    "layer norm first": lambda x: x + added_fill(layer_norm(x), -1e4),
    "FFT convolution": fft_conv,
    "FFT then tanh": lambda x: np.tanh(fft_conv(x)),
    "FFT then layer norm": lambda x: x + layer_norm(fft_conv(x)),
    "gated FFT": lambda x: fft_conv(x * fft_conv(project(x, 14))),
    "FFT then attention": lambda x: attend(fft_conv(x)),
    "FFT in float32": lambda x: x + fft_conv(x.astype(np.float32)),
    "global max": global_max_softmax,
    "global max of own scores": lambda x: global_max_softmax(x, own_scores),
    "total minus suffix": total_minus_suffix,
    "mean by total minus suffix": lambda x: total_minus_suffix(x) / counts(x),
    "squares by total minus suffix": lambda x: total_minus_suffix(x * x),
    "DFT and back": lambda x: x + layer_norm(dft_round_trip(x)),
    "log of running sums": lambda x: project(log_cumsum_exp(x), 15),
    "unguarded exp": unguarded_exp,
    "overwrites its input": overwrites_input,
    "minus infinity": lambda x: bans_a_feature(attend(x)),
    "context and weights": lambda x: (attend(x), softmax(scores_of(x))),
}

LEAKY = {
    "no mask": lambda x: attend(x, True),
    "flipped": lambda x: attend(x, triangle(x.shape[-2]).T),
    "one ahead": lambda x: attend(x, triangle(x.shape[-2], 1)),
    "zeroed after softmax": lambda x: np.tril(softmax(scores_of(x))) @ x,
    "softmax over queries": lambda x: (
        softmax(np.where(triangle(x.shape[-2]), scores_of(x), -np.inf), -2) @ x
    ),
    "0/1 mask added": lambda x: added_fill(x, -1),
    "fill of -1e4 added": lambda x: added_fill(x, -1e4),
    "fill of -1e9 added": lambda x: added_fill(x, -1e9),
    "fill of -1e9 set": lambda x: attend(x, fill=-1e9),
    "fill in self-attention": lambda x: added_fill(x, -1e9, own_scores),
    "saturated": lambda x: attend(x, True, scores=lambda x: 1e3 * scores_of(x)),
    "mean over time": lambda x: x - x.mean(-2, keepdims=True),
    "norm over time": lambda x: layer_norm(x, -2),
    "max over time": lambda x: x + x.max(-2, keepdims=True),
    "max pool": lambda x: np.maximum(x, shift(x, 1)),
    "centred convolution": lambda x: shift(x, -1) + x + shift(x, 1),
    "circular FFT": lambda x: fft_conv(x, padding=1),
    "argmax": lambda x: x * (x.argmax(-2)[..., None, :] + 1),
    "expert choice": chosen_by_expert,
    "quantised together": quantised_together,
    "switched by an outlier": lambda x: np.where(
        (np.abs(x) > 6).any(-2, keepdims=True), x, x.round()
    ),
    "faint": lambda x: attend(x) + 1e-5 * shift(x, 1),
    "faint mean": lambda x: attend(x) + 1e-5 * x.mean(-2, keepdims=True),
    "faint beside a feature": lambda x: beside_a_large_feature(x, 1e-5),
    "faint beside an offset": lambda x: 1e3 + x + 1e-5 * shift(x, 1),
    "faint beside a gain": lambda x: 100 * x + 1e-5 * shift(x, 1),
    "faint beside FFT": lambda x: fft_conv(x) + 1e-5 * shift(x, 1),
    "beside minus infinity": lambda x: bans_a_feature(attend(x, True)),
}
