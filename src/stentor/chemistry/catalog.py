"""Finding a chemistry by its name, and fitting it to a task."""

from collections.abc import Iterable, Mapping, Sequence

from stentor.chemistry.aggregate import Aggregate
from stentor.chemistry.open import Open
from stentor.chemistry.polymer import Polymer
from stentor.chemistry.protocol import Chemistry, Scales
from stentor.chemistry.rearrangement import Rearrangement
from stentor.chemistry.settings import ChemistrySettings
from stentor.errors import StentorError, unknown
from stentor.tasks.task import Task

CHEMISTRIES: dict[str, type[Chemistry]] = {
    "aggregate": Aggregate,
    "rearrangement": Rearrangement,
    "polymer": Polymer,
    "open": Open,
}
FOR_ANY_MODEL = "open"


def _named(kind: object) -> type[Chemistry]:
    if str(kind) not in CHEMISTRIES:
        raise unknown("kind of chemistry", str(kind), CHEMISTRIES)
    return CHEMISTRIES[str(kind)]


def chemistry_of(
    settings: ChemistrySettings, ports: Sequence[str], outputs: Sequence[str], held: Iterable[str] = ()
) -> Chemistry:
    return _named(settings.kind)(settings, tuple(ports), tuple(outputs), frozenset(held))


def chemistry_for(task: Task, settings: ChemistrySettings) -> Chemistry:
    return chemistry_of(settings, task.ports, task.outputs, task.example.held)


def settings_for(task: Task, chosen: Mapping[str, object]) -> ChemistrySettings:
    """The user's choices, then the task's, then ranges that follow the task's scales."""
    kind = chosen.get("kind", task.chemistry["kind"])
    # Ranges describe the task's own kind of chemistry. Its other constraints hold in any.
    unfit = () if kind == task.chemistry["kind"] else ("rates", "max_initial")
    of_task = {name: value for name, value in task.chemistry.items() if name not in unfit}
    ranges = _named(kind).ranges_for(Scales(task.example.typical_level, task.duration))
    return with_plant(ChemistrySettings(**{**ranges, **of_task, **chosen}), task)


def with_plant(settings: ChemistrySettings, task: Task) -> ChemistrySettings:
    """No choice of the user's replaces the task's plant, or lifts its rules."""
    if task.plant is None:
        return settings
    fixture = task.fixture
    if settings.dilution:
        raise StentorError("dilution would change the plant; write any decay into the plant itself")
    if len(fixture.keep) >= settings.max_reactions:
        raise StentorError(f"max_reactions: the plant alone has {len(fixture.keep)}, counting each direction")
    for number in range(1, settings.boundary_species + 1):
        if f"B{number}" in fixture.initial:
            raise StentorError(f"plant: B{number} is the chemistry's boundary species; give yours another id")
    return settings.changed(
        keep=fixture.kept_after(settings.keep),
        initial=settings.initial | fixture.initial,
        unread=sorted({*settings.unread, *fixture.unread}),
        unchanged=sorted({*settings.unchanged, *fixture.unchanged}),
    )
