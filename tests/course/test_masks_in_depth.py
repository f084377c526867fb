"""Later lessons' and tools' claims, which `make accept` cannot rewrite."""

import numpy as np
import pytest
from bs4 import BeautifulSoup
from support.course import PAGES, assert_prints, marked

import readleft
from readleft import check_causal, masks, tiled_causal_attention

PRINTED = {
    "real/windows": [
        "same masks: True",
        "window of size 1 | [1 1 1 1 1 1] prefix of size 6 | [6 6 6 6 6 6]",
        "open keys: [1 2 3 4 4 4] error: [0. 0. 0. 0.11 0.14 0.1 ]",
        "open keys: [1 2 3 3 3 3]",
        "depends on 1 | 3 2 | 5 3 | 7 4 | 9",
        "same as measured: True",
        "scored, and sees its target: [0 1] scored: [2 3 4]",
        "soil | 67.3%",
        "causal: same as alone: False packed: same as alone: True",
        "window | [0 0 1 1 1 0] | [0 0 0 1 1 1]",
        "prefix | [1 1 1 1 1 0] | [1 1 1 1 1 1]",
        "[0 1 1 0 0 0] [0 0 0 1 0 0] [0 0 0 1 1 0]",
        "Within the mask:",
        "never read: 5,",
        "7 . ? ? o o o o o",
    ],
    "real/precision": [
        "-1e+04 | -10000.0 -1e+05 | -inf -1e+09 | -inf",
        "reports: [nan nan nan nan nan nan]",
        "near 0: [0.17 0.17 0.17 0.17 0.17 0.17]",
        "near -20: [nan nan nan nan nan nan]",
        "float16 row 0: [1. 0. 0. 0. 0. 0.]",
        "reports: [0.213 0.248 0.275 0.085 0.096 0.083]",
        "reports: [0.29 0.337 0.374 0. 0. 0. ]",
        "-1e+04 | False -1e+09 | False -inf | True",
        "need booleans, not a float64 mask of shape (6, 6)",
        "low scores, same weights: True float16 float16 finite: True",
        "no underflow, and the future gets 0.0",
        "float16 | 1e-3 | 1e-3 float32 | 1e-7 | 1e-4 float64 | 1e-16 | 1e-4",
        "honest: 0 leaky: 1e-3 Not causal:",
        "only at large inputs,",
    ],
    "real/tiled": [
        "4096 | 51.6% | 64 | 2.0 16384 | 50.4% | 1024 | 8.0",
        """(1, 8) | True (127, 8) | True (128, 8) | True
        (129, 8) | True (2, 3, 150, 8) | True""",
        "heads share k and v | True heads share q and k | True",
        "scores below -1e9 | True",
        "block 1: True block 3: True float16 finite: True",
        "first spoilt output: 128",
        "direct: [1 1 1 1 1 1 1 1 1 1 1 1]",
        "tiled: [0 0 0 0 0 0 1 1 1 1 1 1]",
        "whole row: 35.084 averaged: 31.452",
        "4 | 0.050 | 1.203 | 30.145 4 | 1.000 | 1.590 | 35.084 causal: True",
    ],
    "real/outside": [
        "centred: 5 of 15 future pairs leak causal: True",
        "over_time: 15 of 15 future pairs leak causal: True",
        "pooled: 3 of 15 future pairs leak causal: True",
        "expert_choice: 12 of 15 future pairs leak causal: True",
        "the repaired model passes train: batch_norm eval: None",
    ],
    "tools/check": [
        """check_causal | True check_mask | True
        check_padding | True check_packing | True
        check_cache | True check_batch | True
        check_prefix | True""",
        "Not causal: 13 of 28 future pairs leak",
        "0 o X X . . . . . 1 o o X X . . . .",
        "Cached and whole differ",
        "rotary positions restart",
        "Padded and alone differ",
        "on the left,",
        "running_sum | True | 0",
        "faint_leak | True | 5",
        "No position reads another along axis 1",
        "8 | True 16 | False",
    ],
    "tools/own-data": [
        "1 bank | 0.123 | 0.439 | 0.439 | 1.000 | 43.9%",
        "1 bank | 0.219 | 0.781 | 0.000 | 1.000 | 0.0%",
        "2 reports | 0.189 | 0.374 3 soil | 0.158 | 0.000",
        "future share | 49.3% | 0.0%",
        "without the mask: 8.549002 with the mask: 0.0",
        "column 2 ('token_id') holds ids, so it is not used as a feature",
        "['the', 'bank', 'floods'] (3, 2) saved: True same: True",
        "row 3, column 3 ('money'): the cell is empty exit status: 1",
        "'lots' is not a number exit status: 1",
        "the row ends after 2 of 3 cells exit status: 1",
    ],
}


@pytest.mark.parametrize("name", marked(PRINTED))
def test_the_lesson_prints_its_figures(name, run_afresh):
    assert_prints(run_afresh(name), PRINTED[name])


@pytest.mark.parametrize(
    ("name", "figures"),
    [
        ("real/windows", {"0.14", "7", "67.3%", "three", "seven", "nine"}),
        ("real/precision", {"100%", "−65,504", "26.4%"}),
        ("real/tiled", {"144", "78", "90", "71%", "35.084", "sixteen"}),
        ("tools/own-data", {"43.9%", "12", "10,000", "50"}),
    ],
)
def test_the_prose_states_its_figures(name, figures):
    assert figures <= {number.written for number in PAGES[name].numbers}


def test_the_staircase_is_what_tiled_attention_touches():
    q, k, v = np.random.default_rng(0).normal(size=(3, 12, 8))
    spoilt = np.where(np.eye(12)[:, :, None], np.nan, v)  # copy j spoils key j
    context = tiled_causal_attention(q, k, spoilt, block=3)
    touched = np.isnan(context).any(axis=-1).T
    assert np.array_equal(touched, np.kron(np.tri(4), np.ones((3, 3))))


@pytest.mark.frameworks
def test_bfloat16_holds_a_large_fill_with_few_digits():
    torch = pytest.importorskip("torch")
    assert torch.tensor(-1e9, dtype=torch.bfloat16).isfinite()
    assert torch.finfo(torch.bfloat16).min == pytest.approx(-3.4e38, rel=0.01)
    assert 1e-3 < torch.finfo(torch.bfloat16).eps < 1e-2


@pytest.mark.frameworks
def test_batch_normalisation_leaks_only_in_training():
    torch = pytest.importorskip("torch")
    norm = torch.nn.BatchNorm1d(4)
    example = torch.arange(48.0).reshape(2, 4, 6).sin()  # (batch, width, T)
    assert not check_causal(norm.train(), example, input_axis=2).is_causal
    assert check_causal(norm.eval(), example, input_axis=2).is_causal


@pytest.mark.slow
def test_the_api_page_has_every_public_name_and_no_lesson_block(site):
    html = (site / "reference/api/index.html").read_bytes()
    page = BeautifulSoup(html, "html.parser")
    names = {*readleft.__all__} - {"masks"}
    functions = [n for n, f in vars(masks).items() if callable(f)]
    names |= {f"masks.{n}" for n in functions if not n.startswith("_")}
    headings = {heading["id"] for heading in page.select("h3.doc-heading")}
    assert headings == {f"readleft.{name}" for name in names}
    signatures = [found.get_text() for found in page.select(".doc-signature")]
    assert "sliding_window(queries, width, *, keys=None)" in signatures
    assert not page.select(".language-python")
