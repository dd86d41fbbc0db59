"""Finding a search by its name."""

from collections.abc import Callable

from stentor.search.lineages import Lineages
from stentor.search.paper import PaperSearch
from stentor.search.problem import Problem
from stentor.search.state import Search

METHODS: dict[str, Callable[[Problem], Search]] = {"default": Lineages, "paper": PaperSearch}
