"""Stentor evolves chemical reaction networks that learn, and explains how they do it.

This module is the whole public API. Each name loads when it is first used, so importing it costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stentor.errors import SolverError, StentorError, UnsupportedModelError
from stentor.version import __version__

if TYPE_CHECKING:
    from stentor.assays.assay import assay
    from stentor.assays.collection import assay_many
    from stentor.assays.motifs import census, connection_density, find_motifs
    from stentor.baldwin.population import Population
    from stentor.baldwin.theory import expected_weight, infinite_population
    from stentor.evolution.evolve import evolve
    from stentor.explanation.analyses.beliefs import fit_beliefs
    from stentor.explanation.analyses.manipulations import with_decay, with_inflow
    from stentor.explanation.explain import explain, prune
    from stentor.fitting.refine import refine
    from stentor.formats import load, save
    from stentor.formats.typed_formula import formula
    from stentor.model.network import Network
    from stentor.model.parts import Parameter, Reaction, Rule, Species, side
    from stentor.model.units import Units
    from stentor.resuming import resume
    from stentor.simulation.resting_state import resting_state
    from stentor.simulation.score import score
    from stentor.simulation.simulate import simulate
    from stentor.simulation.task_views import list_tasks, preview_task
    from stentor.studies.baldwin_effect import run_baldwin
    from stentor.studies.reproductions.reproduce import reproduce
    from stentor.studies.sweeps.sweep import sweep
    from stentor.tasks.catalog import get_task
    from stentor.tasks.checks import Check, Lead, Quiet, SkillAtLeast, SkillKept, Within
    from stentor.tasks.objectives import on_trajectories
    from stentor.tasks.series import Doses, Kicks, Probe, Series, Targets, log_uniform
    from stentor.tasks.task import Task
    from stentor.tasks.trials import Group, Phase, Schedule

_HOMES = {
    "model.network": ("Network",),
    "model.parts": ("Parameter", "Reaction", "Rule", "Species", "side"),
    "model.units": ("Units",),
    "tasks.series": ("Doses", "Kicks", "Probe", "Series", "Targets", "log_uniform"),
    "tasks.trials": ("Group", "Phase", "Schedule"),
    "tasks.checks": ("Check", "Lead", "Quiet", "SkillAtLeast", "SkillKept", "Within"),
    "tasks.task": ("Task",),
    "tasks.catalog": ("get_task",),
    "tasks.objectives": ("on_trajectories",),
    "formats": ("load", "save"),
    "formats.typed_formula": ("formula",),
    "simulation.resting_state": ("resting_state",),
    "explanation.analyses.beliefs": ("fit_beliefs",),
    "explanation.analyses.manipulations": ("with_decay", "with_inflow"),
    "assays.motifs": ("census", "connection_density", "find_motifs"),
    "baldwin.population": ("Population",),
    "baldwin.theory": ("expected_weight", "infinite_population"),
    "studies.baldwin_effect": ("run_baldwin",),
    "studies.reproductions.reproduce": ("reproduce",),
    "assays.assay": ("assay",),
    "assays.collection": ("assay_many",),
    "evolution.evolve": ("evolve",),
    "explanation.explain": ("explain", "prune"),
    "fitting.refine": ("refine",),
    "resuming": ("resume",),
    "simulation.score": ("score",),
    "simulation.simulate": ("simulate",),
    "studies.sweeps.sweep": ("sweep",),
    "simulation.task_views": ("list_tasks", "preview_task"),
}
__all__ = ["SolverError", "StentorError", "UnsupportedModelError", "__version__"]
__all__ += [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"stentor.{home}"), name)
    raise AttributeError(f"module 'stentor' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted(__all__)
