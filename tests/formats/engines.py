"""Run exported code for real. Each engine gives, for a tree and rows, predictions and perhaps probabilities."""

import json
import os
import re
import shutil
import socket
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb

import puretree as pt
from tests.support import lacking, program, run


def python(tree, rows, _folder):
    module = {}
    source = pt.to_python(tree)
    assert not re.search(r"^\s*(import|from) ", source, re.MULTILINE)
    exec(source, module)
    shares = [list(module["predict_proba"](row).values()) for row in rows] if tree.classes else None
    return [module["predict"](row) for row in rows], shares


def javascript(tree, rows, folder):
    (folder / "tree.mjs").write_text(pt.to_javascript(tree), encoding="ascii")
    pairs = json.dumps([list(row.items()) for row in rows])
    (folder / "main.mjs").write_text(
        f"""import * as tree from "./tree.mjs";
const rows = {pairs}.map(Object.fromEntries);
const shares = tree.predictProba && rows.map((row) => [...tree.predictProba(row).values()]);
console.log(JSON.stringify([rows.map(tree.predict), shares]));"""
    )
    return json.loads(run(program("node"), folder / "main.mjs"), parse_int=float)


def c(tree, rows, folder):
    def literal(feature, cell):
        if feature.holds == "text":
            return "NULL" if cell is None else '"' + "".join(f"\\{byte:03o}" for byte in cell.encode()) + '"'
        return "NAN" if cell is None or cell != cell else float(cell).hex().replace("inf", "INFINITY")

    records = ",\n".join("{" + (", ".join(literal(f, row[f.name]) for f in tree.features) or "0") + "}" for row in rows)
    is_text = tree.outcome.holds == "text"
    label = (
        'for (const char *p = tree_predict(row); *p; p++) printf("%02x", *p & 255);'
        if is_text
        else 'printf("%a", (double)tree_predict(row));'
    )
    shares = "double out[TREE_N_CLASSES]; tree_predict_proba(row, out);"
    shares += 'for (int k = 0; k < TREE_N_CLASSES; k++) printf(" %a", out[k]);'
    (folder / "tree.h").write_text(pt.to_c(tree), encoding="ascii")
    (folder / "main.c").write_text(
        f"""#include <stdio.h>
#include "tree.h"
static const tree_row rows[] = {{{records}}};
int main(void) {{
    for (const tree_row *row = rows; row < rows + {len(rows)}; row++) {{
        {label}
        {shares * bool(tree.classes)}
        puts("");
    }}
    return 0;
}}
"""
    )
    flags = ["-std=c99", "-O1", "-Wall", "-Wextra", "-pedantic", "-Werror"]
    run(program("gcc"), *flags, folder / "main.c", "-o", folder / "main")
    lines = [line.split(" ") for line in run(folder / "main").splitlines()]
    labels = [bytes.fromhex(line[0]).decode() if is_text else float.fromhex(line[0]) for line in lines]
    return labels, [list(map(float.fromhex, line[1:])) for line in lines] if tree.classes else None


def table_definition(tree):
    types = {"text": "text", "booleans": "boolean"}
    columns = ['"{}" {}'.format(f.name.replace('"', '""'), types.get(f.holds, "float8")) for f in tree.features]
    return f"CREATE TEMP TABLE t ({', '.join(['row_number_ integer', *columns])})"


def embedded(connect, dialect):
    def engine(tree, rows, _folder):
        query = f"SELECT {pt.to_sql(tree, dialect)} FROM t ORDER BY row_number_"
        with closing(connect(":memory:")) as database:
            database.execute(table_definition(tree))
            records = [(number, *(row[f.name] for f in tree.features)) for number, row in enumerate(rows)]
            database.executemany(f"INSERT INTO t VALUES ({', '.join('?' * len(records[0]))})", records)
            return [label for (label,) in database.execute(query).fetchall()], None

    return engine


sqlite, duck = embedded(sqlite3.connect, "sqlite"), embedded(duckdb.connect, "duckdb")


@contextmanager
def postgresql():
    """Start a server on loopback, and give an engine that uses it."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [
        shutil.which("initdb") or lacking("PostgreSQL")
    ]
    tools = Path(found[-1]).resolve().parent
    with tempfile.TemporaryDirectory() as home, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        owner = {"cwd": home}
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # The server refuses to run as root.
            shutil.chown(home, "nobody")
            owner["user"] = "nobody"
        run(
            tools / "initdb",
            "-D",
            "data",
            "-U",
            "tester",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
            **owner,
        )
        settings = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c jit=off"
        run(tools / "pg_ctl", "-D", "data", "-l", "log", "-o", settings, "-w", "start", **owner)

        def engine(tree, rows, _folder):
            def literal(cell):
                return "NULL" if cell is None else "'{}'".format(str(cell).replace("'", "''"))

            records = ", ".join(
                "(" + ", ".join([str(n), *(literal(row[f.name]) for f in tree.features)]) + ")"
                for n, row in enumerate(rows)
            )
            scored = f"SELECT row_number_, {pt.to_sql(tree, 'postgresql')} AS label FROM t"
            query = f"SELECT json_agg(label ORDER BY row_number_) FROM ({scored}) scored"
            script = f"SET client_encoding = 'UTF8'; {table_definition(tree)}; INSERT INTO t VALUES {records}; {query};"
            address = "-h", "127.0.0.1", "-p", port, "-U", "tester", "-d", "postgres"
            return json.loads(run(tools / "psql", *address, "-XAqt", "-v", "ON_ERROR_STOP=1", input=script)), None

        try:
            yield engine
        finally:
            run(tools / "pg_ctl", "-D", "data", "-m", "immediate", "stop", **owner)
