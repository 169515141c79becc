"""Answers a question about the rows of the CSV on standard input that match every COLUMN=REGEX.

Usage: table.py cell|blank COLUMN [COLUMN=REGEX...], or table.py rows|no_rows [COLUMN=REGEX...]
checks.bash says what each means. A failure has its reason on standard error.
"""
import csv
import os
import re
import sys

question, *words = sys.argv[1:]
column = words.pop(0) if question in ("cell", "blank") else None
filters = [word.split("=", 1) for word in words]

csv.field_size_limit(1 << 24)
table = csv.DictReader(sys.stdin)
if not table.fieldnames:
    sys.exit("the input has no header")
for name in [column] * (column is not None) + [name for name, _ in filters]:
    if name not in table.fieldnames:
        sys.exit(f"no column {name} among {table.fieldnames}")
every_row = list(table)
if any(None in row or None in row.values() for row in every_row):
    sys.exit("a row does not fit the header")
rows = [row for row in every_row if all(re.search(pattern, row[name]) for name, pattern in filters)]

if column and not rows:
    sys.exit(f"none of {len(every_row)} rows matches")
if question == "no_rows" and rows or question == "blank" and any(row[column] for row in rows):
    sys.exit(f"found {rows}")
try:
    if question == "rows":
        print(len(rows), flush=True)
    if question == "cell":
        print(*(row[column] for row in rows), sep="\n", flush=True)
except BrokenPipeError:
    os._exit(0)  # head or grep -q has seen enough
