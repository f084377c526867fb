import numpy as np

from readleft.attention import masked_attention
from readleft.masks import block_causal, causal
from readleft.plots import heatmaps

# --8<-- [start:picture]
words = ["see", "A1", "A2", "A3", "and", "B1", "B2", "B3"]
x = np.random.default_rng(0).normal(size=(8, 4))  # a vector for each
intended = block_causal([0, 1, 1, 1, 2, 3, 3, 3])
panels = {"Causal": causal(8), "Each image is a block": intended}
heatmaps(panels, words, row=1)
# --8<-- [end:picture]

# --8<-- [start:rule]
query, key = np.indices((8, 8))
blocks = np.array([0, 1, 1, 1, 2, 3, 3, 3])  # see, image A, and, image B

intended = blocks[key] <= blocks[query]
print("keys read:", intended.sum(axis=1))
# --8<-- [end:rule]

# --8<-- [start:images-wrong]
is_image = np.array([0, 1, 1, 1, 0, 1, 1, 1], dtype=bool)
any_image = (key <= query) | (is_image[query] & is_image[key])

weights = masked_attention(x, x, x, any_image)[1]
print(f"A1 gives {weights[1, 5:].sum():.1%} to image B")
heatmaps({"Any image reads any image": any_image}, words, leaks=~intended)
# --8<-- [end:images-wrong]

# --8<-- [start:images-right]
after_image = np.append(False, is_image[:-1])
starts_block = ~(is_image & after_image)
own_image = block_causal(starts_block.cumsum())

print("as intended:", np.array_equal(own_image, intended))
# --8<-- [end:images-right]

# --8<-- [start:diffusion-wrong]
noisy = np.arange(8) < 4  # four noisy tokens, then the same four clean
block = np.array([0, 0, 1, 1, 0, 0, 1, 1])
own_block = (block[key] == block[query]) & (noisy[key] == noisy[query])

sees_clean = own_block | (~noisy[key] & (block[key] <= block[query]))
print("reads its target:", sees_clean.diagonal(4))  # query i, key i + 4
# --8<-- [end:diffusion-wrong]

# --8<-- [start:diffusion-right]
diffusion = own_block | (~noisy[key] & (block[key] < block[query]))
print("reads its target:", diffusion.diagonal(4))

names = ["n0", "n1", "n2", "n3", "c0", "c1", "c2", "c3"]  # noisy and clean
panels = {"With <=": sees_clean, "With <": diffusion}
heatmaps(panels, names, leaks=~diffusion)
# --8<-- [end:diffusion-right]

# --8<-- [start:cross-wrong]
source, written = x[:5], x[5:]  # five source tokens, and three written so far
triangle = np.tri(3, 5, dtype=bool)

weights = masked_attention(written, source, source, triangle)[1]
print("source tokens read:", (weights > 0).sum(axis=1))
# --8<-- [end:cross-wrong]

# --8<-- [start:cross-right]
real = np.array([True, True, True, True, False])  # the source ends in a pad
unpadded = np.tile(real, (3, 1))  # (written, source)

weights = masked_attention(written, source, source, unpadded)[1]
print("source tokens read:", (weights > 0).sum(axis=1))
# --8<-- [end:cross-right]

# --8<-- [start:check]
from readleft import check_mask


def model_with(allowed):
    return lambda x: masked_attention(x, x, x, allowed)[0]


masks = {"any image": any_image, "own image": own_image, "causal": causal(8)}
print("mask | passes | leaks | open but never read")
for name, allowed in masks.items():
    report = check_mask(model_with(allowed), x, intended)
    print(name, bool(report), len(report.leaks), len(report.unread), sep=" | ")
# --8<-- [end:check]
