"""Every value that the explorer shows, unrounded.

A build calls this for the teaching data, and the worker for a reader's file.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from readleft import masks
from readleft.attention import softmax
from readleft.sentence.reading import future_share
from readleft.sentence.tokens import read_sentence

MAX_TOKENS = 24
MAX_FEATURES = 8  # shown; all of them count
EDITS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "all nines": lambda vector: np.full_like(vector, 9),
    "all zeros": np.zeros_like,
    "its negative": np.negative,
}


class Rule(NamedTuple):
    allowed: np.ndarray
    late: bool = False  # applied after softmax
    ahead: bool = False  # reads later tokens on purpose


def rules(length: int) -> dict[str, Rule]:
    """The masks and the mistakes, which course/explorer.html describes."""
    causal, position = masks.causal(length), np.arange(length)
    window, half = masks.sliding_window(length, 3), (length + 1) // 2
    real = position < length - length // 3
    return {
        "none": Rule(causal | True),
        "causal": Rule(causal),
        "window": Rule(window),
        "sinks": Rule(window | masks.sinks(length, 1)),
        "prefix": Rule(masks.prefix(length, half), ahead=True),
        "blocks": Rule(masks.block_causal(position // 2), ahead=True),
        "packed": Rule(masks.packed(position // half)),
        "upper": Rule(causal.T),
        "late": Rule(causal, late=True),
        "no-diagonal": Rule(np.tril(causal, k=-1)),
        "inverted": Rule(~causal),
        "empty-row": Rule(causal & masks.padding(position > 0)),
        "padding-only": Rule((causal | True) & masks.padding(real)),
    }


def explore(path: Path) -> dict[str, Any]:
    """The values for a CSV file, with notes on how it was read."""
    tokens, vectors, used, warnings = read_sentence(path)
    notes = [used, *(f"{warning}." for warning in warnings)]
    if len(tokens) > MAX_TOKENS:
        cut = f"Only the first {MAX_TOKENS} of {len(tokens):,} tokens are used"
        notes.insert(0, f"{cut}; readleft explain takes them all.")
    tokens, vectors = tokens[:MAX_TOKENS], vectors[:MAX_TOKENS]
    if vectors.shape[1] > MAX_FEATURES:
        notes.append(f"The context shows its first {MAX_FEATURES} features.")
    with np.errstate(invalid="ignore"):  # some mistakes make NaN
        return {
            "tokens": tokens,
            "notes": notes,
            "edits": list(EDITS),
            # By edit and token: whether the vector is that already.
            "same": [
                (edit(vectors) == vectors).all(axis=1).tolist()
                for edit in EDITS.values()
            ],
            "scores": _listed(_scores(vectors)),
            "rules": {
                name: _under(rule, vectors)
                for name, rule in rules(len(tokens)).items()
            },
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

    def move(edit: str, position: int) -> np.ndarray:
        edited = vectors.copy()
        edited[position] = EDITS[edit](vectors[position])
        return abs(_attend(edited, rule)[0] - context).max(axis=1)

    positions = range(len(vectors))
    moves = np.array([[move(e, j) for j in positions] for e in EDITS])
    earlier = np.tril(moves > 0, k=-1).sum(axis=-1)  # (edits, T)
    edit, edited = divmod(int(earlier.argmax()), len(vectors))
    return rule._asdict() | {
        "allowed": rule.allowed.astype(int).tolist(),
        "weights": _listed(weights),
        "context": _listed(context[:, :MAX_FEATURES]),
        "future": _listed(future_share(weights)),
        "sums": _listed(weights.sum(axis=1)),
        "moves": _listed(moves),  # by edit, edited token and output
        # The edit that moves the most earlier outputs, if any moves one.
        "telling": {"edit": edit, "edited": edited} if earlier.any() else None,
    }


def _listed(array: np.ndarray) -> Any:
    """Nested lists for JSON, with `None` for NaN."""
    return np.where(np.isnan(array), np.array(None), array).tolist()
