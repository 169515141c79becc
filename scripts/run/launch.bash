# Part of spot-run: gets libspot.so and the settings to every rank, and keeps the library out of the launcher.
# shellcheck disable=SC2154,SC2034 # it shares its variables with spot-run

is_program() {
    [[ $1 != -* ]] && type -P -- "$1" >/dev/null
}

# starts_program INDEX: whether that word after the launcher is the program. Open MPI looks in the working folder
# too, and the value of an option may happen to name a command, as in --map-by node or --partition test.
starts_program() {
    local word=${command[$1]}
    local takes_word='^-+(A|J|p|w|x|C|m|H|account|job-name|partition|qos|nodelist|exclude|constraint|comment|'
    takes_word+='reservation|distribution|output|error|map-by|rank-by|bind-to|hosts?|hostfile|machinefile|launcher|'
    takes_word+='bootstrap|iface|task-prolog|task-epilog|prolog|epilog)$'
    [[ ! ${command[$1 - 1]} =~ $takes_word ]] || return
    [[ $1 -lt 2 || ! ${command[$1 - 2]} =~ ^-+(g|pmix|prte)?mca$ ]] || return
    is_program "$word" || [[ $word != -* && -f $word && -x $word ]]
}

# launcher_family COMMAND: prints srun, open-mpi or hydra, or nothing for any other command.
launcher_family() {
    case ${1##*/} in
    srun) echo srun ;;
    mpirun | mpirun.* | mpiexec | mpiexec.* | orterun | prterun)
        case $("$1" --version 2>&1 </dev/null) in
        *"Open MPI"* | *OpenRTE* | *PRRTE*) echo open-mpi ;;
        *HYDRA* | *"Intel(R) MPI"*) echo hydra ;;
        esac
        ;;
    esac
}

# Sets family, launcher_at (its index in the command), and program.
inspect_command() {
    local i
    if ! is_program "${command[0]}"; then
        [ ! -e "${command[0]}" ] || [[ ${command[0]} != */* ]] || fail 126 "${command[0]}: cannot be executed"
        fail 127 "${command[0]}: command not found"
    fi
    for ((i = 0; i < ${#command[@]}; i++)); do
        is_program "${command[i]}" || continue
        program=${command[i]} launcher_at=$i family=$(launcher_family "$program")
        [[ ${program##*/} =~ ^(env|time|timeout|nice|nohup|stdbuf)$ ]] || break
    done
    [ -n "$family" ] || return 0
    for ((i++; i < ${#command[@]}; i++)); do
        starts_program $i && program=${command[i]} && break
    done
}

# Sets `inserted`: the launcher's options that hand the variables in `passed`, and the preload, to the ranks.
options_for_family() {
    local name
    inserted=()
    case $family in
    open-mpi)
        # Open MPI refuses -x beside this list.
        if [ -n "${OMPI_MCA_mca_base_env_list-}" ]; then
            OMPI_MCA_mca_base_env_list+="$(printf ';%s' "${passed[@]}");LD_PRELOAD=$preload"
            return
        fi
        for name in "${passed[@]}" "LD_PRELOAD=$preload"; do
            inserted+=(-x "$name")
        done
        ;;
    hydra)
        for name in "${passed[@]}"; do
            inserted+=(-genv "$name" "${!name}")
        done
        inserted+=(-genv LD_PRELOAD "$preload")
        ;;
    srun) inserted=("$(srun_export "${SLURM_EXPORT_ENV:-ALL}")") ;;
    esac
}

# with_spot PRELOAD: spot comes first, to see the calls of a preloaded allocator; only ASan insists on that place.
with_spot() {
    local others=${1// /:}
    case $others in
    *libspot.so*) printf '%s\n' "$others" ;;
    *libasan* | *libclang_rt.asan*) printf '%s\n' "$others:$library" ;;
    *) printf '%s\n' "$library${others:+:$others}" ;;
    esac
}

# srun_export LIST: that list of srun's --export with spot added.
srun_export() {
    local items item list='' chosen=$preload IFS=,
    read -rd '' -a items < <(printf %s "$1")
    for item in ${items[@]+"${items[@]}"}; do
        case $item in
        LD_PRELOAD=*) chosen=$(with_spot "${item#*=}") ;;
        LD_PRELOAD | [Nn][Oo][Nn][Ee]) ;;
        *) list+=$item, ;;
        esac
    done
    printf '%s\n' "--export=${list}LD_PRELOAD=$chosen,${passed[*]}"
}

# rewrite_option WORD...: adds the launcher's next option to `rewritten`, and sets `used` to the words that it took.
# The user's own setting of LD_PRELOAD comes after spot's, and would replace it.
rewrite_option() {
    used=2
    case "$family $1 ${2-}" in
    "open-mpi -x LD_PRELOAD") rewritten+=(-x "LD_PRELOAD=$preload") ;;
    "open-mpi -x LD_PRELOAD="*) rewritten+=(-x "LD_PRELOAD=$(with_spot "${2#*=}")") ;;
    "hydra -genv LD_PRELOAD" | "hydra -env LD_PRELOAD") rewritten+=(-env "$2" "$(with_spot "${3-}")") used=3 ;;
    "hydra -genv LD_PRELOAD="* | "hydra -env LD_PRELOAD="*) rewritten+=(-env LD_PRELOAD "$(with_spot "${2#*=}")") ;;
    "srun --export "*) rewritten+=("$(srun_export "${2-}")") ;;
    "srun --export="*) rewritten+=("$(srun_export "${1#*=}")") used=1 ;;
    *) rewritten+=("$1") used=1 ;;
    esac
}

# Sets `rewritten`. Nothing from the first word that names a program is touched, up to a colon between programs.
rewrite_command() {
    local i=$((launcher_at + 1)) among_options=1 used
    rewritten=("${command[@]:0:i}" ${inserted[@]+"${inserted[@]}"})
    for (( ; i < ${#command[@]}; i += used)); do
        ! starts_program $i || among_options=
        if [ -n "$among_options" ] && [ "${command[i]}" != : ]; then
            rewrite_option "${command[@]:i:3}"
            continue
        fi
        rewritten+=("${command[i]}") used=1
        if [ "${command[i]}" = : ]; then
            among_options=1
            [ "$family" != open-mpi ] || rewritten+=(${inserted[@]+"${inserted[@]}"})
        fi
    done
}

# Sets `library` and `passed`. LD_PRELOAD cannot hold a space, nor srun's list a comma.
choose_library() {
    library=$lib/libspot.so
    mapfile -t passed < <(compgen -e SPOT_)
    if [[ $library == *[\ ,]* ]]; then
        library=libspot.so
        export LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        passed+=(LD_LIBRARY_PATH)
    fi
}

# In `env LD_PRELOAD=other ./app` the user's setting would replace spot's.
keep_through_env() {
    local i after_env=
    for ((i = 0; i < ${#command[@]}; i++)); do
        case $after_env${command[i]} in
        env | */env) after_env='env ' ;;
        "env LD_PRELOAD="*)
            [[ -n $family && $i -lt $launcher_at ]] && LD_PRELOAD=${command[i]#*=} ||
                command[i]=LD_PRELOAD=$(with_spot "${command[i]#*=}")
            ;;
        "env "*=*) ;;
        *) after_env= ;;
        esac
    done
}

# One task of a launch cannot gather the others' files.
warn_if_launched() {
    local tasks=${OMPI_COMM_WORLD_SIZE:-${PMI_SIZE:-${SLURM_STEP_NUM_TASKS:-1}}}
    [[ -z $family && $tasks != 1 ]] || return 0
    wants_roofs=
    [ "${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${SLURM_PROCID-}}}" != 0 ] ||
        say "each of $tasks tasks gets a report of its own; for one report, put spot-run before the launcher"
}

# srun answers SIGTERM by killing its tasks outright, which may cost all that they did since their last checkpoint.
# The first one is therefore sent to the tasks themselves. Fails if it has not been.
terminate_step() {
    local step
    [[ $family == srun && -n ${SLURM_JOB_ID-} && -z $step_was_signalled ]] || return
    step_was_signalled=1
    step=$(timeout 5 scontrol --oneliner show step "$SLURM_JOB_ID" 2>/dev/null |
        sed -En "s/^StepId=([^ ]+) .* SrunHost:Pid=[^ :]+:$child( .*)?$/\1/p")
    [ -n "$step" ] && timeout 5 scancel --quiet --signal=TERM "$step" 2>/dev/null
}

# Replaces the shell with the command.
launch() {
    choose_library
    keep_through_env
    preload=$(with_spot "${LD_PRELOAD-}")
    [ -n "$family" ] || LD_PRELOAD=$preload exec -- "${command[@]}"
    options_for_family
    rewrite_command
    # srun lets a variable that is already set win over its --export.
    [ "$family" != srun ] || unset LD_PRELOAD
    exec -- "${rewritten[@]}"
}
