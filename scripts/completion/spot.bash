# Bash completion for spot's commands. Options, views and formats come from each command's own --help.

# _spot_listed COMMAND HEADING: the first word of each line under a heading of the help.
_spot_listed() {
    "$1" --help 2>/dev/null | awk -v heading="$2:" '!NF { inside = 0 } inside { print $1 } $0 == heading { inside = 1 }'
}

# _spot_values COMMAND OPTION: the values that an option can have, if they are known.
_spot_values() {
    case $2 in
    --view) _spot_listed "$1" Views ;;
    --format)
        echo text csv json html
        if [[ $1 == *spot-report ]]; then echo svg && _spot_listed "$1" Exports; else echo extrap; fi
        ;;
    --explain) spot-report --explain list 2>/dev/null | awk '$1 ~ /^[a-z]+(-[a-z]+)*$/ { print $1 }' ;;
    --csv-dialect) echo comma semicolon ;;
    --by) echo rank thread loop path site ;;
    --mode) echo sample time count full ;;
    --level) echo 1 2 3 ;;
    --line) echo 32 64 128 256 ;;
    esac
}

_spot() {
    local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} choices i
    COMPREPLY=()
    for ((i = 1; i < COMP_CWORD; i++)); do
        [[ ${COMP_WORDS[i]} == -- ]] || continue
        # What follows is the user's own command.
        [[ $1 == *spot-@(run|sweep) ]] && ((i + 1 == COMP_CWORD)) && mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return 0
    done

    # bash splits --view=loops into three words.
    if [[ $word == = ]]; then
        word=
    elif [[ $option == = ]]; then
        option=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if [[ $word == -* ]]; then
        choices=$("$1" --help 2>/dev/null | grep -E '^ +-' | grep -oE -- '--[a-z][a-z-]*' | sort -u)
    else
        choices=$(_spot_values "$1" "$option")
    fi
    if [[ $choices ]]; then
        mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    elif [[ $1 == *spot-@(merge|report) && $option != -* ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -X '!*.h5' -- "$word"; compgen -d -- "$word")
    fi
    return 0
}

complete -o default -F _spot spot-merge spot-report spot-roofs spot-run spot-sweep
