# --8<-- [start:shell]
import io
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import readleft.cli


def shell(command):
    """Return what a terminal shows for this readleft command."""
    with redirect_stdout(io.StringIO()) as shown, redirect_stderr(shown):
        if status := readleft.cli.main(shlex.split(command)[1:]):
            print("exit status:", status)
    return shown.getvalue().rstrip()


def table(part):
    """Print the columns under a title, with a bar between them."""
    for line in part.splitlines()[1:]:
        print(re.sub("  +", " | ", line))
    # --8<-- [end:shell]


# --8<-- [start:explain]
Path("floods.csv").write_text("""token,water,money
the,0.1,0.1
bank,1.0,1.0
floods,2.0,0.0
""")
report = shell("readleft explain floods.csv")
_, unmasked, with_mask, edit = report.split("\n\n")
table(unmasked)
# --8<-- [end:explain]

# --8<-- [start:masked]
table(with_mask)
# --8<-- [end:masked]

# --8<-- [start:edit]
print(edit)
# --8<-- [end:edit]

# --8<-- [start:token]
command = "readleft explain greenhouse_token_vectors.csv --token reports"
_, one_token, contexts, _ = shell(command).split("\n\n")
table(one_token)
# --8<-- [end:token]

# --8<-- [start:contexts]
print(contexts)
# --8<-- [end:contexts]

# --8<-- [start:read]
from readleft import causal_self_attention, read_tokens
from readleft.attention import softmax
from readleft.plots import heatmaps

tokens, x = read_tokens("floods.csv")  # x is (T, features)
weights = softmax(x @ x.T / x.shape[1] ** 0.5)
_, masked = causal_self_attention(x)

print(tokens, x.shape)
panels = {"Without the mask": weights, "With the mask": masked}
heatmaps(panels, tokens, leaks=masked == 0)
# --8<-- [end:read]

# --8<-- [start:picture]
from matplotlib.image import imread

heatmaps({"With the mask": masked}, tokens, path="floods.png")
print("saved:", imread("floods.png").any())  # read the picture back
# --8<-- [end:picture]

# --8<-- [start:saved]
Path("floods-saved.csv").write_text("""My sentence

Word;Water;Money
the;0,1;0,1
bank;1;1
floods;2;0
""")
saved_tokens, saved = read_tokens("floods-saved.csv")
print("same:", saved_tokens == tokens and (saved == x).all())
# --8<-- [end:saved]

# --8<-- [start:columns]
Path("ids.csv").write_text("""token,token_id,water,money
the,464,0.1,0.1
bank,3331,1.0,1.0
floods,27283,2.0,0.0
""")
used, *_, note = shell("readleft explain ids.csv").splitlines()
print(used, note, sep="\n")
# --8<-- [end:columns]

# --8<-- [start:errors]
for row in ["bank,1,", "bank,1,lots", "bank,1"]:
    Path("typo.csv").write_text(f"token,water,money\nthe,0,0\n{row}\n")
    print(shell("readleft explain typo.csv"))
# --8<-- [end:errors]
