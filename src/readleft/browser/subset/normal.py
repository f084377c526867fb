"""The normal numbers that PyTorch's CPU generator draws after a seed.

Both libraries use the Mersenne Twister. PyTorch turns its 32-bit words into
pairs of normal numbers by the Box-Muller transform, in one way for 16 numbers
or more and in another for fewer.
"""

import numpy as np


class Generator:
    def __init__(self, seed: int | None = None) -> None:
        twister = np.random.RandomState(seed and seed % 2**32)
        self.words = lambda n: np.frombuffer(twister.bytes(4 * n), "<u4")
        self.spare: list[float] = []  # the unused half of a pair

    seed = __init__

    def normal(self, shape: tuple[int, ...]) -> np.ndarray:
        flat = np.empty(shape, np.float32).ravel()
        if flat.size < 16:
            flat[:] = [self._one() for _ in flat]
        else:
            flat[: flat.size // 16 * 16] = self._in_sixteens(flat.size)
            if flat.size % 16:  # the last 16 are drawn again
                flat[-16:] = self._in_sixteens(16)
        return flat.reshape(shape)

    def _one(self) -> float:
        if not self.spare:
            high, low = self.words(4).reshape(2, 2).T
            turn, size = high % 2**21 / 2**21 + low / 2**53
            self.spare = _box_muller(size, turn)
        return self.spare.pop(0)

    def _in_sixteens(self, count: int) -> np.ndarray:
        uniform = self.words(count)[: count // 16 * 16] % 2**24 / 2**24
        size, turn = uniform.reshape(-1, 2, 8).swapaxes(0, 1)
        return np.stack(_box_muller(size, turn), axis=1).ravel()


def _box_muller(size: np.ndarray, turn: np.ndarray) -> list:
    radius, angle = np.sqrt(-2 * np.log1p(-size)), 2 * np.pi * turn
    return [radius * np.cos(angle), radius * np.sin(angle)]
