import numpy as np

from readleft.attention import softmax
from readleft.plots import heatmaps

# --8<-- [start:target]
text = ["the", "garden", "probe", "says", "soil", "is", "dry"]
panels = {"Without the mask": np.ones((7, 7)), "With the mask": np.tri(7)}
heatmaps(panels, text, row=2, leaks=np.eye(7, k=1, dtype=bool))  # the targets
# --8<-- [end:target]

# --8<-- [start:grammar]
from itertools import product

slots = [
    "greenhouse garden orchard nursery",
    "sensor probe meter gauge",
    "reports says finds shows",
    "soil air tank lamp",
    "is seems stays looks",
]
states = {"soil": "dry wet", "air": "warm cold"}
states |= {"tank": "full empty", "lamp": "on off"}
sentences = [
    ("the", *picks, state, ".")
    for picks in product(*(slot.split() for slot in slots))
    for state in states[picks[3]].split()
]
for index in (0, 700, 2047):
    print(*sentences[index])
# --8<-- [end:grammar]

# --8<-- [start:floor]
choices = [4, 4, 4, 4, 4, 2, 1]  # for each token after "the"
floor = np.log(choices).mean()
print(f"floor: {floor:.2f}")
# --8<-- [end:floor]

# --8<-- [start:split]
words = sorted({word for sentence in sentences for word in sentence})
texts = np.array([[words.index(word) for word in s] for s in sentences])
texts = np.random.default_rng(0).permutation(texts)  # (2048, 8)
held_out, training = texts[:256], texts[256:]
one_hot = np.eye(len(words))  # row i is all 0, with a 1 in column i
print(len(words), "words;", training.shape, held_out.shape)
# --8<-- [end:split]


# --8<-- [start:model]
def new_model(rng, d_model=16):
    shapes = {"word": (len(words), d_model), "position": (8, d_model)}
    shapes |= dict.fromkeys(["q", "k", "v"], (d_model, d_model))
    shapes |= {"out": (d_model, len(words))}
    return {name: rng.normal(0, 0.2, shape) for name, shape in shapes.items()}


def predict(model, inputs, masked):
    length = inputs.shape[1]  # inputs is (batch, T); x is (batch, T, d_model)
    x = model["word"][inputs] + model["position"][:length]
    q, k, v = x @ model["q"], x @ model["k"], x @ model["v"]
    scores = q @ k.swapaxes(1, 2) / x.shape[-1] ** 0.5  # (batch, T, T)
    if masked:  # the only difference between the two models
        scores = np.where(np.tri(length, dtype=bool), scores, -np.inf)
    weights = softmax(scores)
    mixed = x + weights @ v  # each token, plus its context
    return softmax(mixed @ model["out"]), (x, q, k, v, mixed, weights)
    # --8<-- [end:model]


# --8<-- [start:loss]
def loss(probs, targets):
    chance = (probs * one_hot[targets]).sum(axis=-1)  # of each true target
    return -np.log(chance).mean()
    # --8<-- [end:loss]


# --8<-- [start:back]
def back_through_attention(d_context, q, k, v, weights):
    d_weights = d_context @ v.swapaxes(1, 2)  # (batch, T, T)
    average = (weights * d_weights).sum(axis=-1, keepdims=True)
    d_scores = weights * (d_weights - average) / q.shape[-1] ** 0.5
    return {
        "q": d_scores @ k,
        "k": d_scores.swapaxes(1, 2) @ q,
        "v": weights.swapaxes(1, 2) @ d_context,
    }
    # --8<-- [end:back]


# --8<-- [start:gradients]
def loss_and_gradients(model, inputs, targets, masked):
    def of_matrix(before, d_after):  # where after = before @ matrix
        return np.tensordot(before, d_after, axes=([0, 1], [0, 1]))

    probs, (x, q, k, v, mixed, weights) = predict(model, inputs, masked)
    d_logits = (probs - one_hot[targets]) / targets.size
    d_x = d_mixed = d_logits @ model["out"].T
    gradients = {"out": of_matrix(mixed, d_logits)}
    for name, d in back_through_attention(d_mixed, q, k, v, weights).items():
        gradients[name] = of_matrix(x, d)
        d_x = d_x + d @ model[name].T
    gradients["word"] = of_matrix(one_hot[inputs], d_x)
    gradients["position"] = np.zeros_like(model["position"])
    gradients["position"][: inputs.shape[1]] = d_x.sum(axis=0)
    return loss(probs, targets), gradients
    # --8<-- [end:gradients]


# --8<-- [start:train]
def train(masked, shift=1, seed=1):
    rng = np.random.default_rng(seed)
    model, curve = new_model(rng), []
    for _ in range(300):
        batch = training[rng.integers(len(training), size=32)]  # (32, 8)
        inputs, targets = batch[:, : 8 - shift], batch[:, shift:]
        value, gradients = loss_and_gradients(model, inputs, targets, masked)
        model = {name: model[name] - gradients[name] for name in model}
        curve.append(value)
    return model, curve


honest, honest_curve = train(masked=True)
cheat, cheat_curve = train(masked=False)
print("model  | loss in the last 20 steps")
print(f"honest | {np.mean(honest_curve[-20:]):.2f}")
print(f"cheat  | {np.mean(cheat_curve[-20:]):.2f}")
# --8<-- [end:train]

# --8<-- [start:curves]
import matplotlib.pyplot as plt

_, ax = plt.subplots(figsize=(3.9, 3.2), layout="constrained")
ax.set(title="Training loss", xlabel="step", ylabel="loss", ylim=(-0.1, 3.6))
ax.plot(honest_curve, color="#1f8f86", linewidth=2.5)
ax.plot(cheat_curve, color="#c8400a", linewidth=1.5)
ax.axhline(floor, color="black", linestyle="--", linewidth=1)
ax.text(300, floor + 0.45, "honest: with the mask", ha="right")
ax.text(300, floor - 0.25, "floor", ha="right")
ax.text(300, 0.3, "cheat: without", ha="right")
plt.show()
# --8<-- [end:curves]

# --8<-- [start:held-out]
inputs, targets = held_out[:, :-1], held_out[:, 1:]
models = {"honest": (honest, True), "cheat": (cheat, False)}

print("model  | held-out loss")
for name, (model, masked) in models.items():
    probs, _ = predict(model, inputs, masked)
    print(f"{name:<6} | {loss(probs, targets):.2f}")
# --8<-- [end:held-out]


# --8<-- [start:prefixes]
def from_prefixes(model, masked):
    """Make each prediction from a text that is cut off before its target."""
    runs = [predict(model, inputs[:, :end], masked) for end in range(1, 8)]
    return np.stack([probs[:, -1] for probs, _ in runs], axis=1)


print("model  | loss on prefixes")
for name, (model, masked) in models.items():
    print(f"{name:<6} | {loss(from_prefixes(model, masked), targets):.2f}")
# --8<-- [end:prefixes]


# --8<-- [start:write]
def write(model, masked):
    rng = np.random.default_rng(0)
    written = np.full((100, 1), words.index("the"))  # 100 texts at once
    while written.shape[1] < 8:
        probs, _ = predict(model, written, masked)
        drawn = [rng.choice(len(words), p=row) for row in probs[:, -1]]
        written = np.column_stack([written, drawn])
    return [tuple(words[i] for i in row) for row in written]


for name, (model, masked) in models.items():
    samples = write(model, masked)
    print(f"{name}: {sum(s in sentences for s in samples)} of 100 grammatical")
    print(*(" ".join(sample) for sample in samples[:3]), "", sep="\n")
# --8<-- [end:write]

# --8<-- [start:stripe]
maps = {}
for name, (model, masked) in models.items():
    _, (*_, weights) = predict(model, inputs, masked)
    maps[name] = weights.mean(axis=0)  # (T, T), over the held-out sentences

roles = ["the", "site", "device", "verb", "thing", "link", "state"]
heatmaps(maps, roles, leaks=np.eye(7, k=1, dtype=bool))  # the targets
# --8<-- [end:stripe]

# --8<-- [start:test]
for name, (model, masked) in models.items():
    at_once, _ = predict(model, inputs, masked)
    same = np.allclose(at_once, from_prefixes(model, masked))
    print(f"{name:<7} same predictions from prefixes: {same}")
# --8<-- [end:test]

# --8<-- [start:shifts]
shifted = {
    "never": train(masked=True, shift=0),
    "once": (honest, honest_curve),
    "twice": train(masked=True, shift=2),
}
start = ["the", "garden", "probe", "says"]
ids = np.array([[words.index(word) for word in start]])

print("shifted", "loss", *(f"after {word}" for word in start), sep=" | ")
for name, (model, curve) in shifted.items():
    probs, _ = predict(model, ids, masked=True)
    best = (words[i] for i in probs[0].argmax(axis=-1))
    print(name, f"{np.mean(curve[-20:]):.2f}", *best, sep=" | ")
# --8<-- [end:shifts]

# --8<-- [start:module]
import torch

from readleft import assert_causal, check_causal

torch.manual_seed(0)
layer = torch.nn.TransformerEncoderLayer(16, 2, 32, batch_first=True).eval()
example = torch.randn(2, 6, 16)  # (batch, T, d_model)

print(check_causal(layer, example))
# --8<-- [end:module]

# --8<-- [start:check]
mask = torch.nn.Transformer.generate_square_subsequent_mask(6)

assert_causal(lambda x: layer(x, mask), example)  # passes in silence
# --8<-- [end:check]
