"""A finished run's networks and figures, each from the accurate solver on unseen protocols."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from html import escape
from textwrap import indent
from typing import Any

import numpy as np
import pandas as pd

from stentor.engine.exam import passes
from stentor.engine.network_tables import tables_of
from stentor.engine.scoring import Score, reporting_batch, score, score_readings
from stentor.evolution.run import Evolution, Milestone
from stentor.explanation.analyses.elicitation import Elicitation, elicitation
from stentor.explanation.specimen import Specimen
from stentor.formats import save
from stentor.model.network import Network
from stentor.search.prune import Pruned
from stentor.support.csv_text import write_csv
from stentor.support.run_folder import RunFolder
from stentor.support.workers import Workers, threads
from stentor.tasks.verdict import Verdict

_FRONT_PROTOCOLS = 200


@dataclass(eq=False)
class Result:
    """Each part is computed when it is first asked for."""

    run: Evolution
    workers: int | None = None

    @cached_property
    def winner(self) -> Specimen:
        return Specimen(self.run.best, self.run.task, self.run.evaluator, self.workers)

    @property
    def best(self) -> Network:
        return self.winner.network

    @property
    def score(self) -> Score:
        return self.winner.score

    @property
    def interrupted(self) -> bool:
        return self.run.stopped_by == "interrupt"

    @property
    def error(self) -> float:
        return self.score.error

    @property
    def skill(self) -> float | None:
        return self.score.skill

    @property
    def verdict(self) -> Verdict | None:
        """The winner's, on fresh cases. None where the task has no test."""
        return self.score.verdict

    @property
    def core_verdict(self) -> Verdict | None:
        return self.core_score.verdict

    @cached_property
    def elicitation(self) -> Elicitation | None:
        """For the paper's tasks, whose skill does not tell a response from a standing belief."""
        task = self.run.task
        return elicitation(self.run.evaluator.simulator(self.best), task) if task.observed else None

    @cached_property
    def euler_score(self) -> Score | None:
        """What plain clamped Euler steps claim, where the search trusted them."""
        task = self.run.task
        if self.run.settings.paper.solver != "euler":
            return None
        batch = reporting_batch(task)
        readings = self.run.evaluator.with_fixed_steps(batch, task.fixed_step, clamped=True).readings(
            *tables_of(self.best, batch.ports, np.float32)[:2]
        )
        sound = readings is not None and np.abs(readings).max() < 1e15
        return score_readings(np.asarray(readings, float), task, batch) if sound else Score(np.inf)

    @property
    def pruned(self) -> Pruned:
        return self.winner.pruned

    @property
    def core(self) -> Network:
        return self.winner.core

    @property
    def core_score(self) -> Score:
        return self.winner.core_score

    @cached_property
    def front(self) -> pd.DataFrame:
        """The best network of each size, as a table with a `network` column. A tested task adds `passed`."""
        with threads(self.workers) as pool:
            return self._scored_front(pool)

    def _scored_front(self, pool: Workers) -> pd.DataFrame:
        task = self.run.task
        members = sorted(self.run.state.front, key=lambda each: each.passed)
        # Sizes can repeat: one that passed outlasts one that did not, and decays do not count.
        by_size = {len(each.conversions): each for each in (*map(self.run.network_of, members), self.best)}
        batch = reporting_batch(task, _FRONT_PROTOCOLS)
        winning = self.score

        def row(network: Network) -> dict[str, Any]:
            simulator = replace(self.run.evaluator, workers=pool).simulator(network)
            is_winner = network == self.best
            scored = winning if is_winner else score(simulator, task, batch)
            low, high = scored.interval or (None, None)
            listed: dict[str, Any] = {"reactions": len(network.conversions), "steps": len(network.steps)}
            listed |= {"error": scored.error, "skill": scored.skill, "low": low, "high": high}
            if self.verdict:
                listed["passed"] = self.verdict.passed if is_winner else passes(simulator, task)
            return listed | {"network": network}

        return pd.DataFrame(pool.map(row, [by_size[size] for size in sorted(by_size)]))

    @property
    def history(self) -> pd.DataFrame:
        return pd.DataFrame(self.run.history, columns=Milestone._fields)

    @property
    def settings(self) -> dict[str, Any]:
        plan = self.run.settings
        recipe = self.run.task.recipe
        unused = {"start"} if plan.method == "paper" else {"start", "paper"}
        named = {"task": self.run.task.name, "task_options": recipe.options if recipe else {}}
        return (
            named | plan.model_dump(mode="json", exclude=unused) | {"start": plan.start and plan.start.name}
        )

    def save(self, folder: RunFolder) -> None:
        """The winner comes first, so that a second Ctrl-C cannot cost it."""
        for suffix in ("xml", "ant", "json"):
            save(self.best, folder.path / f"best.{suffix}", overwrite=True)
        with threads(self.workers) as pool:
            scored_front = pool.start(lambda: self._scored_front(pool))
            save(replace(self.core, name=f"{self.best.name} core"), folder.path / "core.xml", overwrite=True)
            self.front = front = scored_front()
        (folder.path / "front").mkdir(exist_ok=True)
        for outdated in folder.path.glob("front/*-reactions.xml"):
            outdated.unlink()
        files = [f"front/{size}-reactions.xml" for size in front.reactions]
        for name, network in zip(files, front.network, strict=True):
            save(network, folder.path / name, overwrite=True)
        write_csv(front.drop(columns="network").assign(file=files), folder.path / "front.csv")
        folder.write_json("result.json", "result", self._data())

    def _data(self) -> dict[str, Any]:
        def sized(network: Network, scored: Score) -> dict[str, Any]:
            data = asdict(scored) | {"reactions": len(network.conversions), "steps": len(network.steps)}
            data["verification"] = data.pop("verdict")
            return data

        run, state = self.run, self.run.state
        return {
            "task": run.task.name,
            "seed": run.settings.seed,
            **sized(self.best, self.score),
            "not_tested": run.task.test.left_out,
            "elicitation": self.elicitation and asdict(self.elicitation),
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
        said = []
        if self.verdict and not self.verdict.passed:
            said += [
                f"NO NETWORK PASSED the test of “{run.task.name}”. The nearest, below, fails {self.verdict.evidence}.",
                "",
            ]
        shown = best.as_shown(best.conversions, run.task.ports)
        width = max([34, *(len(each.equation()) for each in shown)])
        said += [f"  {each.equation():<{width}} {each.kinetics}" for each in shown]
        said += [
            "",
            f"Winner, in the {run.settings.chemistry.kind} chemistry: {best.size_in_words}",
            indent(self.score.in_full, "  "),
        ]
        if run.task.test.left_out:
            said.append(f"  Not tested: {'; '.join(run.task.test.left_out)}.")
        if self.elicitation:
            said.append(f"  {self.elicitation}")
        if self.euler_score:
            said.append(f"  Clamped Euler steps, which the search trusted, claim {self.euler_score}")
        if self.winner.has_scored_its_core:
            said += [f"Core: {self.core.size_in_words}", f"  {self.core_score}"]
            if self.core_verdict:
                said.append("  Test passed" if self.core_verdict.passed else f"  Test {self.core_verdict}")
        said.append(
            f"Search: {run.state.evaluations:,} evaluations in {run.seconds:.1f} s, stopped by {run.stopped_by}; "
            f"{run.state.rejected:,} candidates rejected, {run.state.demoted:,} demoted"
        )
        return "\n".join(said)

    def __repr__(self) -> str:
        return f"<Result for {self.run.task.name}: {self.score}>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"
