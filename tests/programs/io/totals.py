"""Prints the bytes and calls of each file under a folder, from strace's logs or the view io on stdin.

Usage: totals.py FOLDER [LOG...]
"""
import collections
import csv
import re
import sys

CALL = re.compile(r"(\w+)\((.*)\) += (-?\d+)")
DESCRIPTOR = re.compile(r"\d+<([^>]*?)(?: \(deleted\))?>")


def from_logs(logs):
    totals = collections.defaultdict(lambda: [0, 0, 0, 0])
    for log in logs:
        for line in open(log, errors="replace"):
            match = CALL.match(line)
            if not match or not DESCRIPTOR.search(line):
                continue
            name, paths, moved = match[1], DESCRIPTOR.findall(match[2]), max(int(match[3]), 0)
            if name == "sendfile":
                source, target = paths[1], paths[0]
            elif name in ("splice", "copy_file_range"):
                source, target = paths[:2]
            else:
                source, target = (paths[0], "") if "read" in name else ("", paths[0])
            for column, path in enumerate((source, target)):
                totals[path][column] += moved
                totals[path][column + 2] += 1
    return totals


def from_view():
    columns = ("read_bytes", "written_bytes", "reads", "writes")
    return {row["path"]: [int(float(row[column])) for column in columns] for row in csv.DictReader(sys.stdin)}


folder = sys.argv[1] + "/"
for path, figures in sorted((from_logs(sys.argv[2:]) if sys.argv[2:] else from_view()).items()):
    if path.startswith(folder) and any(figures):
        print(re.sub(r"random-.*", "random", path[len(folder):]), *figures)
