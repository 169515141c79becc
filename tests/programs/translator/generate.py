"""generate.py SEED CASES: prints random x86-64 functions for driver.c, using what this processor has.

Each case loads every register, the flags and the red zone from `state`, runs random instructions and stores
them again. The table `facts` gives the accesses and FLOPs of each instruction, from the processor's manual.
"""
import random
import sys

Q = "rax rcx rdx rbx rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15".split()
D = dict(zip(Q, "eax ecx edx ebx ebp esi edi r8d r9d r10d r11d r12d r13d r14d r15d".split()))
B = dict(zip(Q, "al cl dl bl bpl sil dil r8b r9b r10b r11b r12b r13b r14b r15b".split()))
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()
SAVED = "rbx rbp r12 r13 r14 r15".split()

with open("/proc/cpuinfo") as cpuinfo:
    FLAGS = set(next(line for line in cpuinfo if line.startswith("flags")).split())
HAS_AVX2 = {"avx2", "fma", "bmi2"} <= FLAGS
HAS_AVX512 = {"avx512f", "avx512bw", "avx512vl"} <= FLAGS
VECTOR, VECTORS = ("zmm", 32) if HAS_AVX512 else ("ymm", 16) if HAS_AVX2 else ("xmm", 16)

rng = random.Random(int(sys.argv[1]))
pick = rng.choice
facts = []
subroutines = []


def new_label(labels=iter(range(1 << 30))):
    return f".L{next(labels)}"


def put(text, accesses=0, flops=0):
    label = new_label()
    facts.append(f".long {label} - code_start; .short {accesses}, {flops}")
    print(f"{label}: {text}")


def with_memory(template, accesses=1, flops=0, avoid=(), aligned=False):
    """Puts an instruction whose {m} is some form of address. No address stays in a register."""
    offset = rng.randrange(0, 2048, 64 if aligned else 1)
    base, index = rng.sample([name for name in Q if name not in avoid], 2)
    form = pick(["rip", "base", "index", "tls"])
    if form == "rip":
        put(template.format(m=f"[rip + arena + {offset}]"), accesses, flops)
        return
    if form == "tls":
        put(f"mov {base}, [rip + local@gottpoff]", 1)
        put(template.format(m=f"fs:[{base} + {offset % 512}]"), accesses, flops)
    elif form == "base":
        put(f"lea {base}, [rip + arena]")
        put(template.format(m=f"[{base} + {offset}]"), accesses, flops)
    else:
        put(f"lea {base}, [rip + arena]")
        put(f"movzx {D[index]}, {B[index]}")
        put(template.format(m=f"[{base} + {index} * {pick([1, 2, 4, 8])} + {offset}]"), accesses, flops)
    put(f"mov {D[base]}, {rng.getrandbits(31)}")


def arithmetic():
    a, b = rng.sample(Q, 2)
    put(pick([
        f"{pick('add sub adc sbb xor or and cmp test imul xchg xadd'.split())} {a}, {b}",
        f"{pick(['add', 'adc', 'cmp', 'xor'])} {D[a]}, {rng.getrandbits(20)}",
        f"{pick(['inc', 'dec', 'neg', 'not', 'bswap', 'mul'])} {a}",
        f"{pick(['shl', 'sar', 'rol', 'rcr'])} {a}, {pick(['cl', '0', '1', '13'])}",
        f"set{pick(CONDITIONS)} {B[a]}", f"cmov{pick(CONDITIONS)} {a}, {b}", f"lea {a}, [{a} + {b} * 4 + 7]",
        "cmc", "lahf", "sahf", "cqo", "add ah, bh", "nop dword ptr [rax + rax]",
    ]))


def integer_memory():
    a = pick(Q)
    with_memory(pick([
        f"mov {a}, {{m}}", f"mov {{m}}, {a}", f"adc {a}, {{m}}", f"sub {{m}}, {D[a]}", f"xchg {{m}}, {B[a]}",
        f"cmov{pick(CONDITIONS)} {a}, {{m}}", "cmp byte ptr {m}, 77", "add dword ptr {m}, 123456",
        f"lock xadd {{m}}, {B[a]}", f"movnti {{m}}, {a}", "mul qword ptr {m}", f"set{pick(CONDITIONS)} {{m}}",
    ]), avoid=(a, "rax", "rdx"))


def prefetch():
    with_memory(pick(["prefetcht0 {m}", "prefetchnta {m}"]), accesses=0)


def red_zone():
    put(pick(["xor [rsp - {}], {}", "add {1}, [rsp - {0}]"]).format(rng.randrange(8, 129, 8), pick(Q)), 1)


def below_red_zone(body):
    put("lea rsp, [rsp - 128]")
    body()
    put("lea rsp, [rsp + 128]")


def stack():
    def body():
        put("push qword ptr [rip + arena + 8]", 2)
        put(f"push {pick(Q)}", 1)
        arithmetic()
        put(f"pop {pick(Q)}", 1)
        put(f"pop {pick(Q)}", 1)
    below_red_zone(body)


def all_registers():
    for name in Q:
        put(f"add {name}, [rip + arena + {rng.randrange(2048)}]", 1)


def sse():
    name, flops = pick([("addpd", 2), ("mulps", 4), ("subsd", 1), ("divss", 1), ("maxpd", 2), ("pxor", 0),
                        ("paddq", 0), ("ucomisd", 0)])
    put(f"{name} xmm{rng.randrange(16)}, xmm{rng.randrange(16)}", 0, flops)
    with_memory(pick(["movups xmm{0}, {{m}}", "movups {{m}}, xmm{0}"]).format(rng.randrange(16)))


def x87():
    with_memory("fild dword ptr {m}")
    with_memory("fiadd word ptr {m}", flops=1)
    block(3, 1)
    with_memory("fstp qword ptr {m}")


def avx2():
    a, b, c = (f"ymm{number}" for number in rng.sample(range(16), 3))
    template, flops = pick([
        (f"vfmadd231pd {a}, {b}, {{m}}", 8), (f"vaddps {a}, {b}, {{m}}", 8), (f"vbroadcastsd {a}, {{m}}", 0),
        (f"vmaskmovpd {a}, {b}, {{m}}", 0), (f"vpmaskmovd {{m}}, {a}, {b}", 0), ("mulx r8, rbx, {m}", 0)])
    with_memory(template, flops=flops, avoid=("r8", "rbx", "rdx"))


def avx2_gather():
    a, index, mask = rng.sample(range(16), 3)
    base = pick(Q)
    put(f"vpsrld ymm{index}, ymm{index}, 24")
    put(f"lea {base}, [rip + arena]")
    text, lanes = pick([(f"vgatherdpd ymm{a}, [{base} + xmm{index} * 8], ymm{mask}", 4),
                        (f"vpgatherdd ymm{a}, [{base} + ymm{index} * 4 + 3], ymm{mask}", 8)])
    put(text, lanes)
    put(f"mov {D[base]}, 1")


def avx512():
    a, b = (f"zmm{number}" for number in rng.sample(range(32), 2))
    k = f"{{{{k{rng.randrange(1, 8)}}}}}"
    template, flops = pick([
        (f"vfnmadd213ps {a}, {b}, {{m}}", 32), (f"vmulpd {a}, {b}, {{m}}{{{{1to8}}}}", 8),
        (f"vmovdqu8 {a}{k}, {{m}}", 0), (f"vmovdqu16 {{m}}{k}, {a}", 0), (f"vmovupd {{m}}{k}, {a}", 0),
        (f"vpcompressd {{m}}{k}, {a}", 0), (f"vpcmpb k{rng.randrange(8)}, {a}, {{m}}, 1", 0)])
    with_memory(template, flops=flops)


def avx512_gather():
    a, index = rng.sample(range(32), 2)
    base, k = pick(Q), f"k{rng.randrange(1, 8)}"
    put(f"vpsrlq zmm{index}, zmm{index}, 56")
    put(f"kmovw {k}, {D[base]}")
    put(f"lea {base}, [rip + arena]")
    put(*pick([(f"vgatherqpd zmm{a}{{{k}}}, [{base} + zmm{index} * 8]", 8),
               (f"vpscatterdd [{base} + zmm{index} * 4]{{{k}}}, zmm{a}", 16),
               (f"vscatterqps [{base} + ymm{index} * 2 + 64]{{{k}}}, xmm{a}", 4)]))
    put(f"mov {D[base]}, 1")


def string():
    put(f"lea rsi, [rip + arena + {rng.randrange(1024)}]")
    put(f"lea rdi, [rip + arena + {rng.randrange(1024, 2048)}]")
    put(f"mov ecx, {rng.randrange(1, 5)}")
    put(*pick([("rep movsb", 2), ("rep stosq", 1), ("movsq", 2), ("cmpsb", 2), ("repne scasb", 1)]))
    put("mov esi, 1")
    put("mov edi, 2")


def system_call():
    put("mov eax, 102")  # getuid
    put("syscall")
    put("mov ecx, 0")
    put("mov r11d, 0")


def branch(depth):
    over = new_label()
    put(pick([f"j{pick(CONDITIONS)}"] * 5 + ["jmp"]) + f" {over}")
    block(4, depth)
    print(f"{over}:")


def short_loop():
    top, end = new_label(), new_label()
    put("and ecx, 3")
    put(f"jrcxz {end}")
    print(f"{top}:")
    put("lea rax, [rax + rcx + 1]")
    put(f"{pick(['loop', 'loope', 'loopne'])} {top}")
    print(f"{end}:")


def loop(depth):
    top, trips = new_label(), f"qword ptr [rip + trips + {8 * depth}]"
    put(f"mov {trips}, {rng.randrange(1, 20 if depth == 0 else 4)}", 1)
    print(f"{top}:")
    block(3, depth)
    put(f"dec {trips}", 1)
    put(f"jnz {top}")


def with_globals(names):
    """Far from its translation, this needs a register to stand in for RIP. It changes only those named."""
    a, b = rng.sample(names, 2)
    m, vector = f"[rip + arena + {rng.randrange(0, 2048, 16)}]", f"xmm{rng.randrange(16)}"
    choices = [[(f"adc {a}, {b}", 0)], [(f"adc {a}, {m}", 1)], [(f"xor {m}, {D[a]}", 1)],
               [(f"add dword ptr {m}, 77", 1)], [(f"paddq {vector}, {m}", 1)],
               [(f".byte 0x41; paddd xmm{rng.randrange(8)}, {m}", 1)],  # REX.B, which RIP ignores
               [(f"lea {a}, {m}", 0), (f"lea {b}, [rip + arena]", 0), (f"sub {a}, {b}", 0),
                (f"mov {b}, {a}", 0)]]
    if {"rax", "rcx", "rdx", "rbx"} <= set(names):
        choices += [[(f"mul qword ptr {m}", 1)], [(f"cmpxchg16b {m}", 1)], [("cqo", 0)]]
    for instruction in pick(choices):
        put(*instruction)


def straight_run():
    names = rng.sample(Q, rng.randint(2, len(Q)))
    for _ in range(rng.randrange(100)):
        with_globals(names)


def counted_loop():
    top, (counter, *others) = new_label(), rng.sample(Q, rng.randint(3, len(Q)))
    name, trips = pick([counter, D[counter]]), rng.randrange(1, 40)
    start, step = pick([(trips, f"dec {name}"), (-8 * trips, f"add {name}, 8"),
                        (3 * trips, f"sub {name}, 3")])
    put(f"mov {name}, {start}")
    print(f"{top}:")
    put(f"adc {others[0]}, {counter}")
    for _ in range(pick([0, 1, 3, 6])):
        with_globals(others)
    put(step)
    put(f"jnz {top}")


def switch(depth):
    table, end, labels = new_label(), new_label(), [new_label() for _ in range(2)]
    base, index = rng.sample(Q, 2)
    put(f"and {index}, 1")
    put(f"lea {base}, [rip + {table}]")
    put(f"jmp [{base} + {index} * 8]", 1)
    print(f".data\n{table}: .quad {', '.join(labels)}\n.text")
    for label in labels:
        print(f"{label}:")
        put(f"mov {D[base]}, 5")
        block(2, depth)
        put(f"jmp {end}")
    print(f"{end}:")


def call():
    def body():
        name, popped = pick(subroutines)
        if popped:
            put("push 0", 1)
        form = rng.randrange(3)
        if form == 0:
            put(f"call {name}", 1)
        elif form == 1:
            put(f"call [rip + {name}_pointer]", 2)
        else:
            register = pick(["rax", "r11"])
            put(f"lea {register}, [rip + {name}]")
            put(f"call {register}", 1)
    below_red_zone(body)


PLAIN = [arithmetic] * 8 + [integer_memory] * 5 + [prefetch, stack, sse, string, short_loop, counted_loop]
PLAIN += [avx2, avx2, avx2_gather] * HAS_AVX2 + [avx512, avx512, avx512_gather] * HAS_AVX512
NESTING = [branch, branch, loop, switch]
ON_TOP = [red_zone, red_zone, call, call, x87, all_registers, straight_run, system_call]


def block(most, depth, more=()):
    for _ in range(rng.randint(1, most)):
        if depth and rng.random() < 0.3:
            pick(NESTING)(depth - 1)
        else:
            pick(PLAIN + list(more))()


def transfer(is_load):
    def move(name, place, register):
        put(f"{name} {register}, {place}" if is_load else f"{name} {place}, {register}", 1)

    def flags():
        put("push qword ptr [rip + state]" if is_load else "pushfq", 1 + is_load)
        put("popfq" if is_load else "pop qword ptr [rip + state]", 2 - is_load)

    def zone():
        for offset in range(8, 129, 8):
            places = [f"[rip + state + {128 + offset}]", f"[rsp - {offset}]"]
            put(f"mov rax, {places[not is_load]}", 1)
            put(f"mov {places[is_load]}, rax", 1)

    if is_load:
        zone()
    for number, name in enumerate(Q):
        move("mov", f"[rip + state + {8 + 8 * number}]", name)
    for number in range(VECTORS):
        move("v" * HAS_AVX2 + "movups", f"[rip + state + {512 + 64 * number}]", f"{VECTOR}{number}")
    for number in range(8 * HAS_AVX512):
        move("kmovq", f"[rip + state + {320 + 8 * number}]", f"k{number}")
    if not is_load:
        zone()
    below_red_zone(flags)


def subroutine():
    name, popped = new_label(), pick([0, 0, 8])
    print(f".data\n{name}_pointer: .quad {name}\n.text\n{name}:")
    put("mov eax, 3")
    put("mov r11d, 4")
    block(5, 0, [call] if subroutines else [])
    put(f"ret {popped}", 1)
    subroutines.append((name, popped))


def case():
    name = new_label()
    print(f"{name}:")
    for register in SAVED:
        put(f"push {register}", 1)
    transfer(True)
    block(40, 2, ON_TOP)
    transfer(False)
    for register in reversed(SAVED):
        put(f"pop {register}", 1)
    put("ret", 1)
    return name


print(".intel_syntax noprefix\n.text\ncode_start:")
for _ in range(6):
    subroutine()
cases = [case() for _ in range(int(sys.argv[2]))]
print(f"""code_end:
.data
.globl generated
.type generated, @object
.size generated, 64
generated: .quad code_start, code_end, state, arena, cases, {len(cases)}, facts, {len(facts)}
cases: .quad {", ".join(cases)}
facts:""")
print("\n".join(facts))
print(""".bss
.balign 64
state: .zero 4096
arena: .zero 8192
trips: .zero 64
.section .tbss, "awT", @nobits
local: .zero 1024
.section .note.GNU-stack, "", @progbits""")
