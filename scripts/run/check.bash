# Part of spot-run: what this node offers.
# shellcheck disable=SC2154 # spot-run sets bin and lib

show() {
    printf '%-12s%s\n' "$1" "$(printable "$2")"
}

check_mpi() {
    local launcher
    launcher=$(type -P mpirun || type -P mpiexec)
    case $(launcher_family "$launcher") in
    open-mpi) show MPI "Open MPI $("$launcher" --version 2>&1 | grep -oE -m 1 '[0-9]+\.[0-9.]+') ($launcher)" ;;
    hydra) show MPI "MPICH family $("$launcher" --version 2>&1 | grep -oE -m 1 '[0-9]+\.[0-9.]+') ($launcher)" ;;
    *) show MPI "no mpirun of Open MPI or the MPICH family is on the PATH" ;;
    esac
    ! type -P srun >/dev/null || show Slurm "$(type -P srun); srun --mpi=list shows how it can start MPI programs"
}

has_library() {
    local folders folder
    IFS=: read -ra folders <<<"${LD_LIBRARY_PATH-}"
    for folder in ${folders[@]+"${folders[@]}"}; do
        compgen -G "$folder/$1*" >/dev/null && return
    done
    PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -F "$1" >/dev/null
}

check_openmp() {
    local found=
    ! has_library libgomp.so || found+=", GCC's libgomp"
    ! has_library libomp.so || found+=", LLVM's libomp"
    ! has_library libiomp5.so || found+=", Intel's libiomp5"
    found=${found:-, no runtime is on the library path}
    show OpenMP "${found#, }"
}

check_collector() {
    local topic text roofs
    while IFS=$'\t' read -r topic text; do
        [ "$topic" = machine ] || show "${topic^}" "$text"
    done < <("$lib/spot/spot-write" --check)
    roofs=$(roofs_file)
    [ -s "$roofs" ] || roofs="not measured yet; the first spot-run on a quiet node does it"
    show Roofs "$roofs"
}

# Profiles a program that does nothing, and reads the result back.
check_trial() {
    local scratch complaint worked=
    scratch=$(mktemp -d) || return
    complaint=$(choose_library && env -i LD_LIBRARY_PATH="${LD_LIBRARY_PATH-}" SPOT_DIR="$scratch" LD_PRELOAD="$library" \
        "$(type -P true)" 2>&1 && "$bin/spot-report" "$scratch" 2>&1 >/dev/null) && worked=1
    rm -r "$scratch"
    [ -n "$worked" ] && show Trial "a test program was profiled" && return
    show Trial "failed: ${complaint%%$'\n'*}"
    return 1
}

check_node() {
    show Node "$(uname -n)"
    show Library "$lib/libspot.so"
    check_mpi
    check_openmp
    check_collector
    check_trial
}
