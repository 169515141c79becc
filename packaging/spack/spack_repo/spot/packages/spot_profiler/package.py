# Spack's own package "spot" is another program. docs/installing.md says how to use this one.
# mypy: disable-error-code="import, misc"
from typing import Any, List

from spack.package import conflicts, depends_on, variant, version
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage


class SpotProfiler(AutotoolsPackage):
    """Cache, MPI and OpenMP profiling of unmodified batch jobs."""

    has_code = False  # there is no download; spack dev-build takes the source at hand

    version("0.1.0")

    variant("translator", default=True, when="target=x86_64:", description="Cache figures and FLOPs")
    variant("mpi", default=True, description="Merge in parallel; profiling MPI programs needs no MPI here")

    conflicts("platform=darwin")
    conflicts("platform=windows")

    depends_on("c", type="build")
    depends_on("autoconf", type="build")
    depends_on("automake", type="build")
    depends_on("libtool", type="build")  # Spack's autoreconf stage asks for it
    depends_on("m4", type="build")
    depends_on("pkgconfig", type="build")

    depends_on("elfutils")
    depends_on("glib@2.56:")
    depends_on("hdf5@1.10: ~mpi")
    depends_on("hwloc@2:")
    depends_on("jansson")
    depends_on("libcsv")
    depends_on("libdeflate")
    depends_on("libiberty +pic")
    depends_on("libpfm4")
    depends_on("zstd")
    depends_on("papi +shared")
    depends_on("zydis@4", when="+translator")
    depends_on("mpi", when="+mpi")

    def configure_args(self) -> List[str]:
        spec = self.spec
        # spot opens these at run time, and learns their folders from LDFLAGS.
        opened = ["papi"] + (["zydis"] if spec.satisfies("+translator") else [])
        folders = [folder for name in opened for folder in (spec[name].prefix.lib, spec[name].prefix.lib64)]
        return [
            "--enable-translator" if spec.satisfies("+translator") else "--disable-translator",
            "MPICC=" + (spec["mpi"].mpicc if spec.satisfies("+mpi") else "no"),
            "LDFLAGS=" + " ".join("-L" + folder for folder in folders),
        ]

    def setup_run_environment(self, env: Any) -> None:
        env.prepend_path("LD_LIBRARY_PATH", self.prefix.lib)
