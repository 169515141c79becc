"""Answers a question about the rows of the CSV on standard input that match every COLUMN=REGEX.

Usage: table.py cell|blank|list COLUMN [COLUMN=REGEX...], or table.py rows|no_rows [COLUMN=REGEX...]
checks.bash says what they mean; list is cell for benchmarks, to which no row is a result.
A failure has its reason on standard error.

The tests start this thousands of times. Loading `re`, as `csv` does too, would double the time.
"""
import _csv
import sys


def matches(pattern, text):
    if set(pattern.lstrip("^").rstrip("$") + text).isdisjoint("^$") and set(pattern).isdisjoint("\\.*+?{[|("):
        return pattern in f"^{text}$"
    import re
    return re.search(pattern, text)


question, *words = sys.argv[1:]
named = [words.pop(0)] if question in ("cell", "blank", "list") else []
filters = [word.split("=", 1) for word in words]

_csv.field_size_limit(1 << 24)
header, *lines = [line for line in _csv.reader(sys.stdin) if line] or sys.exit("the input has no header")
for name in named + [name for name, _ in filters]:
    if name not in header:
        sys.exit(f"no column {name} among {header}")
if any(len(line) != len(header) for line in lines):
    sys.exit("a row does not fit the header")
rows = [row for row in (dict(zip(header, line)) for line in lines)
        if all(matches(pattern, row[name]) for name, pattern in filters)]
cells = [row[name] for row in rows for name in named]

if question in ("cell", "blank") and not rows:
    sys.exit(f"none of {len(lines)} rows matches")
if question == "no_rows" and rows or question == "blank" and any(cells):
    sys.exit(f"found {rows}")
answer = {"rows": [len(rows)], "cell": cells, "list": cells}.get(question, [])
try:
    with open(sys.stdout.fileno(), "w", closefd=False) as output:
        output.writelines(f"{each}\n" for each in answer)
except BrokenPipeError:
    pass  # head or grep -q has seen enough
