#!/usr/bin/env bats
# spot-roofs. How high its roofs are is shown by bench/accuracy/roofs.
load ../lib/common

roof() {
    cell value "roof=^$1\$" <node.csv
}

@test "every roof is measured, and the report reads the file" {
    spot-roofs --threads 1 -o node.csv 2>said
    same "$(grep -c '^disturbed,' node.csv)" "$(grep -c 'marked as disturbed' said)"
    holds "$(roof node_cores) >= 1 && $(roof node_cores) <= $(getconf _NPROCESSORS_ONLN)"
    rm said
    [ "$(head -n 1 node.csv)" = roof,threads,value,unit ]
    for p in dp sp; do
        holds "0 < $(roof ${p}_scalar_divide) && $(roof ${p}_scalar_divide) < $(roof ${p}_scalar)"
        holds "$(roof ${p}_scalar) < $(roof ${p}_vector) && $(roof ${p}_vector) <= $(roof ${p}_fma)"
    done
    # No core does more than 64 FLOPs a cycle or runs at 8 GHz: the compiler has kept the operations.
    holds "$(roof dp_fma) < 512 && $(roof dp_fma) < $(roof sp_fma)"
    holds "$(roof dram) > 0.1 && $(roof dram) < 200"
    if [ -n "$(roof l1_size)" ]; then
        holds "$(roof l1) > $(roof dram)"
    fi
    for price in instruction load store arithmetic divide vector_divide root integer_divide atomic subnormal cycle \
        {add,multiply,divide,root,integer_divide,load,forward}_latency dram_{stream,writeback,miss,latency} tlb_miss page_fault; do
        same "$(cell unit "roof=^$price\$" <node.csv)" ns
    done
    no_rows 'roof=^(transfer|contended)$' <node.csv
    # By the makers' manuals, at 1 to 8 GHz. A chain that was broken or an operation that was dropped would be faster.
    cycle=$(roof cycle)
    holds "0.125 < $cycle && $cycle < 1"
    holds "1.5 < $(roof add_latency) / $cycle && $(roof add_latency) / $cycle < 10"
    holds "2.5 < $(roof load_latency) / $cycle && $(roof load_latency) / $cycle < 7"
    holds "0.08 < $(roof instruction) / $cycle && $(roof instruction) < $cycle"
    holds "$(roof vector_divide) < $(roof divide_latency) && $(roof multiply_latency) < $(roof divide_latency)"
    holds "$(roof dram_latency) > 30 && $(roof dram_latency) > 2 * $(roof dram_miss)"
    run -1 spot-report --platform node.csv none.h5
    [[ $output == *none.h5* && $output != *node.csv* ]]
    # The next measurement may replace it, so that one is still at work when it is stopped.
    run -124 timeout 0.3 spot-roofs --threads 1 -o node.csv
    [ "$(ls -A)" = node.csv ]
    [ -n "$(roof dram)" ]
}

@test "--if-quiet gives up beside a rival for its CPU" {
    cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
    taskset -c "$cpu" timeout 60 sh -c 'while :; do :; done' 3>&- &
    run taskset -c "$cpu" spot-roofs --if-quiet -o node.csv
    kill $!
    same "$status" 3
    [[ $output == *'no roofs were measured' && ! -e node.csv ]]
}

@test "bad usage and a bad output are refused before measuring" {
    run -2 timeout 5 spot-roofs --threads 0
    run -2 timeout 5 spot-roofs --threads 100000
    [[ $output == *'may use only'* ]]
    run -2 timeout 5 spot-roofs node.csv
    run -1 timeout 5 spot-roofs -o missing/node.csv
    [[ $output == *'missing/node.csv: No such file'* ]]
}

@test "the portable kernels build" {
    gcc -std=gnu11 -Wall -Wextra -Werror -I"$SOURCE" -c "$SOURCE/gauges/arch/portable/kernel_sets.c"
    nm kernel_sets.o | grep dp_simd_fma
}
