#include "libcollect/arch/detour.h"

#include "libcollect/arch/x86_64/encodings.h"

#include <cpuid.h>
#include <string.h>

#define FUNCTION_ALIGNMENT 16

/* push detour(%rip); jmp *landing(%rip) */
struct __attribute__((packed)) detour_stub {
    uint16_t push;
    int32_t detour_distance;
    uint16_t jump;
    int32_t landing_distance;
    struct detour *detour;
    void (*landing)(void);
};
_Static_assert(sizeof(struct detour_stub) <= DETOUR_STUB_BYTES, "a stub fits in its place");

/* For detour_landing.S. */
void detour_landing(void);
uint8_t *(*detour_arrive)(struct detour *detour);
bool detour_has_xsave;

const char *detour_start(uint8_t *(*arrive)(struct detour *detour))
{
    unsigned unused, features = 0;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    detour_has_xsave = features & bit_OSXSAVE;
    detour_arrive = arrive;
    return NULL;
}

/* A shorter function has room if padding follows it. */
static bool has_room_for_jump(const uint8_t *code, size_t bytes)
{
    if (bytes >= DETOUR_JUMP_BYTES)
        return true;
    const uint8_t *next = code + bytes;
    return bytes > 0 && (uintptr_t)code % FUNCTION_ALIGNMENT == 0 &&
           (next[0] == ENCODING_BREAKPOINT || next[0] == ENCODING_SIZE_PREFIX ||
            (next[0] | next[1] << 8) == ENCODING_LONG_NOP);
}

/* Whether a running call may come back to the bytes that the jump takes, by a branch or by a return. It reads
 * every byte as if an instruction began there, so it errs on the safe side. */
static bool may_return_to_first_bytes(const uint8_t *code, size_t bytes)
{
    for (size_t end = 2; end <= bytes; end++) {
        uint8_t opcode = code[end - 2];
        bool is_short_branch = opcode == ENCODING_SHORT_JUMP || (opcode & 0xf0) == ENCODING_SHORT_JUMP_IF;
        if (is_short_branch && end + (int8_t)code[end - 1] - 1 < DETOUR_JUMP_BYTES - 1)
            return true;
        int32_t distance = 0;
        if (end > sizeof distance)
            memcpy(&distance, code + end - sizeof distance, sizeof distance);
        bool is_early_call = end < DETOUR_JUMP_BYTES && encodings_show_indirect_call(code + end - 2);
        if ((distance < 0 && end + distance - 1 < DETOUR_JUMP_BYTES - 1) || is_early_call)
            return true;
    }
    return false;
}

const char *detour_prepare(struct detour *detour, size_t function_bytes, void *stub)
{
    intptr_t distance = (intptr_t)stub - (intptr_t)(detour->entry + DETOUR_JUMP_BYTES);
    if (!has_room_for_jump(detour->entry, function_bytes))
        return "it is shorter than a jump instruction";
    if (distance != (int32_t)distance)
        return "there is no free memory near it";
    detour->may_be_reentered = may_return_to_first_bytes(detour->entry, function_bytes);
    memcpy(detour->original, detour->entry, DETOUR_JUMP_BYTES);
    detour->jump[0] = ENCODING_JUMP;
    memcpy(&detour->jump[1], &distance, DISTANCE_BYTES);
    *(struct detour_stub *)stub = (struct detour_stub){
        .push = ENCODING_PUSH_SLOT,
        .detour_distance = offsetof(struct detour_stub, detour) - offsetof(struct detour_stub, jump),
        .jump = ENCODING_JUMP_THROUGH_SLOT,
        .landing_distance = offsetof(struct detour_stub, landing) - offsetof(struct detour_stub, detour),
        .detour = detour,
        .landing = detour_landing};
    return NULL;
}

/* A thread that arrives meanwhile spins in the first two bytes until the rest is in place. */
void detour_set(const struct detour *detour, bool is_taken)
{
    const uint8_t *bytes = is_taken ? detour->jump : detour->original;
    uint16_t head;
    memcpy(&head, bytes, sizeof head);
    __atomic_exchange_n((uint16_t *)detour->entry, ENCODING_JUMP_TO_ITSELF, __ATOMIC_SEQ_CST);
    for (size_t i = sizeof head; i < DETOUR_JUMP_BYTES; i++)
        detour->entry[i] = bytes[i];
    __atomic_exchange_n((uint16_t *)detour->entry, head, __ATOMIC_SEQ_CST);
}
