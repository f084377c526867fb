import numpy as np

from readleft.masks import causal, tree
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors
from snippets.stack.positions import attend

# --8<-- [start:draw]
names = ["greenhouse", "soil", "is", "sensor", "dry", "reports"]
x = vectors[[tokens.index(name) for name in names]]  # (T, d_k)
allowed = tree([-1, 0, 1, 1, 2, 3])
panels = {
    "Causal mask\nthe drafts read each other": causal(6),
    "Tree mask\neach reads its own path": allowed,
}
heatmaps(panels, names, row=4, leaks=~allowed)
# --8<-- [end:draw]

# --8<-- [start:parents]
parents = [-1, 0, 1, 1, 2, 3]  # the slot that each token follows
drafts = [[0, 1, 2, 4], [0, 1, 3, 5]]  # the slots along each path

for path in drafts:
    print(*(names[slot] for slot in path))
# --8<-- [end:parents]


# --8<-- [start:compare]
def compare(verify):
    alone = np.zeros_like(x)
    for path in drafts:
        alone[path] = attend(x[path], np.arange(4), causal(4))
    errors = abs(verify(x, parents) - alone).max(axis=1)
    print("token", *names[2:], sep=" | ")
    print("error", *(f"{error:.2f}" for error in errors[2:]), sep=" | ")
    # --8<-- [end:compare]


# --8<-- [start:flat]
def as_one_text(x, parents):
    return attend(x, np.arange(len(x)), causal(len(x)))


compare(as_one_text)
# --8<-- [end:flat]


# --8<-- [start:order]
def by_slot(x, parents):
    return attend(x, np.arange(len(x)), tree(parents))


compare(by_slot)
# --8<-- [end:order]


# --8<-- [start:depth]
def by_depth(x, parents):
    allowed = tree(parents)
    depths = allowed.sum(axis=1) - 1  # a row opens the ancestors and itself
    return attend(x, depths, allowed)


compare(by_depth)
# --8<-- [end:depth]

# --8<-- [start:keep]
cached = np.array(names)  # stands for the keys and values
accepted = tree(parents)[names.index("dry")]  # its row of the mask

print("cut short:", *cached[: accepted.sum()])
print("gathered: ", *cached[accepted])
# --8<-- [end:keep]

# --8<-- [start:check]
from functools import partial

from readleft import check_cache


def beside_a_rival(verify, chunk, text):
    if text is None:  # the prompt is a tree with one branch
        return verify(chunk, range(-1, len(chunk) - 1)), chunk
    x = np.vstack([text, np.ones(4), chunk])  # the rival is in the middle
    parents = np.arange(len(x)) - 1
    parents[len(text) + 1] = len(text) - 1  # the chunk follows the text
    return verify(x, parents)[-len(chunk) :], np.vstack([text, chunk])


for verify in (as_one_text, by_slot, by_depth):
    report = check_cache(partial(beside_a_rival, verify), vectors)
    print(f"{verify.__name__}: {'passes' if report else 'fails'}")
# --8<-- [end:check]
