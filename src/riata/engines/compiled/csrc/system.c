/* Address space, and threads with large stacks, on Windows and on POSIX. */
#include "run.h"

#ifdef _WIN32
#include <process.h>

IMPORT void *VirtualAlloc(void *base, size_t bytes, unsigned long kind, unsigned long access);
IMPORT int VirtualFree(void *base, size_t bytes, unsigned long kind);
IMPORT unsigned long WaitForSingleObject(Thread thread, unsigned long time);
IMPORT int CloseHandle(Thread thread);
enum {
    MEM_COMMIT = 0x1000, MEM_RESERVE = 0x2000, MEM_DECOMMIT = 0x4000, MEM_RELEASE = 0x8000, PAGE_READWRITE = 4,
    STACK_SIZE_PARAM_IS_A_RESERVATION = 0x10000,
};

/* The two things that a library needs from MinGW's start-up code, which is not linked. */
int DllMainCRTStartup(void *library, unsigned long reason, void *reserved) { return 1; }

/* A stack grows a page at a time, so a frame of %rax bytes is first touched from the top down. */
__asm__(".text; .globl ___chkstk_ms; ___chkstk_ms:\n"
        "   push %rcx; xor %ecx, %ecx\n"
        "1: sub $4096, %rcx; test %cl, 16(%rsp,%rcx); add %rcx, %rax; jle 2f; sub %rcx, %rax; jmp 1b\n"
        "2: sub %rcx, %rax; pop %rcx; ret");

void *map_space(u64 bytes, bool huge) { return VirtualAlloc(NULL, bytes, MEM_RESERVE, PAGE_READWRITE); }

bool commit_space(void *from, u64 bytes) { return VirtualAlloc(from, bytes, MEM_COMMIT, PAGE_READWRITE); }

void discard_space(void *from, u64 bytes) { VirtualFree(from, bytes, MEM_DECOMMIT); }

void unmap_space(void *base, u64 bytes) { VirtualFree(base, 0, MEM_RELEASE); }

static unsigned work_on_thread(void *worker) {
    do_task(worker);
    return 0;
}

bool start_thread(Worker *worker, Thread *thread) {
    unsigned stack = (unsigned)worker->run->stack_bytes;
    *thread = (Thread)_beginthreadex(NULL, stack, work_on_thread, worker, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return *thread;
}

void join_thread(Thread thread) {
    WaitForSingleObject(thread, FOREVER);
    CloseHandle(thread);
}

#else
#include <sys/mman.h>

void *map_space(u64 bytes, bool huge) {
    void *base = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) return NULL;
#ifdef MADV_HUGEPAGE
    if (huge) madvise(base, bytes, MADV_HUGEPAGE); /* Probes are random, so they miss the TLB. */
#endif
    return base;
}

bool commit_space(void *from, u64 bytes) { return true; } /* Touching a page does it. */

void discard_space(void *from, u64 bytes) {
#ifdef __linux__
    madvise(from, bytes, MADV_DONTNEED); /* Elsewhere this is only a hint. */
#else
    mmap(from, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_NORESERVE | MAP_FIXED, -1, 0);
#endif
}

void unmap_space(void *base, u64 bytes) { munmap(base, bytes); }

static void *work_on_thread(void *worker) {
    do_task(worker);
    return NULL;
}

bool start_thread(Worker *worker, Thread *thread) {
    Region *stack = &worker->thread_stack; /* Ours, so that its pages last from level to level. */
    if (!stack->base && !reserve(stack, worker->run->stack_bytes, false)) return false;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack->base, stack->reserved);
    bool started = !pthread_create(thread, &attributes, work_on_thread, worker);
    pthread_attr_destroy(&attributes);
    return started;
}

void join_thread(Thread thread) { pthread_join(thread, NULL); }

#endif
