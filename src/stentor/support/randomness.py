"""Keyed random streams for compiled code: SplitMix64 (Steele, Lea & Flood 2014).

The state is one word that the caller carries, so it stays in a register and a stream costs nothing to start.
"""

import numpy as np
from numba import njit

Word = np.uint64

_STRIDE = Word(0x9E3779B97F4A7C15)
_BITS_OF_ROOT_HALF = int(np.sqrt(0.5).view(np.int64))
_LOG_TWO = float(np.log(2))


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


@njit(forceinline=True, error_model="numpy")
def exponential(state: Word) -> tuple[Word, float]:
    """The next state, and −log of a uniform number, to 10⁻¹². Calling the C library's log costs several times more."""
    state, chance = uniform(state)
    bits = np.float64(chance).view(np.int64)
    power = (bits - _BITS_OF_ROOT_HALF) >> 52
    near_one = np.int64(bits - (power << 52)).view(np.float64)
    s = (near_one - 1) / (near_one + 1)
    z = s * s
    series = (1 + z * (1 / 3)) + z * z * (
        (1 / 5 + z * (1 / 7)) + z * z * ((1 / 9 + z * (1 / 11)) + z * z * (1 / 13))
    )
    return state, -(2 * s * series + power * _LOG_TWO)


@njit(forceinline=True)
def stream(seed: int, key: int) -> Word:
    return draw(draw(Word(seed))[1] ^ Word(key))[1]
