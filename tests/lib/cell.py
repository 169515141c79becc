"""Prints one column of the CSV on standard input, for the rows that match every COLUMN=REGEX."""
import csv
import re
import sys

column = sys.argv[1]
filters = [argument.split("=", 1) for argument in sys.argv[2:]]
csv.field_size_limit(1 << 24)
for row in csv.DictReader(sys.stdin):
    if all(re.search(pattern, row[name]) for name, pattern in filters):
        print(row[column])
