"""A store's schema, as plain data that can be compared."""

from contextlib import closing

from sqlalchemy import inspect, text

from graphmem.guards.root import load_settings, open_store

SQLITE = ["SELECT name FROM sqlite_master WHERE instr(sql, 'AUTOINCREMENT')"]
OURS = "'graphmem'::regnamespace"
POSTGRESQL = [
    # A vector index is made with the first vector of its length.
    "SELECT indexdef FROM pg_indexes WHERE schemaname = 'graphmem' AND indexname !~ '_by_vector_'",
    "SELECT relname, attname, format_type(atttypid, atttypmod), attstattarget, reloptions FROM pg_attribute "
    f"JOIN pg_class c ON c.oid = attrelid WHERE relnamespace = {OURS} AND relkind = 'r'",
    f"SELECT pg_get_functiondef(oid) FROM pg_proc WHERE pronamespace = {OURS}",
    "SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal",
]


def schema_of(**settings):
    with closing(open_store(load_settings(**settings))) as store, store.database.read() as connection:
        seen = inspect(connection)
        queries = SQLITE if connection.dialect.name == "sqlite" else POSTGRESQL
        return {
            name: {
                "columns": [
                    (c["name"], str(c["type"]), c["nullable"], c["default"]) for c in seen.get_columns(name)
                ],
                "primary key": seen.get_pk_constraint(name),
                "foreign keys": seen.get_foreign_keys(name),
                "unique": seen.get_unique_constraints(name),
                "indexes": sorted(
                    (i["name"], i["column_names"], i["unique"]) for i in seen.get_indexes(name)
                ),
            }
            for name in seen.get_table_names()
            if not name.startswith("search_")
        } | {query: sorted(map(str, connection.execute(text(query)))) for query in queries}
