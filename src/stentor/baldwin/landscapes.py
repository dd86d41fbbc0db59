"""Fitness landscapes as tables from 0 to 1, indexed by the loci at which a phenotype differs from the best."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from stentor.baldwin.model import MOST_TABLE_LOCI, BaldwinModel
from stentor.errors import StentorError
from stentor.support.arrays import Floats
from stentor.support.files import PathLike, naming, read_text
from stentor.support.spreadsheet import parse_sheet

type Landscape = PathLike | Sequence[float] | Callable[[Sequence[int]], float]
"""A CSV file, a fitness for every phenotype (locus 0 is the lowest bit), or a function of the loci's values."""


def _nk(loci: int, ruggedness: int, seed: int) -> Floats:
    """Kauffman's model: each locus contributes a random value for its own state and its next K neighbours'."""
    rng = np.random.default_rng(seed)
    phenotypes = np.arange(2**loci)
    ring = phenotypes | phenotypes << loci
    total = np.zeros(2**loci)
    for locus in range(loci):
        total += rng.random(2 ** (ruggedness + 1))[ring >> locus & 2 ** (ruggedness + 1) - 1]
    return total


@lru_cache(maxsize=2)
def table_for(model: BaldwinModel) -> Floats:
    if model.is_needle_search:
        return np.empty(0, np.float32)
    phenotypes = np.arange(2**model.loci)
    if model.fitnesses:
        raw = np.array(model.fitnesses)
    else:
        raw = (
            _nk(model.loci, model.ruggedness, model.landscape_seed)
            if model.landscape == "nk"
            else 1.0 * (phenotypes == 0)
        )
    return ((raw - raw.min()) / np.ptp(raw))[phenotypes ^ raw.argmax()].astype(np.float32)


def _from_file(path: PathLike) -> list[float]:
    text = read_text(path)
    with naming(path):
        sheet = parse_sheet(text, "fitness")
        phenotypes, fitnesses = sheet.texts("phenotype"), sheet.numbers("fitness")
        # A spreadsheet drops leading zeros, so the longest entry gives the length.
        loci = max(map(len, phenotypes))
        for line, phenotype, fitness in zip(sheet.lines, phenotypes, fitnesses, strict=True):
            if not phenotype or phenotype.strip("01") or loci > MOST_TABLE_LOCI or np.isnan(fitness):
                raise StentorError(f"line {line}: give up to {MOST_TABLE_LOCI} zeros and ones, and a fitness")
        places = [int(phenotype.zfill(loci)[::-1], 2) for phenotype in phenotypes]
        if len(set(places)) < len(places):
            raise StentorError("a phenotype is listed twice; give each once")
    table = np.zeros(2**loci)
    table[places] = fitnesses
    return list(table.tolist())


def model_with(landscape: Landscape | None = None, **settings: object) -> BaldwinModel:
    """The model for settings in which `landscape` may be the user's own."""
    if landscape is None or (isinstance(landscape, str) and "." not in landscape):
        return BaldwinModel(**settings, landscape=landscape or "needle")
    if callable(landscape):
        loci = BaldwinModel(**{**settings, "landscape": "nk", "ruggedness": 0}).loci
        fitnesses = [landscape([number >> locus & 1 for locus in range(loci)]) for number in range(2**loci)]
    else:
        fitnesses = _from_file(landscape) if isinstance(landscape, str | os.PathLike) else list(landscape)
    return BaldwinModel(**{"loci": max(2, len(fitnesses).bit_length() - 1), **settings}, fitnesses=fitnesses)
