"""The normal numbers that PyTorch's CPU generator draws after a seed.

Both libraries use the Mersenne Twister. PyTorch turns its 32-bit words into
pairs of normal numbers by the Box-Muller transform, in one way for 16 numbers
or more and in another for fewer.
"""

import numpy as np

_BATCH = 16


class Generator:
    def __init__(self) -> None:
        self.seed(None)

    def seed(self, seed: int | None) -> None:
        low_bits = None if seed is None else seed % 2**32
        self.twister = np.random.RandomState(low_bits)
        self.spare: list[float] = []  # the unused half of a pair

    def normal(self, count: int) -> np.ndarray:
        if count < _BATCH:
            return np.array([self._one() for _ in range(count)], np.float32)
        numbers = self._words(count) % 2**24 / 2**24
        whole = count - count % _BATCH
        numbers[:whole] = _in_batches(numbers[:whole])
        if whole < count:  # the last 16 are drawn again
            numbers[-_BATCH:] = _in_batches(self._words(_BATCH) % 2**24 / 2**24)
        return numbers.astype(np.float32)

    def _words(self, count: int) -> np.ndarray:
        return self.twister.randint(0, 2**32, count, dtype=np.uint32)

    def _one(self) -> float:
        if not self.spare:
            high, low = self._words(4).reshape(2, 2).T
            turn, size = high % 2**21 / 2**21 + low / 2**53
            self.spare = [float(x) for x in _box_muller(size, turn)]
        return self.spare.pop(0)


def _in_batches(uniform: np.ndarray) -> np.ndarray:
    size, turn = uniform.reshape(-1, 2, _BATCH // 2).swapaxes(0, 1)
    return np.stack(_box_muller(size, turn), axis=1).ravel()


def _box_muller(size: np.ndarray, turn: np.ndarray) -> list[np.ndarray]:
    radius, angle = np.sqrt(-2 * np.log1p(-size)), 2 * np.pi * turn
    return [radius * np.cos(angle), radius * np.sin(angle)]
