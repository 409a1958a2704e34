"""The lab's database, for those who look too often to ask the APIs."""

from typing import Any

import pymysql

import cloud


def rows(query: str, *values: str) -> list[tuple[Any, ...]]:
    socket = str(cloud.LAB_DIR / "run" / "mariadb.sock")
    with pymysql.connect(unix_socket=socket, user="root") as database, database.cursor() as found:
        found.execute(query, values)
        return list(found)
