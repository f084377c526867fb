import numpy as np

from readleft.attention import causal_self_attention, softmax
from snippets.core.attention import vectors
from snippets.core.leak import length, scores
from snippets.core.mask import allowed


# --8<-- [start:weigh]
def weigh(allowed):
    with np.errstate(invalid="ignore"):  # some mistakes below make NaN
        return softmax(np.where(allowed, scores, -np.inf))  # (T, T)


ones = np.ones((length, length), dtype=bool)
print(weigh(allowed).round(2))
# --8<-- [end:weigh]

# --8<-- [start:upper-wrong]
print("row 0:", weigh(np.triu(ones))[0].round(2))
# --8<-- [end:upper-wrong]

# --8<-- [start:upper-right]
print("row 0:", weigh(np.tril(ones))[0].round(2))
# --8<-- [end:upper-right]

# --8<-- [start:late-wrong]
edited = vectors.copy()
edited[-1] = 9
edited_scores = edited @ edited.T / edited.shape[1] ** 0.5

before, after = softmax(scores) * allowed, softmax(edited_scores) * allowed
print("row sums:  ", before.sum(axis=1).round(2))
print("past moves:", abs(after - before)[:-1].max().round(3))
# --8<-- [end:late-wrong]

# --8<-- [start:late-right]
before = softmax(np.where(allowed, scores, -np.inf))
after = softmax(np.where(allowed, edited_scores, -np.inf))
print("row sums:  ", before.sum(axis=1).round(2))
print("past moves:", abs(after - before)[:-1].max().round(3))
# --8<-- [end:late-right]

# --8<-- [start:self-wrong]
print("diagonal:", weigh(np.tril(ones, k=-1)).diagonal().round(2))
# --8<-- [end:self-wrong]

# --8<-- [start:self-right]
print("diagonal:", weigh(np.tril(ones, k=0)).diagonal().round(2))
# --8<-- [end:self-right]


# --8<-- [start:meaning-wrong]
def library_weights(mask):
    """Stands in for a library in which True means blocked."""
    return weigh(~mask)


print("row 2:", library_weights(allowed)[2].round(2))
# --8<-- [end:meaning-wrong]

# --8<-- [start:meaning-right]
print("row 2:", library_weights(~allowed)[2].round(2))
# --8<-- [end:meaning-right]

# --8<-- [start:empty-wrong]
real = np.array([False, True, True, True, True, True])  # token 0 is padding
both = allowed & real

print("open keys:", both.sum(axis=1))
print("row 0:    ", weigh(both)[0])
# --8<-- [end:empty-wrong]

# --8<-- [start:empty-right]
safe = both | np.eye(length, dtype=bool)  # every token may read itself

print("open keys:", safe.sum(axis=1))
print("row 0:    ", weigh(safe)[0])
# --8<-- [end:empty-right]

# --8<-- [start:padding-wrong]
real = np.array([True, True, True, True, False, False])  # two pads at the end

print("row 1:", weigh(real)[1].round(2))
print("row 5:", weigh(real)[5].round(2))
# --8<-- [end:padding-wrong]

# --8<-- [start:padding-right]
print("row 1:", weigh(allowed & real)[1].round(2))
print("row 5:", weigh(allowed & real)[5].round(2))
# --8<-- [end:padding-right]

# --8<-- [start:alarm-wrong]
edited = vectors.copy()
edited[3] = 9
before, _ = causal_self_attention(vectors)
after, _ = causal_self_attention(edited)

print("unchanged:", np.array_equal(before[:-1], after[:-1]))
# --8<-- [end:alarm-wrong]

# --8<-- [start:alarm-right]
print("unchanged:", np.array_equal(before[:3], after[:3]))
# --8<-- [end:alarm-right]
