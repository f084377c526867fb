import numpy as np

from readleft.masks import causal, padding
from readleft.plots import heatmaps

# --8<-- [start:data]
prompt = ["<user>", "report", "<bot>"]
replies = ["soil is dry <end>", "soil is dry and air is dry <end>"]
chats = [prompt + reply.split() for reply in replies]
words = np.unique(np.concatenate(chats)).tolist()  # a token's id is its index
PAD = END = words.index("<end>")

ids = np.full((2, 11), PAD)  # (batch, T), padded on the right
for row, chat in zip(ids, chats):
    row[: len(chat)] = [words.index(word) for word in chat]
real = np.arange(11) < [[len(chat)] for chat in chats]  # (batch, T)
in_reply = real & (np.arange(11) >= len(prompt))  # (batch, T)
# --8<-- [end:data]

# --8<-- [start:draw]
names = [words[i] for i in ids[0, :9]]
targets = [f"→ {x}" if yes else "" for x, yes in zip(names, in_reply[0])]
allowed = causal(8) & padding(real[0, :8])
title = "What each token reads\nand its target, if the loss scores it"
heatmaps({title: allowed}, names[:8], row=2, notes=[targets[1:]])
# --8<-- [end:draw]


# --8<-- [start:labels]
labels = np.where(in_reply, ids, -100)  # (batch, T)
print("token | id | label")
for token_id, label in zip(ids[0, :8], labels[0]):
    print(words[token_id], token_id, label, sep=" | ")
# --8<-- [end:labels]


# --8<-- [start:late]
def scored(labels):
    """The targets that the loss scores in one chat."""
    return " ".join(words[target] for target in labels[1:] if target != -100)


input_in_reply = np.roll(in_reply, 1, axis=1)  # true of the token before
late = np.where(input_in_reply, ids, -100)
print("scored:", scored(late[0]))
# --8<-- [end:late]

# --8<-- [start:on_time]
print("scored:", scored(np.where(in_reply, ids, -100)[0]))
# --8<-- [end:on_time]


# --8<-- [start:train]
def train_and_write(labels):
    keep = labels[:, 1:] != -100
    inputs, targets = ids[:, :-1][keep], labels[:, 1:][keep]
    counts = np.zeros((len(words), len(words)))  # (input, target)
    np.add.at(counts, (inputs, targets), 1)
    probability = counts[inputs, targets] / counts[inputs].sum(axis=1)
    print(f"loss:   {np.log(1 / probability).mean():.2f}")

    text = [words.index("<bot>")]
    while text[-1] != END and len(text) <= 12:
        text.append(counts[text[-1]].argmax())
    print("writes:", *(words[i] for i in text[1:]))
    # --8<-- [end:train]


# --8<-- [start:by_id]
after_prompt = np.arange(11) >= len(prompt)
by_id = np.where(after_prompt & (ids != PAD), ids, -100)
print("scored:", scored(by_id[0]))
train_and_write(by_id)
# --8<-- [end:by_id]

# --8<-- [start:by_place]
by_place = np.where(after_prompt & real, ids, -100)
print("scored:", scored(by_place[0]))
train_and_write(by_place)
# --8<-- [end:by_place]


# --8<-- [start:check]
def assert_scores_the_replies(labels):
    for row, reply in zip(labels, replies, strict=True):
        assert scored(row) == reply, f"scores {scored(row)!r}"


for name, tried in {"late": late, "by_id": by_id, "by_place": by_place}.items():
    try:
        assert_scores_the_replies(tried)
        print(f"{name}: passes")
    except AssertionError as error:
        print(f"{name}: {error}")
# --8<-- [end:check]
