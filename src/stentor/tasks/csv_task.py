"""A task from a table of times, inputs, and targets or measurements."""

import re
import unicodedata
from typing import Any

import numpy as np
from pydantic import field_validator

from stentor.errors import StentorError
from stentor.model.units import CONCENTRATION_UNITS, TIME_UNITS, Units
from stentor.support.arrays import Flags, Floats
from stentor.support.settings import Settings
from stentor.support.spreadsheet import Sheet, parse_sheet, split_unit
from stentor.tasks.series import Doses, Series, Targets
from stentor.tasks.task import Task

_ROLES = {"input": "levels", "level": "levels", "bolus": "boluses", "output": "targets", "target": "targets"}
_MARKED = re.compile(rf"({'|'.join(_ROLES)})(?:\d*|[\s:_]+(.+))", re.IGNORECASE)


class Columns(Settings):
    """Which columns are held inputs and which are boluses, for a file whose headings do not say."""

    inputs: tuple[str, ...] | None = None
    boluses: tuple[str, ...] | None = None

    @field_validator("inputs", "boluses", mode="before")
    @classmethod
    def _one_name_is_a_list(cls, value: Any) -> Any:
        return [name.strip() for name in value.split(",")] if isinstance(value, str) else value


def _roles(sheet: Sheet, given: Columns) -> dict[str, tuple[str, str]]:
    """From each species to its role and its heading."""
    stated = {}
    for role, names in (("levels", given.inputs), ("boluses", given.boluses)):
        for name in names or ():
            sheet.texts(name)
            stated[sheet.find(name)] = role
    reserved = {sheet.find(name) for name in ("time", "condition", "weight")}
    roles: dict[str, tuple[str, str]] = {}
    for place, heading in enumerate(sheet.headings):
        bare = split_unit(heading)[0]
        marked = _MARKED.fullmatch(bare)
        species = marked[2] if marked and marked[2] else bare
        is_remark = (
            not marked
            and place not in stated
            and not any(re.match(r"[-+−.,]?\d", row[place]) for row in sheet.rows)
        )
        if place not in reserved and not is_remark:
            if species in roles:
                raise StentorError(f"two columns are about '{species}'; rename one")
            roles[species] = stated.get(place, _ROLES[marked[1].lower()] if marked else ""), heading
    unmarked = [species for species, (role, _) in roles.items() if not role]
    has_inputs = any(role in ("levels", "boluses") for role, _ in roles.values())
    if len(roles) > 1 and unmarked and not has_inputs and given == Columns():
        raise StentorError(
            f"cannot tell inputs from outputs; head a column 'input {unmarked[0]}', "
            f"'bolus {unmarked[0]}' or 'output {unmarked[0]}'"
        )
    return {species: (role or "targets", heading) for species, (role, heading) in roles.items()}


def _units(sheet: Sheet, headings: list[str]) -> Units:
    stated = {split_unit(heading)[1] for heading in headings}
    known = {each for unit in stated for each in CONCENTRATION_UNITS if each.lower() == unit.lower()}
    if len({CONCENTRATION_UNITS[unit] for unit in known}) > 1:
        raise StentorError(f"the columns mix the units {' and '.join(sorted(known))}; convert them to one")
    time = split_unit(sheet.headings[sheet.find("time") or 0])[1].lower()
    return Units(min(known, default=""), time if time in TIME_UNITS else "")


def _require(sheet: Sheet, sound: Flags, fault: str) -> None:
    if not sound.all():
        raise StentorError(f"line {sheet.lines[int(np.argmin(sound))]}: {fault}")


def _conditions(sheet: Sheet) -> dict[str, list[int]]:
    """A blank continues the condition above it, as merged cells do."""
    rows: dict[str, list[int]] = {}
    spellings = dict[str, str]()
    current = "data"
    for row, name in enumerate(
        sheet.texts("condition") if sheet.find("condition") is not None else [""] * len(sheet.rows)
    ):
        key = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".:")
        if key in ("total", "sum", "mean", "average") and key not in spellings and row == len(sheet.rows) - 1:
            raise StentorError(f"line {sheet.lines[row]} looks like a summary, not a measurement; remove it")
        current = spellings.setdefault(key, name) if name else current
        rows.setdefault(current, []).append(row)
    return rows


def _series(name: str, times: Floats, weights: Floats, columns: dict[str, tuple[str, Floats]]) -> Series:
    parts: dict[str, dict[str, Any]] = {"boluses": {}, "levels": {}, "targets": {}}
    for species, (role, values) in columns.items():
        at = ~np.isnan(values) & ((values != 0) | (role != "boluses"))
        if role == "targets":
            parts[role][species] = Targets(times[at], values[at], weights[at])
            continue
        # Replicate rows repeat a dose; they do not add to it.
        doses = np.unique(np.column_stack((times[at], values[at])), axis=0)
        if (clash := np.diff(doses[:, 0]) == 0).any():
            raise StentorError(
                f"{species} has two values at time {doses[int(clash.argmax()), 0]:g}; if "
                "these are two experiments, add a 'condition' column"
            )
        parts[role][species] = (
            Doses(*doses[np.diff(doses[:, 1], prepend=-1) != 0].T) if role == "levels" else Doses(*doses.T)
        )
    return Series(name, float(times.max()), parts["boluses"], parts["levels"], parts["targets"])


def csv_task(text: str, name: str, given: Columns) -> Task:
    sheet = parse_sheet(text, "time")
    roles = _roles(sheet, given)
    times = sheet.numbers("time")
    weights = (
        np.nan_to_num(sheet.numbers("weight"), nan=1.0)
        if sheet.find("weight") is not None
        else np.ones(len(times))
    )
    columns = {species: (role, sheet.numbers(heading)) for species, (role, heading) in roles.items()}
    _require(sheet, times >= 0, "give a time, counted from the experiment's start")
    _require(sheet, weights >= 0, "a weight must be zero or more")
    for species, (role, values) in columns.items():
        _require(sheet, ~(values < 0) | (role == "targets"), f"the input {species} must be zero or more")
    outputs = tuple(
        species
        for species, (role, values) in columns.items()
        if role == "targets" and not np.isnan(values).all()
    )
    if not outputs or not times.max():
        raise StentorError("there is nothing to fit; add an output column with values after time 0")
    inputs = tuple(species for species, (role, _) in columns.items() if role != "targets")
    protocol = [
        _series(
            condition,
            times[rows],
            weights[rows],
            {species: (columns[species][0], columns[species][1][rows]) for species in inputs + outputs},
        )
        for condition, rows in _conditions(sheet).items()
    ]
    units = _units(sheet, [heading for _, heading in roles.values()])
    return Task(
        name,
        inputs,
        outputs,
        protocol,
        f"Fit {len(sheet.rows):,} rows of data",
        units=units,
        is_measured=True,
    )
