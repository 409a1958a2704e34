"""The lab's database, for those who look too often to ask the APIs, or do what none offers."""

from typing import Any

import pymysql

import cloud


def rows(query: str, *values: str) -> list[tuple[Any, ...]]:
    socket = str(cloud.LAB_DIR / "run" / "mariadb.sock")
    database = pymysql.connect(unix_socket=socket, user="root", autocommit=True)
    with database, database.cursor() as found:
        found.execute(query, values)
        return list(found)
