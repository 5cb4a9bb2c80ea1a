"""The world's tables: their fields, and the records that they start with."""

from collections.abc import Iterator, Mapping
from typing import Any

from skillaudit.worlds.tables.document import Node, optional_entries
from skillaudit.worlds.tables.values import ValueType, fold, parse_types, require_name

Fields = Mapping[str, ValueType]
Row = Mapping[str, Any]
Tables = Mapping[str, Mapping[str, Row]]
"""Records by table and folded id. A change makes new mappings, so worlds share what they have not changed."""


def parse_world(world: dict[str, Node]) -> tuple[dict[str, Fields], Tables]:
    """The fields of each table, and the records that every request starts from."""
    fields: dict[str, Fields] = {}
    records = {}
    for table, node in world.items():
        require_name(table, node, "table")
        keys = node.keys(f'the table "{table}"', ["fields"], ["records"])
        declared = optional_entries(keys, "fields")
        if "id" in declared:
            declared["id"].fail(
                'every record has an "id" already: its key under "records". Remove this field.'
            )
        fields[table] = {"id": ValueType(table=table), **parse_types(declared, "field", world)}
        if "records" in keys:
            records[table] = keys["records"]
    return fields, add_records({table: {} for table in fields}, records, fields)


def add_records(tables: Tables, records: dict[str, Node], fields: Mapping[str, Fields]) -> Tables:
    """The tables with these records added, overridden or removed."""
    merged = dict(tables)
    for table, node in records.items():
        if table not in fields:
            node.unknown("table", table, fields)
        rows = merged[table] = dict(tables[table])
        written: set[str] = set()
        for record_id, entry in optional_entries(records, table).items():
            key = fold(record_id)
            if key in written:
                entry.fail(f'"{record_id}" differs from another id in {table} only by case. Rename one.')
            written.add(key)
            if entry.value is None and not entry.blank:
                if rows.pop(key, None) is None:
                    entry.unknown("record", record_id, rows, f'the table "{table}"')
            else:
                start = rows.get(key) or new_row(record_id, fields[table])
                rows[key] = {**start, **_read_fields(entry, table, fields[table])}
    return merged


def new_row(record_id: str, fields: Fields) -> Row:
    return {name: unset_value(field) for name, field in fields.items()} | {"id": record_id}


def unset_value(field: ValueType) -> Any:
    if field.default is not None:
        return field.default
    return [] if field.many else False if field.base == "boolean" else None


def written_ids(records: dict[str, Node], fields: Mapping[str, Fields]) -> Iterator[tuple[Node, str, str]]:
    """The node, table and id of each reference in these records."""
    for table in records:
        for entry in optional_entries(records, table).values():
            for name, node in entry.value.items() if isinstance(entry.value, dict) else ():
                field = fields[table][name]
                if field.table and node.value is not None:
                    for record_id in as_list(field.read(node, name)):
                        yield node, field.table, record_id


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _read_fields(entry: Node, table: str, fields: Fields) -> dict[str, Any]:
    values = {}
    for name, node in entry.entries(f"a record of {table}").items():
        if name == "id":
            node.fail('the record\'s key is its "id". Remove this field.')
        if name not in fields:
            node.unknown("field", name, fields, f'the table "{table}"')
        cleared: Any = [] if fields[name].many else None
        values[name] = cleared if node.value is None else fields[name].read(node, name)
    return values
