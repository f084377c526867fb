import numpy as np

from readleft.attention import softmax
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors


# --8<-- [start:attend]
def attend(x, allowed):
    scores = x @ x.swapaxes(-1, -2) / x.shape[-1] ** 0.5  # (..., T, T)
    return softmax(np.where(allowed, scores, -np.inf)) @ x
    # --8<-- [end:attend]


# --8<-- [start:one-edit]
causal = np.tri(6, dtype=bool)  # the lower triangle
edited = vectors.copy()
edited[-1] = 9

caught, faulty = np.zeros((6, 6), dtype=bool), {}
for i, j in np.argwhere(~causal).tolist():
    faulty[i, j] = mask = causal.copy()
    mask[i, j] = True  # one cell of the future is open
    caught[i, j] = (attend(edited, mask) != attend(vectors, mask))[:-1].any()

print(f"caught {caught.sum()} of {len(faulty)}")
heatmaps({"Leaks caught": caught, "Leaks missed": ~causal & ~caught}, tokens)
# --8<-- [end:one-edit]

# --8<-- [start:import]
from readleft import CannotJudge, assert_causal, check_causal
# --8<-- [end:import]


# --8<-- [start:leaky]
def leaky(x):
    return attend(x, faulty[1, 3])  # query 1 may read key 3


report = check_causal(leaky, vectors)
print(report)
# --8<-- [end:leaky]

# --8<-- [start:all]
from functools import partial

print("causal:", report.is_causal, "leaks:", report.leaks)

named = 0
for cell, mask in faulty.items():
    model = partial(attend, allowed=mask)
    named += check_causal(model, vectors).leaks == [cell]
print(f"named the open cell in {named} of {len(faulty)}")
# --8<-- [end:all]


# --8<-- [start:honest]
def honest(x):
    return attend(x, causal)


print(check_causal(honest, vectors))
# --8<-- [end:honest]


# --8<-- [start:ids]
def language_model(ids):  # (batch, T)
    x = vectors[ids]  # (batch, T, width)
    return attend(x, np.tri(6, k=1, dtype=bool)) @ vectors.T  # word scores


ids = np.array([[0, 1, 2, 3, 4, 5], [3, 4, 5, 0, 1, 2]])
shifted = check_causal(language_model, ids)
print(shifted)
# --8<-- [end:ids]


# --8<-- [start:rounding]
def running_sum(x):
    later = x[::-1].cumsum(axis=0)[::-1] - x  # the sum of the later tokens
    return x.sum(axis=0) - later  # they cancel, but their rounding does not


def faint_leak(x):
    return running_sum(x) + 1e-9 * x[-1]  # every output reads the last token


for model in (running_sum, faint_leak):
    found = check_causal(model, vectors)
    print(f"{model.__name__}: past moves: {found.size > 0}, ", end="")
    print(f"leaks: {len(found.leaks)}")
# --8<-- [end:rounding]

# --8<-- [start:cannot]
import textwrap

rng = np.random.default_rng(0)
unfit = {
    "NaN": lambda x: attend(x, np.tri(6, k=-1, dtype=bool)),
    "Random": lambda x: honest(x) * (rng.random(x.shape) > 0.5),
    "Constant": lambda x: 0 * x,
    "Pooled": lambda x: honest(x).mean(axis=0),
}
for name, model in unfit.items():
    try:
        check_causal(model, vectors)
    except CannotJudge as error:
        print(textwrap.fill(f"{name}: {error}", 60, subsequent_indent="  "))
# --8<-- [end:cannot]


# --8<-- [start:pytest]
def test_the_model_reads_only_left():
    assert_causal(honest, vectors)
    # --8<-- [end:pytest]


# --8<-- [start:fails]
test_the_model_reads_only_left()  # passes in silence
try:
    assert_causal(leaky, vectors)
except AssertionError as error:
    print(str(error).splitlines()[0])
# --8<-- [end:fails]


# --8<-- [start:missed]
def long_texts_leak(x):
    length = len(x)
    return attend(x, np.tri(length, dtype=bool) | (length > 8))


for example in (vectors, np.tile(vectors, (2, 1))):
    verdict = check_causal(long_texts_leak, example).is_causal
    print(f"{len(example):2} tokens: passes: {verdict}")
# --8<-- [end:missed]
