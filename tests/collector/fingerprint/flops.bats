#!/usr/bin/env bats
# The FLOPs of each kind of instruction, as docs/roofline.md defines them.
load ../../lib/common

REPEATS=1000

# counts_match CPU_FLAG: runs each line "FLOPS INSTRUCTION" of standard input in a function of its own, case_LINE.
counts_match() {
    need_translator
    grep -qw "$1" /proc/cpuinfo || skip "this processor has no $1"
    cat >cases
    awk -v repeats=$REPEATS '
        { $1 = ""; calls = calls "case_" NR "();" }
        { print "__attribute__((noipa)) void case_" NR "(void) { __asm__ volatile(\"" $0 "\"); }" }
        END { print "int main(void) { for (int i = 0; i < " repeats "; i++) {" calls "} return 0; }" }' cases >cases.c
    gcc -O1 -masm=intel -o program cases.c
    spotted SPOT_MODE=count ./program
    spot-report --view loops --format csv --top 0 run_*.h5 >loops.csv
    paste <(cell function 'function=^case_' <loops.csv) <(cell flops 'function=^case_' <loops.csv) | sort -V >counted
    awk -v repeats=$REPEATS '{ print "case_" NR "\t" $1 * repeats }' cases | diff - counted
}

@test "SSE and x87: one for each element, and none for comparing, converting or moving" {
    counts_match sse4_1 <<'END'
1 addss xmm0, xmm1
2 subpd xmm0, xmm1
4 mulps xmm0, xmm1
1 divsd xmm0, xmm1
4 sqrtps xmm0, xmm1
2 minpd xmm0, xmm1
1 maxss xmm0, xmm1
4 rcpps xmm0, xmm1
1 rsqrtss xmm0, xmm1
2 haddpd xmm0, xmm1
4 hsubps xmm0, xmm1
4 addsubps xmm0, xmm1
8 dpps xmm0, xmm1, 255
0 cmppd xmm0, xmm1, 0
0 ucomisd xmm0, xmm1
0 cvtps2pd xmm0, xmm1
0 movapd xmm0, xmm1
0 andps xmm0, xmm1
0 pmaxsd xmm0, xmm1
0 paddd xmm0, xmm1
1 fld1; fld1; faddp; fstp st(0)
1 fld1; fsqrt; fstp st(0)
1 fld1; fimul dword ptr [rsp]; fstp st(0)
0 fld1; fchs; fstp st(0)
END
}

@test "every fused multiply-add is two for each element" {
    counts_match fma <<'END'
2 vfmadd132sd xmm0, xmm1, xmm2
4 vfmsub213pd xmm0, xmm1, xmm2
8 vfnmadd231pd ymm0, ymm1, ymm2
16 vfnmsub132ps ymm0, ymm1, ymm2
2 vfnmsub231ss xmm0, xmm1, xmm2
8 vfmaddsub213pd ymm0, ymm1, ymm2
8 vfmsubadd231ps xmm0, xmm1, xmm2
1 vaddsd xmm0, xmm1, xmm2
8 vdivps ymm0, ymm1, ymm2
END
}

@test "AVX-512: elements that are masked off count too" {
    counts_match avx512f <<'END'
8 vaddpd zmm0, zmm1, zmm2
32 vfmsub132ps zmm0, zmm1, zmm2
16 kxorw k1, k1, k1; vmulps zmm0{k1}, zmm1, zmm2
8 vrsqrt14pd zmm0, zmm1
END
}
