"""Writes rows with statements that are built once. Django spends ten times as long building its own."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any

from django.db import connection, connections, models

# A batch of the widest rows stays within SQLite's 32,766 parameters.
BATCH = 500
# What both databases take as it is.
PLAIN = (models.IntegerField, models.FloatField, models.BooleanField, models.CharField, models.TextField)


def create_many(model: type[models.Model], rows: Sequence[models.Model]) -> None:
    """Saves new rows and gives them their ids."""
    fields, statement, places = _insertion(model)
    unsaved = iter(rows)
    with connection.cursor() as cursor:
        for batch in _batches(fields, (_values(row, fields) for row in rows)):
            values = ", ".join([places] * len(batch))
            cursor.execute(f"{statement} {values} RETURNING {_column(model._meta.pk)}", list(chain(*batch)))
            # Ids ascend with the rows, in whatever order they come back.
            for (pk,), row in zip(sorted(cursor.fetchall()), unsaved, strict=False):
                row.pk, row._state.adding, row._state.db = pk, False, connection.alias


def insert_many(model: type[models.Model], rows: Iterable[Mapping[str, Any]]) -> None:
    """Rows go by attribute name (`video_id`). A default is worked out once for them all, and no ids come back."""
    fields, statement, places = _insertion(model)
    defaults = {field.attname: field.get_default() for field in fields}
    _run(f"{statement} {places}", fields, (list({**defaults, **row}.values()) for row in rows))


def update_many(model: type[models.Model], rows: Iterable[models.Model], names: Sequence[str]) -> None:
    """Saves these fields of each row."""
    fields, statement = _update(model, tuple(names))
    _run(statement, fields, (_values(row, fields) for row in rows))


@cache
def _insertion(model: type[models.Model]) -> tuple[list[models.Field], str, str]:
    fields = [field for field in model._meta.local_concrete_fields if field is not model._meta.auto_field]
    columns, places = ", ".join(map(_column, fields)), ", ".join(["%s"] * len(fields))
    return fields, f"INSERT INTO {_table(model)} ({columns}) VALUES", f"({places})"


@cache
def _update(model: type[models.Model], names: tuple[str, ...]) -> tuple[list[models.Field], str]:
    fields = [field for field in model._meta.local_concrete_fields if field.name in names]
    settings = ", ".join(f"{_column(field)} = %s" for field in fields)
    return [*fields, model._meta.pk], f"UPDATE {_table(model)} SET {settings} WHERE {_column(model._meta.pk)} = %s"


def _values(row: models.Model, fields: Sequence[models.Field]) -> list:
    return [getattr(row, field.attname) for field in fields]


def _run(statement: str, fields: Sequence[models.Field], rows: Iterable[list]) -> None:
    with connection.cursor() as cursor:
        for batch in _batches(fields, rows):
            cursor.executemany(statement, batch)


def _batches(fields: Sequence[models.Field], rows: Iterable[list]) -> Iterator[list[list]]:
    """The rows as the database takes them."""
    writers = [(place, writer) for place, field in enumerate(fields) if (writer := _writer(field))]
    rows, database = iter(rows), connections["default"]
    while batch := list(islice(rows, BATCH)):
        for place, write in writers:
            # A default is the same object in every row, and is converted once.
            last = converted = object()
            for row in batch:
                if row[place] is not last:
                    last, converted = row[place], write(row[place], database)
                row[place] = converted
        yield batch


def _writer(field: models.Field) -> Callable[[Any, Any], Any] | None:
    if isinstance(field, models.ForeignKey):
        return _writer(field.target_field)
    return None if isinstance(field, PLAIN) else field.get_db_prep_save


def _table(model: type[models.Model]) -> str:
    return connection.ops.quote_name(model._meta.db_table)


def _column(field: models.Field) -> str:
    return connection.ops.quote_name(str(field.column))
