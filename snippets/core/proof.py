import numpy as np

from readleft.attention import causal_self_attention, softmax
from readleft.plots import arrows, heatmaps
from snippets.core.attention import tokens, vectors


# --8<-- [start:unmasked]
def unmasked_attention(vectors):
    weights = softmax(vectors @ vectors.T / vectors.shape[1] ** 0.5)
    return weights @ vectors, weights
    # --8<-- [end:unmasked]


# --8<-- [start:draw]
def moved_by(attention, position):
    """How far each output moves, in the column of the edited input."""
    probe, moved = vectors.copy(), np.zeros((len(tokens), len(tokens)))
    probe[position] = 9
    change = abs(attention(probe)[0] - attention(vectors)[0])
    moved[:, position] = change.max(axis=1)
    return moved  # (outputs, inputs)


soil = tokens.index("soil")
panels = {
    "Edit “soil”, without the mask": moved_by(unmasked_attention, soil),
    "Edit “soil”, with the mask": moved_by(causal_self_attention, soil),
}
heatmaps(
    {title: moved > 0 for title, moved in panels.items()},
    tokens,
    axes=("output, and how far it moves", "input"),
    leaks=~np.tri(len(tokens), dtype=bool),
    notes=[[f"{x:.1f}" for x in moved[:, soil]] for moved in panels.values()],
    layout=arrows,
)
# --8<-- [end:draw]

# --8<-- [start:edit]
edited = vectors.copy()
edited[-1] = [9, 9, 9, 9]  # a very different last token


def change(attention):
    return abs(attention(edited)[0] - attention(vectors)[0])  # (T, features)


leaky, tight = change(unmasked_attention), change(causal_self_attention)
print("without the mask:", leaky[:-1].max().round(6))
print("with the mask:   ", tight[:-1].max().round(6))
# --8<-- [end:edit]

# --8<-- [start:rows]
print("token      | without the mask | with the mask")
for token, a, b in zip(tokens, leaky.max(axis=1), tight.max(axis=1)):
    print(f"{token:10} | {a:16.3f} | {b:13.3f}")
# --8<-- [end:rows]

# --8<-- [start:asserts]
context, weights = causal_self_attention(vectors)
edited_context, _ = causal_self_attention(edited)

assert not np.triu(weights, k=1).any(), "weight above the diagonal"
assert np.array_equal(context[:-1], edited_context[:-1]), "the past moved"
print("both hold")
# --8<-- [end:asserts]

# --8<-- [start:every]
for position in range(len(tokens)):
    probe = vectors.copy()
    probe[position] = 9
    moved = (causal_self_attention(probe)[0] != context).any(axis=1)  # (T,)
    print(f"edit {position} moves", np.flatnonzero(moved))
# --8<-- [end:every]
