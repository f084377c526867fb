# --8<-- [start:table]
text = ["It", " is", " light", " and", " pack", "able"]

print(f"{'prefix':<24}target")
for end in range(1, len(text)):
    print(f"{''.join(text[:end])!r:<24}{text[end]!r}")
# --8<-- [end:table]

# --8<-- [start:shift]
inputs = text[:-1]  # drop the last token
targets = text[1:]  # drop the first
print("inputs: ", inputs)
print("targets:", targets)
# --8<-- [end:shift]

# --8<-- [start:loss]
import numpy as np

# The probability that an imaginary model gives each true target.
probability = np.array([0.5, 0.1, 0.4, 0.05, 0.9])
grades = -np.log(probability)
for target, p, grade in zip(targets, probability, grades):
    print(f"{target!r:<9} p = {p:.2f}  grade = {grade:.2f}")
print(f"loss: {grades.mean():.2f}")
# --8<-- [end:loss]

# --8<-- [start:generate]
next_token = dict(zip(inputs, targets))  # stands in for a trained model

written = ["It"]
while written[-1] in next_token:
    guess = next_token[written[-1]]
    print(f"{''.join(written)!r:<24}adds {guess!r}")
    written.append(guess)
# --8<-- [end:generate]
