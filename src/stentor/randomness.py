"""Keyed random streams for compiled code: SplitMix64 (Steele, Lea & Flood 2014).

The state is one word that the caller carries, so it stays in a register and a stream costs nothing to start.
"""

import numpy as np
from numba import njit

Word = np.uint64

_STRIDE = Word(0x9E3779B97F4A7C15)


@njit(forceinline=True)
def draw(state: Word) -> tuple[Word, Word]:
    """The next state, and 64 random bits."""
    state += _STRIDE
    bits = (state ^ (state >> Word(30))) * Word(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> Word(27))) * Word(0x94D049BB133111EB)
    return state, bits ^ (bits >> Word(31))


@njit(forceinline=True)
def uniform(state: Word) -> tuple[Word, float]:
    """The next state, and a number strictly between 0 and 1."""
    state, bits = draw(state)
    return state, (float(np.int64(bits >> Word(12))) + 0.5) * 2.0**-52


@njit(forceinline=True)
def stream(seed: int, key: int) -> Word:
    return draw(draw(Word(seed))[1] ^ Word(key))[1]
