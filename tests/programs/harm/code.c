/* Code that comes, goes and changes, and state that must survive. */
#include "scene.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <iconv.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>
#include <unistd.h>

#define RWX (PROT_READ | PROT_WRITE | PROT_EXEC)

/* mov $value, %eax; ret */
static void write_function(unsigned char *code, int value)
{
    code[0] = 0xb8;
    memcpy(code + 1, &value, sizeof value);
    code[5] = 0xc3;
}

static long call_often(int (*volatile function)(void))
{
    long sum = 0;
    for (int i = 0; i < 50; i++) {
        sum += function();
        work(200);
    }
    return sum;
}

static void generate(void)
{
    unsigned char *code = mmap(NULL, 4096, RWX, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    long sum = 0;
    for (int value = 0; value < 2000; value++) {
        write_function(code, value);
        sum += call_often((int (*)(void))code);
    }
    printf("%ld\n", sum);
}

int patched(void);
__asm__(".text\n.balign 16\npatched: mov $1, %eax\nret");

static void rewrite(void)
{
    long sum = 0;
    for (int value = 0; value < 500; value++) {
        sum += call_often(patched);
        void *page = (void *)((uintptr_t)patched & ~4095UL);
        mprotect(page, 4096, RWX);
        write_function((unsigned char *)patched, value);
        mprotect(page, 4096, PROT_READ | PROT_EXEC);
    }
    printf("%ld\n", sum);
}

/* As UCX does to libc. */
static void patch_once(void)
{
    void *page = (void *)((uintptr_t)patched & ~4095UL);
    long sum = call_often(patched);
    mprotect(page, 4096, RWX);
    write_function((unsigned char *)patched, 2);
    mprotect(page, 4096, PROT_READ | PROT_EXEC);
    volatile double total = 0;
    for (int i = 0; i < 1000000; i++)
        total += 0.5;
    printf("%ld\n", sum + call_often(patched));
}

static void check_each_value(int (*function)(void), void (*change)(void *place, int value), void *place)
{
    int stale = 0;
    burn(0.01);
    for (int value = 2; value < 300; value++) {
        change(place, value);
        stale += call_often(function) != 50L * value;
    }
    printf("%d stale calls\n", stale);
}

static void write_through_proc(void *place, int value)
{
    int memory = open("/proc/self/mem", O_RDWR);
    if (pwrite(memory, &value, sizeof value, (off_t)place + 1) != sizeof value)
        perror("/proc/self/mem");
    close(memory);
}

static void rewrite_through_proc(void)
{
    call_often(patched);
    check_each_value(patched, write_through_proc, (void *)patched);
}

static void write_through_syscall(void *place, int value)
{
    syscall(SYS_mprotect, (uintptr_t)place & ~4095UL, 4096, RWX);
    write_function(place, value);
    syscall(SYS_mprotect, (uintptr_t)place & ~4095UL, 4096, PROT_READ | PROT_EXEC);
}

static void rewrite_through_syscall(void)
{
    check_each_value(patched, write_through_syscall, (void *)patched);
}

static void write_directly(void *place, int value)
{
    write_function(place, value);
}

/* The library's file is mapped for writing before it is opened. Its code has the same offset there as in
 * memory. */
static void rewrite_through_mapping(void)
{
    char name[32];
    Dl_info place;
    int source = open("one.so", O_RDONLY), copy = memfd_create("copy", 0);
    long bytes = sendfile(copy, source, NULL, 1 << 20);
    char *view = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, copy, 0);
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    char *answer = dlsym(dlopen(name, RTLD_NOW), "answer");
    dladdr(answer, &place);
    check_each_value((int (*)(void))answer, write_directly, view + (answer - (char *)place.dli_fbase));
}

int alone_on_page(void);
__asm__(".text\n.balign 4096\nalone_on_page: mov $1, %eax\nret\n.balign 4096");

static void map_anew(void *place, int value)
{
    unsigned char code[8] = "";
    int file = memfd_create("code", 0);
    write_function(code, value);
    if (write(file, code, sizeof code) != sizeof code ||
        mmap(place, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, 0) != place)
        abort();
    close(file);
}

static void rewrite_by_remapping(void)
{
    check_each_value(alone_on_page, map_anew, (void *)alone_on_page);
}

static void swap_libraries(void)
{
    long sum = 0;
    for (int i = 0; i < 40; i++) {
        void *library = dlopen(i % 2 ? "./one.so" : "./two.so", RTLD_LAZY | RTLD_LOCAL);
        int (*answer)(void) = (int (*)(void))dlsym(library, "answer");
        sum = sum * 3 % 1000003 + answer() + answer();
        dlclose(library);
    }
    printf("%ld\n", sum);
}

static int (*open_answer(const char *name, void **library))(void)
{
    *library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
    return *library ? (int (*)(void))dlsym(*library, "answer") : NULL;
}

/* As happens once UCX has redirected dlclose(). Few windows see the unloading itself. */
static void swap_unseen(void)
{
    int (*close_directly)(void *) = (int (*)(void *))dlsym(dlopen("libdl.so.2", RTLD_LAZY), "dlclose");
    long sum = 0;
    for (int i = 0; i < 150; i++) {
        void *library = dlopen(i % 2 ? "./one.so" : "./two.so", RTLD_NOW | (i % 3 ? 0 : RTLD_DEEPBIND));
        int (*answer)(void) = (int (*)(void))dlsym(library, "answer");
        sum = sum * 3 % 1000003 + answer() + answer();
        unsigned char *generated = mmap(NULL, 4096, RWX, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        write_function(generated, 0);
        sum += ((int (*)(void))generated)();
        close_directly(library);
    }
    printf("%ld\n", sum);
}

static void use_moved_library(void)
{
    void *library;
    int (*answer)(void) = open_answer("./moved.so", &library);
    int last = 0;
    FOR_SECONDS (0.1)
        last = answer();
    printf("%d\n", last);
}

static void *use_plugin(void *name)
{
    long sum = 0;
    for (int i = 0; i < 40; i++) {
        void *library;
        sum += open_answer(name, &library)();
        dlclose(library);
    }
    return (void *)sum;
}

static void swap_in_threads(void)
{
    pthread_t thread;
    void *other;
    pthread_create(&thread, NULL, use_plugin, "./one.so");
    void *own = use_plugin("./two.so");
    pthread_join(thread, &other);
    printf("%p %p\n", own, other);
}

/* The loader runs code of the first, and then unloads it for want of a symbol. */
static void fail_to_open(void)
{
    for (int i = 0; i < 5; i++) {
        void *library;
        printf("%d ", open_answer("./broken.so", &library) != NULL);
        printf("%d\n", open_answer("./two.so", &library)());
        dlclose(library);
    }
}

static void convert_text(void)
{
    static const char *const encodings[] = {"ISO-8859-2", "KOI8-R", "CP1250", "EBCDIC-US", "UTF-16", "CP437"};
    unsigned sum = 0;
    for (int i = 0; i < 300; i++) {
        char text[] = "\xa3\xc5 and more", converted[64] = "", *from = text, *to = converted;
        iconv_t converter = iconv_open("UTF-8", encodings[i % 6]);
        iconv(converter, &from, &(size_t){sizeof text - 2}, &to, &(size_t){sizeof converted});
        iconv_close(converter);
        sum = sum * 31 + converted[1] + converted[3];
    }
    printf("%u\n", sum);
}

static void keep_state(void)
{
    volatile long double extended = 1;
    volatile double plain = 1;
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    errno = EDOM;
    burn(0.03);
    printf("raised: %x\n", fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
    for (int i = 1; i < 4000000; i++) {
        extended += 1.0L / i;
        plain += 1.0 / i;
    }
    printf("%La %a, errno %d\n", extended, plain, errno);
}

/* With every exception unmasked, any floating-point work of spot's own would trap. */
static void trap_inexact(void)
{
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
    for (int i = 0; i < 300; i++) {
        void *volatile memory = malloc(1 << 20);
        free(memory);
        work(100000);
        usleep(1);
    }
    printf("raised: %x\n", fetestexcept(FE_ALL_EXCEPT));
}

static void check_alignment(void)
{
    __builtin_ia32_writeeflags_u64(__builtin_ia32_readeflags_u64() | 1 << 18);
    work(30000000);
    unsigned long flags = __builtin_ia32_readeflags_u64();
    __builtin_ia32_writeeflags_u64(flags & ~(1 << 18));
    printf("%lu\n", flags >> 18 & 1);
}

static void copy_backwards(void)
{
    static unsigned char bytes[1 << 16];
    unsigned sum = 0;
    for (int round = 0; round < 500; round++) {
        unsigned char *from = bytes + sizeof bytes - 2, *to = from + 1;
        size_t count = sizeof bytes - 1;
        bytes[0] = round;
        __asm__ volatile("std; rep movsb; cld" : "+S"(from), "+D"(to), "+c"(count) : : "memory");
        sum = sum * 7 + bytes[round / 2];
    }
    printf("%u\n", sum);
}

/* Has no unwind data, and a page of its own. Once it has underflowed, it jumps from afar over a product with
 * `*never_read`, so that samples land just behind that. */
void jump_over_operand(const double *never_read);
__asm__(".text\n.balign 4096\njump_over_operand:\n"
        "mov $3, %eax; movq %rax, %xmm0; mulsd %xmm0, %xmm0; mov $100000, %ecx\n"
        "1: imul %rax, %rax; add $12345, %rax; rol $17, %rax; test $1, %al; jz 2f; jnz 2f\n"
        ".skip 64, 0x90; mulsd (%rdi), %xmm0\n"
        "2: dec %ecx; jnz 1b; ret\n.balign 4096");

/* Nobody serves the second page, so whoever reads it waits for ever. */
static void leave_pages_alone(void)
{
    double *shared = mmap(NULL, 4096, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    double *unserved = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int faults = (int)syscall(SYS_userfaultfd, 0);
    ioctl(faults, UFFDIO_API, &(struct uffdio_api){.api = UFFD_API});
    ioctl(faults, UFFDIO_REGISTER,
          &(struct uffdio_register){{(uintptr_t)unserved, 4096}, UFFDIO_REGISTER_MODE_MISSING, 0});
    FOR_SECONDS (0.1)
        jump_over_operand(shared);
    unsigned char state = 1;
    mincore(shared, 4096, &state);
    printf("%d pages present\n", state & 1);
    FOR_SECONDS (state & 1 ? 0 : 0.1)
        jump_over_operand(unserved);
}

static void hide_code(void)
{
    printf("%d\n", mprotect((void *)jump_over_operand, 4096, PROT_EXEC));
    FOR_SECONDS (0.1)
        jump_over_operand(NULL);
}

int main(int argc, char **argv)
{
    return play((struct scene[]){{"generate", generate},
                                 {"rewrite", rewrite},
                                 {"patch-once", patch_once},
                                 {"rewrite-through-proc", rewrite_through_proc},
                                 {"rewrite-through-syscall", rewrite_through_syscall},
                                 {"rewrite-through-mapping", rewrite_through_mapping},
                                 {"rewrite-by-remapping", rewrite_by_remapping},
                                 {"swap-unseen", swap_unseen},
                                 {"use-moved-library", use_moved_library},
                                 {"swap-libraries", swap_libraries},
                                 {"swap-in-threads", swap_in_threads},
                                 {"fail-to-open", fail_to_open},
                                 {"convert-text", convert_text},
                                 {"keep-state", keep_state},
                                 {"trap-inexact", trap_inexact},
                                 {"check-alignment", check_alignment},
                                 {"copy-backwards", copy_backwards},
                                 {"leave-pages-alone", leave_pages_alone},
                                 {"hide-code", hide_code},
                                 {0}},
                argv[argc > 1]);
}
