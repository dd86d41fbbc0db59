"""A finished run's networks and figures, each from the accurate solver on unseen protocols."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from html import escape
from textwrap import indent
from typing import Any

import numpy as np
import pandas as pd

from stentor.engine.accurate import Accurate
from stentor.engine.exam import verdict_of
from stentor.engine.fast import FixedStep
from stentor.engine.scoring import (
    REPORTING_TOLERANCE,
    Score,
    reported_score,
    reporting_batch,
    score,
    score_readings,
)
from stentor.engine.wiring import wire_network
from stentor.formats import save
from stentor.network import Network
from stentor.runs.evolution import Evolution, Milestone
from stentor.runs.folder import RunFolder
from stentor.runs.tables import write_csv
from stentor.search.prune import Pruned, Pruning, prune_greedily
from stentor.tasks.verdict import Verdict
from stentor.workers import threads

_FRONT_PROTOCOLS = 200


@dataclass(eq=False)
class Result:
    """Each part is computed when it is first asked for."""

    run: Evolution
    workers: int | None = None

    @cached_property
    def best(self) -> Network:
        return self.run.best

    def _score(self, network: Network) -> Score:
        with threads(self.workers) as pool:
            return reported_score(network, self.run.task, pool)

    @cached_property
    def score(self) -> Score:
        return self._score(self.best)

    @property
    def interrupted(self) -> bool:
        return self.run.stopped_by == "interrupt"

    @property
    def error(self) -> float:
        return self.score.error

    @property
    def skill(self) -> float | None:
        return self.score.skill

    @cached_property
    def verdict(self) -> Verdict | None:
        """The task's own test of the winner, where it has one."""
        return verdict_of(Accurate(self.best, 1e-6), self.run.task)

    @cached_property
    def euler_score(self) -> Score | None:
        """What plain clamped Euler steps claim, where the search trusted them."""
        task = self.run.task
        if self.run.plan.paper.solver != "euler":
            return None
        batch = reporting_batch(task)
        readings = FixedStep(batch, task.fixed_step, clamped=True).readings(
            *wire_network(self.best, batch.ports, batch.held, np.float32)
        )
        sound = readings is not None and np.abs(readings).max() < 1e15
        return score_readings(np.asarray(readings, float), task, batch) if sound else Score(np.inf)

    @cached_property
    def pruned(self) -> Pruned:
        with threads(self.workers) as pool:
            return prune_greedily(self.best, self.run.task, Pruning(), pool)

    @property
    def core(self) -> Network:
        return self.pruned.core

    @cached_property
    def core_score(self) -> Score:
        return self.score if self.core is self.best else self._score(self.core)

    @cached_property
    def front(self) -> pd.DataFrame:
        """The best network of each size, as a table with a `network` column."""
        task, listed = self.run.task, [self.run.network_of(member) for member in self.run.state.front]
        # A starting model's decays are reactions to the search but not to the count, so sizes can repeat.
        networks = list({len(each.conversions): each for each in listed}.values())
        batch = reporting_batch(task, _FRONT_PROTOCOLS)
        with threads(self.workers) as pool:
            scores = [
                self.score
                if each == self.best
                else score(Accurate(each, REPORTING_TOLERANCE, pool), task, batch)
                for each in networks
            ]
        rows = [
            (
                len(network.conversions),
                len(network.steps),
                found.error,
                found.skill,
                *(found.interval or (None, None)),
                network,
            )
            for network, found in zip(networks, scores, strict=True)
        ]
        return pd.DataFrame(rows, columns=["reactions", "steps", "error", "skill", "low", "high", "network"])

    @property
    def history(self) -> pd.DataFrame:
        return pd.DataFrame(self.run.history, columns=Milestone._fields)

    @property
    def settings(self) -> dict[str, Any]:
        plan = self.run.plan
        unused = {"start"} if plan.method == "paper" else {"start", "paper"}
        named = {"task": self.run.task.name, "task_options": (self.run.task.recipe or {}).get("options", {})}
        return (
            named | plan.model_dump(mode="json", exclude=unused) | {"start": plan.start and plan.start.name}
        )

    def save(self, folder: RunFolder) -> None:
        """The winner comes first, so that a second Ctrl-C cannot cost it."""
        for suffix in ("xml", "ant", "json"):
            save(self.best, folder.path / f"best.{suffix}", overwrite=True)
        save(replace(self.core, name=f"{self.best.name} core"), folder.path / "core.xml", overwrite=True)
        (folder.path / "front").mkdir(exist_ok=True)
        for outdated in folder.path.glob("front/*-reactions.xml"):
            outdated.unlink()
        files = [f"front/{size}-reactions.xml" for size in self.front.reactions]
        for name, network in zip(files, self.front.network, strict=True):
            save(network, folder.path / name, overwrite=True)
        write_csv(self.front.drop(columns="network").assign(file=files), folder.path / "front.csv")
        folder.write_json("result.json", "result", self._data())

    def _data(self) -> dict[str, Any]:
        def sized(network: Network, found: Score) -> dict[str, Any]:
            return asdict(found) | {"reactions": len(network.conversions), "steps": len(network.steps)}

        run, state = self.run, self.run.state
        return {
            "task": run.task.name,
            "seed": run.plan.seed,
            **sized(self.best, self.score),
            "verification": self.verdict and self.verdict._asdict(),
            "euler": self.euler_score and asdict(self.euler_score),
            "core": sized(self.core, self.core_score),
            "evaluations": state.evaluations,
            "rejected": state.rejected,
            "demoted": state.demoted,
            "seconds": run.seconds,
            "stopped_by": run.stopped_by,
            "settings": self.settings,
            "history": [each._asdict() for each in run.history],
        }

    def __str__(self) -> str:
        run, best = self.run, self.best
        said = [
            *(f"  {each.equation():<34} k = {each.constants}" for each in best.conversions),
            "",
            f"Winner, in the {run.plan.chemistry.kind} chemistry: {best.size_in_words}",
            indent(self.score.in_full, "  "),
        ]
        if self.euler_score:
            said.append(f"  Clamped Euler steps, which the search trusted, claim {self.euler_score}")
        if self.verdict:
            said.append(
                f"  Independent test {'passed' if self.verdict.passed else 'FAILED'}: {self.verdict.evidence}"
            )
        if "core_score" in vars(self):
            said += [f"Core: {self.core.size_in_words}", f"  {self.core_score}"]
        said.append(
            f"Search: {run.state.evaluations:,} evaluations in {run.seconds:.1f} s, stopped by {run.stopped_by}; "
            f"{run.state.rejected:,} candidates rejected, {run.state.demoted:,} demoted"
        )
        return "\n".join(said)

    def __repr__(self) -> str:
        return f"<Result for {self.run.task.name}: {self.score}>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"
