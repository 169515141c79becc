#!/usr/bin/env bats
# Which lines of source text a merged profile keeps.
load ../lib/common
load ../lib/merge

# kept_lines_are NUMBER...: of a program whose code is all hot, in program.c. Each has its own text.
kept_lines_are() {
    local line
    need objdump
    gcc -g -o program program.c
    profiles cover run.h5 program
    spot-merge -q run.h5
    profiles show spot.h5 '"\n".join(f"{each.line} {each.text}" for each in source_lines)' >kept
    for line; do
        echo "$line $(sed -n "${line}p" program.c)"
    done | diff - kept
}

@test "hot code comes with three lines on either side" {
    {
        seq -f '// %g' 9
        echo 'int main(void) { return 0; }'
        seq -f '// %g' 11 20
    } >program.c
    kept_lines_are {7..13}
}

@test "a file's first and last lines are kept, also without a final newline" {
    printf 'int main(void)\n{\n    return 0;\n}' >program.c
    kept_lines_are {1..4}
}
