/* Preloaded, it makes Linux behave in two ways as Windows does, or as if short of memory. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))

/* A thread's CPU time moves in steps of 15.625 ms. */
EXPORT int clock_gettime(clockid_t clock, struct timespec *time) {
    int (*real)(clockid_t, struct timespec *) = dlsym(RTLD_NEXT, "clock_gettime");
    int status = real(clock, time);
    if (clock == CLOCK_THREAD_CPUTIME_ID) {
        time->tv_nsec -= time->tv_nsec % 15625000;
    }
    return status;
}

/* Another program holds open the files whose paths have $HELD in them, for $REFUSALS tries. */
EXPORT int rename(const char *from, const char *to) {
    static int refusals;
    int (*real)(const char *, const char *) = dlsym(RTLD_NEXT, "rename");
    const char *held = getenv("HELD");
    if (held && strstr(to, held) && access(to, F_OK) == 0 && refusals++ < atoi(getenv("REFUSALS"))) {
        errno = EACCES;
        return -1;
    }
    return real(from, to);
}

/* The kernel's counts are those in the file $VMSTAT. */
EXPORT int open64(const char *path, int flags, int mode) {
    int (*real)(const char *, int, ...) = dlsym(RTLD_NEXT, "open64");
    const char *counts = getenv("VMSTAT");
    return real(counts && strcmp(path, "/proc/vmstat") == 0 ? counts : path, flags, mode);
}
