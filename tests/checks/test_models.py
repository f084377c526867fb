"""Hugging Face, JAX and Keras models, checked as they are."""

import copy
import os

import numpy as np
import pytest
from checks import zoo

from readleft import CannotJudge, check_causal, check_padding, find_leaky_module

pytestmark = pytest.mark.frameworks

GPT_REVISION = "2290a62682d06624634c1f46a6ad5be0f47f38aa"
BERT_REVISION = "12040accade4e8a0f71eabdb258fecc2e7e948be"
IDS = [[1996, 4937, 2938, 2006, 1996, 13523]]
EVERY_PAIR = zoo.cells_above(np.ones((6, 6)))
SMALL = {
    "vocab_size": 64,
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch


@pytest.fixture
def transformers(torch):
    return pytest.importorskip("transformers")


def test_distilgpt2_is_causal_until_its_mask_is_opened(torch, transformers):
    load = transformers.AutoModelForCausalLM.from_pretrained
    model = load("distilbert/distilgpt2", revision=GPT_REVISION)
    ids = torch.tensor(IDS)
    report = check_causal(model, ids)
    assert report.is_causal and report.mode == "eval"
    assert (report.grid == zoo.triangle(6)).all()

    mask = torch.full((1, 1, 6, 6), -torch.inf).triu(1)
    mask[..., 2, 3] = 0
    report = check_causal(lambda x: model(x, attention_mask=mask), ids)
    assert report.leaks == [(2, 3)]

    with pytest.raises(CannotJudge, match="dropout"):
        check_causal(model.train(), ids)


def test_distilbert_leaks_from_its_first_attention(transformers):
    load = transformers.AutoModel.from_pretrained
    model = load("distilbert/distilbert-base-uncased", revision=BERT_REVISION)
    report = check_causal(model, IDS)
    assert report.leaks == EVERY_PAIR and "no mask" in report.cause
    assert find_leaky_module(model, IDS) == "transformer.layer.0.attention"


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_a_small_mixtral_is_cleared(torch, transformers, dtype):
    config = transformers.MixtralConfig(**SMALL, num_local_experts=4)
    model = transformers.MixtralForCausalLM(config).to(getattr(torch, dtype))
    assert check_causal(model.eval(), torch.randint(64, (1, 12))).is_causal


def test_a_classifier_with_one_label_per_token_is_refused(torch, transformers):
    config = transformers.LlamaConfig(**SMALL, num_labels=5)
    model = transformers.LlamaForSequenceClassification(config).eval()
    with pytest.raises(CannotJudge, match="no sequence axis"):
        check_causal(model, torch.randint(64, (1, 5)))


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
def test_jax_attention_is_judged_on_jax_arrays(dtype):
    jax = pytest.importorskip("jax")
    example = jax.numpy.asarray(zoo.vectors(1, 6, 2, 4), dtype)

    def leaks(**options):
        def attend(x):
            assert isinstance(x, jax.Array) and x.dtype == dtype
            wide = x.astype("float32")  # the CPU has no float16 kernel
            output = jax.nn.dot_product_attention(wide, wide, wide, **options)
            return output.astype(dtype)

        return check_causal(attend, example, input_axis=1).leaks

    assert leaks(is_causal=True) == []
    assert leaks() == EVERY_PAIR


@pytest.mark.parametrize(("padding", "leaks"), [("causal", 0), ("same", 5)])
def test_a_keras_model_is_judged(padding, leaks):
    os.environ.setdefault("KERAS_BACKEND", "jax")
    keras = pytest.importorskip("keras")
    model = keras.Sequential(
        [
            keras.layers.Embedding(10, 8),
            keras.layers.Dropout(0.5),
            keras.layers.Conv1D(4, 3, padding=padding),
        ]
    )
    report = check_causal(model, np.array([[1, 9, 4, 4, 2, 7]]))
    assert len(report.leaks) == leaks and report.mode == "eval"


def test_dynamic_rotary_positions_are_judged_and_stay_right(
    torch, transformers
):
    rope = {"rope_type": "dynamic", "factor": 4.0, "rope_theta": 100.0}
    config = transformers.LlamaConfig(
        **SMALL, max_position_embeddings=8, rope_parameters=rope
    )
    model = transformers.LlamaForCausalLM(config).eval()
    twin, ids = copy.deepcopy(model), torch.randint(64, (1, 16))
    report = check_causal(lambda ids: model(ids), ids)
    assert report and report.mode == "eval"
    assert torch.equal(model(ids).logits, twin(ids).logits)


def test_a_left_padded_batch_passes_through_eager_llama(torch, transformers):
    config = transformers.LlamaConfig(**SMALL, attn_implementation="eager")
    model = transformers.LlamaForCausalLM(config).eval()
    batch = transformers.BatchEncoding(
        {
            "input_ids": [[0, 0, 9, 4, 7], [3, 8, 5, 2, 6]],
            "attention_mask": [[0, 0, 1, 1, 1], [1] * 5],
        }
    )
    assert check_causal(model, batch)
    assert check_padding(model, batch)


def test_jax_attention_gets_no_verdict_along_its_heads():
    jax = pytest.importorskip("jax")
    x = jax.numpy.asarray(zoo.vectors(1, 6, 2, 4), "float32")
    with pytest.raises(CannotJudge, match="along axis 2"):
        check_causal(jax.nn.dot_product_attention, (x, x, x))
