# The rules of scripts/check-layout. Reads the table of layers, then the sources.
BEGIN {
    MOST_C_FILES = 20
    PLAIN_LISTS = "^analysis/(views|advice/kinds)$"
    PROCESSOR = "__(x86_64|amd64|i386|aarch64|arm|powerpc|riscv|ARM_|SSE|AVX|FMA)|__builtin_(ia32|aarch64|cpu_)"
    PROCESSOR = PROCESSOR "|(intrin|cpuid|arm_neon|arm_sve)\\.h|uc_mcontext|\\(\\(target(_clones)?\\("
    # A system call may be named, unless some processors lack it. It may not be numbered.
    PROCESSOR = PROCESSOR "|__NR_|define +SYS_|syscall\\([0-9]|(SYS_|KERNEL\\()(access|alarm|arch_prctl|creat|dup2|epoll_wait|" \
        "v?fork|getdents|l?stat|mkdir|open|pause|pipe|poll|readlink|rename|select|time|unlink)[^a-z0-9_]"
    ASSEMBLY = "(^|[^a-z_])(__)?asm(__)?( +(__)?(volatile|goto|inline)(__)?)* *\\("
    # Giving a symbol a version or another name, or a function a personality, takes no instruction.
    SYMBOL_DIRECTIVE = "\\(\"\\.(symver|irp version,|cfi_personality) |\\) +__asm__\\(\"?[#A-Za-z0-9_]+\"?\\)"
}

function fault(text) {
    print "scripts/check-layout: " text
    has_failed = 1
}

function folder_of(path) {
    sub(/\/[^\/]*$/, "", path)
    return path
}

function layer_of(path) {
    sub(/arch\/[^\/]+\//, "arch/*/", path)
    return folder_of(path)
}

function add_chain(    i, name, upper, uppers, peers) {
    for (i = 2; i <= NF; i++) {
        if ($i == ">") {
            uppers = peers
            peers = ""
            continue
        }
        name = $i ~ /^\// ? $i : substr($1, 1, length($1) - 1) $i
        sub(/^\//, "", name)
        layers[name]
        peers = peers " " name
        for (upper = split(uppers, above, " "); upper > 0; upper--)
            may_use[above[upper], name]
    }
}

function close_table(    a, b, between) {
    for (between in layers)
        for (a in layers)
            if ((a, between) in may_use)
                for (b in layers)
                    if ((between, b) in may_use)
                        may_use[a, b]
    for (a in layers)
        if ((a, a) in may_use)
            fault("scripts/layers.txt puts " a " above itself")
}

# A header goes with the source beside it, or with each processor's below it.
function check_name(    name, owner) {
    name = substr(FILENAME, length(folder_of(FILENAME)) + 2)
    sub(/\.[chS]$/, "", name)
    owner = layer
    sub(/\/\*$/, "", owner)
    if (name in owners && owners[name] != owner)
        fault(FILENAME ": " owners[name] " has a file of that name too")
    owners[name] = owner
}

NR == FNR {
    if ($1 ~ /:$/)
        add_chain()
    next
}

FNR == 1 {
    if (!is_closed++)
        close_table()
    layer = layer_of(FILENAME)
    if (!(layer in layers))
        fault(FILENAME ": its folder is not in scripts/layers.txt")
    if (FILENAME ~ /\.c$/ && layer !~ PLAIN_LISTS && ++c_files[folder_of(FILENAME)] == MOST_C_FILES + 1)
        fault(folder_of(FILENAME) ": has more than " MOST_C_FILES " .c files")
    check_name()
}

/^# *include ".*\// {
    split($0, quoted, "\"")
    if (layer_of(quoted[2]) != layer && !((layer, layer_of(quoted[2])) in may_use))
        fault(FILENAME ":" FNR ": " layer " may not include " quoted[2])
}

FILENAME !~ /\/arch\// && ($0 ~ PROCESSOR || ($0 ~ ASSEMBLY && $0 !~ SYMBOL_DIRECTIVE) || (FILENAME ~ /\.S$/ && FNR == 1)) {
    fault(FILENAME ":" FNR ": only arch/ may know the processor")
}

END {
    exit has_failed
}
