# Turns calls.txt into one description for each call and one use of wrapper.h's template for each symbol.

function read_by_spot(role) {
    return role ~ /^(sbuf|[sr]counts?|[sr]types?|peer|comm|win|op|partitions|request|session|persistent)$/
}

# Sets `words`, `strings` and `has_buffer` too.
function describe(name, arguments,    role, i, field) {
    words = split(arguments, role)
    strings = has_buffer = 0
    printf "\nCALL(%s, CALL_%s, SHAPE_%s,", name, toupper(class), toupper(shape)
    for (i = 1; i <= words; i++) {
        strings += (role[i] == "text")
        has_buffer += (role[i] ~ /buf$/)
        if (!read_by_spot(role[i]))
            continue
        field = role[i]
        if (field ~ /(count|type)s$/) {
            printf " .%s_vary = true,", field
            sub(/s$/, "", field)
        }
        printf " .at.%s = %d,", field, i
    }
    print ")"
}

# Arguments past the sixth are copied from the stack, so a wrapper takes no more than the next even number.
function taken(count) {
    return count <= 6 ? 6 : count + count % 2
}

function c_wrappers(name, suffix, binding) {
    printf "C_WRAPPER(MPI_%s%s, %s, %s, %d)\n", name, suffix, name, binding, taken(words)
    printf "C_WRAPPER(PMPI_%s%s, %s, %s, %d)\n", name, suffix, name, binding, taken(words)
}

# Fortran adds ierror, and after it the length of each string.
function fortran_wrapper(name, suffix) {
    printf "WRAPPER(mpi_%s%s, %s, BINDING_FORTRAN, %d)\n", tolower(name), suffix, name, taken(words + 1 + strings)
}

function wrap(name, arguments) {
    describe(name, arguments)
    c_wrappers(name, "", "BINDING_C")
    fortran_wrapper(name, "_")
    fortran_wrapper(name, "_f08_")
    if (has_buffer)
        fortran_wrapper(name, "_f08ts_")
    if (forms ~ /C/)
        fortran_wrapper(name, "_cptr_")
    if (forms ~ /L/) {
        c_wrappers(name, "_c", "BINDING_C_LARGE")
        fortran_wrapper(name, has_buffer ? "_f08ts_large_" : "_f08_large_")
    }
}

BEGIN {
    print "/* Generated from calls.txt by generate.awk. */"
    print "#include \"wrappers/mpi/wrapper.h\""
}

/^[A-Z]/ {
    base = $1
    class = $2
    shape = $3
    forms = $4
    $1 = $2 = $3 = $4 = ""
    wrap(base, $0)
    if (forms ~ /I/)
        wrap("I" tolower(base), $0 " request")
    if (forms ~ /R/)
        wrap("R" tolower(base), $0 " request")
    if (forms ~ /P/)
        wrap(base "_init", $0 " persistent")
    if (forms ~ /Q/)
        wrap(base "_init", $0 " info persistent")
}
