"""The checks of views.bats, in the folder with its profiles. Usage: views_test.py FUNCTION"""
import csv
import io
import json
import math
import pathlib
import re
import subprocess
import sys
import tempfile

MEMORY = "accesses fetches fetch_ratio miss_ratio fetch_utilization writebacks writeback_utilization"
TIMES = "self_s total_s calls wait_s preempted_s voluntary_switches involuntary_switches energy_j"
COLUMNS = {
    "summary": "metric value unit basis",
    "runs": "run label command ranks threads nodes mode elapsed_s complete",
    "loops": f"loop parent function inlined file line time_s min_rank_s max_rank_s {MEMORY} flops basis",
    "groups": f"loop group object caller stride_bytes {MEMORY}",
    "curves": "cache_bytes fetches fetches_low fetches_high fetch_ratio miss_ratio fetch_utilization "
              "corrected_fetch_ratio writeback_ratio writeback_utilization communication_ratio "
              "communication_utilization",
    "issues": "issue kind class severity loop function file line object fetches saved_fetches "
              "evidence advice",
    "objects": "object file line bytes fetches fetch_utilization",
    "memory": "object file line at_peak_bytes peak_bytes allocations page_faults",
    "source": "file line time_s fetches issues text",
    "functions": f"function module {TIMES}",
    "modules": "module self_s top_caller",
    "regions": "region parent calls time_s self_s mpi_s io_s min_rank_s max_rank_s",
    "timeline": "start_s end_s compute_s mpi_s openmp_wait_s io_s kernel_s flops resident_bytes mean_w "
                "top_function",
    "io": "path read_bytes written_bytes reads writes metadata_calls time_s ranks",
    "callgraph": "caller callee time_s calls",
    "paths": f"path {TIMES}",
    "threads": "node rank thread cpus useful_s mpi_s openmp_wait_s peak_memory_bytes",
    "counters": "event function value basis",
    "mpi": "call function file line comm_size calls bytes_sent time_s min_rank_s max_rank_s",
    "traffic": "from to messages bytes",
    "openmp": "region function file line calls threads time_s imbalance_s barriers barrier_s lock_s tasks",
    "roofline": "platform level precision loop function file line flops bytes intensity gflops roof_gflops "
                "bound advice",
    "scaling": "label nodes ranks threads cores elapsed_s speedup efficiency serial_fraction "
               "parallel_efficiency core_hours node_hours energy_j",
    "compare": "function loop metric before after change",
    "energy": "run node domain energy_j mean_w basis",
}
METRICS = ("elapsed_s ranks threads flops accesses fetches parallel_efficiency mpi_load_balance "
           "mpi_communication_efficiency openmp_efficiency energy_j")
# For each view that has one, a column that is a sum over ranks and threads.
SUMS = {"loops": "time_s", "groups": "accesses", "objects": "accesses", "functions": "self_s",
        "paths": "self_s", "source": "time_s", "threads": "useful_s", "mpi": "calls", "traffic": "bytes",
        "openmp": "calls", "modules": "self_s", "io": "metadata_calls"}
CSV_ROUNDING = 1e-8  # a cell has nine digits
PARTS_ROUNDING = 1e-3  # each of many rows is rounded to a whole count


def attempt(*options, run="traced", file="spot.h5"):
    return subprocess.run(["spot-report", "--run", run, *map(str, options), file], capture_output=True,
                          encoding="utf-8", check=False)


def report(*options, **inputs):
    done = attempt(*options, **inputs)
    assert done.returncode == 0, done
    return done.stdout


def parse(text, view):
    reader = csv.DictReader(io.StringIO(text), strict=True)
    assert set(COLUMNS[view].split()) <= set(reader.fieldnames), (view, reader.fieldnames)
    assert len(set(reader.fieldnames)) == len(reader.fieldnames), (view, reader.fieldnames)
    return list(reader)


def read_folder(folder):
    assert {path.stem for path in pathlib.Path(folder).iterdir()} == set(COLUMNS)
    return {view: parse(pathlib.Path(folder, view + ".csv").read_text("utf-8"), view) for view in COLUMNS}


def tables(*options, **inputs):
    with tempfile.TemporaryDirectory() as folder:
        report("--csv", folder, *options, **inputs)
        return read_folder(folder)


def table(view, *options):
    return parse(report("--view", view, "--format", "csv", *options), view)


def total(rows, column):
    return sum(float(row[column] or 0) for row in rows)


def metrics(views):
    values = {row["metric"]: row["value"] for row in views["summary"]}
    assert set(METRICS.split()) <= set(values), values
    return values


def assert_close(found, expected, what, share=PARTS_ROUNDING):
    assert expected or share == CSV_ROUNDING, (what, "there is nothing to compare")
    assert math.isclose(found, expected, rel_tol=share), (what, found, expected)


WHOLE = read_folder("whole")


def formats():
    page = report("--format", "html")
    for view, rows in WHOLE.items():
        objects = json.loads(report("--view", view, "--format", "json"))["rows"]
        assert [list(row) for row in objects] == [list(row) for row in rows], view
        for cells, row in zip(objects, rows):
            for column, value in cells.items():
                assert (value is None) == (row[column] == ""), (view, column)
                if isinstance(value, (int, float)):
                    assert_close(float(row[column]), value, (view, column), CSV_ROUNDING)
        text = report("--view", view, "--top", 0)
        assert max(map(len, text.splitlines())) <= 100 and len(text.splitlines()) > 2, text
        assert not re.search(r"\b(nan|inf|\(null\))\b", text), text
        assert f"data-view='{view}'" in page or not rows or view in ("energy", "counters", "scaling"), view
    values = metrics(WHOLE)
    assert (values["ranks"], values["threads"]) == ("2", "2")


def rank_files():
    direct = tables(file="ranks")
    for view, rows in WHOLE.items():
        assert direct[view] == rows, view


def timed_run():
    views = tables(run="timed")
    values = metrics(views)
    assert values["ranks"] == "1" and values["flops"] == values["accesses"] == values["fetches"] == ""
    assert total(views["loops"], "time_s") > 0
    for view in ("loops", "groups", "objects", "curves", "source", "issues"):
        assert not any(row.get(column) for row in views[view] for column in MEMORY.split()), view


def narrowing():
    ranks = [tables("--rank", rank) for rank in (0, 1)]
    threads = [tables("--thread", thread) for thread in {row["thread"] for row in WHOLE["threads"]}]
    for view, column in SUMS.items():
        # A message belongs to both its ranks.
        expected = total(WHOLE[view], column) * (2 if view == "traffic" else 1)
        assert_close(sum(total(part[view], column) for part in ranks), expected, view)
    for view in ("loops", "groups", "objects", "functions", "modules", "paths", "source", "threads"):
        column = SUMS[view]
        assert_close(sum(total(part[view], column) for part in threads), total(WHOLE[view], column), view)
    assert "--thread does not narrow" in attempt("--view", "traffic", "--thread", 0).stderr
    # Rank 0 has three times the rows of rank 1. Their edges do not go by rows.
    assert_close(float(metrics(ranks[0])["flops"]), 3 * float(metrics(ranks[1])["flops"]), "flops", 0.02)


def splitting():
    accepted = set()
    for view in COLUMNS:
        for part in ("rank", "thread", "loop", "path"):
            done = attempt("--view", view, "--by", part, "--format", "csv")
            if done.returncode:
                assert done.returncode == 2 and len(done.stderr.splitlines()) == 1, done
                continue
            accepted.add((view, part))
            rows = parse(done.stdout, view)
            # The parts of a parallel region are its constructs, which are not called as often as it is.
            if view == "openmp":
                continue
            assert all(part in row for row in rows), (view, part)
            if view in SUMS:
                assert_close(total(rows, SUMS[view]), total(WHOLE[view], SUMS[view]), (view, part))
    assert {("loops", "rank"), ("loops", "thread"), ("functions", "thread"), ("mpi", "rank")} <= accepted


def ordering():
    columns = {**SUMS, "summary": "value", "runs": "elapsed_s", "curves": "cache_bytes", "issues": "severity",
               "callgraph": "time_s", "counters": "value", "roofline": "bytes", "scaling": "elapsed_s",
               "compare": "after", "energy": "energy_j"}
    for view, column in columns.items():
        rises = view in ("summary", "curves", "runs")
        rows = table(view, "--sort", column + (":up" if rises else ""), "--top", 3)
        values = sorted((float(row[column]) for row in WHOLE[view] if row[column]), reverse=not rises)
        assert len(rows) == min(3, len(WHOLE[view])), view
        assert [float(row[column]) for row in rows if row[column]] == values[:3], view


def targets():
    def fetches(*options):
        views = tables(*options)
        whole = float(metrics(views)["fetches"])
        for view in ("loops", "groups", "objects"):
            assert_close(total(views[view], "fetches"), whole, (view, options))
        return whole

    curve = {int(row["cache_bytes"]): float(row["fetches"]) for row in WHOLE["curves"]}
    small = fetches("--cache", "32K")
    assert_close(small, curve[32 << 10], "32K")
    assert_close(fetches("--cache", "64 MiB"), curve[64 << 20], "64 MiB")
    assert small > 5 * curve[64 << 20]
    assert_close(fetches("--cache", "64K", "--sharers", 2), small, "--sharers")
    # The stencil streams through its rows, so lines of twice the size halve its fetches.
    # Other code has fewer neighbours in a line, and the figure for another line size is modelled.
    assert_close(fetches("--cache", "32K", "--line", 128), small / 2, "--line", 0.2)
    assert fetches("--cache", "32K", "--ways", 1) >= small
    assert fetches("--level", 1) >= float(metrics(WHOLE)["fetches"])
    pathlib.Path("tiny.csv").write_text("roof,threads,value,unit\ndram,1,10,GB/s\nl1_size,1,8192,bytes\n")
    assert_close(fetches("--platform", "tiny.csv", "--level", 1), curve[8 << 10], "--platform")


def reference():
    text = (pathlib.Path(__file__).parents[2] / "docs/reference.md").read_text("utf-8")
    for view, rows in WHOLE.items():
        section = text.split(f"\n### `{view}`\n")[1].split("\n### ")[0]
        header = pathlib.Path("whole", view + ".csv").read_text("utf-8").splitlines()[0].split(",")
        names = header + [row["metric"] for row in rows if view == "summary" and ":" not in row["metric"]]
        missing = [name for name in names if f"`{name}`" not in section]
        assert not missing, (view, missing, "run scripts/update-reference")


if __name__ == "__main__":
    globals()[sys.argv[1]]()
