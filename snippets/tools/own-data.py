# --8<-- [start:shell]
import shlex
import sys
from contextlib import redirect_stderr
from pathlib import Path

from readleft.cli import main


def shell(command):
    """Print what a terminal shows for this readleft command."""
    with redirect_stderr(sys.stdout):
        status = main(shlex.split(command)[1:])
    if status:
        print("exit status:", status)
    # --8<-- [end:shell]


# --8<-- [start:explain]
Path("floods.csv").write_text("""token,water,money
the,0.1,0.1
bank,1.0,1.0
floods,2.0,0.0
""")
shell("readleft explain floods.csv")
# --8<-- [end:explain]

# --8<-- [start:token]
shell("readleft explain greenhouse_token_vectors.csv --token reports")
# --8<-- [end:token]

# --8<-- [start:read]
from readleft import causal_self_attention, read_tokens
from readleft.attention import softmax
from readleft.plots import heatmaps

tokens, x = read_tokens("floods.csv")  # x is (T, width)
weights = softmax(x @ x.T / x.shape[1] ** 0.5)
_, masked = causal_self_attention(x)

print(tokens, x.shape)
heatmaps({"Without the mask": weights, "With the mask": masked}, tokens)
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

# --8<-- [start:errors]
for row in ["bank,1,", "bank,1,lots", "bank,1"]:
    Path("typo.csv").write_text(f"token,water,money\nthe,0,0\n{row}\n")
    shell("readleft explain typo.csv")
# --8<-- [end:errors]
