"""The rule for association once more, on libroadrunner, with none of the assay's code for doses or responses."""

import libsbml
import numpy as np
import roadrunner

roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)
MOMENTS = np.unique(np.r_[np.linspace(0, 1, 200), np.geomspace(1e-4, 1, 100)]) * (1 - 1e-9)
"""In periods, from the probe."""


def trainings(gap, trials):
    """When S and C come in each group, in periods. The probe is at `trials + 2`."""
    each = np.arange(1.0, trials + 1)
    odd, even = (np.r_[each[first::2], each[first::2] + gap] for first in (0, 1))
    return {
        "paired": (each, each + gap),
        "C early": (each, each + gap - 0.5),
        "C late": (each, each + gap + 0.5),
        "S with S first": (odd, even),
        "C with C first": (even, odd),
        "naive": ([], []),
    }


def _without_roots_of_negatives(node):
    """CVODE steps a hair below zero, where a Hill law has no value."""
    for number in range(node.getNumChildren()):
        _without_roots_of_negatives(node.getChild(number))
    if node.getType() in (libsbml.AST_POWER, libsbml.AST_FUNCTION_POWER) and node.getChild(0).isName():
        size = libsbml.ASTNode(libsbml.AST_FUNCTION_ABS)
        size.addChild(node.getChild(0).deepCopy())
        node.replaceChild(0, size)


class Replay:
    """`used` is an assay's record of its protocol. Each life begins from `levels`, at the time `lead`."""

    def __init__(self, sbml, used, levels, lead, tolerance):
        self.sbml, self.used, self.levels, self.lead = sbml, used, levels, lead
        self.tolerance = tolerance
        self.runners = {}
        model = self.runner(frozenset()).model
        species = {*model.getFloatingSpeciesIds(), *model.getBoundarySpeciesIds()}
        self.keys = {name: f"[{name}]" if name in species else name for name in (*levels, used["output"])}

    def runner(self, held):
        """A species is held by making it a boundary species."""
        if held not in self.runners:
            document = libsbml.readSBMLFromString(self.sbml)
            for reaction in document.getModel().getListOfReactions():
                _without_roots_of_negatives(reaction.getKineticLaw().getMath())
            for name in held:
                document.getModel().removeRuleByVariable(name)
                if species := document.getModel().getSpecies(name):
                    species.setBoundaryCondition(True)
            runner = self.runners[held] = roadrunner.RoadRunner(libsbml.writeSBMLToString(document))
            runner.integrator.relative_tolerance = self.tolerance
            runner.integrator.absolute_tolerance = (
                1e-4 * self.tolerance * min(1.0, *self.used["doses"].values())
            )
            runner.integrator.maximum_num_steps = 1_000_000
        return self.runners[held]

    def _edge(self, state, in_force, name, begins):
        dose, kind = self.used["doses"][name], self.used["delivery"][name]
        if kind == "hold":
            in_force[name] += 1 if begins else -1
            state[name] = self.levels[name] + in_force[name] * dose
        elif kind == "loan" and not begins:
            state[name] -= min(dose, max(0.0, state[name]))
        elif begins:
            if donor := self.used["moved_from"].get(name):
                dose = min(dose, state[donor])
                state[donor] -= dose
            state[name] += dose

    def output(self, stimuli, controls, probe):
        """The output through the period after `probe`."""
        used, period = self.used, self.used["period"]
        edges = [
            (period * onset + wait, not wait, used[role])
            for role, onsets in (("stimulus", stimuli), ("control", controls))
            for onset in onsets
            for wait in ([0.0, used["width"]] if used["width"] else [0.0])
        ]
        wanted = period * (probe + MOMENTS)
        state, in_force = dict(self.levels), dict.fromkeys(used["doses"], 0)
        now, read = 0.0, []
        for time, begins, name in [*sorted(edges), (wanted[-1], None, None)]:
            if time > now * (1 + 1e-12):
                runner = self.runner(frozenset(each for each, count in in_force.items() if count))
                for each, level in state.items():
                    runner[self.keys[each]] = level
                inside = wanted[len(read) :][wanted[len(read) :] <= time * (1 + 1e-12)]
                times = np.r_[now, inside[inside < time * (1 - 1e-12)], time]
                course = runner.simulate(times=self.lead + times, selections=[self.keys[used["output"]]])
                read += list(np.interp(inside, times, course[:, 0]))
                state, now = {each: runner[self.keys[each]] for each in state}, time
            if name:
                self._edge(state, in_force, name, begins)
        return np.array(read)

    def traces(self, cycle=0.0):
        """For each group, the output with the probe and without, as means over an oscillator's phases."""
        used = self.used
        probes = used["trials"] + 2 + np.arange(8 if cycle else 1) * cycle / 8 / used["period"]
        return {
            name: np.mean(
                [[self.output(own, controls, at) for own in ([*stimuli, at], stimuli)] for at in probes],
                axis=0,
            )
            for name, (stimuli, controls) in trainings(used["gap"] / used["period"], used["trials"]).items()
        }


def verdict_of(traces):
    """Whether the paired group exceeds the four controls, and by what share of the output's level."""
    lives = np.array([each for name, each in traces.items() if name != "naive"])
    responses = lives[:, 0] - lives[:, 1]
    direction = np.sign(responses[0, np.abs(responses[0]).argmax()])
    paired, *controls = (direction * responses).max(axis=1)
    margin, level = paired - max(controls), np.abs(lives).max()
    return bool(margin > max(0.25 * paired, 0.1 * level)), margin / level
