import numpy as np

from readleft.plots import arrows, heatmaps

# --8<-- [start:table]
text = ["It", " is", " light", " and", " pack", "able"]

print(f"{'prefix':22} | target")
for end in range(1, len(text)):
    print(f"{''.join(text[:end])!r:22} | {text[end]!r}")
# --8<-- [end:table]

# --8<-- [start:shift]
inputs = text[:-1]  # drop the last token
targets = text[1:]  # drop the first

print("position | input    | target")
for position, (token, target) in enumerate(zip(inputs, targets)):
    print(f"{position:8} | {token!r:8} | {target!r}")
# --8<-- [end:shift]

# --8<-- [start:draw]
allowed = np.tri(len(inputs), dtype=bool)
heatmaps(
    {"With the mask": allowed, "Without the mask": np.ones_like(allowed)},
    [token.strip() for token in inputs],
    axes=("target", "input"),
    queries=[token.strip() for token in targets],
    row=2,
    leaks=~allowed,
    layout=arrows,
)
# --8<-- [end:draw]

# --8<-- [start:loss]
# The probability that an imaginary model gives each true target.
probability = np.array([0.5, 0.1, 0.4, 0.05, 0.9])
losses = -np.log(probability)

print("target   | probability | loss")
for target, p, loss in zip(targets, probability, losses):
    print(f"{target!r:8} | {p:11.2f} | {loss:.2f}")
print(f"average  | {'':11} | {losses.mean():.2f}")
# --8<-- [end:loss]

# --8<-- [start:generate]
next_token = dict(zip(inputs, targets))  # stands in for a trained model

written = ["It"]
print(f"{'text so far':22} | prediction")
while written[-1] in next_token:
    prediction = next_token[written[-1]]
    print(f"{''.join(written)!r:22} | {prediction!r}")
    written.append(prediction)
# --8<-- [end:generate]
