"""Exact values, and the course of an infinite population, for random search for a needle."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaln, xlogy

from stentor.baldwin.model import BaldwinModel
from stentor.errors import StentorError
from stentor.support.arrays import Floats

_MOST_LINKED_LOCI = 20


def chance_of_success(plastic: ArrayLike, model: BaldwinModel) -> Floats:
    """With no incorrect allele and this many plastic ones."""
    with np.errstate(divide="ignore"):
        return -np.expm1(model.trials * np.log1p(-(0.5 ** np.asarray(plastic, float))))


def expected_weight(plastic: ArrayLike, /, **settings: Any) -> Floats:
    """W(q): the mean mating weight with no incorrect allele and q plastic ones."""
    model = BaldwinModel(**settings)
    count = np.minimum(np.asarray(plastic, float), 1000)
    success = chance_of_success(count, model)
    left = success if model.cost == "none" else np.maximum(0, 1 - success / (model.trials * 0.5**count))
    return 1 + model.gain * np.where((count == 0) & (model.cost != "always"), 1.0, left)


def viable_shares(correct: float, plastic: float, loci: int) -> Floats:
    """For independent loci, the chance of no incorrect allele and q plastic ones, for q = 0 … loci."""
    q = np.arange(loci + 1)
    return np.exp(
        gammaln(loci + 1)
        - gammaln(q + 1)
        - gammaln(loci - q + 1)
        + xlogy(q, plastic)
        + xlogy(loci - q, correct)
    )


def has_theory(model: BaldwinModel) -> bool:
    return model.is_needle_search and not (model.lamarckian or model.mutation or model.move_every)


def infinite_population(generations: int = 50, linked: bool = False, **settings: Any) -> pd.DataFrame:
    """Allele shares by generation. By default loci are taken to be independent in each new generation.

    With `linked` the result is exact for one-point crossover, at about a tenth of a second a generation.
    """
    model = BaldwinModel(**settings)
    if not has_theory(model) or (
        linked and (model.loci > _MOST_LINKED_LOCI or model.crossover != "one-point")
    ):
        raise StentorError(
            "the theory covers random search for a fixed needle with no mutation; "
            f"linked, one cut and {_MOST_LINKED_LOCI} loci"
        )
    shares = np.array((_linked if linked else _independent)(model, generations))
    table = pd.DataFrame(
        {"correct": shares[:, 0], "incorrect": np.maximum(0, 1 - shares.sum(axis=1)), "plastic": shares[:, 1]}
    )
    return table.rename_axis("generation").reset_index()


def _independent(model: BaldwinModel, generations: int) -> list[Floats]:
    q = np.arange(model.loci + 1)
    bonus = expected_weight(q, **dict(model)) - 1
    shares = [np.array([model.founders_correct, model.plastic])]
    for _ in range(generations):
        extra = viable_shares(*shares[-1], model.loci) * bonus  # type: ignore[call-arg]
        shares.append((shares[-1] + np.array([model.loci - q, q]) @ extra / model.loci) / (1 + extra.sum()))
    return shares


def _linked(model: BaldwinModel, generations: int) -> list[Floats]:
    """Follows, for every stretch of loci, the share of each pattern of correct and plastic alleles on it.

    That is enough: only genomes with no incorrect allele earn a bonus, and a cut joins two stretches.
    """
    loci = model.loci
    first = int(model.cuts == "inner")
    patterns = [np.ones(1)]
    cuts = loci + 1 - 2 * first
    for _ in range(loci):
        patterns.append(np.outer(patterns[-1], [model.founders_correct, model.plastic]).ravel())
    share = {(a, b): patterns[b - a] for a in range(loci) for b in range(loci, a, -1)}
    bonus = (expected_weight(np.arange(loci + 1), **dict(model)) - 1)[np.bitwise_count(np.arange(2**loci))]
    course: list[Floats] = [patterns[1]]
    for _ in range(generations):
        extra = {(0, loci): share[0, loci] * bonus}
        for a, b in list(share)[1:]:
            extra[a, b] = (
                extra[a - 1, b].reshape(2, -1).sum(axis=0)
                if b == loci
                else extra[a, b + 1][::2] + extra[a, b + 1][1::2]
            )
        mean_weight = 1 + extra[0, loci].sum()
        parents = {stretch: (share[stretch] + extra[stretch]) / mean_weight for stretch in share}
        for a, b in share:
            share[a, b] = parents[a, b] * (cuts - (b - a - 1))
            for cut in range(a + 1, b):
                share[a, b] += np.outer(parents[a, cut], parents[cut, b]).ravel()
            share[a, b] /= cuts
        course.append(np.mean([share[a, a + 1] for a in range(loci)], axis=0))
    return course
