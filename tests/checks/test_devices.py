"""PyTorch off the CPU: on its lazy device, and on any accelerator present."""

import copy

import pytest
from checks import layers
from checks.layers import WIDTH, Code, T, block, nn, torch

from readleft import CannotJudge, check_causal, find_leaky_module

pytestmark = [pytest.mark.frameworks, pytest.mark.usefixtures("seeded")]

ACCELERATOR = torch.accelerator.current_accelerator(check_available=True)
DEVICES = ["lazy", *([ACCELERATOR.type] if ACCELERATOR else [])]
DTYPES = [torch.float32, torch.bfloat16, torch.float16]


@pytest.fixture(scope="session", params=DEVICES)
def device(request):
    if request.param == "lazy":  # like a GPU, it refuses to mix with the CPU
        pytest.importorskip("torch._lazy.ts_backend").init()
    return request.param


def attention(*open_cells, fill=-torch.inf):
    def attend(x, query, key):
        blocked = ~layers.opened(*open_cells).to(x.device)
        scores = (query(x) / 4 @ key(x).mT).masked_fill(blocked, fill)
        return scores.softmax(-1) @ x

    return Code(attend, nn.Linear(WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_the_verdicts_hold_on_a_device(device, dtype):
    def check(model):
        x = layers.example(dtype).to(device)
        return check_causal(model.to(device, dtype), x)

    assert check(block(attention())).is_causal
    assert check(Code(layers.total_minus_suffix)).is_causal
    assert check(block(attention((2, 5)))).leaks == [(2, 5)]
    assert "finite mask value" in check(attention(fill=-1e4)).cause


def test_a_list_or_numpy_example_goes_to_the_device_of_the_module(device):
    leaky = block(attention((2, 5))).to(device, torch.bfloat16)
    assert check_causal(leaky, layers.example().numpy()).leaks == [(2, 5)]
    embed = nn.Embedding(30, WIDTH).to(device, torch.bfloat16)
    model = nn.Sequential(embed, leaky)
    assert find_leaky_module(model, [[*range(T)]]) == "1.parts.1"


def test_buffers_stay_on_the_device_as_after_one_call(device):
    model = layers.LEAKY["batch norm"]()
    twin, x = copy.deepcopy(model).to(device), layers.example().to(device)
    twin(x)
    assert not check_causal(model.to(device), x)
    assert {buffer.device.type for buffer in model.buffers()} == {device}
    torch.testing.assert_close(
        model.cpu().state_dict(), twin.cpu().state_dict()
    )


def test_nan_on_a_device_is_refused(device):
    with pytest.raises(CannotJudge, match="NaN"):
        check_causal(torch.log, layers.example().to(device))


def test_the_outputs_of_an_honest_model_are_not_fetched(device, monkeypatch):
    model, x = block(attention()).to(device), layers.example().to(device)
    fetched, fetch = [], torch.Tensor.numpy

    def noted(tensor, **options):
        fetched.append(tensor)
        return fetch(tensor, **options)

    monkeypatch.setattr(torch.Tensor, "numpy", noted)
    assert check_causal(model, x).is_causal
    assert {tensor.shape for tensor in fetched if tensor is not x} == {(2, T)}
