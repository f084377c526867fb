import numpy as np

from readleft.attention import causal_self_attention, softmax
from readleft.plots import heatmaps
from snippets.core.attention import vectors
from snippets.core.leak import length, scores
from snippets.core.mask import allowed


# --8<-- [start:compare]
def compare(wrong, right, **options):
    future = ~np.tri(length, dtype=bool)
    panels = {"Wrong": wrong, "Right": right}
    heatmaps(panels, small=True, **{"leaks": future} | options)
    # --8<-- [end:compare]


# --8<-- [start:weigh]
def weigh(allowed):
    with np.errstate(invalid="ignore"):  # some mistakes below make NaN
        return softmax(np.where(allowed, scores, -np.inf))  # (T, T)


ones = np.ones((length, length), dtype=bool)
print(weigh(allowed).round(2))
# --8<-- [end:weigh]

# --8<-- [start:upper-wrong]
wrong = weigh(np.triu(ones))
print("row 0:", wrong[0].round(2))
# --8<-- [end:upper-wrong]

# --8<-- [start:upper-right]
right = weigh(np.tril(ones))
print("row 0:", right[0].round(2))
# --8<-- [end:upper-right]

# --8<-- [start:upper-draw]
compare(wrong, right, row=0)
# --8<-- [end:upper-draw]

# --8<-- [start:late-wrong]
edited = vectors.copy()
edited[-1] = 9
edited_scores = edited @ edited.T / edited.shape[1] ** 0.5

wrong, after = softmax(scores) * allowed, softmax(edited_scores) * allowed
print("row sums:  ", wrong.sum(axis=1).round(2))
print("past moves:", abs(after - wrong)[:-1].max().round(3))
# --8<-- [end:late-wrong]

# --8<-- [start:late-right]
right = softmax(np.where(allowed, scores, -np.inf))
after = softmax(np.where(allowed, edited_scores, -np.inf))
print("row sums:  ", right.sum(axis=1).round(2))
print("past moves:", abs(after - right)[:-1].max().round(3))
# --8<-- [end:late-right]

# --8<-- [start:late-draw]
sums = [[f"{x:.2f}" for x in grid.sum(axis=1)] for grid in (wrong, right)]
compare(wrong, right, row=0, notes=sums)
# --8<-- [end:late-draw]

# --8<-- [start:self-wrong]
wrong = weigh(np.tril(ones, k=-1))
print("diagonal:", wrong.diagonal().round(2))
# --8<-- [end:self-wrong]

# --8<-- [start:self-right]
right = weigh(np.tril(ones, k=0))
print("diagonal:", right.diagonal().round(2))
# --8<-- [end:self-right]

# --8<-- [start:self-draw]
compare(wrong, right)
# --8<-- [end:self-draw]


# --8<-- [start:meaning-wrong]
def library_weights(mask):
    """Stands in for a library in which True means blocked."""
    return weigh(~mask)


wrong = library_weights(allowed)
print("row 2:", wrong[2].round(2))
# --8<-- [end:meaning-wrong]

# --8<-- [start:meaning-right]
right = library_weights(~allowed)
print("row 2:", right[2].round(2))
# --8<-- [end:meaning-right]

# --8<-- [start:meaning-draw]
compare(wrong, right, row=2)
# --8<-- [end:meaning-draw]

# --8<-- [start:empty-wrong]
real = np.array([False, True, True, True, True, True])  # token 0 is padding
both = allowed & real
wrong = weigh(both)

print("open keys:", both.sum(axis=1))
print("row 0:    ", wrong[0])
# --8<-- [end:empty-wrong]

# --8<-- [start:empty-right]
safe = both | np.eye(length, dtype=bool)  # every token may read itself
right = weigh(safe)

print("open keys:", safe.sum(axis=1))
print("row 0:    ", right[0])
# --8<-- [end:empty-right]

# --8<-- [start:empty-draw]
compare(wrong, right, row=0)
# --8<-- [end:empty-draw]

# --8<-- [start:padding-wrong]
real = np.array([True, True, True, True, False, False])  # two pads at the end
wrong = weigh(real)

print("row 1:", wrong[1].round(2))
print("row 5:", wrong[5].round(2))
# --8<-- [end:padding-wrong]

# --8<-- [start:padding-right]
right = weigh(allowed & real)

print("row 1:", right[1].round(2))
print("row 5:", right[5].round(2))
# --8<-- [end:padding-right]

# --8<-- [start:padding-draw]
compare(wrong, right, row=1)
# --8<-- [end:padding-draw]

# --8<-- [start:alarm-wrong]
edited = vectors.copy()
edited[3] = 9
before, _ = causal_self_attention(vectors)
after, _ = causal_self_attention(edited)

wrong = range(length - 1)  # the outputs to compare: all but the last
print("unchanged:", np.array_equal(before[wrong], after[wrong]))
# --8<-- [end:alarm-wrong]

# --8<-- [start:alarm-right]
right = range(3)  # only those before the edit
print("unchanged:", np.array_equal(before[right], after[right]))
# --8<-- [end:alarm-right]

# --8<-- [start:alarm-draw]
moved = abs(after - before)  # (T, features)
verdicts = ["alarm" if row.any() else "same" for row in moved]
notes = [
    [verdict if i in compared else "" for i, verdict in enumerate(verdicts)]
    for compared in (wrong, right)
]
compare(moved, moved, axes=("output", "feature"), notes=notes, leaks=False)
# --8<-- [end:alarm-draw]
