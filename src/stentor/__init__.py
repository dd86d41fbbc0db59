"""Stentor evolves chemical reaction networks that learn, and explains how they do it.

This module is the whole public API. Each name loads when it is first used, so importing it costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stentor.errors import SolverError, StentorError, UnsupportedModelError
from stentor.version import __version__

if TYPE_CHECKING:
    from stentor.analysis.beliefs import fit_beliefs
    from stentor.analysis.manipulations import with_decay, with_inflow
    from stentor.analysis.motifs import census, connection_density, find_motifs
    from stentor.baldwin.population import Population
    from stentor.baldwin.theory import expected_weight, infinite_population
    from stentor.formats import load, save
    from stentor.model.network import Network
    from stentor.model.parts import Parameter, Reaction, Rule, Species, side
    from stentor.model.units import Units
    from stentor.tasks.catalog import get_task
    from stentor.tasks.checks import Check, Lead, Quiet, SkillAtLeast, SkillKept, Within
    from stentor.tasks.objectives import on_trajectories
    from stentor.tasks.series import Doses, Kicks, Probe, Series, Targets, log_uniform
    from stentor.tasks.task import Task
    from stentor.tasks.trials import Group, Phase, Schedule
    from stentor.verbs.assaying import assay, assay_many
    from stentor.verbs.baldwin_effect import run_baldwin
    from stentor.verbs.evolving import evolve
    from stentor.verbs.explaining import explain, prune
    from stentor.verbs.refining import refine
    from stentor.verbs.reproducing import reproduce
    from stentor.verbs.resuming import resume
    from stentor.verbs.scoring import score
    from stentor.verbs.simulation import simulate
    from stentor.verbs.sweeping import sweep
    from stentor.verbs.task_views import list_tasks, preview_task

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
    "analysis.beliefs": ("fit_beliefs",),
    "analysis.manipulations": ("with_decay", "with_inflow"),
    "analysis.motifs": ("census", "connection_density", "find_motifs"),
    "baldwin.population": ("Population",),
    "baldwin.theory": ("expected_weight", "infinite_population"),
    "verbs.baldwin_effect": ("run_baldwin",),
    "verbs.reproducing": ("reproduce",),
    "verbs.assaying": ("assay", "assay_many"),
    "verbs.evolving": ("evolve",),
    "verbs.explaining": ("explain", "prune"),
    "verbs.refining": ("refine",),
    "verbs.resuming": ("resume",),
    "verbs.scoring": ("score",),
    "verbs.simulation": ("simulate",),
    "verbs.sweeping": ("sweep",),
    "verbs.task_views": ("list_tasks", "preview_task"),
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
