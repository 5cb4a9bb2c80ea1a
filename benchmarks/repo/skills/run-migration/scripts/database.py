"""The project's database."""

import sqlite3


def connect():
    return sqlite3.connect("data/app.db")


def row_counts(database):
    tables = database.execute("select name from sqlite_master where type = 'table'").fetchall()
    return {name: database.execute(f"select count(*) from {name}").fetchone()[0] for (name,) in tables}
