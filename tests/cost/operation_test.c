/* Decodes the instructions of x86_64_operations.S, out of this program's own file. */
#include "symbols/arch/operation.h"
#include "tests/lib/unit.h"

#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>

extern const struct known_operation {
    const char *code, *instruction, *description;
} known_operations[];

static void append_registers(GString *text, char sign, uint64_t registers)
{
    static const char *const first[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi"};
    bool is_most = __builtin_popcountll(registers) > 32;
    if (registers)
        g_string_append_printf(text, " %c%s", sign, is_most ? "all-but:" : "");
    for (uint64_t left = is_most ? ~registers : registers; left; left &= left - 1) {
        int bit = __builtin_ctzll(left);
        if (bit < 8 || bit >= 56)
            g_string_append(text, bit < 8 ? first[bit] : bit == 56 ? "flags" : "x87");
        else
            g_string_append_printf(text, "%c%d",
                                   bit < 16   ? 'r'
                                   : bit < 48 ? 'v'
                                              : 'k',
                                   bit < 16 ? bit : (bit - 16) % 32);
        g_string_append(text, left & (left - 1) ? "," : "");
    }
}

static char *describe(const struct operations_row *row)
{
    static const char *const kinds[OPERATION_KINDS] = {
        "move", "integer", "integer-multiply", "integer-divide", "add",    "multiply", "fma", "divide",
        "root", "extreme", "convert",          "shuffle",        "branch", "jump",     "call"};
    static const char *const traits[] = {" loads", " stores", " local", " leaves", " atomic", " subtracts"};
    GString *text = g_string_new(kinds[row->kind]);
    for (size_t bit = 0; bit < G_N_ELEMENTS(traits); bit++)
        g_string_append(text, row->traits >> bit & 1 ? traits[bit] : "");
    if (row->vector_bytes)
        g_string_append_printf(text, " vector=%d", (int)row->vector_bytes);
    if (row->element_bytes)
        g_string_append_printf(text, " element=%d", (int)row->element_bytes);
    append_registers(text, '<', row->reads);
    append_registers(text, '>', row->writes);
    append_registers(text, '@', row->addresses);
    append_registers(text, '*', row->marked);
    return g_string_free(text, FALSE);
}

static void instructions_mean_what_the_manual_says(void)
{
    elf_version(EV_CURRENT);
    int file = open("/proc/self/exe", O_RDONLY);
    struct binary binary = {.file.elf = elf_begin(file, ELF_C_READ_MMAP, NULL)};
    CU_ASSERT_PTR_NOT_NULL_FATAL(known_operations->code);
    for (const struct known_operation *known = known_operations; known->code; known++) {
        struct operations_row row = {0};
        bool is_decoded = operation_decode(&binary, (uintptr_t)known->code - _r_debug.r_map->l_addr, &row);
        g_autofree char *found = is_decoded ? describe(&row) : g_strdup("nothing");
        if (!g_str_equal(found, known->description))
            printf("# %s: got '%s', expected '%s'\n", known->instruction, found, known->description);
        CU_ASSERT_STRING_EQUAL(found, known->description);
    }
    CU_ASSERT_FALSE(operation_decode(&binary, UINT64_MAX, &(struct operations_row){0}));
    elf_end(binary.file.elf);
    close(file);
}

CU_TestInfo unit_tests[] = {
    {"instructions mean what the manual says", instructions_mean_what_the_manual_says}, CU_TEST_INFO_NULL};
