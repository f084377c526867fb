# --8<-- [start:imports]
import logging
import os
import sys
import warnings

os.environ["JAX_PLATFORMS"] = "cpu"

import jax
import numpy as np
import tokenizers
import torch
import torch.nn.functional as F
import transformers

sdpa = F.scaled_dot_product_attention
torch.manual_seed(0)
triangle = torch.ones(6, 6, dtype=torch.bool).tril()
q = k = v = torch.randn(2, 4, 6, 8)  # (batch, heads, T, head size)
scores = q @ k.mT  # (batch, heads, T, T)
x = torch.randn(2, 6, 8)  # (batch, T, model dimension)
mha = torch.nn.MultiheadAttention(8, 4)


def fails(call):
    """Print the error that a call raises."""
    try:
        call()
    except Exception as error:
        print(f"{type(error).__name__}: {error}\n")
    else:
        raise AssertionError("the call should have failed")


def warns(call):
    """Print the warning that a call gives."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
    print(f"{caught[0].category.__name__}: {caught[0].message}\n")
    # --8<-- [end:imports]


# --8<-- [start:tiny]
transformers.logging.disable_default_handler()  # print warnings with the rest
transformers.logging.add_handler(logging.StreamHandler(sys.stdout))

config = transformers.GPT2Config(n_embd=8, n_head=2, n_layer=1)
model = transformers.GPT2LMHeadModel(config).eval()
model.loss_type = "ForCausalLM"  # the default, which it would warn about
pad = config.eos_token_id

small = transformers.BartConfig(d_model=16, decoder_layers=1, vocab_size=9)
bart = transformers.BartForCausalLM(small).eval()
# --8<-- [end:tiny]


# --8<-- [start:nan]
real = torch.tensor([0, 0, 1, 1, 1, 1]).bool()  # two pads on the left
allowed = triangle & real
print("empty rows:", torch.where(~allowed.any(dim=-1))[0].tolist())

labels = torch.tensor([-100, -100])  # -100 means "leave out of the loss"
print("nothing scored:", F.cross_entropy(torch.zeros(2, 5), labels).item())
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

# --8<-- [start:shift]
ids = torch.tensor([3, 4, 5, 6])
print("Model           | Its loss compares output i with")
for one in (model, bart):
    out = one(ids[None], labels=ids[None])
    losses = {
        "label i": F.cross_entropy(out.logits[0], ids),
        "label i + 1": F.cross_entropy(out.logits[0, :-1], ids[1:]),
    }
    [found] = [name for name, loss in losses.items() if loss.isclose(out.loss)]
    print(f"{type(one).__name__} | {found}")
# --8<-- [end:shift]

# --8<-- [start:overflow]
fails(lambda: scores.half().masked_fill(~triangle, -1e9))
warns(lambda: np.float16(-1e9))
# --8<-- [end:overflow]

# --8<-- [start:size]
for_each_text = triangle.expand(2, 6, 6)  # (batch, T, T)
fails(lambda: scores.masked_fill(~for_each_text, -torch.inf))
fails(lambda: scores.masked_fill(~triangle[:4, :4], -torch.inf))
fails(lambda: scores.numpy() + for_each_text.numpy())
fails(lambda: jax.numpy.where(for_each_text.numpy(), scores.numpy(), 0))
fails(lambda: sdpa(q, k, v, attn_mask=for_each_text))
fails(lambda: scores[~triangle])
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
fails(lambda: torch.where(triangle.float(), scores, -torch.inf))

by_time, floats = q.transpose(1, 2).numpy(), triangle.float().numpy()
fails(lambda: jax.nn.dot_product_attention(*[by_time] * 3, mask=floats))
# --8<-- [end:dtype]

# --8<-- [start:invert]
fails(lambda: 1 - triangle)
fails(lambda: ~triangle.float())
fails(lambda: ~np.tri(6))
# --8<-- [end:invert]

# --8<-- [start:hint]
fails(lambda: mha(x, x, x, is_causal=True))
# --8<-- [end:hint]

# --8<-- [start:hint-trap]
blocked = ~triangle
blocked[1:, 0] = True  # no other token may read token 0
text, edited = x[0], x[0].clone()
edited[0] += 1

for flag in (False, True):
    options = {"attn_mask": blocked, "need_weights": False, "is_causal": flag}
    before, after = (mha(t, t, t, **options)[0][-1] for t in (text, edited))
    print(f"is_causal={flag}: reads token 0:", not before.equal(after))
# --8<-- [end:hint-trap]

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

# --8<-- [start:invalid-value]
closed = torch.full((3,), -torch.inf).numpy()  # a row with no open key
warns(lambda: closed - closed.max())
warns(lambda: np.exp(closed) / np.exp(closed).sum())
warns(lambda: (1 - triangle.numpy()) * -np.inf)
# --8<-- [end:invalid-value]

# --8<-- [start:sampling]
probabilities = torch.full((3,), torch.nan)
fails(lambda: torch.multinomial(probabilities, 1))
fails(lambda: np.random.default_rng(0).choice(3, p=probabilities.numpy()))
# --8<-- [end:sampling]

# --8<-- [start:targets]
logits, labels = torch.zeros(2, 6, 9), torch.zeros(2, 6).long()
fails(lambda: F.cross_entropy(logits[:, :-1].flatten(0, 1), labels.flatten()))
# --8<-- [end:targets]

# --8<-- [start:no-pad-token]
letters = tokenizers.Tokenizer(tokenizers.models.BPE({"a": 0}, []))
tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=letters)
fails(lambda: tokenizer(["a", "aa"], padding=True))
# --8<-- [end:no-pad-token]

# --8<-- [start:mismatched]
square = torch.nn.Transformer.generate_square_subsequent_mask(6)
warns(lambda: mha(text, text, text, attn_mask=square, key_padding_mask=~real))
# --8<-- [end:mismatched]

# --8<-- [start:unset]
left = torch.tensor([[1, 2, 3], [pad, 1, 2]])
model.generate(left, max_new_tokens=1)
# --8<-- [end:unset]

# --8<-- [start:right-padding]
right = torch.tensor([[1, 2, 3], [1, 2, pad]])
model.generate(right, attention_mask=right != pad, max_new_tokens=1)
# --8<-- [end:right-padding]
