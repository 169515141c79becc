"""Writes a run with given contents to FILE. Usage: made_up.py FILE <PYTHON

The script on standard input calls the functions below. Tables, columns and enums such as `call_class.file`
come from docs/file-format.md. A cell that is not given is 0, and NAME_s gives NAME_ns in seconds.
"""
import collections
import pathlib
import re
import sys
import types

PROGRAMS = pathlib.Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROGRAMS / "merge"))
import profiles  # noqa: E402

FORMAT = (PROGRAMS.parents[1] / "docs/file-format.md").read_text("utf-8")
ENUMS = {name: types.SimpleNamespace(**{word: int(at) for at, word in map(str.split, words.split(","))})
         for name, words in re.findall(r"^\| (\w+) \| (\d+ .*) \|$", FORMAT.split("\n## Enums")[1], re.M)}
tables: dict = collections.defaultdict(list)


def empty_row(table):
    text = FORMAT.split(f"\n### {table}\n")[1].split("\n#")[0]
    keys = re.search(r"Its first keys? \w+ ([^.]*)", text)
    row: dict = dict.fromkeys(re.findall(r"`(\w+)`", keys[1] if keys else ""), 0)
    for column, length in re.findall(r"^\| ([a-z_]+) \| \w+ \| \w+(?:\[(\d+)\])? \|", text, re.M):
        row[column] = [0] * int(length) if length else 0
    return row


def add(table, **cells):
    """Adds a row. An array is given as {index: value}."""
    row = empty_row(table)
    for name, value in cells.items():
        scale = 1e9 if name.endswith("_s") else 1
        column = re.sub("_s$", "_ns", name)
        if isinstance(row[column], list):
            row[column] = [round(value.get(index, 0) * scale) for index in range(len(row[column]))]
        else:
            row[column] = value if isinstance(value, str) else round(value * scale)
    tables[table].append(row)


def code(offset):
    """An address that reports call app+0xOFFSET."""
    if not tables["modules"]:
        add("modules", module=profiles.MODULE, path="app", is_main=1)
    return profiles.MODULE << 32 | offset


def add_rank(rank, size, seconds, **cells):
    """A rank that was timed to its end."""
    usual = dict(host="node", label="app", command="./app", uses_mpi=size > 1, mode=ENUMS["mode"].time,
                 ending=ENUMS["ending"].exit, start_ns=1, written_ns=2, elapsed_s=seconds, recorded_s=seconds)
    add("ranks", rank=rank, size=size, **{**usual, **cells})


def add_thread(rank, thread, cpu_s=None, **seconds):
    """The main thread or a worker of OpenMP, with its seconds by activity."""
    roles = ENUMS["thread_role"]
    add("threads", rank=rank, thread=thread, role=roles.openmp if thread else roles.main, lives=1,
        cpu_s=seconds["work"] if cpu_s is None else cpu_s,
        activity_s={getattr(ENUMS["activity"], name): value for name, value in seconds.items()})


def add_region(rank, region, seconds, work_s, parent=0, mpi_s=0):
    """One call of a region. `work_s` is {thread: seconds}; the first thread opens it, and calls MPI."""
    for thread, own_s in work_s.items():
        place = dict(rank=rank, thread=thread, region=region)
        opens = thread == min(work_s)
        opened = dict(threads=len(work_s), calls=1, time_s=seconds, team_s=seconds * len(work_s), mpi_s=mpi_s)
        add("openmp_regions", **place, parent=parent, entries=1, inside_s=own_s, work_s=own_s,
            **(opened if opens else {}))
        add("openmp_constructs", **place, code=region, kind=ENUMS["construct_kind"].region_end, calls=1,
            led=opens, work_s=own_s, mpi_s=opens * mpi_s,
            longest_s=opens * max(work_s.values()) * len(work_s))


exec(sys.stdin.read(), {**ENUMS, **globals()})
profiles.write(sys.argv[1], pathlib.Path(sys.argv[1]).stem, "0", tables)
