import numpy as np

from readleft.plots import heatmaps

# --8<-- [start:load]
import torch
import transformers
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()
torch.set_grad_enabled(False)

# A model's files can change. A revision names one version of them for good.
revisions = {
    "distilgpt2": "2290a62682d06624634c1f46a6ad5be0f47f38aa",
    "distilbert-base-uncased": "12040accade4e8a0f71eabdb258fecc2e7e948be",
}


def load(kind, name):
    path = f"distilbert/{name}"  # its address on the Hugging Face Hub
    pin = {"revision": revisions[name]}
    # The "eager" attention is plain PyTorch, and can return its weights.
    model = kind.from_pretrained(path, attn_implementation="eager", **pin)
    return model, transformers.AutoTokenizer.from_pretrained(path, **pin)


gpt, gpt_words = load(AutoModelForCausalLM, "distilgpt2")
bert, bert_words = load(AutoModelForMaskedLM, "distilbert-base-uncased")
# --8<-- [end:load]


# --8<-- [start:weigh]
def weigh(model, ids, mask=None):
    out = model(ids, attention_mask=mask, output_attentions=True)
    return torch.cat(out.attentions).numpy()  # (layers, heads, T, T)


def draw(title, weights, words, ids, leaks=False):
    tokens = [words.decode(i).strip() for i in ids[0]]
    heatmaps({title: weights[0].mean(axis=0).round(2)}, tokens, leaks=leaks)


text = "The sensor reports soil is dry"
gpt_ids = gpt_words(text, return_tensors="pt").input_ids  # (1, T)
bert_ids = bert_words(text, return_tensors="pt").input_ids
gpt_weights, bert_weights = weigh(gpt, gpt_ids), weigh(bert, bert_ids)

draw("distilgpt2", gpt_weights, gpt_words, gpt_ids)
draw("distilbert", bert_weights, bert_words, bert_ids)
# --8<-- [end:weigh]


# --8<-- [start:share]
def future_share(weights):
    return round(float(np.triu(weights, k=1).sum(axis=-1).mean()), 2)


models = {"distilgpt2": gpt_weights, "distilbert": bert_weights}
print("model      | heads that read ahead | future share")
for name, weights in models.items():
    ahead = np.triu(weights, k=1).any(axis=(-2, -1))  # (layers, heads)
    share = future_share(weights)
    print(f"{name} | {ahead.sum()} of {ahead.size} | {share:.0%}")
# --8<-- [end:share]

# --8<-- [start:check-gpt]
from readleft import check_causal, find_leaky_module

print(check_causal(gpt, gpt_ids))
# --8<-- [end:check-gpt]

# --8<-- [start:check-bert]
print(check_causal(bert, bert_ids))
# --8<-- [end:check-bert]

# --8<-- [start:find]
print("distilgpt2:", find_leaky_module(gpt, gpt_ids))
print("distilbert:", find_leaky_module(bert, bert_ids))
# --8<-- [end:find]


# --8<-- [start:wrong]
def triangle(ids):
    length = ids.shape[1]
    return torch.ones(1, 1, length, length).tril()  # floats: 1 open, 0 blocked


def loss(ids, mask=None):
    # transformers shifts the labels, so they are the inputs unchanged.
    return round(gpt(ids, attention_mask=mask, labels=ids).loss.item(), 1)


story = "She opened the window, looked at the rain and went back to her book."
ids = gpt_words(story, return_tensors="pt").input_ids

print("the model's own mask:", loss(ids))
print("our triangle:        ", loss(ids, triangle(ids)))
# --8<-- [end:wrong]

# --8<-- [start:wrong-draw]
leaky_weights = weigh(gpt, gpt_ids, triangle(gpt_ids))
future = ~np.tri(6, dtype=bool)
draw("distilgpt2, 0/1 triangle", leaky_weights, gpt_words, gpt_ids, future)
# --8<-- [end:wrong-draw]

# --8<-- [start:prefixes]
losses = []
for end in range(1, ids.shape[1]):
    prefix, target = ids[:, :end], ids[:, end]
    logits = gpt(prefix, attention_mask=triangle(prefix)).logits[:, -1]
    losses.append(torch.nn.functional.cross_entropy(logits, target).item())

print(f"our triangle, on prefixes: {np.mean(losses):.1f}")
# --8<-- [end:prefixes]

# --8<-- [start:right]
allowed = triangle(ids).bool()
additive = torch.where(allowed, 0.0, torch.finfo(gpt.dtype).min)
print("additive mask:", loss(ids, additive))
# --8<-- [end:right]

# --8<-- [start:test]
from functools import partial

masks = {
    "2-D ones": torch.ones_like(ids),
    "4-D additive": additive,
    "4-D float 0/1": triangle(ids),
    "4-D boolean": allowed,
}

print("mask           | loss | causal")
for name, mask in masks.items():
    report = check_causal(partial(gpt, attention_mask=mask), ids)
    print(f"{name:14} | {loss(ids, mask):4} | {report.is_causal}")
# --8<-- [end:test]

# --8<-- [start:check]
from readleft import assert_causal

assert_causal(partial(gpt, attention_mask=additive), ids)  # passes in silence
# --8<-- [end:check]
