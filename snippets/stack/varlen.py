import numpy as np

from readleft.attention import masked_attention
from readleft.masks import causal, packed
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors

# --8<-- [start:lengths]
lengths = [3, 1, 2]  # greenhouse sensor reports / soil / is dry
cu_seqlens = np.cumsum([0, *lengths])
print(cu_seqlens)
# --8<-- [end:lengths]

# --8<-- [start:picture]
allowed = packed(np.repeat([0, 1, 2], lengths))  # (T, T)
slices = [f"{start}:{start + n}" for start, n in zip(cu_seqlens, lengths)]
title = "Three packed documents\nand each one's slice"
heatmaps({title: allowed}, tokens, notes=[np.repeat(slices, lengths).tolist()])
# --8<-- [end:picture]

# --8<-- [start:varlen]
from itertools import pairwise


def varlen_attention(x, cu_seqlens):  # x is (total tokens, d_k)
    context = np.zeros_like(x)
    for start, end in pairwise(cu_seqlens):
        q = k = v = x[start:end]  # one document
        context[start:end], _ = masked_attention(q, k, v, causal(end - start))
    return context


masked, weights = masked_attention(vectors, vectors, vectors, allowed)
same = np.allclose(varlen_attention(vectors, cu_seqlens), masked)
print("same as the packed mask:", same)
# --8<-- [end:varlen]

# --8<-- [start:cost]
print("documents | scores under a mask | scores in slices")
for sizes in lengths, [512] * 16:
    whole, sliced = sum(sizes) ** 2, sum(size**2 for size in sizes)
    print(f"{len(sizes)} | {whole:,} | {sliced:,}")
# --8<-- [end:cost]

# --8<-- [start:batch]
batch = vectors.reshape(2, 3, -1)  # (batch, T, d_k)
documents = np.array([[0, 0, 0], [0, 1, 1]])  # numbered within each row


def attend(x, lengths):
    flat = x.reshape(-1, x.shape[-1])  # (batch * T, d_k)
    return varlen_attention(flat, np.cumsum([0, *lengths])).reshape(x.shape)


def wrong_tokens(context):  # those that differ from the packed mask's result
    rows = zip(tokens, context.reshape(masked.shape), masked)
    return [token for token, one, other in rows if not np.allclose(one, other)]
    # --8<-- [end:batch]


# --8<-- [start:wrong]
def by_rows(x, documents):
    real = np.ones_like(documents)  # the padding mask: no padding here
    return attend(x, real.sum(axis=1))


print("wrong:", wrong_tokens(by_rows(batch, documents)))
# --8<-- [end:wrong]

# --8<-- [start:wrong-draw]
rows_only = packed(np.repeat([0, 1], 3))
_, mixed = masked_attention(vectors, vectors, vectors, rows_only)
panels = {"cu_seqlens [0 3 6]": mixed, "cu_seqlens [0 3 4 6]": weights}
heatmaps(panels, tokens, leaks=~allowed)
# --8<-- [end:wrong-draw]


# --8<-- [start:right]
def by_documents(x, documents):
    lengths = [n for row in documents for n in np.bincount(row)]  # 3, 1, 2
    return attend(x, lengths)


print("wrong:", wrong_tokens(by_documents(batch, documents)))
# --8<-- [end:right]

# --8<-- [start:check]
from readleft import assert_packing, check_packing

texts = vectors[None]  # one text, which the check cuts into documents
report = check_packing(by_rows, texts)
print("passes:", bool(report))
print(report.cause.partition(".")[0])

assert_packing(by_documents, texts)  # passes in silence
# --8<-- [end:check]
