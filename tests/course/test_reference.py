"""The real models and the reference pages, as literals that stay put."""

import re

import pytest
from support.course import PAGES, documented

from readleft import masks

CONVENTIONS = {
    "scaled_dot_product_attention": "may read, added, top left, reads nothing",
    "flex_attention": "may read, refused, top left, reads nothing",
    "MultiheadAttention": "blocked, added, refused, NaN",
    "MultiheadAttention, fast path": "blocked, added, ignored, NaN",
    "TransformerEncoderLayer": "blocked, added, refused, reads nothing",
    "TransformerEncoderLayer, fast path": "blocked, cast, ignored, NaN",
    "dot_product_attention": "may read, refused, top left, reads all",
    "MultiHeadAttention": "may read, cast, top left, reads all",
    "2-D mask, sdpa": "may read, cast, bottom right, reads nothing",
    "2-D mask, eager": "may read, cast, bottom right, reads all",
    "4-D mask, sdpa": "may read, added, bottom right, reads nothing",
    "4-D mask, eager": "adds 1, added, bottom right, NaN",
}
AXES = {
    "scaled_dot_product_attention": "batch, heads, tokens, vector",
    "flex_attention": "batch, heads, tokens, vector",
    "MultiheadAttention": "tokens, batch, vector",
    "MultiheadAttention, fast path": "batch, tokens, vector",
    "TransformerEncoderLayer": "tokens, batch, vector",
    "TransformerEncoderLayer, fast path": "batch, tokens, vector",
    "dot_product_attention": "batch, tokens, heads, vector",
    "MultiHeadAttention": "batch, tokens, vector",
    "2-D mask, sdpa": "batch, tokens, vector",
    "4-D mask, eager": "batch, tokens, vector",
}
PRINTED = {
    "real/models": [
        "distilgpt2 | 0 of 72 | 0%",
        "distilbert | 72 of 72 | 55%",
        "Causal: no output read a later input",
        "Not causal: 28 of 28 future pairs leak",
        "distilgpt2: None distilbert: distilbert.transformer.layer.0.attention",
        "the model's own mask: 3.9 our triangle: 3.4",
        "on prefixes: 4.1 additive mask: 3.9",
        "2-D ones | 3.9 | True 4-D additive | 3.9 | True",
        "4-D float 0/1 | 3.4 | False 4-D boolean | 3.4 | False",
    ],
    "reference/conventions": [
        "boolean triangle | 1.00 | 0.00 | 0.00",
        "float triangle | 0.58 | 0.21 | 0.21",
        "square.bool() | 0.00 | 0.50 | 0.50 no open key | 0.00 | 0.00 | 0.00",
        "is_causal | 1.00 | 0.00 | 0.00",
        "lower right | 0.33 | 0.33 | 0.33",
        "as two masks: True",
        "need_weights=True: NaN is True need_weights=False: NaN is False",
        "is_causal alone, token 0 moves: True",
        "is_causal=False, is right: True",
        "is_causal=True, is right: False",
        "is_causal alone | raises | leaks float 0/1 mask | leaks | causal",
        "[0.25 0.25 0.25 0.25] window (2, 0): [0. 0.33 0.33 0.33]",
        "row 0 reads [0 1 2 3] window 2, row 3 reads [2 3]",
        "2-D, 1 = real | True | True 4-D, 0 or lowest | True | True",
        "4-D, boolean | True | False 4-D, float 0/1 | False | False",
        "| mixed use_cache=False | separate that and a 2-D mask | mixed",
        "| 0 | 0 | 1 | 1 by hand, with repeat | 0 | 1 | 0 | 1",
        "axis of 2: refused a mask with a heads axis of 4: fits",
    ],
    "reference/troubleshooting": [
        "empty rows: [0, 1] nothing scored: nan",
        "GPT2LMHeadModel | label i + 1 BartForCausalLM | label i",
        "is_causal=False: reads token 0: False",
        "is_causal=True: reads token 0: True",
        "the new token reads [1 0 0 0 0 0]",
        "boolean: [1 0 0 0 0 0] row 0, float: [1 1 1 1 1 1]",
        "Half without overflow",
        "must match the size of tensor b",
        "The shape of the 2D attn_mask",
        "Expected attn_mask dtype to be bool or float",
        "Need attn_mask if specifying the is_causal hint",
        "Explicit attn_mask should not be set",
        "'SoftmaxBackward0' returned nan values",
        "The attention mask and the pad token id were not set",
        "right-padding was detected",
    ],
    "reference/cheat-sheet": ["[[1 1 1 0] [1 1 1 1]]"],
}


def rows(table):
    """A printed table's rows by name, without its first and its headings."""
    lines = table.replace("cast to boolean", "cast").splitlines()[1:]
    found = (re.split(r" +\| ", line) for line in lines)
    return {name: ", ".join(cells) for name, *cells in found if cells}


def outputs(result):
    return [step["output"] for step in result.steps if step.get("output")]


@pytest.mark.frameworks
@pytest.mark.parametrize("name", PRINTED)
def test_the_page_prints_its_figures(name, run_afresh):
    printed = " ".join(" ".join(outputs(run_afresh(name))).split())
    assert [figure for figure in PRINTED[name] if figure not in printed] == []


@pytest.mark.frameworks
def test_the_probes_find_each_convention_on_the_cpu(run_afresh):
    table, axes = map(rows, outputs(run_afresh("reference/conventions"))[:2])
    assert table == CONVENTIONS
    assert axes.items() >= AXES.items()


@pytest.mark.frameworks
def test_every_recipe_matches_numpy(run_afresh):
    printed = "\n".join(outputs(run_afresh("reference/conventions")))
    assert re.findall(r"matches NumPy: (\w+)", printed) == ["True"] * 7


@pytest.mark.parametrize(
    ("label", "api"),
    [
        ("PyTorch SDPA", "scaled_dot_product_attention"),
        ("PyTorch `nn` attention", "MultiheadAttention"),
        ("JAX", "dot_product_attention"),
        ("Keras", "MultiHeadAttention"),
        ("transformers 2-D", "2-D mask, sdpa"),
        ("transformers 4-D eager", "4-D mask, eager"),
    ],
)
def test_the_cheat_sheet_repeats_the_probes(label, api):
    true, floats, *_ = CONVENTIONS[api].split(", ")
    axes = [x[0].upper().replace("V", "D") for x in AXES[api].split(", ")]
    row = f"| {label} | {true} | {floats} | {','.join(axes)} |"
    assert row in PAGES["reference/cheat-sheet"].text


def test_the_cheat_sheet_draws_the_masks_of_the_library():
    padded = masks.causal(4) & masks.padding([0, 1, 1, 1])
    padded[0, 0] = True
    expected = {
        "causal": masks.causal(4),
        "padded": padded,
        "window": masks.sliding_window(4, 2),
        "prefix": masks.prefix(4, 2),
        "packed": masks.packed([0, 0, 1, 1]),
    }
    lines = documented("reference/cheat-sheet")[1].splitlines()
    drawn = {
        name: [[cell == "1" for cell in row] for row in rows]
        for name, *rows in zip(*map(str.split, lines))
    }
    assert drawn == {name: mask.tolist() for name, mask in expected.items()}


def test_each_symptom_has_a_test_for_each_cause_and_a_lesson():
    text = PAGES["reference/troubleshooting"].text
    entries = re.split(r"(?m)^## ", text)[1:]
    assert len(entries) >= 18
    for entry in entries:
        assert re.search(
            r"\]\((\.\./(core|real|stack)/|conventions\.md)", entry
        )
        if ".message" not in entry:
            for cause in entry.split("\n- ")[1:] or [entry]:
                assert "*Test:*" in cause, cause
