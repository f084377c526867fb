"""What a case is, and the examples that its builders share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch

WIDE = ("float64", "float32")
EVERY = (*WIDE, "bfloat16", "float16")
WIDTH, VOCABULARY = 16, 40

PADS_READ = "pads are read"
POSITIONS_COUNT = "positions count"
WRONG_CORNER = "wrong corner"
NO_MASK = "no mask on a chunk"
RESTART = "restart"
NAMED_CAUSES = (PADS_READ, POSITIONS_COUNT, WRONG_CORNER, NO_MASK, RESTART)
# For a bug that none of those causes fits: a report must name none of them.
OTHER_CAUSE = "another cause"


@dataclass(frozen=True)
class Case:
    """`build(seed, dtype, length)` gives `(fn, example, keywords)`."""

    name: str
    check: str
    build: Callable
    faulty: bool
    cause: str | None = None  # None: the cause is not scored
    dtypes: tuple[str, ...] = EVERY
    lengths: tuple[int, ...] = (9, 13, 20)
    library: str = "torch"

    def __str__(self) -> str:
        return f"{self.check}: {self.library}: {self.name}"

    def runs(self, seeds: int) -> Iterator[tuple[int, str, int]]:
        """The lengths take turns, so that more seeds also cover more."""
        for turn, dtype in enumerate(self.dtypes):
            for seed in range(seeds):
                yield (
                    seed,
                    dtype,
                    self.lengths[(seed + turn) % len(self.lengths)],
                )


def torch_builder(make, ids=False, keywords=lambda length: {}, rows=2):
    """`make(dtype)` gives the function, drawing from the seeded generator."""

    def build(seed, dtype, length):
        torch.manual_seed(seed)
        dtype = getattr(torch, dtype)
        fn = make(dtype)
        if ids:
            example = torch.randint(1, VOCABULARY, (rows, length))
        else:
            example = torch.randn(rows, length, WIDTH).to(dtype)
        return fn, example, keywords(length)

    return build


def offsets(documents):
    """Each token's position within its own document."""
    same = documents[:, :, None] == documents[:, None, :]
    return same.tril(-1).sum(-1)
