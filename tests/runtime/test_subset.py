"""The browser's subset of PyTorch, beside the real one."""

import re
import warnings
from collections import Counter

import numpy as np
import pytest
from support.course import PAGES, documented
from support.programs import NAMES, SET_UP, programs
from support.running import printed

from readleft.browser import subset
from readleft.browser.errors import NotInSubset

LIST_TITLE = "What the browser's subset of PyTorch has"


@pytest.fixture
def real():
    return pytest.importorskip("torch")


def outcome(torch, program):
    """The error that a program raises, or its result and every tensor."""
    names = {"torch": torch, "np": np}
    exec(SET_UP, names)
    try:
        with warnings.catch_warnings(action="error"):
            exec(program, names)
    except Exception as error:
        return error
    return [names[name] for name in ("result", *NAMES)]


def assert_alike(ours, real):
    kind = type(ours).__name__.removeprefix("torch.")
    assert kind == type(real).__name__, (ours, real)
    if type(real) in (list, tuple):
        assert len(ours) == len(real)
        for pair in zip(ours, real):
            assert_alike(*pair)
    elif hasattr(real, "__array__") or type(real) is float:
        pair = np.asarray(ours), np.asarray(real)
        np.testing.assert_allclose(*pair, 1e-4, 1e-5, strict=True)
    else:
        assert str(ours) == str(real)


def compare(program, real):
    """Run a program on both, and say how the subset agreed with PyTorch."""
    torch = subset.modules()["torch"]
    try:
        ours = outcome(torch, program)
    except NotInSubset:
        return "absent"
    theirs = outcome(real, program)
    assert_alike(ours, theirs)
    if isinstance(theirs, Exception):
        return "error"
    if isinstance(theirs[0], real.Tensor) and theirs[0].numel():
        # The same numbers on both sides, so that rounding plays no part.
        assert str(torch.tensor(theirs[0].numpy())) == str(theirs[0])
    return "value"


@pytest.mark.frameworks
def test_a_random_program_does_what_pytorch_does_or_is_not_in_the_subset(real):
    counts = Counter()
    for program in programs(1500, seed=0):
        try:
            counts[compare(program, real)] += 1
        except AssertionError as difference:
            raise AssertionError(program) from difference
    assert counts["value"] > 250 and counts["error"] > 60, counts


MASKS = [
    "torch.tril(torch.ones(3, 3, dtype=bool))",
    "torch.ones_like(x, dtype=torch.bool).tril()",
    "torch.ones(x.size(-1), x.size(-1), device=x.device).tril() == 1",
    "torch.ones(x.shape[-2:], device='cpu').triu_(1).logical_not()",
    "~torch.triu(torch.ones((3, 3)), diagonal=1).to(torch.bool)",
    "torch.arange(3)[:, None] >= torch.arange(3)",
    "i.unsqueeze(1) - i.unsqueeze(0) >= 0",
    "i.view(1, -1).expand(3, 3).le(i.view(-1, 1))",
    "torch.tril(torch.ones(3, 3)).view(1, 1, 3, 3)[0, 0, :3, :3].bool()",
    "torch.tensor(np.tri(3, dtype=bool))",
    "torch.tensor([[k <= q for k in range(3)] for q in range(3)])",
    "torch.ones(3, 3).tril().type(torch.bool)",
    "m | True; r, c = torch.triu_indices(3, 3, 1); result[r, c] = False",
    "m.tril(-1) | torch.eye(3, dtype=torch.bool)",
]
WEIGHTS = [
    "F.softmax(x.masked_fill(m == 0, float('-inf')), dim=-1)",
    "x.clone().masked_fill_(~m, -1e9).softmax(-1)",
    "x.masked_fill(~m, torch.finfo(x.dtype).min).softmax(dim=1)",
    "torch.where(m, x, -torch.inf).softmax(-1)",
    "torch.where(m, x, torch.full_like(x, -torch.inf)).softmax(-1)",
    "(x + torch.full((3, 3), float('-inf')).triu(1)).softmax(-1)",
    "(x + torch.zeros_like(x).masked_fill(~m, -torch.inf)).softmax(-1)",
    "(x + (1 - m.float()) * -1e9).softmax(-1)",
    "(x + m.log()).softmax(-1)",
    "(e := (x - x.amax(-1, keepdim=True)).exp() * m) / e.sum(-1, keepdim=True)",
    "(x - x.max(-1, keepdim=True).values).exp()",
    "(x - torch.max(x, dim=-1, keepdim=True)[0]).exp()",
    "torch.stack([torch.cat([r[: n + 1].softmax(0), torch.zeros(2 - n)])"
    " for n, r in enumerate(x)])",
    "x; x[~m] = -torch.inf; result = x.softmax(-1)",
    "x\nfor n in range(len(x)): x[n, n + 1 :] = -1e9\nresult = x.softmax(-1)",
]
ATTENTION = [
    "(y @ y.mT / np.sqrt(3)).masked_fill(~m, -torch.inf).softmax(-1) @ y",
    "torch.matmul(y, y.transpose(-2, -1)) / torch.sqrt(torch.tensor(3.0))",
    "torch.einsum('bqd,bkd->bqk', y, y)",
    "F.scaled_dot_product_attention(y, y, y, is_causal=True, scale=1.0)",
    "y.view(2, 3, 3, 1).transpose(1, 2).contiguous().view(2, 3, 3)",
    "F.scaled_dot_product_attention(y, y, y, dropout_p=0.0, is_causal=True)",
    "F.scaled_dot_product_attention(y[:, 1:], y, y, is_causal=True)",
    "F.scaled_dot_product_attention(y, y, y, attn_mask=~m)",
    "F.scaled_dot_product_attention(y, y, y, attn_mask=m.float())",
]
PRINTED = [
    "x.masked_fill(~m, -12).softmax(-1)[0]",
    "x.masked_fill(~m, -1e9)",
    "torch.arange(120).view(2, 2, 30) / 8",
    "torch.arange(40).int()",
]
MISTAKES = [
    "x + (1 - m) * -1e9",
    "x.masked_fill(m.float(), 0)",
    "x.masked_fill(m[:2, :2], 0)",
    "z @ z",
    "x.softmax(dim=2)",
    "m and m",
]


@pytest.mark.frameworks
def test_the_common_ways_are_in_the_subset_and_print_as_in_pytorch(real):
    for code in MASKS + WEIGHTS + ATTENTION + PRINTED:
        program = f"result = {code}"
        assert compare(program, real) == "value", code
        both = subset.modules()["torch"], real
        assert len({str(outcome(x, program)[0]) for x in both}) == 1, code


@pytest.mark.frameworks
@pytest.mark.parametrize("code", MISTAKES)
def test_a_common_mistake_gets_pytorchs_own_error(code, real):
    assert compare(code, real) == "error"


@pytest.mark.frameworks
@pytest.mark.parametrize("seed", [0, 1, 42, 2**32 + 5])
def test_seeded_draws_of_any_size_and_order_are_pytorchs(seed, real):
    sizes = 36, 8, 1, 16, 3, 15, 17, 2, 32, 100, 0, 5
    program = (
        f"torch.manual_seed({seed}); result = [*map(torch.randn, {sizes})]"
    )
    assert compare(program, real) == "value"


def test_the_lesson_prints_its_documented_outputs():
    blocks = [block.code for block in PAGES["core/pytorch"].blocks]
    assert printed(blocks, torch=True) == documented("core/pytorch")


def test_the_lesson_lists_exactly_what_the_subset_has():
    box = (
        PAGES["core/pytorch"].text.partition(LIST_TITLE)[2].partition("\n#")[0]
    )
    rows = "".join(re.findall(r"(?m)^ *\|.*", box))
    owners = [*subset.modules().values(), subset.Tensor]
    has = {name for x in owners for name in vars(x) if name[0] != "_"}
    assert {*re.findall(r"`(\w+)`", rows)} == has - {"nn", "functional"}


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("torch.outer", "torch.outer"),
        ("torch.nn.Linear(2, 2)", "torch.nn.Linear"),
        ("from torch import optim", "torch.optim"),
        ("import torch.optim", "torch.optim"),
        ("from torch.nn.functional import gelu", "torch.nn.functional.gelu"),
        ("torch.ones(2).backward()", "Tensor.backward"),
        ("torch.ones(2, device='cuda')", "This use of ones"),
        ("torch.ones(2).requires_grad = True", "This use of setattr"),
        ("torch.Tensor([1, 2])", "This use of init"),
        ("np.exp(torch.ones(2))", "This use of array_wrap"),
        ("print(torch.ones(40, 40))", "Printing 1600 numbers"),
    ],
)
def test_anything_else_is_refused_clearly(code, name):
    (text,) = printed([f"import numpy as np, torch\n{code}"], torch=True)
    assert f"\n{name} is not in the browser subset." in text
