"""The second look in wider floats: what it settles, and what it leaves."""

import copy
import ctypes
import os

import numpy as np
import pytest
from checks import layers, zoo
from checks.layers import WIDTH, Code, T, example, nn, torch

from benchmarks.scoreboard.gpt import GPT
from readleft import (
    check_batch,
    check_cache,
    check_causal,
    check_padding,
    check_prefix,
    find_leaky_module,
)

pytestmark = [pytest.mark.frameworks, pytest.mark.usefixtures("seeded")]

IDS = [3, 44, 17, 17, 30, 8, 21, 5]


def weak_leak(x):
    return x + 0.01 * x * x.mean(1, keepdim=True)


class Remembers(nn.Module):
    """Keeps what it computes, as masked convolutions and caches do."""

    def __init__(self, note):
        super().__init__()
        self.conv = nn.Conv1d(WIDTH, WIDTH, 1)
        self.register_buffer("total", torch.zeros(()))
        self.gain, self.note = torch.ones(()), note

    def forward(self, x):
        self.conv.weight.data = self.conv.weight.data * 1
        self.gain = self.gain * 1
        self.total += 1
        y = self.conv(x.mT).mT
        self.note(y.element_size())
        return layers.total_minus_suffix(y * self.gain)


@pytest.mark.parametrize("wrap", [lambda m: m, lambda m: lambda x: m(x)])
def test_no_wide_tensor_stays_in_the_model(wrap):
    widths = set()
    model = Remembers(widths.add).bfloat16()
    state, bias = copy.deepcopy(model.state_dict()), model.conv.bias
    state["total"] += 1
    assert check_causal(wrap(model), example(torch.bfloat16)).is_causal
    assert widths == {2, 8}
    torch.testing.assert_close(model.state_dict(), state, rtol=0, atol=0)
    assert model.conv.bias is bias and model.gain.dtype == torch.float32


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_a_function_that_writes_into_its_argument_is_widened(dtype):
    seen = []

    def fn(x):
        seen.append(x.element_size())
        x += 1
        return layers.total_minus_suffix(x)

    report = check_causal(fn, example(dtype))
    assert report and report.calls == len(seen)
    assert set(seen) >= {2, 8}


@pytest.mark.parametrize("widest", [16, 32])
@pytest.mark.parametrize("leaks", [False, True])
def test_a_kernel_may_refuse_the_wider_floats(widest, leaks):
    def fn(x):
        x = x * 1
        if 8 * x.element_size() > widest:
            raise RuntimeError("no kernel for this dtype")
        return x + 0.05 * x.roll(-1, 1) if leaks else layers.renormalised(x)

    report = check_causal(fn, example(torch.bfloat16))
    assert report.is_causal != leaks
    refusal = "Could not widen the floats: RuntimeError: no kernel"
    assert (refusal in str(report)) == (widest == 16)


def test_a_faint_leak_behind_token_ids_is_found_in_float64():
    table = torch.randn(50, WIDTH, dtype=torch.float64)

    def fn(ids):
        x = table[ids]
        return x.cumsum(1) + 1e-8 * x * x.roll(-1, 1)

    assert not check_causal(fn, torch.tensor([IDS]))
    assert not check_prefix(fn, torch.tensor([IDS]))


def test_the_cause_is_sought_where_the_difference_is_clearest():
    table = torch.randn(50, WIDTH).bfloat16()

    def fn(ids, real):
        x, pads = table[ids], (~real).sum(1)[:, None, None]
        read = (x * ~real[..., None]).sum(1, keepdim=True)
        return x.cumsum(1) + 1e-4 * pads**2 * read

    assert "pads are read" in check_padding(fn, torch.tensor([IDS])).cause


def test_rounding_to_8_bit_floats_is_widened_away():
    def fn(x):
        return layers.total_minus_suffix(x).to(torch.float8_e5m2).to(x.dtype)

    report = check_causal(fn, example(torch.bfloat16))
    assert report and report.size > 0 and "Could not widen" not in str(report)


def test_a_mask_in_16_bits_is_widened_for_the_attention_kernel():
    mask, widths = torch.full((T, T), -torch.inf).triu(1).bfloat16(), set()

    def fn(x):
        y = layers.sdpa(layers.total_minus_suffix(x), attn_mask=mask)
        widths.add(y.element_size())
        return y

    assert check_causal(fn, example(torch.bfloat16)).is_causal
    assert widths == {2, 8}


def test_a_leak_on_the_16_bit_path_alone_is_found():
    def fn(x):
        x = x * 1
        return layers.sdpa(x, is_causal=x.element_size() > 2) + x.roll(1, -1)

    assert not check_causal(fn, example(torch.bfloat16) / 4).is_causal


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "float16"])
@pytest.mark.parametrize(
    ("check", "bug"),
    [
        (check_causal, "one ahead"),
        (check_prefix, "no mask"),
        (check_cache, "positions skip one"),
        (check_batch, "norm over the batch"),
        (check_padding, "scale follows the length"),
    ],
)
def test_a_bug_in_the_kernel_for_one_dtype_is_found(check, bug, dtype):
    dtype, ids = getattr(torch, dtype), torch.randint(1, 40, (2, 9))

    def passes(bug):
        fast, plain = GPT(bug=bug).to(dtype).eval(), GPT().to(dtype).eval()
        plain.load_state_dict(fast.state_dict())

        def fn(ids, *more):
            model = fast if fast.embed(ids).dtype == dtype else plain
            return (model.step if check is check_cache else model)(ids, *more)

        return bool(check(fn, ids))

    assert passes("") and not passes(bug)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_tensors_that_are_made_in_the_inputs_dtype_are_widened(dtype):
    def fn(x):
        x = layers.total_minus_suffix(x)
        lowest = torch.tensor(torch.finfo(x.dtype).min, dtype=x.dtype)
        lowest += 0
        scores = torch.where(layers.opened(), x @ x.roll(1, -1).mT, lowest)
        return scores.softmax(-1) @ x

    report = check_causal(fn, example(dtype))
    assert report and "Could not widen" not in str(report)


@pytest.mark.parametrize(
    ("check", "in_kernel", "elsewhere"),
    [
        (check_causal, "one ahead", ""),
        (check_prefix, "no mask", ""),
        (check_cache, "positions skip one", "positions skip one"),
        (check_cache, "", ""),
    ],
)
def test_a_model_with_a_kernel_for_16_bits_only(check, in_kernel, elsewhere):
    fast, plain = (GPT(bug=x).half().eval() for x in (in_kernel, elsewhere))
    plain.load_state_dict(fast.state_dict())

    def fn(ids, *more):
        x = fast.embed(ids)
        model = fast if x.dtype == torch.float16 else plain
        assert model is plain or x.element_size() == 2
        return (model.step if check is check_cache else model)(x, *more)

    report = check(fn, torch.randint(1, 40, (2, 9)))
    assert bool(report) == (not in_kernel)
    assert "may take another path" in str(report)


def test_a_kernel_that_trusts_the_dtype_is_given_no_wider_memory():
    def fn(x):  # it copies as a Triton kernel would
        x = layers.renormalised(x).contiguous()
        output, size = torch.zeros_like(x), x.numel() * x.dtype.itemsize
        ctypes.memmove(output.data_ptr(), x.data_ptr(), size)
        return output

    report = check_causal(fn, example(torch.bfloat16))
    assert report and "may take another path" in str(report)


def test_rounding_that_widening_cannot_reach_is_cleared():
    def outside(x):
        return x + torch.from_numpy(zoo.fft_conv(x.numpy()))

    def in_place(x):
        mean = x.mean(1, keepdim=True)
        return x.add_(mean).sub_(mean) * 1

    assert check_causal(outside, example()).is_causal
    assert check_causal(
        in_place, example(torch.bfloat16), input_axis=1
    ).is_causal


@pytest.mark.filterwarnings("ignore:.*(deprecated|migrat)")
def test_dynamic_quantisation_leaks_from_its_first_layer():
    model = layers.block(nn.Linear(WIDTH, WIDTH))
    assert check_causal(model, example(), input_axis=1).is_causal
    quantised = torch.ao.quantization.quantize_dynamic(model)
    assert find_leaky_module(quantised, example()) == "parts.1"


def test_a_compiled_model_is_judged():
    model = layers.language_model(Code(weak_leak)).bfloat16()
    compiled = torch.compile(model, backend="eager")
    assert not check_causal(compiled, torch.randint(30, (1, T))).is_causal


@pytest.fixture
def jax():
    return pytest.importorskip("jax")


@pytest.mark.parametrize("leaks", [False, True])
def test_jax_in_mixed_precision_is_judged_through_its_loops(jax, leaks):
    jnp = jax.numpy
    table = jnp.asarray(zoo.vectors(50, 8), "bfloat16")

    @jax.checkpoint
    def layer(x, _):
        past = x.sum(0) - (x[::-1].cumsum(0)[::-1] - x)
        x = x + jax.nn.relu(past) / 4
        return x.at[2].add(leaks * 0.03 * x[2] * x[5]), None

    @jax.jit
    def model(ids):
        x = jax.lax.scan(layer, table[ids], length=2)[0]
        return jax.nn.log_softmax((x @ table.T / 8).astype("float32"))

    report = check_causal(model, jnp.array(IDS))
    assert report.is_causal != leaks and report.size > 1e-3


@pytest.mark.parametrize(("fill", "leaks"), [(-1e4, True), (-65504.0, False)])
def test_a_finite_fill_is_found_in_a_stack_of_jax_float16(jax, fill, leaks):
    def model(x):
        for _ in range(2):
            scores = x @ jax.numpy.roll(x, 1, -1).T / 4
            x = (
                jax.nn.softmax(jax.numpy.where(zoo.triangle(8), scores, fill))
                @ x
            )
        return x

    x = jax.numpy.asarray(zoo.vectors(8, 16), "float16")
    assert check_causal(model, x).is_causal != leaks


def test_jax_code_that_cannot_be_traced_is_judged(jax):
    x = jax.numpy.asarray(zoo.vectors(8, 16), "float16")
    assert check_causal(lambda x: zoo.global_max_softmax(np.array(x)), x)
    assert not check_causal(lambda x: x + zoo.shift(np.array(x), 1) / 50, x)


def test_a_keras_layer_in_training_is_still_usable(jax):
    os.environ.setdefault("KERAS_BACKEND", "jax")
    norm = pytest.importorskip("keras").layers.BatchNormalization()
    x = jax.numpy.asarray(zoo.vectors(8, 12, 4), "float32")
    assert not check_causal(lambda x: norm(x, training=True), x).is_causal
    assert np.isfinite(norm(x)).all()
