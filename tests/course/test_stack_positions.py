"""The lessons on positions, rolling caches, trees and the loss mask."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from support.course import PAGES, PROJECT, assert_prints

from readleft import check_mask, check_padding, masks

PRINTED = {
    "stack/positions": [
        "by_slot | [2 3 4 5] | 0.00 | 1.15 by_token | [0 1 2 3] | 0.00 | 0.00",
        "positions: [0 1 2] and then 5 error: [0. 0. 0. 0.02]",
        "by_token in both: True by_slot in both: True",
        "causal | restart | 0.50 | 0.39 packed | run on | 0.00 | 1.15",
        "packed | restart | 0.00 | 0.00",
        "passes: False case: pads on the left",
    ],
    "stack/rolling": [
        "error: [0.54 0.23 0. 0. 0. 0. ] error: [0. 0. 0. 0. 0. 0.]",
        "positions: 0 1 2 3 3 3 error: [0. 0. 0. 0. 0.01 0.1 ]",
        "every_slot differs at token 1 cache_length differs at token 4",
    ],
    "stack/trees": [
        "error | 0.00 | 0.04 | 0.07 | 0.01",
        "error | 0.00 | 0.00 | 0.00 | 0.00",
        "cut short: greenhouse soil is sensor gathered: greenhouse soil is dry",
        "as_one_text: fails by_slot: fails by_depth: passes",
    ],
    "stack/scored": [
        "scored: soil is dry loss: 0.00 writes: soil is dry and air",
        "loss: 0.16 writes: soil is dry <end>",
        "late: scores 'is dry <end> <end>' by_id: scores 'soil is dry'",
        "by_place: passes",
    ],
}


@pytest.fixture
def lesson(monkeypatch):
    """The names that a lesson defines, with its pictures left out."""
    monkeypatch.chdir(PROJECT.data)

    def run(name):
        code = "\n".join(block.code for block in PAGES[name].blocks)
        names = {"heatmaps": lambda *args, **options: None}
        exec(code.replace("def heatmaps(", "def unused("), names)
        return SimpleNamespace(**names)

    return run


@pytest.mark.parametrize("name", PRINTED)
def test_the_lesson_prints_its_figures(name, run_afresh):
    assert_prints(run_afresh(name), PRINTED[name])


def test_the_mismatch_hides_without_padding_and_without_a_cache(lesson):
    page = lesson("stack/positions")
    whole = page.attend(page.vectors, np.arange(6), masks.causal(6))
    assert np.allclose(page.mixed(page.vectors, np.ones(6, bool)), whole)

    def one_pass(x, real):
        allowed = masks.causal(x.shape[-2]) & masks.padding(real)
        return page.attend(x, page.by_slot(real), allowed)

    assert check_padding(one_pass, page.vectors)


def test_check_mask_sees_a_trees_mask_and_not_its_positions(lesson):
    page = lesson("stack/trees")
    flat, by_slot = (
        check_mask(partial(verify, parents=page.parents), page.x, page.allowed)
        for verify in (page.as_one_text, page.by_slot)
    )
    assert flat.leaks == [(3, 2), (4, 3), (5, 2), (5, 4)]
    assert by_slot


@pytest.mark.frameworks
def test_llama_rotates_and_counts_as_the_lesson_says(lesson):
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")
    from transformers.models.llama.modeling_llama import apply_rotary_pos_emb

    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "vocab_size": 9}
    config = transformers.LlamaConfig(
        num_hidden_layers=1,
        num_attention_heads=2,
        initializer_range=0.5,
        **sizes,
    )
    llama = transformers.LlamaModel(config).eval().requires_grad_(False)

    x, positions = torch.randn(1, 1, 3, 8), torch.tensor([[0, 1, 7]])
    theirs, _ = apply_rotary_pos_emb(x, x, *llama.rotary_emb(x, positions))
    ours = lesson("stack/positions").rope(x.numpy(), positions.numpy())
    assert np.allclose(ours, theirs, atol=1e-5)

    ids = torch.tensor([[0, 0, 3, 4, 5, 6]])
    alone = llama(ids[:, 2:]).last_hidden_state[0, -1]

    def decodes_rightly(**prefill):
        cache = llama(ids[:, :-1], ids[:, :-1] > 0, **prefill).past_key_values
        last = llama(ids[:, -1:], ids > 0, cache=cache)
        return torch.allclose(last.last_hidden_state[0, -1], alone, atol=1e-4)

    assert decodes_rightly()
    assert not decodes_rightly(position_ids=torch.tensor([[0, 0, 0, 1, 2]]))
