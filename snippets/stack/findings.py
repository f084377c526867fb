from readleft.masks import packed
from readleft.plots import heatmaps

# --8<-- [start:load]
import contextlib
import io
import re
import textwrap

import torch
import transformers

from readleft import check_mask
from readleft.checks import command  # the code behind `readleft check`

transformers.logging.set_verbosity_error()


@torch.no_grad()
def verdicts(name):
    """Run `readleft check NAME --tiny`, and keep each check's verdict."""
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        command.check(name, small=True)
    row = r"^(\w+) +(pass|FAIL|does not apply|NO VERDICT) "
    return dict(re.findall(row, printed.getvalue(), re.MULTILINE))


@torch.no_grad()
def tiny(name):
    """Return the model that the command checks."""
    return command.load(name, small=True)


llama, deepseek = tiny("llama"), tiny("deepseek_v32")
ids = torch.arange(10, 42).view(2, 16)  # two texts of token ids
# --8<-- [end:load]

# --8<-- [start:picture]
from functools import partial

apart = packed([0, 0, 0, 1, 1, 1])
restarts = torch.tensor([[0, 1, 2, 0, 1, 2]])
grids = {}
for title, model in {"Llama": llama, "DeepSeek-V3.2": deepseek}.items():
    call = partial(model, position_ids=restarts, use_cache=False)
    grids[title] = check_mask(call, ids[:1, :6], apart).grid
heatmaps(grids, axes=("output", "input"), leaks=~apart, small=True)
# --8<-- [end:picture]

# --8<-- [start:survey]
print("model | passes | other verdicts")
print("transformers", transformers.__version__, "on the CPU")
for name in "llama", "gemma2", "deepseek_v32", "qwen3_next", "mamba", "rwkv":
    found = verdicts(name)
    others = [f"{x}: {found[x]}" for x in found if found[x] != "pass"]
    passes = len(found) - len(others)
    print(name, passes, "; ".join(others) or "none", sep=" | ")
# --8<-- [end:survey]

# --8<-- [start:call]
from transformers import DataCollatorWithFlattening


def run_packed(model, collator, ids, documents):
    texts = []
    for row, numbers in zip(ids, documents):
        texts += [{"input_ids": row[numbers == n]} for n in numbers.unique()]
    batch = collator(texts)
    return model(**batch, use_cache=False).logits.view(*ids.shape, -1)
    # --8<-- [end:call]


# --8<-- [start:wrong]
from readleft import check_packing

positions_only = DataCollatorWithFlattening()
report = check_packing(partial(run_packed, deepseek, positions_only), ids)

print("passes:", bool(report))
print("case:", report.case)
print("first difference: document {}, token {}".format(*report.first))
print(report.cause.partition(".")[0])
# --8<-- [end:wrong]

# --8<-- [start:source]
import inspect

print("model | mask function | gets positions")
for model in llama, deepseek:
    source = inspect.getsource(model.model.forward)
    builder, given = re.search(r"(create_\w+_mask)\(([^)]*)", source).groups()
    print(model.config.model_type, builder, "position_ids" in given, sep=" | ")
# --8<-- [end:source]

# --8<-- [start:right]
from readleft import assert_packing

with_boundaries = DataCollatorWithFlattening(return_flash_attn_kwargs=True)
example = with_boundaries([{"input_ids": [5, 6, 7]}, {"input_ids": [8, 9]}])
print("cu_seq_lens_q:", example["cu_seq_lens_q"].tolist())

assert_packing(partial(run_packed, deepseek, with_boundaries), ids)
# --8<-- [end:right]

# --8<-- [start:qwen]
try:
    tiny("qwen3_next")(**example, use_cache=False)
except ValueError as error:
    print(textwrap.fill(str(error).partition(",")[0], 36))
# --8<-- [end:qwen]

# --8<-- [start:mamba]
from readleft import check_cache

report = check_cache(tiny("mamba"), ids)
print("case:", report.case)
print("first difference: text {}, token {}".format(*report.first))
# --8<-- [end:mamba]

# --8<-- [start:default]
print(set(transformers.AutoConfig.for_model("lfm2").layer_types))
# --8<-- [end:default]
