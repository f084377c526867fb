import numpy as np

from readleft.plots import heatmaps

# --8<-- [start:families]
tokens = ["greenhouse", "sensor", "reports", "soil", "is", "dry"]
encoder = np.ones((6, 6), dtype=bool)
decoder = np.tril(encoder)
heatmaps({"Decoder": decoder, "Encoder": encoder}, tokens)
# --8<-- [end:families]

# --8<-- [start:padding]
padded = ["soil", "is", "dry", "PAD", "PAD", "PAD"]
real = np.array([token != "PAD" for token in padded])  # (T,): one for each key

heatmaps(
    {"Encoder, padded": encoder & real, "Decoder, padded": decoder & real},
    padded,
)
# --8<-- [end:padding]
