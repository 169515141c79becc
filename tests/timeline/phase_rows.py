"""Picks the rows of a timeline by what the program phases printed. Usage: phase_rows.py WHERE PHASE <CSV

The program's output is in the file `truth`, and the start of the run in `origin`. WHERE is
    inside    the intervals of the phase, less one at each end
    outside   those that are more than one interval away from it
    span      no rows: prints the phase's start and end, from the start of the run
"""
import csv
import sys

where, phase = sys.argv[1:]
with open("origin", encoding="utf-8") as origin:
    origin_ns = int(origin.read())
with open("truth", encoding="utf-8") as truth:
    spans = [[(int(ns) - origin_ns) / 1e9 for ns in words[2:4]] for words in map(str.split, truth)
             if words[1] == phase]
if where == "span":
    print(*spans[0])
    sys.exit()

reader = csv.DictReader(sys.stdin)
rows = [(float(row["start_s"]), float(row["end_s"]), row) for row in reader]
width = max(end - start for start, end, _ in rows)
writer = csv.DictWriter(sys.stdout, reader.fieldnames or [], lineterminator="\n")
writer.writeheader()
for start, end, row in rows:
    is_inside = all(first + width <= start and end <= last - width for first, last in spans)
    is_outside = all(end <= first - width or start >= last + width for first, last in spans)
    if is_inside if where == "inside" else is_outside:
        writer.writerow(row)
