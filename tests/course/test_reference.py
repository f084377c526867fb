"""The real models and the reference pages, as literals that stay put."""

import re

import pytest
from support.course import PAGES, documented

from readleft import masks

CONVENTIONS = {
    ("torch", "SDPA"): "read added top none BHTD",
    ("torch", "MHA"): "block added error NaN TBD",
    ("torch", "Encoder"): "block added error none TBD",
    ("torch", "Enc. fast"): "block cast none NaN BTD",
    ("jax", "DPA"): "read error top all BTHD",
    ("keras", "MHA"): "read cast top all BTD",
    ("transformers", "2-D sdpa"): "read cast bottom none BTD",
    ("transformers", "2-D eager"): "read cast bottom all BTD",
    ("transformers", "4-D sdpa"): "read added bottom none BTD",
    ("transformers", "4-D eager"): "added added bottom NaN BTD",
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
        "boolean triangle [1. 0. 0.] float triangle [0.58 0.21 0.21]",
        "square.bool() [0. 0.5 0.5] no open key [0. 0. 0.]",
        "is_causal [1. 0. 0.] causal_lower_right [0.33 0.33 0.33]",
        "as two masks: True",
        "need_weights=True: NaN is True need_weights=False: NaN is False",
        "alone in train(): raises is_causal alone in eval(): leaks",
        "mask in train(): leaks float 0/1 mask in eval(): causal",
        "[0.25 0.25 0.25 0.25] window (2, 0): [0. 0.33 0.33 0.33]",
        "row 0 reads [0 1 2 3] window 2, row 3 reads [2 3]",
        "2-D, 1 = real True True 4-D, 0 or lowest True True",
        "4-D, boolean True False 4-D, float 0/1 False False",
        "default mixed use_cache=False separate and a 2-D mask mixed",
    ],
    "reference/troubleshooting": [
        "empty rows: [0, 1] nothing graded: nan",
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


def outputs(result):
    return [step["output"] for step in result.steps if step.get("output")]


@pytest.mark.frameworks
@pytest.mark.parametrize("name", PRINTED)
def test_the_page_prints_its_figures(name, run_afresh):
    printed = " ".join(" ".join(outputs(run_afresh(name))).split())
    assert [figure for figure in PRINTED[name] if figure not in printed] == []


@pytest.mark.frameworks
def test_the_probes_find_each_convention_on_the_cpu(run_afresh):
    table = outputs(run_afresh("reference/conventions"))[0]
    found = {}
    for line in table.splitlines()[1:]:
        if heading := re.fullmatch(r"(\w+) [\d.]+ on cpu", line):
            library = heading[1]
        else:
            name, *cells = line.strip().rsplit(maxsplit=5)
            found[library, name] = " ".join(cells)
    assert found == CONVENTIONS


@pytest.mark.frameworks
def test_every_recipe_matches_numpy(run_afresh):
    printed = "\n".join(outputs(run_afresh("reference/conventions")))
    assert re.findall(r"matches NumPy: (\w+)", printed) == ["True"] * 6


@pytest.mark.parametrize(
    ("label", "api"),
    [
        ("PyTorch SDPA", ("torch", "SDPA")),
        ("PyTorch `nn` attention", ("torch", "MHA")),
        ("JAX", ("jax", "DPA")),
        ("Keras", ("keras", "MHA")),
        ("transformers 2-D", ("transformers", "2-D sdpa")),
        ("transformers 4-D eager", ("transformers", "4-D eager")),
    ],
)
def test_the_cheat_sheet_repeats_the_probes(label, api):
    true, floats, _, _, axes = CONVENTIONS[api].split()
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
        assert re.search(r"\]\((\.\./(core|real)/|conventions\.md)", entry)
        if ".message" not in entry:
            for cause in entry.split("\n- ")[1:] or [entry]:
                assert "*Test:*" in cause, cause
