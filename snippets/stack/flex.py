from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors

# --8<-- [start:imports]
import warnings

import torch
from torch.nn.attention.flex_attention import (
    create_block_mask,
    create_mask,
    flex_attention,
)
from torch.nn.functional import scaled_dot_product_attention as sdpa

# This page needs no compiler, and so does not take PyTorch's advice to compile.
warnings.filterwarnings("ignore", "flex_attention called without torch.compile")
# --8<-- [end:imports]

# --8<-- [start:rule]
documents = torch.tensor([[0] * 6 + [1] * 6, [0] * 2 + [1] * 10])  # (batch, T)


def rule(b, h, q_idx, kv_idx):  # batch row, head, query, key
    return (kv_idx <= q_idx) & (documents[b, q_idx] == documents[b, kv_idx])


shape = {"H": None, "Q_LEN": 12, "KV_LEN": 12, "device": "cpu"}
allowed = create_mask(rule, B=2, **shape)  # (batch, 1, T, T)
block_mask = create_block_mask(rule, B=2, **shape, BLOCK_SIZE=3)
# --8<-- [end:rule]


# --8<-- [start:picture]
def cells(blocks):
    """Spread each block's True or False over its 3 x 3 cells."""
    return blocks.bool().repeat_interleave(3, -1).repeat_interleave(3, -2)


computed = cells(block_mask.to_dense())
panels = {"The rule": allowed[0, 0], "Blocks computed": computed[0, 0]}
heatmaps({title: grid.numpy() for title, grid in panels.items()}, small=True)
# --8<-- [end:picture]

# --8<-- [start:attend]
torch.manual_seed(0)
q, k, v = torch.randn(3, 2, 1, 12, 16)  # each (batch, heads, T, d_k)
expected = sdpa(q, k, v, attn_mask=allowed)


def right_rows(context):
    return ((context - expected).abs().amax(dim=(1, 2, 3)) < 1e-4).tolist()


print("rows right:", right_rows(flex_attention(q, k, v, block_mask=block_mask)))
# --8<-- [end:attend]

# --8<-- [start:blocks]
some = int(block_mask.kv_num_blocks[0].sum())  # in batch row 0
full = int(block_mask.full_kv_num_blocks[0].sum())
print(f"skipped {16 - some - full}, full {full}, partial {some}")
# --8<-- [end:blocks]

# --8<-- [start:kernel]
from torch.nn.attention.flex_attention import BlockMask


def kernel_reads(mask):  # the cells that a compiled kernel leaves open
    full = BlockMask.from_kv_blocks(
        mask.full_kv_num_blocks, mask.full_kv_indices
    )
    return cells(full.to_dense()) | (cells(mask.to_dense()) & allowed)
    # --8<-- [end:kernel]


# --8<-- [start:wrong]
shared = create_block_mask(rule, B=None, **shape, BLOCK_SIZE=3)

print("uncompiled:", right_rows(flex_attention(q, k, v, block_mask=shared)))
print("by blocks: ", right_rows(sdpa(q, k, v, kernel_reads(shared))))
# --8<-- [end:wrong]

# --8<-- [start:wrong-draw]
meant, read = allowed[1, 0].numpy(), kernel_reads(shared)[1, 0].numpy()
heatmaps(
    {"Row 1: the rule": meant, "With B=None": read}, leaks=~meant, small=True
)
# --8<-- [end:wrong-draw]

# --8<-- [start:right]
per_row = create_block_mask(rule, B=len(documents), **shape, BLOCK_SIZE=3)

print("by blocks: ", right_rows(sdpa(q, k, v, kernel_reads(per_row))))
# --8<-- [end:right]

# --8<-- [start:cap-wrong]
x = torch.tensor(vectors)[None, None]  # the six tokens, (1, 1, T, d_k)
identity = torch.eye(6, dtype=x.dtype)[None, None]  # as values: gives weights


def mask_then_cap(score, b, h, q_idx, kv_idx):
    score = torch.where(kv_idx <= q_idx, score, -torch.inf)
    return 2 * torch.tanh(score / 2)


weights = flex_attention(x, x, identity, score_mod=mask_then_cap)[0, 0]
print(f"{tokens[0]} gives the future {weights[0, 1:].sum():.1%}")
# --8<-- [end:cap-wrong]


# --8<-- [start:cap-right]
def cap(score, b, h, q_idx, kv_idx):
    return 2 * torch.tanh(score / 2)


left = create_block_mask(lambda b, h, i, j: j <= i, None, None, 6, 6, "cpu")
weights = flex_attention(x, x, identity, score_mod=cap, block_mask=left)[0, 0]
print(f"{tokens[0]} gives the future {weights[0, 1:].sum():.1%}")
# --8<-- [end:cap-right]

# --8<-- [start:check]
from functools import partial

from readleft import check_causal, check_mask

capped = check_causal(lambda x: flex_attention(x, x, x, mask_then_cap), x)
print("mask, then cap:", len(capped.leaks), "leaks")

for name, mask in {"B=None": shared, "B=2": per_row}.items():
    attend = partial(sdpa, attn_mask=kernel_reads(mask))
    report = check_mask(attend, (q, k, v), allowed[:, 0].numpy())
    print(f"{name}: {len(report.leaks)} leaks")
# --8<-- [end:check]
