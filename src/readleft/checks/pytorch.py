"""PyTorch's adapter: find a function's modules, keep their state, widen it."""

import re
import sys
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

from readleft.checks.arrays import is_a

# As a fill, float16's lowest value means "below all else", so it widens too.
LOWEST16, LOWEST32 = -65504.0, -3.4028234663852886e38
# A disturbed run moves each stored float by up to bfloat16's last digit.
DITHER = 2.0**-7
_DEPTH = 6  # references to follow from a function


def find_modules(fn: Any) -> list[Any]:
    """The outermost modules that a function refers to.

    Hooks could watch them run, but would be compiled into compiled code.
    """
    found: list[Any] = []
    seen: set[int] = set()
    layer = [fn] if "torch" in sys.modules else []
    for _ in range(_DEPTH):
        new = {id(x): x for x in layer if id(x) not in seen}
        seen.update(new)
        found += [x for x in new.values() if is_a(x, "torch.nn", "Module")]
        layer = [x for value in new.values() for x in _references(value)]
    inner = {id(x) for root in found for x in root.modules() if x is not root}
    return [root for root in found if id(root) not in inner]


def _references(value: Any) -> list[Any]:
    if isinstance(value, FunctionType):
        names = value.__code__.co_names
        found = [value.__globals__.get(name) for name in names]
        for cell in value.__closure__ or ():
            found += [cell.cell_contents] if "empty" not in repr(cell) else []
        homes = [vars(x) for x in found if isinstance(x, ModuleType)]
        found += [home.get(name) for home in homes for name in names]
        is_library = "-packages" in value.__code__.co_filename
        if is_library and hasattr(value, "__wrapped__"):
            return [value.__wrapped__]
        return [*found, value.__defaults__]
    if isinstance(value, MethodType):
        return [value.__self__, value.__func__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if type(value) in (list, tuple, dict):
        return [*(value.values() if type(value) is dict else value)][:100]
    is_module = is_a(value, "torch.nn", "Module")
    if is_module or isinstance(value, type | ModuleType):
        return []
    return [*getattr(value, "__dict__", {}).values()][:100]


def mode(roots: list[Any]) -> str | None:
    parts = (part for root in roots for part in root.modules())
    modes = {
        "train" if part.training else "eval"
        for part in parts
        if not is_a(part, "keras", "Layer")
    }
    return "mixed" if len(modes) > 1 else next(iter(modes), None)


@contextmanager
def borrowed() -> Iterator[None]:
    """Turn gradients off, and put the random states back afterwards."""
    if not (torch := sys.modules.get("torch")):
        yield
        return
    gpus = torch.cuda.is_initialized() and torch.cuda.device_count()
    with torch.random.fork_rng(range(gpus)), torch.no_grad():
        yield


def uncompiled() -> AbstractContextManager[object]:
    """Run compiled code as it was written, so that its cache stays as it is."""
    if "torch._dynamo" not in sys.modules:
        return nullcontext()
    return sys.modules["torch"].compiler.set_stance("force_eager")


class State:
    """What modules hold now: attributes, buffers and their weights' dtypes."""

    def __init__(self, roots: list[Any]) -> None:
        torch = sys.modules["torch"]
        modules = {part for root in roots for part in root.modules()}
        holders = [vars(module) for module in modules]
        kinds = dict, OrderedDict, list, set
        holders += [x for h in holders for x in h.values() if type(x) in kinds]
        self.holders = [(x, x.copy(), _identities(x)) for x in holders]
        tensors = {
            id(x): x
            for holder in holders
            for x in _contents(holder)
            if torch.is_tensor(x) and not torch.nn.parameter.is_lazy(x)
            if x.layout == torch.strided and not (x.is_meta or x.is_nested)
        }.values()
        self.tensors = [(x, x.data) for x in tensors]
        buffers = [x for x in tensors if not isinstance(x, torch.nn.Parameter)]
        self.values = [(x, x.detach().clone()) for x in buffers]
        # These are written to, or have their dtype checked, so widening them
        # one operation at a time would not do.
        recurrent = (x for x in modules if isinstance(x, torch.nn.RNNBase))
        self.whole = buffers + [p for x in recurrent for p in x.parameters()]

    def restore(self) -> None:
        for holder, saved, identities in self.holders:
            if _identities(holder) != identities:
                holder.clear()
                refill = holder.extend if type(saved) is list else holder.update
                refill(saved)
        for tensor, data in self.tensors:
            tensor.data = data
        for tensor, saved in self.values:
            if not tensor.equal(saved):
                with sys.modules["torch"].inference_mode(tensor.is_inference()):
                    tensor.data.copy_(saved)


def _contents(holder: Any) -> Any:
    return holder.values() if isinstance(holder, dict) else holder


def _identities(holder: Any) -> list[int]:
    return [*map(id, _contents(holder))] if holder else []


def widened(
    work: Callable[[], list[Any]],
    bits: int,
    dither: bool,
    state: State | None,
    disguise: bool,
) -> list[Any]:
    """Do the work with each operation on wider copies of its floats.

    In `disguise`, those give the narrowest float in use as their `dtype`, so
    that a model which picks its kernel by dtype stays on the judged path.
    """
    torch = sys.modules["torch"]
    __import__("torch._dynamo")  # a mode loads it anyway; `uncompiled` needs it
    wide = getattr(torch, f"float{bits}")
    tree_map, shown = torch.utils._pytree.tree_map, wide

    def disturb(tensor: Any) -> Any:
        if not dither or not tensor.is_floating_point():
            return tensor
        # By value, so that a slice of a table moves as the table does.
        moved = tensor * (1 + DITHER * (1e4 * tensor).sin())
        return torch.where(tensor % 1 > 0, moved, tensor)  # a mask stays whole

    def widen(value: Any) -> Any:
        nonlocal shown
        if isinstance(value, torch.dtype):
            if value.is_floating_point and value.itemsize < wide.itemsize:
                if disguise and 1 < value.itemsize < shown.itemsize:
                    shown = value
                return wide  # `promote_types` refuses 8-bit floats
            return (
                torch.promote_types(value, wide) if value.is_complex else value
            )
        if (
            isinstance(value, torch.Tensor)
            and widen(value.dtype) != value.dtype
        ):
            return disturb(value.to(widen(value.dtype)))
        is_lowest = isinstance(value, float) and value == LOWEST16
        return LOWEST32 if is_lowest else value

    class Widening(torch.utils._python_dispatch.TorchDispatchMode):  # type: ignore[misc, name-defined]
        supports_higher_order_operators = True  # such as FlexAttention

        def __torch_dispatch__(
            self, op: Any, _: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            kwargs = kwargs or {}
            if getattr(op, "is_view", False):
                return op(*args, **kwargs)
            if hasattr(op, "_schema") and op._schema.is_mutable:
                target = kwargs.get("out", args[0])
                if widen(target) is not target:
                    raise TypeError("it writes into a narrow tensor")
            args, kwargs = tree_map(widen, (args, kwargs))
            if "_grouped_mm" in str(op) and bits == 64:
                return _grouped_product(*args, **kwargs)
            return tree_map(widen, op(*args, **kwargs))

    class EarlyWidening(torch.overrides.TorchFunctionMode):  # type: ignore[misc, name-defined]
        def __torch_function__(
            self, fn: Any, _: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            name = getattr(fn, "__name__", "")
            if name == "data_ptr" and args[0].dtype == wide != shown:
                raise TypeError("a kernel reads a tensor's memory itself")
            # These use their arguments' dtypes before any operation runs.
            if re.search("conv|attention|tensor$", name):
                args, kwargs = tree_map(widen, (args, kwargs))
            result = fn(*args, **kwargs or {})
            return shown if result is wide else result

    for tensor in state.whole if state else ():
        tensor.data = disturb(tensor.data.to(widen(tensor.dtype)))
    with uncompiled(), EarlyWidening(), Widening():
        return work()


def _grouped_product(
    x: Any, weights: Any, offs: Any, *_: Any, **__: Any
) -> Any:
    """Each expert's rows times its weights. PyTorch has none for float64."""
    output = x.new_zeros(len(x), weights.shape[-1])
    ends = offs.tolist()
    for start, end, weight in zip([0, *ends], ends, weights):
        output[start:end] = x[start:end] @ weight
    return output
