"""The lessons on training, heads, padding and the cache."""

import io
from contextlib import redirect_stdout
from itertools import takewhile

import numpy as np
import pytest
from support.course import PAGES, assert_prints, documented, marked

from readleft.guard.result import tidy

PRINTED = {
    "real/cheat": [
        "floor: 1.09 30 words; (1792, 8) (256, 8)",
        "20 steps honest | 1.12 cheat | 0.01",
        "held-out loss honest | 1.12 cheat | 0.01",
        "on prefixes honest | 1.12 cheat | 5.12",
        "honest: 95 of 100 grammatical",
        "cheat: 13 of 100 grammatical the meter meter says soil is wet .",
        "honest same predictions from prefixes: True",
        "cheat same predictions from prefixes: False",
        "never | 0.00 | the | garden | probe | says",
        "once | 1.12 | nursery | gauge | shows | soil",
        "twice | 1.06 | gauge | says | soil | looks",
        "Not causal: 15 of 15 future pairs leak",
    ],
    "real/heads": [
        "split | (3, 2, 6, 2)",
        "weights | (3, 2, 6, 6)",
        "output | (3, 6, 4)",
        "text 0 | True | False text 1 | True | False",
        "text 0 | True | True text 1 | False | False",
        "(2, 6, 6) does not fit scores (2, 2, 6, 6) give it 4 axes;",
        "row sums: [0.21 0.43 0.61 1.03 1.34 2.38] leaks: 15",
        "bare_split | [0 0 1 1 2 2] | [3 3 4 4 5 5]",
        "bare split | 6 | 3 both bare | 0 | 9 right | 0 | 0",
        "same as NumPy: True the triangle: True",
        "Batched and alone differ",
        "one text reads another.",
    ],
    "real/padding": [
        "real tokens move by 0.711 real tokens move by 0.000",
        "one head: (3, 6, 6) many heads: (3, 1, 6, 6)",
        "left | 0.711 right | 0.000",
        "left | [0 0 0 1 2 3] | 5",
        "right | [0 1 2 3 3 3] | 3",
        "NaN: [0 1] layer 2, rows with NaN: [0 1 2 3 4 5]",
        "finite mask value | [0.17 0.17 0.17 0.17 0.17 0.17]",
        "open diagonal | [1. 0. 0. 0. 0. 0.]",
        "zero the row | [0. 0. 0. 0. 0. 0.]",
        "[0. 0. 0. 0.] first feature: [nan nan nan nan] same as alone: True",
        "scored | 1.29 zeroed | 1.18 left out | 1.61",
        "causal only | False padding only | False",
        "rows | False causal, columns | True",
        "Padded and alone differ",
        "positions count",
    ],
    "real/cache": [
        "same context: True",
        "one query: [[1 0 0 0 0 0]] off by 0.514",
        "one query: [[1 1 1 1 1 1]] off by 0.000",
        "same output: True",
        "causal(2, 4): [1 1 1 0] [1 1 1 1]",
        "greenhouse | 0.41 | 3.06",
        "is | 0.13 | 1.02 dry | 0.00 | 0.50",
        "causal | same | same | same | same",
        "top left | WRONG | WRONG | WRONG | same",
        "no mask | same | WRONG | WRONG | WRONG",
        "Cached and whole differ",
        "wrong corner.",
    ],
}


@pytest.mark.parametrize("name", marked(PRINTED))
def test_the_lesson_prints_its_figures(name, run_afresh):
    assert_prints(run_afresh(name), PRINTED[name])


def run_blocks(name, edit=str):
    """The names and outputs of a page's NumPy blocks, run without drawing."""
    names, outputs = {}, []
    blocks = PAGES[name].blocks
    for block in takewhile(lambda x: "import torch" not in x.code, blocks):
        with redirect_stdout(io.StringIO()) as output:
            if not block.code.startswith("import matplotlib"):
                exec(edit(block.code), names)
        names["heatmaps"] = lambda *_, **__: None
        outputs.append(tidy(output.getvalue()))
    return names, outputs


@pytest.fixture(scope="module")
def cheat():
    return run_blocks("real/cheat")[0]


def test_the_floor_is_the_loss_of_knowing_the_grammar(cheat):
    # Seven predictions single out one of 2,048 equally likely sentences.
    assert len(set(cheat["sentences"])) == 2048
    assert cheat["floor"] == pytest.approx(np.log(2048) / 7)


def test_no_held_out_sentence_is_trained_on(cheat):
    seen = {tuple(text) for text in cheat["training"]}
    assert seen.isdisjoint(tuple(text) for text in cheat["held_out"])


def test_the_cheat_has_a_stripe_one_step_ahead(cheat):
    assert cheat["maps"]["cheat"][:6].argmax(1).tolist() == [1, 2, 3, 4, 5, 6]
    assert not np.triu(cheat["maps"]["honest"], k=1).any()
    assert cheat["maps"]["honest"][5].argmax() == 4


@pytest.mark.parametrize("seed", range(2, 6))
def test_other_seeds_tell_the_same_story(seed, cheat):
    loss, targets = cheat["loss"], cheat["targets"]
    found, grammatical = {}, {}
    for masked in (True, False):
        model, _ = cheat["train"](masked, seed=seed)
        whole, _ = cheat["predict"](model, cheat["inputs"], masked)
        prefixes = cheat["from_prefixes"](model, masked)
        found[masked] = loss(whole, targets), loss(prefixes, targets)
        samples = cheat["write"](model, masked)
        grammatical[masked] = sum(s in cheat["sentences"] for s in samples)
    assert 1.08 < found[True][0] < 1.25
    assert found[True][1] == pytest.approx(found[True][0])
    assert found[False][0] < 0.4
    assert found[False][1] > 2
    assert grammatical[True] > 85 and grammatical[False] < 65


def test_rounding_in_training_cannot_reach_the_printed_figures(cheat):
    # Each step errs by far more than one BLAS kernel differs from another.
    step = "model[name] - gradients[name]"
    noisy, outputs = run_blocks(
        "real/cheat", lambda code: code.replace(step, f"{step} * (1 + 1e-10)")
    )
    assert not np.array_equal(noisy["cheat"]["q"], cheat["cheat"]["q"])
    assert outputs == documented("real/cheat")[: len(outputs)]
    assert "twice" in outputs[-1]  # the last figures that training gives


@pytest.mark.frameworks
@pytest.mark.parametrize("shift", [0, 1, 2])
@pytest.mark.parametrize("masked", [True, False])
def test_the_gradients_match_pytorch(masked, shift, cheat):
    torch = pytest.importorskip("torch")
    functional = torch.nn.functional
    model = cheat["new_model"](np.random.default_rng(7))
    model = {name: 3 * matrix for name, matrix in model.items()}  # uneven rows
    batch = cheat["training"][:5]
    inputs, targets = batch[:, : 8 - shift], batch[:, shift:]
    loss, found = cheat["loss_and_gradients"](model, inputs, targets, masked)

    leaf = {n: torch.tensor(m, requires_grad=True) for n, m in model.items()}
    x = leaf["word"][torch.tensor(inputs)] + leaf["position"][: 8 - shift]
    context = functional.scaled_dot_product_attention(
        x @ leaf["q"], x @ leaf["k"], x @ leaf["v"], is_causal=masked
    )
    logits = (x + context) @ leaf["out"]
    expected = functional.cross_entropy(logits.mT, torch.tensor(targets))
    expected.backward()

    assert loss == pytest.approx(expected.item(), rel=1e-12)
    assert found.keys() == leaf.keys()
    for name, tensor in leaf.items():
        np.testing.assert_allclose(found[name], tensor.grad, atol=1e-12, rtol=0)


@pytest.fixture(scope="module")
def pasted():
    """The PyTorch module, from its block alone."""
    pytest.importorskip("torch")
    blocks, names = PAGES["real/heads"].blocks, {}
    [code] = [b.code for b in blocks if "class CausalSelfAttention" in b.code]
    exec(code, names)
    return names["torch"], names["CausalSelfAttention"]


@pytest.mark.frameworks
@pytest.mark.parametrize(("heads", "length"), [(1, 7), (3, 1), (4, 9)])
def test_the_module_matches_multihead_attention(heads, length, pasted):
    torch, layer = pasted
    torch.manual_seed(0)
    ours = layer(24, heads)
    theirs = torch.nn.MultiheadAttention(
        24, heads, bias=False, batch_first=True
    )
    theirs.in_proj_weight = ours.qkv.weight
    theirs.out_proj.weight = ours.out.weight
    x = torch.randn(2, length, 24)
    future = torch.ones(length, length, dtype=torch.bool).triu(1)
    torch.testing.assert_close(ours(x), theirs(x, x, x, attn_mask=future)[0])


@pytest.mark.frameworks
def test_the_module_drops_out_in_training_only(pasted):
    torch, layer = pasted
    torch.manual_seed(0)
    module, x = layer(8, 2, dropout=0.5), torch.randn(3, 5, 8)
    assert not torch.equal(module(x), module(x))
    module.eval()
    assert torch.equal(module(x), module(x))


@pytest.mark.frameworks
@pytest.mark.parametrize("heads", [0, 3])
def test_the_module_refuses_heads_that_do_not_divide_d_model(heads, pasted):
    with pytest.raises(ValueError, match=f"d_model=8 into {heads} heads"):
        pasted[1](8, heads)
