"""Three separate questions about an ensemble. A run that has not answered one is counted as unfinished."""

import numpy as np
import pandas as pd

from stentor.baldwin.ensemble import Ensemble
from stentor.support import intervals


def measures(ensemble: Ensemble) -> pd.DataFrame:
    runs = ensemble.runs
    fixed, unreachable = runs.fixed.notna(), runs.unreachable.notna()

    def counted(yes: pd.Series, never: pd.Series) -> dict[str, int]:
        return {"yes": yes.sum(), "no": (never & ~yes).sum(), "unfinished": (~never & ~yes).sum()}

    def chance(name: str, yes: pd.Series, never: pd.Series) -> dict[str, object]:
        counts = counted(yes, never)
        # Any unfinished run may yet say yes, so the interval's top counts them all.
        top = intervals.share(len(runs) - counts["no"], len(runs)).high
        return {
            "measure": name,
            **intervals.share(counts["yes"], len(runs))._replace(high=top)._asdict(),
            **counts,
        }

    def time(
        name: str, times: pd.Series, never: pd.Series, among: pd.Series | None = None
    ) -> dict[str, object]:
        values = times.fillna(np.inf) if among is None else times[among]
        return {"measure": name, **intervals.median(values)._asdict(), **counted(times.notna(), never)}

    return pd.DataFrame(
        [
            chance(
                "learning was selected: share of runs",
                runs.learners_majority.notna(),
                fixed | unreachable | (ensemble.model.plastic == 0),
            ),
            time("target first found: median generation", runs.first_found, unreachable),
            time("half reach the target: median generation", runs.majority_found, unreachable),
            time("half reach the target: median trials", runs.trials_to_majority, unreachable),
            chance("became innate: share of runs", fixed, runs.lost.notna()),
            time("became innate: median generation, where it did", runs.fixed, runs.lost.notna(), fixed),
        ]
    )


def bands(ensemble: Ensemble, column: str) -> pd.DataFrame:
    """The mean over runs in each generation, with the band that holds the middle 90% of them."""
    values = ensemble.generations.groupby("generation")[column]
    return pd.DataFrame(
        {"share": values.mean(), "low": values.quantile(0.05), "high": values.quantile(0.95)}
    ).reset_index()
