"""Stentor evolves chemical reaction networks that learn, and explains how they do it.

This module is the whole public API. Each name loads when it is first used, so importing it costs nothing.
"""

from stentor.errors import SolverError, StentorError, UnsupportedModelError
from stentor.version import __version__
lazy from stentor.assays.assay import assay
lazy from stentor.assays.collection import assay_many
lazy from stentor.assays.motifs import census, connection_density, find_motifs
lazy from stentor.baldwin.population import Population
lazy from stentor.baldwin.theory import expected_weight, infinite_population
lazy from stentor.evolution.evolve import evolve
lazy from stentor.explanation.analyses.beliefs import fit_beliefs
lazy from stentor.explanation.analyses.manipulations import with_decay, with_inflow
lazy from stentor.explanation.explain import explain, prune
lazy from stentor.fitting.refine import refine
lazy from stentor.formats import load, save
lazy from stentor.formats.typed_formula import formula
lazy from stentor.model.network import Network
lazy from stentor.model.parts import Parameter, Reaction, Rule, Species, side
lazy from stentor.model.units import Units
lazy from stentor.resuming import resume
lazy from stentor.simulation.resting_state import resting_state
lazy from stentor.simulation.score import score
lazy from stentor.simulation.simulate import simulate
lazy from stentor.simulation.task_views import list_tasks, preview_task
lazy from stentor.studies.baldwin_effect import run_baldwin
lazy from stentor.studies.reproductions.reproduce import reproduce
lazy from stentor.studies.sweeps.sweep import sweep
lazy from stentor.tasks.catalog import get_task
lazy from stentor.tasks.checks import Check, Lead, Quiet, SkillAtLeast, SkillKept, Within
lazy from stentor.tasks.objectives import on_trajectories
lazy from stentor.tasks.plant import Plant
lazy from stentor.tasks.series import Doses, Kicks, Probe, Series, Targets, log_uniform
lazy from stentor.tasks.task import Task
lazy from stentor.tasks.trials import Group, Phase, Schedule

__all__ = [
    "__version__",
    *(name for name in dir() if not name.startswith("_") and name not in ("errors", "version")),
]
