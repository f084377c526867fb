import numpy as np

from readleft.masks import block_causal, reach
from readleft.plots import heatmaps


# --8<-- [start:encode]
def encode(x, left, right):  # (samples, channels) -> (frames, channels)
    padded = np.pad(x, [(left, right), (0, 0)])
    starts = range(0, len(padded) - 3, 2)  # a stride of 2
    return np.stack([padded[i : i + 4].mean(axis=0) for i in starts])
    # --8<-- [end:encode]


# --8<-- [start:picture]
frame, sample = np.indices((4, 8))
arrived = sample <= 2 * frame + 1

one_each = np.eye(8)  # a channel for each sample shows which frames it reaches
reads = {
    "Padded at both ends": encode(one_each, 1, 1) > 0,
    "Padded on the left": encode(one_each, 2, 0) > 0,
}
heatmaps(reads, axes=("frame", "sample"), queries=[*"0123"], leaks=~arrived)
# --8<-- [end:picture]

# --8<-- [start:stride-wrong]
from readleft import check_mask

signal = np.array([[3.0], [6], [9], [6], [3], [0], [3], [9]])  # (8, 1)
frame, sample = np.indices((4, 8))
arrived = sample <= 2 * frame + 1  # (frames, samples)

report = check_mask(lambda x: encode(x, 1, 1), signal, arrived)
print("leaks:", report.leaks)  # each is (frame, sample)
# --8<-- [end:stride-wrong]

# --8<-- [start:stride-right]
report = check_mask(lambda x: encode(x, 2, 0), signal, arrived)
print("leaks:", report.leaks)
# --8<-- [end:stride-right]

# --8<-- [start:ahead]
query, key = np.indices((12, 12))
masks = {
    "each frame reads 2 ahead": key <= query + 2,
    "chunks of 3 frames": block_causal(np.arange(12) // 3),
}

print("look-ahead after | 1 layer | 2 layers | 4 layers")
for name, allowed in masks.items():
    ahead = [(key - query)[reach(allowed, n)].max() for n in (1, 2, 4)]
    print(name, *ahead, sep=" | ")
# --8<-- [end:ahead]


# --8<-- [start:chunks-wrong]
def smooth(x, before):  # the mean of each sample and the two before it
    x = np.concatenate([before, x])
    return (x[:-2] + x[1:-1] + x[2:]) / 3


def forgetful(chunk, state):
    return smooth(chunk, silence), None


def stream(step):
    first, state = step(signal[:4], None)
    second, state = step(signal[4:], state)
    return np.concatenate([first, second])


silence = np.zeros((2, 1))
print("one pass:", smooth(signal, silence).ravel())
print("streamed:", stream(forgetful).ravel())
# --8<-- [end:chunks-wrong]


# --8<-- [start:chunks-right]
def remembering(chunk, state):
    before = silence if state is None else state
    return smooth(chunk, before), np.concatenate([before, chunk])[-2:]


print("streamed:", stream(remembering).ravel())
# --8<-- [end:chunks-right]


# --8<-- [start:fft-wrong]
def by_fft(x, size):
    weights = np.full((3, 1), 1 / 3)  # the same mean of three
    product = np.fft.rfft(x, size, axis=0) * np.fft.rfft(weights, size, axis=0)
    return np.fft.irfft(product, size, axis=0)[: len(x)]


print("by FFT:  ", by_fft(signal, size=8).ravel().round(2))
# --8<-- [end:fft-wrong]

# --8<-- [start:fft-right]
print("by FFT:  ", by_fft(signal, size=16).ravel().round(2))
# --8<-- [end:fft-right]

# --8<-- [start:check]
from readleft import check_cache, check_causal

for step in forgetful, remembering:
    print(f"{step.__name__} passes:", bool(check_cache(step, signal)))
print("size 8 leaks: ", check_causal(lambda x: by_fft(x, 8), signal).leaks)
print("size 16 leaks:", check_causal(lambda x: by_fft(x, 16), signal).leaks)
# --8<-- [end:check]
