"""Judges exported SBML by libroadrunner. It imports nothing of Stentor's, and draws cases of its own.

Each judge gives the reasons why a network lacks its task's behaviour, and so an empty list for one that has it.
"""

from itertools import product

import numpy as np
import roadrunner
from scipy.linalg import null_space
from scipy.optimize import minimize

roadrunner.Logger.setLevel(roadrunner.Logger.LOG_FATAL)


class Vessel:
    def __init__(self, sbml, inputs=(), seed=0):
        self.runner, self.inputs, self.rng = roadrunner.RoadRunner(sbml), inputs, np.random.default_rng(seed)
        self.runner.integrator.maximum_num_steps = 2_000_000
        self.runner.integrator.relative_tolerance = 1e-8
        self.runner.integrator.absolute_tolerance = 1e-12
        self.ids = self.runner.model.getFloatingSpeciesIds()
        self.now = 0.0

    def reset(self):
        self.runner.resetAll()
        self.now = 0.0
        return self

    def record(self, span, points, names=("O",)):
        """Points × species, over the next span of time."""
        levels = self.runner.simulate(0, span, points, [f"[{name}]" for name in names])
        self.now += span
        return np.array(levels)

    def at(self, time, output="O"):
        if time > self.now + 1e-9:
            self.record(time - self.now, 2, [output])
        return self.runner[f"[{output}]"]

    def add(self, name, amount):
        self.runner[f"[{name}]"] += amount

    def live(self, doses, readings=()):
        """From (time, species, amount) and times, to O at those times."""
        found = np.empty(len(readings))
        events = [(time, 0, place, 0) for place, time in enumerate(readings)]
        for time, is_dose, which, amount in sorted(events + [(t, 1, name, a) for t, name, a in doses]):
            level = self.at(time)
            if is_dose:
                self.add(which, amount)
            else:
                found[which] = level
        return found

    def kick(self, share):
        model = self.runner.model
        rows = [row for row, name in enumerate(self.ids) if name not in self.inputs]
        columns = range(model.getNumReactions())
        totals = null_space(np.array([[model.getStoichiometry(r, c) for r in rows] for c in columns])).T
        before = np.maximum([self.runner[f"[{self.ids[row]}]"] for row in rows], 0)
        pushed = before + self.rng.choice([-1, 1], len(rows)) * (share * before + 0.1)
        nearest = minimize(
            lambda x: ((x - pushed) ** 2).sum(),
            before,
            bounds=[(0, None)] * len(rows),
            constraints=[{"type": "eq", "fun": lambda x: totals @ (x - before)}] if len(totals) else [],
            method="SLSQP",
            tol=1e-14,
        )
        for row, level in zip(rows, nearest.x, strict=True):
            self.runner[f"[{self.ids[row]}]"] = max(level, 0.0)

    def acting(self, output="O"):
        """The species whose level, when raised, moves the output's slope or that of another such species."""
        state = self.runner.model.getFloatingSpeciesConcentrations().copy()
        self.runner.model.setFloatingSpeciesConcentrations(self.rng.uniform(1, 2, len(self.ids)))
        jacobian = self.runner.getFullJacobian()
        self.runner.model.setFloatingSpeciesConcentrations(state)
        names, found = list(jacobian.rownames), {output}
        for _ in names:
            moved = np.abs(np.array(jacobian)[[names.index(name) for name in found]]).max(axis=0) > 1e-9
            found |= set(np.array(names)[moved].tolist())
        return sorted(found)

    def runs_away(self, span, output="O"):
        """The grid is fine, since a coarse one drifts across a train of narrow spikes and sees them grow."""
        names = self.acting(output)
        first, second = (self.record(span / 2, 40_000, names)[20_000:].max(axis=0) for _ in range(2))
        return [
            f"{name} runs away"
            for name, a, b in zip(names, first, second, strict=True)
            if b > 1.25 * a + 0.01
        ]


def _failing(conditions):
    return [what for what, holds in conditions.items() if not holds]


_CHANCES = {True: [0.8, 0.05, 0.05, 0.05, 0.05], False: [0.04, 0.24, 0.24, 0.24, 0.24]}


def pavlov_lifetime(rng, trials=16, idle=None):
    """Doses, and rows of time, target, ideal output and whether S came just before."""
    usual_idle = 10 ** rng.uniform(0, 2)
    now, world, belief, doses, rows = idle or usual_idle, False, 0.0, [], []

    def posterior(kinds):
        yes, no = (sum(_CHANCES[each][kind] for kind in kinds) for each in (True, False))
        return belief * yes / (belief * yes + (1 - belief) * no)

    for _ in range(trials):
        world ^= bool(rng.random() < 0.1)
        belief = 0.9 * belief + 0.1 * (1 - belief)
        kind = rng.choice(5, p=_CHANCES[world])
        s, c = [(0, rng.uniform(0.2, 0.3)), (0, None), (None, 0), (0.2, 0), (0, rng.uniform(0.9, 1.3))][kind]
        doses += [
            (now + lag, name, rng.uniform(2, 4)) for name, lag in (("S", s), ("C", c)) if lag is not None
        ]
        rows += [(now - rng.uniform(0, 0.5), 0, 0, 0), (now + 0.85, 0, 0, 0)]
        if s is not None:
            ideal = posterior([3] if kind == 3 else [0, 1, 4])
            rows += [(now + s + rng.uniform(0.1, 0.2), world, ideal, 1) for _ in range(2)]
        belief = posterior([kind])
        now += rng.uniform(4, 20) if rng.random() < 0.1 else rng.uniform(2, 4)
    return doses, np.array(rows, float)


def pavlov_skill(vessel, lives, **variation):
    """By the distance from the ideal observer. One seed for each life pairs the variations."""
    tables = []
    for life in range(lives):
        doses, rows = pavlov_lifetime(np.random.default_rng([77, life]), **variation)
        tables.append(np.column_stack((rows, vessel.reset().live(doses, rows[:, 0]))))
    _, _, ideal, after_s, output = np.vstack(tables).T
    blind = after_s * ideal[after_s > 0].mean()
    return 1 - ((output - ideal) ** 2).sum() / ((blind - ideal) ** 2).sum()


def pavlov(sbml, lives=160):
    vessel, responses = Vessel(sbml), {}
    for name, trials, lag in (("naive", 0, 0), ("paired", 10, 0.25), ("late", 10, 1.1)):
        starts = 500 + 3 * np.arange(trials)
        doses = [(t, "S", 3) for t in (*starts, 533)] + [(t + lag, "C", 3) for t in starts]
        responses[name] = vessel.reset().live(doses, [533, 533.15])
    skill = pavlov_skill(vessel, lives)
    return _failing(
        {
            f"skill {skill:.3f}": skill >= 0.8,
            "a long idle": skill - pavlov_skill(vessel, lives, idle=1000) <= 0.05,
            "a long life": skill - pavlov_skill(vessel, lives // 5, trials=160) <= 0.05,
            "quiet": max(each[0] for each in responses.values()) < 0.2,
            "trained": responses["paired"][1] > 0.6,
            "untrained": max(responses["naive"][1], responses["late"][1]) < 0.35,
        }
    )


def _cycle(vessel, horizon):
    levels = vessel.record(horizon, 8001)[:, 0]
    height = levels - (levels.max() + levels.min()) / 2
    ups = np.flatnonzero((height[:-1] < 0) & (height[1:] >= 0))
    return np.array([np.ptp(levels), np.diff(ups).mean() * horizon / 8000 if len(ups) > 2 else np.nan])


def oscillator(sbml, period=None):
    vessel, horizon = Vessel(sbml), 10 * period if period else 20
    vessel.at(2 * horizon)
    usual, faults = _cycle(vessel, horizon), []
    for _ in range(6):
        vessel.at(vessel.now + horizon * vessel.rng.random())
        vessel.kick(0.3)
        vessel.at(vessel.now + 4 * horizon)
        faults += _failing({"a kick changes it": np.allclose(_cycle(vessel, horizon), usual, rtol=0.05)})
    vessel.at(vessel.now + 25 * horizon)
    faults += Vessel(sbml).runs_away(50 * horizon)
    return faults + _failing(
        {
            "no oscillation": usual[0] > 0.05,
            "it does not last": np.allclose(_cycle(vessel, horizon), usual, rtol=0.05),
            "another period": not period or abs(usual[1] / period - 1) < 0.02,
        }
    )


def switch(sbml):
    vessel, faults = Vessel(sbml, ("Set", "Reset")), []
    for pulse in ["Set", "Reset"] * 6:
        wanted = float(pulse == "Set")
        vessel.add(pulse, 1)
        vessel.at(vessel.now + 20)
        vessel.kick(0.2)
        after_kick = vessel.record(520, 105)[2:]
        for _ in range(4):
            vessel.add(pulse, 1)
            vessel.at(vessel.now + 10)
        faults += _failing(
            {
                f"a kick after {pulse}": np.abs(after_kick - wanted).max() < 0.1,
                f"repeated {pulse}": abs(vessel.at(0) - wanted) < 0.1,
            }
        )
        faults += vessel.runs_away(1000)
    return faults


def logic(sbml):
    """For XOR."""
    vessel, faults = Vessel(sbml), []
    for _ in range(40):
        vessel.reset()
        for row in vessel.rng.integers(2, size=(6, 2)):
            for name, on in zip("AB", row, strict=True):
                vessel.runner[f"[{name}]"] = vessel.rng.choice([0.9, 1, 1.1] if on else [0, 0.02, 0.05])
            output = vessel.at(vessel.now + vessel.rng.choice([5, 300]))
            faults += _failing({f"the row {row}": abs(output - (row[0] ^ row[1])) < 0.3})
        faults += vessel.runs_away(1000)
    return faults


def adaptation(sbml):
    vessel, faults = Vessel(sbml), []
    for onset, size in ((6, 1), (60, 2.5), (3000, 1), (3000, 2.5)):
        vessel.reset().runner["[I]"] = 1
        before = vessel.at(onset)
        vessel.runner["[I]"] = 1 + size
        peak, after = vessel.at(onset + 0.5), vessel.at(onset + 10)
        faults += _failing({f"a step at {onset}": abs(after - before) < 0.5 * (peak - before) > 0.1 * size})
        faults += vessel.runs_away(1000)
    return faults


def habituation(sbml):
    vessel, faults = Vessel(sbml), []
    for onset in (3, 50, 3000):
        times = onset + np.r_[1.3 * np.arange(6), 32]
        first, *_, last, rested = vessel.reset().live([(time, "S", 1) for time in times], times + 0.15)
        faults += _failing(
            {f"a bout at {onset}": first > 0.6 and last < 0.7 * first and rested > 0.8 * first}
        )
        faults += vessel.runs_away(2000)
    return faults


_TRIALS = {
    "-": {},
    "A": {"A": 0},
    "A+": {"A": 0, "C": 0.25},
    "B+": {"B": 0, "C": 0.25},
    "AB+": {"A": 0, "B": 0, "C": 0.25},
    "A..C": {"A": 0, "C": 1.1},
    "B..C": {"B": 0, "C": 1.1},
    "BA": {"B": 0, "A": 0.25},
    "B..A": {"B": 0, "A": 1.1},
}


def _response(vessel, idle, trials, probe, period=3.0, table=_TRIALS):
    """The peak of O within 0.2 of the probe, over that of a twin."""
    doses = [
        (idle + period * (n + 1) + lag, name, 3)
        for n, each in enumerate(trials)
        for name, lag in table[each].items()
    ]
    time = idle + period * (len(trials) + 2)
    window = time + np.linspace(0.005, 0.2, 40)
    twin = vessel.reset().live(doses, window)
    return (vessel.reset().live([*doses, (time, probe, 3)], window) - twin).max()


def _contrast(sbml, cue, strong, weak, probe):
    vessel, faults = Vessel(sbml), []
    for idle in (2, 40, 800):
        stronger, weaker = (_response(vessel, idle, trials, probe) for trials in (strong, weak))
        faults += _failing(
            {
                "naive": _response(vessel, idle, [], cue) < 0.2,
                "trained": _response(vessel, idle, [f"{cue}+"] * 10, cue) > 0.6,
                "unpaired": _response(vessel, idle, [f"{cue}..C"] * 10, cue) < 0.35,
                "the contrast": stronger > 0.3 and weaker < stronger / 2,
            }
        )
        faults += vessel.runs_away(10_000)
    return faults


def blocking(sbml):
    return _contrast(sbml, "B", ["AB+"] * 8, ["A+"] * 8 + ["AB+"] * 8, "B")


def latent_inhibition(sbml):
    return _contrast(sbml, "A", ["-"] * 16 + ["A+"] * 3, ["A"] * 16 + ["A+"] * 3, "A")


def second_order(sbml):
    chained = ["A+"] * 10 + ["BA"] * 5
    controls = (["A+"] * 10 + ["B..A"] * 5, ["A..C"] * 10 + ["BA"] * 5)
    return [fault for control in controls for fault in _contrast(sbml, "A", chained, control, "B")]


def two_cues(sbml):
    vessel, faults = Vessel(sbml), []
    for life in range(16):
        cues = np.concatenate([vessel.rng.permutation(6) % 2 for _ in range(12)])
        times = (1, 30, 800)[life % 3] + np.cumsum(vessel.rng.uniform(0.9, 1.3, 72))
        predicts = cues == (life + np.arange(72) // 12) % 2
        doses = [(t, "AB"[cue], 3) for t, cue in zip(times, cues, strict=True)]
        doses += [(t + 0.2, "C", 3) for t in times[predicts]]
        before, after = vessel.reset().live(doses, np.r_[times, times + 0.15]).reshape(2, 6, 12)[:, :, 6:]
        wanted = predicts.reshape(6, 12)[:, 6:]
        lead = np.where(wanted, after, -after).mean(axis=1) * 2
        faults += _failing({"a swap is not followed": lead.min() > 0.3, "not quiet": before.mean() < 0.2})
    trained = _response(vessel, 50, ["A+", "B"] * 6, "A", 1.1, {"A+": {"A": 0, "C": 0.2}, "B": {"B": 0}})
    naive = max(_response(vessel, idle, [], cue, 1.1) for cue in "AB" for idle in (1, 800))
    return faults + _failing({"naive": naive < 0.2, "trained": trained > 0.6}) + vessel.runs_away(10_000)


def controller(sbml):
    """At every corner of the disturbances, and inside them. They come at the start, or once it has settled."""
    vessel, faults = Vessel(sbml), []
    names = ("k_translation", "k_mrna_decay", "k_protein_decay")
    corners = product((0.5, 2.0), *[(0.4, 2.5)] * 3, (0, 60))
    inside = [
        (vessel.rng.uniform(0.5, 2), *vessel.rng.uniform(0.4, 2.5, 3), vessel.rng.uniform(0, 300))
        for _ in range(32)
    ]
    for set_point, *factors, onset in (*corners, *inside):
        vessel.reset().runner["[R]"] = set_point
        vessel.at(onset, "P")
        for name, factor in zip(names, factors, strict=True):
            vessel.runner[f"[{name}]"] = factor
        misses = np.abs(vessel.record(1100, 2201, ["P"])[:, 0] / set_point - 1)
        faults += _failing(
            {"after 200": misses[400:].max() <= 0.02, "after 1,000": misses[2000:].max() <= 0.002}
        )
    return faults + vessel.runs_away(10_000, "P")


def faults_of(task, sbml, **options):
    try:
        return sorted(set(globals()[task.replace("-", "_")](sbml, **options)))
    except RuntimeError as error:
        return [f"libroadrunner fails: {str(error)[:80]}"]
