import numpy as np

from readleft.masks import tree
from readleft.plots import heatmaps

# --8<-- [start:show]
query, key = np.indices((16, 16))  # each cell's row and column


def show(allowed):
    heatmaps({"": allowed}, queries=range(len(allowed)), small=True)
    # --8<-- [end:show]


# --8<-- [start:causal]
show(key <= query)
# --8<-- [end:causal]

# --8<-- [start:padding]
real = np.arange(16) >= 4
show((key <= query) & real[key])
# --8<-- [end:padding]

# --8<-- [start:cache]
show(key[:6] <= query[:6] + 10)
# --8<-- [end:cache]

# --8<-- [start:window]
show((key <= query) & (query - key < 4))
# --8<-- [end:window]

# --8<-- [start:sinks]
kept = (key < 2) | (query - key < 4)
show((key <= query) & kept)
# --8<-- [end:sinks]

# --8<-- [start:chunked]
same = key // 4 == query // 4
show((key <= query) & same)
# --8<-- [end:chunked]

# --8<-- [start:packed]
doc = np.repeat([0, 1, 2], [6, 3, 7])
same = doc[key] == doc[query]
show((key <= query) & same)
# --8<-- [end:packed]

# --8<-- [start:shared-prefix]
same = key // 4 == query // 4
show((key <= query) & (same | (key < 4)))
# --8<-- [end:shared-prefix]

# --8<-- [start:tree]
parents = (np.arange(16) - 1) // 2
show(tree(parents))
# --8<-- [end:tree]

# --8<-- [start:bidirectional]
show(key >= 0)
# --8<-- [end:bidirectional]

# --8<-- [start:prefix]
show((key <= query) | (key < 6))
# --8<-- [end:prefix]

# --8<-- [start:images]
sizes = [1, 1, 5, 1, 1, 5, 1, 1]
block = np.repeat(range(8), sizes)
show(block[key] <= block[query])
# --8<-- [end:images]

# --8<-- [start:block-causal]
show(key // 4 <= query // 4)
# --8<-- [end:block-causal]

# --8<-- [start:block-diffusion]
own = key // 2 == query // 2
past = key % 8 // 2 < query % 8 // 2
show(own | (past & (key >= 8)))
# --8<-- [end:block-diffusion]

# --8<-- [start:look-ahead]
ahead = key - query
show((ahead <= 2) & (ahead > -6))
# --8<-- [end:look-ahead]

# --8<-- [start:local]
show(abs(query - key) <= 2)
# --8<-- [end:local]

# --8<-- [start:global]
near = abs(query - key) <= 2
show(near | (key == 0) | (query == 0))
# --8<-- [end:global]

# --8<-- [start:dilated]
gap = abs(query - key)
show((gap <= 4) & (gap % 2 == 0))
# --8<-- [end:dilated]

# --8<-- [start:neighbourhood]
dy = key // 4 - (query // 4).clip(1, 2)
dx = key % 4 - (query % 4).clip(1, 2)
show((abs(dy) <= 1) & (abs(dx) <= 1))
# --8<-- [end:neighbourhood]

# --8<-- [start:tiles]
tile = (query // 2).clip(1, 6)
show(abs(key // 2 - tile) <= 1)
# --8<-- [end:tiles]

# --8<-- [start:temporal]
show(key % 4 == query % 4)
# --8<-- [end:temporal]

# --8<-- [start:cross-attention]
show(key[:8] < 13)
# --8<-- [end:cross-attention]

# --8<-- [start:latest-image]
latest = np.digitize(query, [2, 3, 6])
show(key[:8] // 4 == latest[:8])
# --8<-- [end:latest-image]

# --8<-- [start:strided]
show(key[:8] // 2 <= query[:8])
# --8<-- [end:strided]
