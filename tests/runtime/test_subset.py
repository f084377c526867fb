"""The browser's subset of PyTorch, beside the real one."""

import numpy as np
import pytest
from support.course import PAGES, documented
from support.running import printed

from readleft.browser import subset

SET_UP = """
torch.manual_seed(3)
x, y = torch.randn(2, 5, 4), torch.randn(5, 5)
allowed = torch.tril(torch.ones(5, 5, dtype=torch.bool))
attend = torch.nn.functional.scaled_dot_product_attention
"""
EXPRESSIONS = [
    "torch.ones(2, 3)",
    "torch.zeros((2, 3), dtype=torch.long)",
    "torch.tensor([[1, -20], [3, 4]])",
    "torch.tensor([0.5, -torch.inf]) * 2",
    "torch.arange(5)[:, None] >= torch.arange(5)",
    "torch.arange(1, 4) / 2",
    "torch.triu(y, diagonal=1)",
    "allowed.tril(-1).int()",
    "allowed.float().bool() & ~allowed.T | (y > 0)",
    "allowed.sum(dim=1)",
    "y.masked_fill(~allowed, float('-inf'))",
    "y.masked_fill(allowed == 0, -1e2).softmax(-1)",
    "y.masked_fill(allowed, float('-inf')).softmax(dim=-1)",
    "torch.softmax(x, dim=0)",
    "torch.nn.functional.softmax(y, dim=1) * allowed",
    "x @ x.transpose(-2, -1) / x.shape[-1] ** 0.5",
    "(1 - y).abs().amax(dim=-1, keepdim=True)",
    "-y[1, 2] ** 2 + y.sum()",
    "y[allowed]",
    "attend(x, x, x)",
    "attend(x, x, x, is_causal=True)",
    "attend(x[:, 3:], x, x, is_causal=True)",
    "attend(x, x, x, attn_mask=~allowed)",
    "attend(x, x, x, attn_mask=allowed[:, -1:])",
    "torch.tensor([torch.allclose(y, y + e, atol=1e-5) for e in (1e-6, 1)])",
    "torch.tensor([torch.equal(y, y.clone()), torch.equal(y, -y)])",
]


@pytest.fixture
def both():
    return subset.modules()["torch"], pytest.importorskip("torch")


def evaluate(torch, expression, statements=""):
    names = {"torch": torch}
    exec(SET_UP + statements, names)
    return eval(expression, names)


def assert_alike(ours, real):
    np.testing.assert_allclose(
        ours.numpy(), real.numpy(), atol=3e-6, strict=True
    )


@pytest.mark.frameworks
@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_an_expression_has_pytorchs_value_and_type(expression, both):
    ours, real = (evaluate(torch, expression) for torch in both)
    assert_alike(ours, real)
    assert f"{ours.shape} {ours.dtype}" == f"{real.shape} {real.dtype}"


@pytest.mark.frameworks
@pytest.mark.parametrize(
    "expression", [*EXPRESSIONS[:11], "y[0, 0] * 0 + 0.25", "x"]
)
def test_a_tensor_prints_as_in_pytorch(expression, both):
    ours, real = (evaluate(torch, expression) for torch in both)
    assert (str(ours), f"{ours}") == (str(real), f"{real}")


@pytest.mark.frameworks
def test_views_share_memory_and_clones_do_not(both):
    edits = "row, z = y[0], y.clone()\nrow += 1\nz[1] = 7\ny.T[4] = z[2]"
    assert_alike(*(evaluate(torch, "y - z", edits) for torch in both))


@pytest.mark.frameworks
@pytest.mark.parametrize("seed", [0, 1, 42, 2**32 + 5])
def test_seeded_draws_of_any_size_and_order_are_pytorchs(seed, both):
    for torch in both:
        torch.manual_seed(seed)
    for size in (36, 8, 1, 16, 3, 15, 17, 2, 32, 100, 0, 5):
        assert_alike(*(torch.randn(size) for torch in both))


def test_the_lesson_prints_its_documented_outputs():
    blocks = [block.code for block in PAGES["core/pytorch"].blocks]
    assert printed(blocks, torch=True) == documented("core/pytorch")


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("torch.einsum", "torch.einsum"),
        ("torch.nn.Linear(2, 2)", "torch.nn.Linear"),
        ("from torch import optim", "torch.optim"),
        ("import torch.optim", "torch.optim"),
        ("from torch.nn.functional import gelu", "torch.nn.functional.gelu"),
        ("torch.ones(2).backward()", "Tensor.backward"),
        ("torch.ones(2, device='cuda')", "ones(device=...)"),
    ],
)
def test_any_other_name_is_refused_clearly(code, name):
    (text,) = printed([f"import torch\n{code}"], torch=True)
    assert text.endswith(f": {name} is not in the browser subset")
