"""Turning formulas into a tape, and working out their derivatives from it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import partial, reduce
from typing import Any

import numpy as np

from stentor.engine import tape
from stentor.engine.tape import ADD, CHOOSE, DIVIDE, LESS, MULTIPLY, POWER, SUBTRACT, Tape
from stentor.errors import StentorError
from stentor.model.formula import TIME, Formula, evaluate, names_in
from stentor.support.arrays import Floats, Ints

type Row = int
"""While recording, a value's row is negative, since values come after the operations."""

_MOST_OPERATIONS = 3_000_000
_LONGEST_PRODUCT = 32
_FUNCTIONS = {
    "exp": tape.EXP,
    "ln": tape.LN,
    "floor": tape.FLOOR,
    "sin": tape.SIN,
    "cos": tape.COS,
    "tanh": tape.TANH,
    "arcsin": tape.ARCSIN,
    "arctan": tape.ARCTAN,
    "factorial": tape.FACTORIAL,
}
_TRUTHS = ("<", "<=", "==", "and", "or", "not")


class Recorder:
    """Anything that stands twice is recorded once, and what only `constants` decide is worked out beforehand.

    Where that involves one of the `fitted` constants, its formula is listed in `fitted_formulas`.
    """

    def __init__(
        self,
        states: Sequence[Any],
        constants: Mapping[str, float] | None = None,
        fitted: Collection[str] = (),
    ) -> None:
        self._constants = constants or {}
        self._fitted = fitted
        self._names: dict[Any, Row] = {name: row for row, name in enumerate(states)}
        self.one = len(states)
        self._first = len(states) + 2
        self._operations: list[tuple[int, Row, Row, Row]] = []
        self._known: dict[tuple[int, Row, Row, Row], Row] = {}
        self._values: dict[Formula, Row] = {}
        self._derivatives: list[tuple[Row, Row, Row]] = []
        self._ends = (0, 0)

    def value(self, formula: Formula) -> Row:
        if not self._fitted or names_in(formula).isdisjoint(self._fitted):
            formula = float(evaluate(formula, self._constants))
        return self.one if formula == 1.0 else self._values.setdefault(formula, -1 - len(self._values))

    def do(self, code: int, a: Row, b: Row | None = None, condition: Row | None = None) -> Row:
        b = a if b is None else b
        if code in (ADD, MULTIPLY) and a > b:
            a, b = b, a
        if code in (MULTIPLY, DIVIDE) and b == self.one:
            return a
        if code == MULTIPLY and a == self.one:
            return b
        operation = (code, a, b, a if condition is None else condition)
        if operation not in self._known:
            if len(self._operations) == _MOST_OPERATIONS:
                raise StentorError(
                    f"the laws and their derivatives pass the limit of {_MOST_OPERATIONS:,} operations"
                )
            self._known[operation] = self._first + len(self._operations)
            self._operations.append(operation)
        return self._known[operation]

    def define(self, name: str, formula: Formula) -> None:
        if name not in self._names:
            self._names[name] = self.row(formula)

    def row(self, formula: Formula) -> Row:
        varying = self._varying(formula)
        return self.value(formula) if varying is None else varying

    def _varying(self, formula: Formula) -> Row | None:
        """None for a constant."""
        if isinstance(formula, str) or formula == TIME:
            return None if formula in self._constants else self._names[formula]
        if not isinstance(formula, tuple):
            return None
        operation, *arguments = formula
        if operation == "+":
            return self._sum(arguments)
        varying = [self._varying(each) for each in arguments]
        if all(each is None for each in varying):
            return None
        if operation == "*":
            fixed = [each for each, row in zip(arguments, varying, strict=True) if row is None]
            factor = self.value(("*", 1.0, *fixed)) if fixed else self.one
            return reduce(partial(self.do, MULTIPLY), [row for row in varying if row is not None], factor)
        rows = [
            self.value(each) if row is None else row for each, row in zip(arguments, varying, strict=True)
        ]
        if operation == "^" and varying[1] is None and names_in(arguments[1]).isdisjoint(self._fitted):
            exponent = float(evaluate(arguments[1], self._constants))
            if exponent % 1 == 0 and abs(exponent) <= _LONGEST_PRODUCT:
                return self._whole_power(rows[0], int(exponent))
        for place in {"piecewise": [1], "and": [0, 1], "or": [0, 1], "not": [0]}.get(operation, []):
            condition = arguments[place]
            if not (isinstance(condition, tuple) and condition[0] in _TRUTHS):
                rows[place] = self.do(LESS, self.value(0.0), self.do(MULTIPLY, rows[place]))
        return self._applied(operation, rows)

    def _sum(self, terms: list[Formula]) -> Row | None:
        total, fixed = None, []
        for term in terms:
            subtracts = total is not None and isinstance(term, tuple) and term[0] == "-"
            row = self._varying(term[1] if subtracts else term)  # type: ignore[index]
            if row is None:
                fixed.append(term)
            else:
                total = row if total is None else self.do(SUBTRACT if subtracts else ADD, total, row)
        return self.do(ADD, total, self.value(("+", 0.0, *fixed))) if total is not None and fixed else total

    def _whole_power(self, base: Row, exponent: int) -> Row:
        if exponent <= 0:
            return self.do(DIVIDE, self.one, self._whole_power(base, -exponent)) if exponent else self.one
        square = self.do(MULTIPLY, self._whole_power(base, exponent // 2))
        return self.do(MULTIPLY, square, base) if exponent % 2 else square

    def _negative(self, row: Row) -> Row:
        return self.do(MULTIPLY, self.value(-1.0), row)

    def _applied(self, operation: str, rows: list[Row]) -> Row:
        do = self.do
        one = self.one
        a = rows[0]
        b = rows[-1]
        match operation:
            case "-":
                return self._negative(a)
            case "/":
                return do(DIVIDE, a, b)
            case "^":
                return do(POWER, a, b)
            case "<":
                return do(LESS, a, b)
            case "<=":
                return do(SUBTRACT, one, do(LESS, b, a))
            case "==":
                return do(SUBTRACT, one, do(ADD, do(LESS, a, b), do(LESS, b, a)))
            case "and":
                return do(MULTIPLY, a, b)
            case "or":
                return do(CHOOSE, a, b, a)
            case "not":
                return do(SUBTRACT, one, a)
            case "piecewise":
                return do(CHOOSE, a, b, rows[1])
            case "abs":
                return do(CHOOSE, a, self._negative(a), a)
            case "min":
                return reduce(lambda x, y: do(CHOOSE, x, y, do(LESS, x, y)), rows)
            case "max":
                return reduce(lambda x, y: do(CHOOSE, y, x, do(LESS, x, y)), rows)
        return do(_FUNCTIONS[operation], a)

    def _partial(self, row: Row, by_second: bool) -> Row:
        """An operation's derivative by one of its operands."""
        do, one, (code, a, b, _) = self.do, self.one, self._operations[row - self._first]
        match code:
            case tape.ADD | tape.SUBTRACT:
                return self.value(-1.0) if by_second and code == SUBTRACT else one
            case tape.MULTIPLY:
                return a if by_second else b
            case tape.DIVIDE:
                inverse = do(DIVIDE, one, b)
                return self._negative(do(MULTIPLY, row, inverse)) if by_second else inverse
            case tape.POWER:
                if by_second:
                    return do(MULTIPLY, row, do(tape.LN, a))
                return do(MULTIPLY, b, do(POWER, a, do(SUBTRACT, b, one)))
            case tape.EXP:
                return row
            case tape.LN:
                return do(DIVIDE, one, a)
            case tape.SIN:
                return do(tape.COS, a)
            case tape.COS:
                return self._negative(do(tape.SIN, a))
            case tape.TANH:
                return do(SUBTRACT, one, do(MULTIPLY, row))
            case tape.ARCSIN:
                return do(DIVIDE, one, do(tape.COS, row))
            case tape.ARCTAN:
                return do(DIVIDE, one, do(ADD, one, do(MULTIPLY, a)))
        # The digamma function, by its asymptotic form, which is near enough to steer implicit steps.
        return do(MULTIPLY, row, do(tape.LN, do(ADD, a, self.value(0.56))))

    def _gradient(self, row: Row, known: Mapping[Row, dict[Row, Row]]) -> dict[Row, Row]:
        """From states' rows to the rows of derivatives, leaving out those that are zero."""
        code, a, b, condition = self._operations[row - self._first]
        of_a = known.get(a, {})
        of_b = known.get(b, {}) if code <= POWER else {}
        if code in (LESS, tape.FLOOR):
            return {}
        if code == CHOOSE:
            zero = self.value(0.0)
            return {
                state: self.do(CHOOSE, of_a.get(state, zero), of_b.get(state, zero), condition)
                for state in of_a | of_b
            }
        total: dict[Row, Row] = {}
        for by_second, inner in ((False, of_a), (True, of_b)):
            outer = self._partial(row, by_second) if inner else self.one
            for state, derivative in inner.items():
                term = self.do(MULTIPLY, outer, derivative)
                total[state] = self.do(ADD, total[state], term) if state in total else term
        return total

    def end_laws(self, differentiate: Iterable[Row]) -> None:
        """What is recorded after this is worked out only when it is read."""
        laws, known_before = len(self._operations), dict(self._known)
        if wanted := sorted({row for row in differentiate if row >= self._first}):
            gradients = {row: {row: self.one} for row in range(self.one)}
            for row in range(self._first, wanted[-1] + 1):
                gradients[row] = self._gradient(row, gradients)
            self._derivatives = [(row, *pair) for row in wanted for pair in gradients[row].items()]
        self._ends = (laws, len(self._operations))
        self._known = known_before

    def placed(self, rows: Any) -> Ints:
        """The final rows, once all is recorded."""
        flat = np.array(rows, np.int64).ravel()
        return np.where(flat < 0, self._first + len(self._operations) - 1 - flat, flat).astype(np.uint32)

    @property
    def fitted_formulas(self) -> list[Formula]:
        return [each for each in self._values if not isinstance(each, float)]

    def tape(self, dtype: type) -> Tape:
        is_number = np.array([isinstance(each, float) for each in self._values], bool)
        values: Floats = np.array([each if isinstance(each, float) else 0.0 for each in self._values], dtype)
        fitted = np.flatnonzero(~is_number).astype(np.uint32)
        return Tape(
            self.placed(self._operations), values, fitted, self.placed(self._derivatives), *self._ends
        )
