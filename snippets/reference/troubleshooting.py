# --8<-- [start:imports]
import logging
import os
import sys
import warnings

os.environ["JAX_PLATFORMS"] = "cpu"

import jax
import torch
import torch.nn.functional as F
import transformers

sdpa = F.scaled_dot_product_attention
torch.manual_seed(0)
triangle = torch.ones(6, 6, dtype=torch.bool).tril()
q = k = v = torch.randn(2, 4, 6, 8)  # (batch, heads, T, width)
scores = q @ k.mT  # (batch, heads, T, T)
x = torch.randn(2, 6, 8)  # (batch, T, width)
mha = torch.nn.MultiheadAttention(8, 4)


def fails(call):
    """Print the error that a call raises."""
    try:
        call()
    except Exception as error:
        print(f"{type(error).__name__}: {error}\n")
    else:
        raise AssertionError("the call should have failed")
        # --8<-- [end:imports]


# --8<-- [start:nan]
real = torch.tensor([0, 0, 1, 1, 1, 1]).bool()  # two pads on the left
allowed = triangle & real
print("empty rows:", torch.where(~allowed.any(dim=-1))[0].tolist())

labels = torch.tensor([-100, -100])  # -100 means "do not grade"
print("nothing graded:", F.cross_entropy(torch.zeros(2, 5), labels).item())
# --8<-- [end:nan]


# --8<-- [start:cache]
def keys_read(queries, keys, **options):
    """With equal scores and one-hot values, the output is the weights."""
    q, k = torch.zeros(queries, keys), torch.zeros(keys, keys)
    weights = sdpa(q, k, torch.eye(keys), **options)  # (queries, keys)
    return (weights > 0).int().numpy()


print("the new token reads", keys_read(1, 6, is_causal=True)[0])
# --8<-- [end:cache]

# --8<-- [start:no-effect]
print("row 0, boolean:", keys_read(6, 6, attn_mask=triangle)[0])
print("row 0, float:  ", keys_read(6, 6, attn_mask=triangle.float())[0])
# --8<-- [end:no-effect]

# --8<-- [start:overflow]
fails(lambda: scores.half().masked_fill(~triangle, -1e9))
# --8<-- [end:overflow]

# --8<-- [start:size]
for_each_text = triangle.expand(2, 6, 6)  # (batch, T, T)
fails(lambda: scores.masked_fill(~for_each_text, -torch.inf))
fails(lambda: scores.masked_fill(~triangle[:4, :4], -torch.inf))
fails(lambda: scores.numpy() + for_each_text.numpy())
# --8<-- [end:size]

# --8<-- [start:shape]
fails(lambda: mha(x, x, x, attn_mask=~triangle))
fails(lambda: mha(x, x, x, attn_mask=~for_each_text))
fails(lambda: mha(x, x, x, key_padding_mask=~real.expand(2, 6)))
# --8<-- [end:shape]

# --8<-- [start:dtype]
fails(lambda: sdpa(q, k, v, attn_mask=triangle.long()))
fails(lambda: scores.masked_fill(triangle.float(), -torch.inf))
fails(lambda: mha(x, x, x, attn_mask=torch.ones(2, 2).long()))

by_time, floats = q.transpose(1, 2).numpy(), triangle.float().numpy()
fails(lambda: jax.nn.dot_product_attention(*[by_time] * 3, mask=floats))
# --8<-- [end:dtype]

# --8<-- [start:invert]
fails(lambda: 1 - triangle)
fails(lambda: ~triangle.float())
# --8<-- [end:invert]

# --8<-- [start:hint]
fails(lambda: mha(x, x, x, is_causal=True))
# --8<-- [end:hint]

# --8<-- [start:both]
fails(lambda: sdpa(x, x, x, attn_mask=triangle, is_causal=True))
# --8<-- [end:both]

# --8<-- [start:backward]
row = torch.zeros(6, requires_grad=True)
weights = (row - torch.inf).softmax(dim=-1)  # a row with no open key
warnings.filterwarnings("ignore", "Error detected in")
with torch.autograd.set_detect_anomaly(True):
    fails(lambda: weights.nan_to_num().sum().backward())
# --8<-- [end:backward]

# --8<-- [start:tiny]
transformers.logging.disable_default_handler()
transformers.logging.add_handler(logging.StreamHandler(sys.stdout))

config = transformers.GPT2Config(n_embd=8, n_head=2, n_layer=1)
model = transformers.GPT2LMHeadModel(config).eval()
pad = config.eos_token_id
# --8<-- [end:tiny]

# --8<-- [start:unset]
left = torch.tensor([[1, 2, 3], [pad, 1, 2]])
model.generate(left, max_new_tokens=1)
# --8<-- [end:unset]

# --8<-- [start:right-padding]
right = torch.tensor([[1, 2, 3], [1, 2, pad]])
model.generate(right, attention_mask=right != pad, max_new_tokens=1)
# --8<-- [end:right-padding]
