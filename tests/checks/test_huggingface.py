"""The adapters call a transformers model rightly, and tiny models stay hard."""

import subprocess
import sys

import pytest

from readleft.checks import huggingface, tiny
from readleft.checks.errors import NotApplicable

pytestmark = pytest.mark.frameworks
torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

IDS = torch.arange(10, 34).view(2, 12)
# Rotary positions; learned ones from 0; learned ones after the padding id.
POSITIONS = ["llama", "gpt2", "roberta"]


def build(kind, head="AutoModelForCausalLM", seed=0, **settings):
    if kind == "roberta":
        settings["is_decoder"] = True
    config = transformers.AutoConfig.for_model(kind, **settings)
    model = tiny.build(config, getattr(transformers, head), seed)
    return model.requires_grad_(False)


def assert_same(got, expected):
    torch.testing.assert_close(got, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", POSITIONS)
def test_padded_rows_match_their_texts_alone(kind):
    model = build(kind)
    real = torch.ones(2, 12, dtype=torch.bool)
    real[0, :4] = real[1, 9:] = False
    logits = huggingface.padded(model)(IDS, real).logits
    assert_same(logits[:1, 4:], model(IDS[:1, 4:]).logits)
    assert_same(logits[1:, :9], model(IDS[1:, :9]).logits)


@pytest.mark.parametrize("kind", POSITIONS)
def test_packed_documents_match_their_texts_alone(kind):
    model = build(kind)
    documents = torch.tensor([[3] * 5 + [1] * 4 + [3] * 3, [0] * 12])
    logits = huggingface.packed(model)(IDS, documents).logits
    for start, end in [(0, 5), (5, 9), (9, 12)]:
        assert_same(logits[:1, start:end], model(IDS[:1, start:end]).logits)
    assert_same(logits[1:], model(IDS[1:]).logits)


@pytest.mark.parametrize(
    "kind", [*POSITIONS, "mamba", "rwkv", "recurrent_gemma"]
)
def test_cached_steps_match_one_pass_each_time(kind):
    model, text = build(kind), IDS[:1]
    step, whole = huggingface.cached(model), model(text).logits
    for _ in range(2):
        past, logits = None, []
        for chunk in text.split([9, 1, 1, 1], dim=1):
            output, past = step(chunk, past)
            logits.append(output.logits)
        assert_same(torch.cat(logits, dim=1), whole)


def test_floats_go_in_as_embeddings():
    model = build("llama")
    embeddings = model.get_input_embeddings()(IDS)
    assert_same(huggingface.plain(model)(embeddings).logits, model(IDS).logits)


@pytest.mark.parametrize(
    ("kind", "adapter", "reason"),
    [
        ("distilbert", huggingface.cached, "no cache"),
        ("mamba", huggingface.packed, "no position_ids"),
        ("xlstm", huggingface.padded, "no attention_mask"),
        ("t5", huggingface.plain, "encoder-decoder"),
    ],
)
def test_a_model_that_lacks_the_argument_is_refused(kind, adapter, reason):
    with pytest.raises(NotApplicable, match=reason):
        adapter(build(kind, "AutoModel"))


def test_an_encoder_that_returns_no_cache_is_refused():
    step = huggingface.cached(build("bert", "AutoModel"))
    with pytest.raises(NotApplicable, match="returns no cache"):
        step(IDS, None)


def test_wrappers_are_seen_through_and_still_called():
    class Doubled(torch.nn.Module):
        def get_base_model(self):  # as PEFT's models have
            return model

        def forward(self, **keywords):
            return 2 * model(**keywords).logits

    model = build("gpt2")
    assert huggingface.is_model(torch.compile(model, backend="eager"))
    assert huggingface.is_model(Doubled())
    assert not huggingface.is_model(model.lm_head)
    got = huggingface.padded(Doubled())(IDS, IDS > 0)
    assert_same(got, 2 * model(IDS).logits)


def test_a_subclass_takes_the_arguments_that_it_hands_on():
    class Tuned(transformers.GPT2LMHeadModel):
        def forward(self, input_ids, **keywords):
            return super().forward(input_ids, **keywords)

    model = Tuned(build("gpt2").config).eval()
    logits = huggingface.padded(model)(IDS[:1], IDS[:1] > 12).logits
    assert_same(logits[:, 3:], model(IDS[:1, 3:]).logits)


def test_asking_about_a_function_imports_no_framework():
    code = (
        "import sys; from readleft.checks import huggingface;"
        "print(huggingface.is_model(len), 'transformers' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed.split() == ["False", "False"]


def test_a_tiny_hybrid_keeps_each_kind_of_layer_and_its_experts():
    # Jamba's first attention layer is its fifth, and no list says so.
    model = build("jamba")
    kinds = {type(module).__name__ for module in model.modules()}
    assert {"JambaAttention", "JambaMambaMixer", "JambaSparseMoeBlock"} <= kinds
    assert len(model.model.layers) == 5
    assert model.num_parameters() < 1_000_000


def test_a_tiny_model_keeps_layers_that_differ_only_in_the_config():
    kinds = build("gemma3_text").config.layer_types
    assert kinds == ["sliding_attention"] * 5 + ["full_attention"]


def test_a_short_text_exceeds_a_tiny_window():
    # Two layers with a window of 6 reach 10 tokens back.
    model, edited = build("mistral"), IDS.clone()
    edited[:, 0] = 99
    moved = (model(IDS).logits - model(edited).logits).abs().amax(dim=(0, 2))
    assert (moved > 1e-3).tolist() == [True] * 11 + [False]


@pytest.mark.parametrize(
    ("kind", "rope"),
    [
        ("qwen2_vl_text", {"mrope_section": [16, 24, 24]}),
        (
            "phi3",
            {"rope_type": "longrope"}
            | dict.fromkeys(["short_factor", "long_factor"], [1.0] * 48),
        ),
    ],
)
def test_rotary_settings_shrink_with_the_head(kind, rope):
    model = build(kind, "AutoModel", rope_parameters=rope)
    assert model(IDS).last_hidden_state.shape == (2, 12, 64)


def test_a_tiny_model_is_seeded_and_leaves_the_generator_alone():
    before = torch.get_rng_state()
    first, again, other = (build("gpt2", seed=n)(IDS).logits for n in (0, 0, 1))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)
    assert torch.equal(torch.get_rng_state(), before)


def test_no_weight_of_a_tiny_model_is_all_zeros():
    assert all(weight.any() for weight in build("rwkv").parameters())


def test_a_model_that_stays_large_is_refused_before_it_is_made():
    with pytest.raises(ValueError, match="parameters when shrunk"):
        build("gpt2", n_positions=10**10)
