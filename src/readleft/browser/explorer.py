"""Every value that the explorer shows.

A build calls this for the teaching data, and the worker for a reader's file.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from readleft import masks
from readleft.attention import softmax
from readleft.browser.grids import listed
from readleft.sentence.reading import future_share
from readleft.sentence.tokens import read_tokens

MAX_TOKENS = 24
MAX_FEATURES = 8  # shown; all of them count
EDITS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "all nines": lambda vector: np.full_like(vector, 9),
    "all zeros": np.zeros_like,
    "its negative": np.negative,
}


class Rule(NamedTuple):
    name: str
    note: str
    allowed: np.ndarray
    late: bool = False  # applied after softmax


def rules(length: int) -> dict[str, list[Rule]]:
    """The masks and the mistakes, for a sentence of this length."""
    causal, position = masks.causal(length), np.arange(length)
    half, pads = (length + 1) // 2, length // 3
    return {
        "Mask": [
            Rule("None", "Every token reads every token.", causal | True),
            Rule("Causal", "Each token reads itself and earlier ones.", causal),
            Rule(
                "Window",
                "Each token reads itself and the two before it.",
                masks.sliding_window(length, 3),
            ),
            Rule(
                "Prefix",
                f"The first {half} are a prompt, read in both directions "
                "on purpose. The rest is causal.",
                masks.prefix(length, half),
            ),
            Rule(
                "Packed",
                f"The first {half} are one document and the rest another. "
                "Neither reads the other.",
                masks.packed(position // half),
            ),
        ],
        "Mistake": [
            Rule(
                "Upper triangle",
                "triu in place of tril keeps the future and hides the past.",
                causal.T,
            ),
            Rule(
                "After softmax",
                "A perfect triangle, but softmax has already counted the "
                "future. See the row's sum, and the edit.",
                causal,
                late=True,
            ),
            Rule(
                "No diagonal",
                "No token reads itself, so the first has nothing to read.",
                np.tril(causal, k=-1),
            ),
            Rule(
                "Inverted",
                "True is taken for blocked, so tokens read only the future.",
                ~causal,
            ),
            Rule(
                "Empty row",
                "The first token is padding, which leaves its row no open key.",
                causal & masks.padding(position > 0),
            ),
            Rule(
                "Padding only",
                f"The last {pads} are hidden as padding. Nothing hides the "
                "future.",
                (causal | True) & masks.padding(position < length - pads),
            ),
        ],
    }


def explore(path: Path) -> dict[str, Any]:
    """The values for a CSV file, with any notes on how it was read."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        tokens, vectors = read_tokens(path)
    about = [x.message for x in caught if str(x.message).startswith(str(path))]
    notes = [f"{message}." for message in about]
    if len(tokens) > MAX_TOKENS:
        notes.append(
            f"Only the first {MAX_TOKENS} of {len(tokens):,} tokens are used; "
            "readleft explain takes them all."
        )
    tokens, vectors = tokens[:MAX_TOKENS], vectors[:MAX_TOKENS]
    if vectors.shape[1] > MAX_FEATURES:
        notes.append(f"The context shows its first {MAX_FEATURES} features.")
    with np.errstate(invalid="ignore"):  # some mistakes make NaN
        return {
            "tokens": tokens,
            "notes": notes,
            "edits": list(EDITS),
            "scores": listed(_scores(vectors), 6),
            "rules": [
                {"kind": kind} | _under(rule, vectors)
                for kind, group in rules(len(tokens)).items()
                for rule in group
            ],
        }


def _scores(vectors: np.ndarray) -> np.ndarray:
    return vectors @ vectors.T / vectors.shape[1] ** 0.5


def _attend(vectors: np.ndarray, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
    if rule.late:
        weights = softmax(_scores(vectors)) * rule.allowed
    else:
        weights = softmax(np.where(rule.allowed, _scores(vectors), -np.inf))
    return weights @ vectors, weights


def _under(rule: Rule, vectors: np.ndarray) -> dict[str, Any]:
    context, weights = _attend(vectors, rule)

    def moves(edit: str, position: int) -> np.ndarray:
        edited = vectors.copy()
        edited[position] = EDITS[edit](vectors[position])
        return abs(_attend(edited, rule)[0] - context).max(axis=1)

    positions = range(len(vectors))
    return rule._asdict() | {
        "allowed": rule.allowed.astype(int).tolist(),
        "weights": listed(weights, 6),
        "context": listed(context[:, :MAX_FEATURES], 6),
        "future": listed(future_share(weights), 6),
        "sums": listed(weights.sum(axis=1), 6),
        # By edit, edited token and output.
        "moves": [[listed(moves(e, j), 4) for j in positions] for e in EDITS],
    }
