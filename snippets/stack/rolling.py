import numpy as np

from readleft.attention import masked_attention
from readleft.masks import sinks, sliding_window
from readleft.plots import heatmaps
from snippets.core.attention import tokens, vectors
from snippets.stack.positions import attend, rope

# --8<-- [start:draw]
window = sliding_window(6, 3)
evicts = ["" if row[0] else "evicts" for row in window]
heatmaps({"Window of size 3": window}, tokens, row=3, notes=[evicts])
# --8<-- [end:draw]

# --8<-- [start:slots]
SIZE = 3  # the window size, and the number of slots

slots = ["-"] * SIZE
print("position | slot 0 | slot 1 | slot 2")
for position, token in enumerate(tokens):
    slots[position % SIZE] = token
    print(position, *slots, sep=" | ")
# --8<-- [end:slots]


# --8<-- [start:decode]
def new_cache():
    return {"k": np.zeros((SIZE, 4)), "v": np.zeros((SIZE, 4)), "seen": 0}


def decode(vector, cache, position, mask):
    k, v, slot = cache["k"], cache["v"], cache["seen"] % SIZE
    query = rope(vector, position(cache))  # (d_k,)
    k[slot], v[slot] = query, vector  # evicts the oldest token
    cache["seen"] += 1
    return masked_attention(query[None], k, v, mask(cache))[0][0]
    # --8<-- [end:decode]


# --8<-- [start:errors]
def tokens_seen(cache):
    return cache["seen"]


def errors(position, mask):
    cache = new_cache()
    stepped = [decode(vector, cache, position, mask) for vector in vectors]
    whole = attend(vectors, np.arange(6), sliding_window(6, SIZE))
    return abs(stepped - whole).max(axis=1).round(2)
    # --8<-- [end:errors]


# --8<-- [start:unused]
def every_slot(cache):
    return True


print("error:", errors(tokens_seen, every_slot))
# --8<-- [end:unused]


# --8<-- [start:used]
def used_slots(cache):
    return np.arange(SIZE) < cache["seen"]


print("error:", errors(tokens_seen, used_slots))
# --8<-- [end:used]


# --8<-- [start:length]
def cache_length(cache):
    return used_slots(cache).sum()


print("positions:", *(cache_length({"seen": n}) for n in range(6)))
print("error:", errors(cache_length, used_slots))
# --8<-- [end:length]

# --8<-- [start:seen]
print("positions:", *(tokens_seen({"seen": n}) for n in range(6)))
print("error:", errors(tokens_seen, used_slots))
# --8<-- [end:seen]

# --8<-- [start:sinks]
with_sink = sinks(6, 1) | sliding_window(6, SIZE)
heatmaps({"Window of size 3, and one sink": with_sink}, tokens, row=5)
# --8<-- [end:sinks]

# --8<-- [start:check]
from functools import partial

from readleft import assert_cache, check_cache


def model(chunk, cache, position=tokens_seen, mask=used_slots):
    is_prefill, cache = cache is None, cache or new_cache()
    output = np.array([decode(x, cache, position, mask) for x in chunk])
    if is_prefill:  # one masked pass, as in training
        length = len(chunk)
        output = attend(chunk, np.arange(length), sliding_window(length, SIZE))
    return output, cache


unmasked = check_cache(partial(model, mask=every_slot), vectors)
stuck = check_cache(partial(model, position=cache_length), vectors)
print("every_slot differs at token", unmasked.first[1])
print("cache_length differs at token", stuck.first[1])

assert_cache(model, vectors)  # passes in silence
# --8<-- [end:check]
