"""set_history.py PROFILE MIB...: gives the rank, and what grew in it, these sizes at readings 0.1 s apart."""
import sys

import h5py

sizes = [int(mib) << 20 for mib in sys.argv[2:]]
with h5py.File(sys.argv[1], "r+") as file:
    ranks, histories = file["run_0/memory_ranks"], file["run_0/memory_histories"]
    rank, holders = ranks[:], histories[:]
    rank["readings"], rank["spacing_ns"] = len(sizes), 100000000
    rank["resident_bytes"][:, : len(sizes)] = sizes
    grew = holders["asked_bytes"].any(axis=1)
    for column in "asked_bytes", "resident_bytes":
        holders[column][grew, : len(sizes)] = sizes
    ranks[:], histories[:] = rank, holders
