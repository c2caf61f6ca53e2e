"""Builds a frequent query's SQL once. Django takes ten times as long to build a small query as a database to run it."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from datetime import UTC, datetime, timedelta
from functools import lru_cache, wraps
from itertools import count
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from django.db import connections, models
from django.db.models import Func, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

# The query is built with these, which no real constant equals, to find where each argument goes.
_STAND_INS: dict[type, Callable[[int], Any]] = {
    int: lambda number: 2_000_000_000 + number,
    str: lambda number: f"stand-in {number}",
    UUID: lambda number: UUID(int=number + 1),
    datetime: lambda number: datetime(1000, 1, 1, tzinfo=UTC) + timedelta(days=number),
}
# Each length of list is a query of its own, and a long one seldom comes again.
_LONGEST_LIST = 50
_FIELDS: dict[type, models.Field] = {UUID: models.UUIDField(), datetime: models.DateTimeField()}


def compiled(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Makes a function that returns a query return its rows instead.

    Positional arguments are ids, text, UUIDs, times, or lists of these that are not empty. `build` may only hand them
    to filters as they are. Whatever shapes the query, such as a limit, is a keyword argument.
    """

    @lru_cache(maxsize=64)
    def template(kinds: tuple, **shape: Any) -> _Template:
        numbers = count()

        def stand_in(kind: Any) -> Any:
            return list(map(stand_in, kind)) if isinstance(kind, tuple) else _STAND_INS[kind](next(numbers))

        stand_ins = list(map(stand_in, kinds))
        first, second = (_Template(build(*stand_ins, **shape), stand_ins) for _ in range(2))
        assert first.parameters == second.parameters, f"{build.__name__} must take the time as an argument."
        return first

    @wraps(build)
    def rows(*values: Arguments.args, **shape: Arguments.kwargs) -> list[Row]:
        if any(isinstance(value, list) and len(value) > _LONGEST_LIST for value in values):
            return list(build(*values, **shape))
        kinds = tuple(tuple(map(type, value)) if isinstance(value, list) else type(value) for value in values)
        return template(kinds, **shape).rows(values)  # type: ignore[arg-type]

    return rows


def counting(rows: QuerySet) -> QuerySet[Any, int]:
    """The number of rows as a query, to compile or to nest. `count()` would run at once."""
    return rows.order_by().values_list(Func("pk", function="COUNT", output_field=models.IntegerField()), flat=True)


class _Template:
    def __init__(self, queryset: QuerySet, stand_ins: Sequence) -> None:
        self.queryset, self.compiler = queryset, queryset.query.get_compiler("default")
        self.sql, self.parameters = self.compiler.as_sql()
        converters = self.compiler.get_converters([column for column, *_ in self.compiler.select])
        vars(self.compiler).update(get_converters=lambda _: converters)
        numbers = {value: number for number, value in enumerate(_as_parameters(stand_ins))}
        self.places = [(place, numbers[value]) for place, value in enumerate(self.parameters) if value in numbers]
        assert len({number for _, number in self.places}) == len(numbers), "An argument did not reach the query."

    def rows(self, values: Sequence) -> list:
        given, parameters = list(_as_parameters(values)), list(self.parameters)
        for place, number in self.places:
            parameters[place] = given[number]
        # Django then runs it and makes the rows as usual, on this thread's connection.
        compiler, query, queryset = copy(self.compiler), copy(self.queryset.query), QuerySet[Any]()
        vars(compiler).update(connection=connections["default"], as_sql=lambda: (self.sql, parameters))
        vars(query).update(get_compiler=lambda *_, **__: compiler)
        vars(queryset).update(vars(self.queryset), _query=query)
        return list(queryset)


def _as_parameters(values: Sequence) -> Iterator[Any]:
    for value in values:
        if isinstance(value, list):
            yield from _as_parameters(value)
        else:
            field = _FIELDS.get(type(value))
            yield field.get_db_prep_value(value, connections["default"]) if field else value
