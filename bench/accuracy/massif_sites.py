"""Prints a table row that compares the view memory with massif, and each site on standard error.
Usage: massif_sites.py NAME MEMORY_CSV MASSIF_OUT

Each of massif's call paths goes to its innermost frame that is one of spot's sites: the same line, or
without lines the same function."""
import collections
import csv
import functools
import os
import re
import sys
from typing import Counter, Dict, FrozenSet, List, Optional, Tuple

LARGE_SHARE = 0.02
NODE = re.compile(r"( *)n(\d+): (\d+) (?:0x[0-9A-F]+: )?(.*)")


def site_of_row(row: Dict[str, str]) -> str:
    if row["line"]:
        return f"{os.path.basename(row['file'])}:{row['line']}"
    return re.sub(r"^allocation in | of lib\S*$|<.*>", "", row["object"])


@functools.lru_cache(maxsize=None)
def site_of_frame(frame: str, sites: FrozenSet[str]) -> Optional[str]:
    place = frame.rsplit("(", 1)[-1].rstrip(")")
    function = re.sub(r"<.*>", "", frame.split("(")[0].strip())
    named = [site for site in sites if site in (place, function) or function.endswith("::" + site)]
    return max(named, key=len) if named else None


def read_snapshot(text: str, sites: FrozenSet[str]) -> Counter[str]:
    held: Counter[str] = collections.Counter()
    above: List[Optional[str]] = []
    for indent, children, size, frame in NODE.findall(text):
        del above[len(indent):]
        above.append((above[-1] if above else None) or site_of_frame(frame, sites))
        if children == "0":
            held[above[-1] or ""] += int(size)
    return held


def read_massif(path: str, sites: FrozenSet[str]) -> Tuple[Counter[str], Counter[str]]:
    """What each site had at the peak, and the most in any snapshot."""
    at_peak: Counter[str] = collections.Counter()
    most: Counter[str] = collections.Counter()
    with open(path, encoding="utf-8") as file:
        for text in file.read().split("\nsnapshot=")[1:]:
            held = read_snapshot(text, sites)
            most |= held
            at_peak = held if "heap_tree=peak" in text else at_peak
    return at_peak, most


def main(name: str, memory_csv: str, massif_out: str) -> None:
    with open(memory_csv, encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    at_peak: Counter[str] = collections.Counter()
    most: Counter[str] = collections.Counter()
    for row in rows:
        if row["kind"] == "allocation":
            at_peak[site_of_row(row)] += int(float(row["at_peak_bytes"]))
            most[site_of_row(row)] += int(float(row["peak_bytes"]))
    true_at_peak, true_most = read_massif(massif_out, frozenset(at_peak))
    heap = sum(true_at_peak.values())
    errors = []
    for site in sorted(at_peak, key=lambda each: -true_at_peak[each]):
        if max(at_peak[site], true_at_peak[site]) >= LARGE_SHARE * heap:
            pairs = (at_peak[site], true_at_peak[site]), (most[site], true_most[site])
            errors.append([found / max(truth, 1) - 1 for found, truth in pairs])
            print(f"  {site}: at the peak {pairs[0]}, at most {pairs[1]}", file=sys.stderr)
    peak = sum(float(row["resident_bytes"] or 0) for row in rows)
    explained = sum(float(row["share"] or 0) for row in rows if row["kind"] != "rest")
    worst = [100 * max(column, key=abs) for column in zip(*errors)]
    print(f"| {name} | {peak / 2**20:.0f} | {100 * explained:.1f} | {len(errors)} |",
          f"{worst[0]:+.1f} | {worst[1]:+.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
