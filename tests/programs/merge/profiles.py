"""Writes and reads profiles with h5py alone, as docs/file-format.md describes them.

Usage: profiles.py rank FILE [NAME=NUMBER...]  a rank file; see write_rank
       profiles.py cover FILE BINARY           one with a sample at every instruction of a binary
       profiles.py show FILE EXPRESSION...     prints each; a table is a list of rows, and `runs` of runs
       profiles.py contains FILE OTHER         fails unless FILE has every row and column of OTHER
       profiles.py without FILE TABLE.COLUMN... removes those columns
       profiles.py loops FILE SOURCE           compares the loops with those marked "loop DEPTH" in the source
"""
import os
import re
import subprocess
import sys
import types

import h5py
import numpy

MODULE = 7
EXIT = 5


def text_id(text):
    """As profile/tables/ids.h defines it."""
    mask = 2**64 - 1
    value = 0
    for byte in text.encode():
        value = ((value ^ value >> 31) * 0x9e3779b97f4a7c15 + byte + 1) & mask
        for _ in range(2):
            value = (value ^ value >> 32) * 0xd6e8feb86659fd93 & mask
        value ^= value >> 32
    return value


def write(path, run, launch, tables):
    texts = {}

    def cell(value):
        if isinstance(value, str):
            texts[text_id(value)] = value
            return text_id(value)
        return value

    with h5py.File(path, "w") as file:
        file.attrs.update(spot_format=1, runs=1)
        group = file.create_group("run_0")
        group.attrs.update(id=numpy.bytes_(run), launch=numpy.bytes_(launch), folded=0, named=0)
        for name, rows in tables.items():
            kind = [(column, "<u8", numpy.shape(value)) for column, value in rows[0].items()]
            group[name] = numpy.array([tuple(map(cell, row.values())) for row in rows], kind)
        group["text_ids"] = numpy.array(list(texts), "<u8")
        group["text_bytes"] = numpy.frombuffer("".join(text + "\0" for text in texts.values()).encode(), "u1")


def rank_row(rank=0, size=1, written=1, ending=EXIT, start=1):
    return dict(rank=rank, size=size, host="node", start_ns=start, written_ns=written, ending=ending)


def write_rank(path, run=1, launch=0, time=1000, **facts):
    rank = rank_row(**facts)
    write(path, str(run), str(launch), dict(
        ranks=[rank], samples=[dict(rank=rank["rank"], code=MODULE << 32 | 16, time_ns=time)],
        variables=[dict(name="SLURM_JOB_ID", value="812")]))


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def cover(path, binary):
    listing = output("objdump", "-d", "-j", ".text", "--no-show-raw-insn", binary)
    code = [int(at, 16) for at in re.findall(r"^ +([0-9a-f]+):\t(?!.*(?:nop|xchg +%ax))", listing, re.M)]
    data = [int(found, 16) for found in re.findall(r"^([0-9a-f]+) [BbDd] ", output("nm", binary), re.M)]
    build_id = "".join(re.findall(r"Build ID: (\w+)", output("readelf", "-n", binary)))
    status = os.stat(binary)
    tables = dict(
        ranks=[rank_row()],
        modules=[dict(module=MODULE, path=os.path.abspath(binary), build_id=build_id,
                      file_bytes=status.st_size, modified_ns=status.st_mtime_ns)],
        samples=[dict(code=MODULE << 32 | address, time_ns=1) for address in code])
    if data:
        tables["objects"] = [dict(object=address, address=MODULE << 32 | address) for address in data]
    write(path, "1", "0", tables)


def read_run(group):
    texts = {0: ""}
    if "text_ids" in group:
        words = group["text_bytes"][:].tobytes().decode().split("\0")
        texts.update(zip(group["text_ids"][:].tolist(), words))
    run = dict(group.attrs, loops=[], notes=[], source_lines=[], texts=list(texts.values()))
    for name, table in group.items():
        if table.dtype.names:
            textual = re.findall(r"^(\w+) \(\w+, text\)", table.attrs["columns"].decode(), re.M)
            run[name] = [
                types.SimpleNamespace(**{column: texts[value] if column in textual else value
                                         for column, value in zip(table.dtype.names, row)})
                for row in table[:].tolist()]
    return run


def read(path):
    with h5py.File(path) as file:
        runs = [read_run(file[f"run_{number}"]) for number in range(file.attrs["runs"])]
    return dict(runs[-1], runs=[types.SimpleNamespace(**run) for run in runs])


def compare_loops(path, source):
    with open(source) as text:
        marked = [(number, int(found[1])) for number, line in enumerate(text, 1)
                  for found in re.finditer(r"\bloop (\d)", line)]
    found = sorted((loop.line, loop.depth) for loop in read(path)["loops"])
    if found != marked:
        sys.exit(f"(line, depth) missed: {sorted(set(marked) - set(found))}, "
                 f"not in the source: {[each for each in found if found.count(each) > marked.count(each)]}")


def contains(path, other):
    ours, theirs = read(path), read(other)
    tables = [name for name in set(theirs) - {"runs", "texts"} if isinstance(theirs[name], list)]
    assert len(tables) > 15, tables
    for name in tables:
        for columns in [list(vars(row)) for row in theirs[name][:1]]:
            def cells(rows):
                return {str([numpy.asarray(getattr(row, each)).tolist() for each in columns]) for row in rows}
            lost = cells(theirs[name]) - cells(ours[name])
            assert not lost, (name, lost.pop())


def remove_columns(path, *names):
    with h5py.File(path, "r+") as file:
        for table, column in (name.split(".") for name in names):
            rows = file["run_0"][table][:]
            del file["run_0"][table]
            kept = [each for each in rows.dtype.names if each != column]
            file["run_0"][table] = rows[kept].astype([(each, rows.dtype[each]) for each in kept])


def main(command, path, *arguments):
    if command == "rank":
        write_rank(path, **{name: int(value) for name, value in (each.split("=") for each in arguments)})
    elif command == "cover":
        cover(path, *arguments)
    elif command == "contains":
        contains(path, *arguments)
    elif command == "without":
        remove_columns(path, *arguments)
    elif command == "loops":
        compare_loops(path, *arguments)
    else:
        tables = read(path)
        for expression in arguments:
            print(eval(expression, tables))


if __name__ == "__main__":
    main(*sys.argv[1:])
