"""What the lessons on FlexAttention, varlen and real architectures claim."""

import pytest
from support.course import assert_prints, marked

from readleft.checks import command

# `make accept` would rewrite these outputs, and leave the prose untrue.
PRINTED = {
    "stack/flex": [
        "[True, True] skipped 10, full 2, partial 4",
        "uncompiled: [True, True] by blocks: [True, False]",
        "by blocks: [True, True]",
        "gives the future 28.8% greenhouse gives the future 0.0%",
        "mask, then cap: 15 leaks B=None: 6 leaks B=2: 0 leaks",
    ],
    "stack/varlen": [
        "[0 3 4 6] same as the packed mask: True",
        "wrong: ['is', 'dry'] wrong: []",
        "passes: False one document reads another",
    ],
    "stack/findings": [
        """llama | 6 | none gemma2 | 6 | none
        deepseek_v32 | 5 | packing: FAIL qwen3_next | 5 | packing: FAIL
        mamba | 4 | packing: does not apply; cache: FAIL
        rwkv | 3 | padding: FAIL; packing: does not apply; cache: NO VERDICT""",
        "document 1, token 0 one document reads another",
        "llama | create_causal_mask | True",
        "deepseek_v32 | create_compression_mask | False",
        "can't keep packed sequences apart",
        "a chunk of the rest first difference: text 0, token 8",
        "{'full_attention'}",
    ],
}


@pytest.mark.parametrize("name", marked(PRINTED))
def test_the_page_prints_what_its_prose_explains(name, run_afresh):
    assert_prints(run_afresh(name), PRINTED[name])


@pytest.fixture
def torch():
    pytest.importorskip("transformers")
    torch = pytest.importorskip("torch")
    with torch.no_grad():
        yield torch


@pytest.mark.frameworks
def test_mamba_ignores_its_state_in_a_chunk_but_not_in_a_step(torch):
    model = command.load("mamba", small=True)
    ids = torch.arange(10, 20)[None]

    def after_prompt(end, *, wipe=False):
        cache = model(ids[:, :8], use_cache=True).cache
        for layer in range(model.config.num_hidden_layers if wipe else 0):
            cache.get_recurrent_state(layer, state_idx=0).zero_()
        return model(ids[:, 8:end], cache=cache, use_cache=True).logits

    whole = model(ids).logits
    assert torch.allclose(after_prompt(9), whole[:, 8:9], atol=1e-4)
    assert not torch.allclose(
        after_prompt(9, wipe=True), whole[:, 8:9], atol=0.1
    )
    assert torch.equal(after_prompt(10), after_prompt(10, wipe=True))


@pytest.mark.frameworks
def test_rwkv_ignores_its_mask_and_misshapes_a_step_for_two_texts(torch):
    model = command.load("rwkv", small=True)
    ids = torch.arange(10, 18).view(2, 4)
    real = torch.tensor([[0, 0, 1, 1]] * 2)
    plain = model(ids, use_cache=True)
    assert torch.equal(model(ids, attention_mask=real).logits, plain.logits)
    step = model(ids[:, :1], state=plain.state, use_cache=True)
    assert step.logits.shape[:2] == (2, 2)
