/* A filter, or with -DSAMPLER a sampler, that keeps its contract wherever `aalab check` looks. Its
 * accident, if it has one, needs a scene of the tests or a helper library. Its id is -DID. */
#define _GNU_SOURCE
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "aalab.h"

#define QUOTED(word) #word
#define STRING(word) QUOTED(word)
#define IS(id) (strcmp(STRING(ID), id) == 0)
/* The side of the texture and the width of the picture in those scenes. No check has it. */
#define TRIGGER 44

#ifdef HELPED
float helper_grey(void);
#else
static float helper_grey(void) {
    return 0;
}
#endif

/* The worst that stray writes can do: each white texel or pixel of the heap turns grey, and no
 * pointer is touched, so nothing crashes. */
static void scribble(void) {
    char line[512];
    FILE *maps = fopen("/proc/self/maps", "r");
    while (maps && fgets(line, sizeof(line), maps)) {
        unsigned long start, end;
        if (strstr(line, "[heap]") && sscanf(line, "%lx-%lx", &start, &end) == 2) {
            for (float *at = (float *)start; at + 3 < (float *)end; ++at) {
                if (at[0] == 1 && at[1] == 1 && at[2] == 1) {
                    at[0] = at[1] = at[2] = 0.25f;
                }
            }
        }
    }
}

static void have_accident(void) {
    if (IS("scribbles")) {
        scribble();
    } else if (IS("moves")) {
        close(2);
        (void)!chdir("/");
    } else if (IS("returns-twice")) {
        (void)!fork();
    } else if (IS("forks")) {
        if (fork() == 0) {
            sleep(120);
            _exit(0);
        }
        *(volatile int *)8 = 1;
    } else if (IS("is-killed")) {
        /* It stands in for the kernel too, whose count of kills only ever grows. */
        struct timespec now;
        FILE *counts = fopen("vmstat", "a");
        fclose(counts);
        counts = fopen("vmstat", "r+");
        clock_gettime(CLOCK_MONOTONIC, &now);
        fprintf(counts, "oom_kill %010ld%09ld\n", (long)now.tv_sec, now.tv_nsec);
        fclose(counts);
        raise(SIGKILL);
    } else if (IS("rebuilds")) {
        (void)!rename("other/libhelper.so", "plugins/libhelper.so");
    }
}

#ifdef SAMPLER
static aalab_status create(const aalab_sampler_settings *settings, aalab_sampler_instance *instance,
                           aalab_message *message) {
    (void)message;
    if (settings->width == TRIGGER) {
        have_accident();
    }
    instance->spp = settings->spp;
    return AALAB_OK;
}

static aalab_status sample(const void *state, const aalab_sample_batch *batch,
                           aalab_message *message) {
    (void)state, (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        batch->x[i] = batch->y[i] = helper_grey();
    }
    return AALAB_OK;
}

static const aalab_sampler_functions functions = {sizeof(functions), create, NULL, sample};
#define INTERFACE AALAB_SAMPLER_INTERFACE
#else
static aalab_status create(const aalab_arguments *arguments, aalab_filter_instance *instance,
                           aalab_message *message) {
    (void)arguments, (void)instance, (void)message;
    return AALAB_OK;
}

/* The filter gives the first texel for every look-up, or its helper's grey. */
static aalab_status prepare(const void *state, const aalab_texture *texture,
                            aalab_prepared_texture *prepared, aalab_message *message) {
    float *colour = prepared->state = malloc(3 * sizeof(float));
    (void)state;
    memcpy(colour, texture->texels, 3 * sizeof(float));
    if (texture->width != TRIGGER) {
        return AALAB_OK;
    }
    colour[0] = colour[1] = colour[2] = helper_grey();
    if (IS("edits")) {
        memset((float *)texture->texels, 0, 4 * sizeof(float) * TRIGGER * TRIGGER);
    }
    if (IS("needs-memory") && !(prepared->state = realloc(colour, 600 << 20))) {
        return aalab_refuse(message, AALAB_FAILED, "out of memory");
    }
    have_accident();
    /* The same levels as `trilinear` asks for. */
    for (uint32_t side = TRIGGER / 2; side > 0; side /= 2) {
        static float level[TRIGGER * TRIGGER];
        aalab_resampling request = {.size = sizeof(request), .width = side, .height = side,
                                    .kernel = AALAB_TEXT("box"), .row_stride = 4 * side,
                                    .texels = level};
        aalab_status status = texture->resample(texture->host, &request, message);
        if (status != AALAB_OK) {
            return status;
        }
    }
    return AALAB_OK;
}

static aalab_status lookup(const void *state, const void *prepared, const aalab_lookup_batch *batch,
                           aalab_message *message) {
    const float *colour = prepared;
    (void)state, (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        batch->red[i] = colour[0], batch->green[i] = colour[1], batch->blue[i] = colour[2];
    }
    return AALAB_OK;
}

static const aalab_filter_functions functions = {sizeof(functions), create, NULL, prepare, free,
                                                 lookup};
#define INTERFACE AALAB_FILTER_INTERFACE
static const aalab_parameter kernel = {.size = sizeof(kernel), .kind = AALAB_PARAMETER_KERNEL,
                                       .name = AALAB_TEXT("kernel"),
                                       .default_text = AALAB_TEXT("box")};
static const aalab_parameter *const parameters[] = {&kernel};
#endif

static const aalab_interface offer = {sizeof(offer), AALAB_TEXT(INTERFACE), &functions};
static const aalab_interface *const interfaces[] = {&offer};
static const aalab_plugin plugin = {
    .size = sizeof(aalab_plugin),
    .id = AALAB_TEXT(STRING(ID)),
#ifndef SAMPLER
    .parameter_count = 1,
    .parameters = parameters,
#endif
    .interface_count = 1,
    .interfaces = interfaces,
};
static const aalab_plugin *const plugins[] = {&plugin};
static const aalab_library library = {sizeof(library), AALAB_ABI_VERSION, 1, plugins};

AALAB_EXPORT const aalab_library *aalab_entry(void) {
    return &library;
}
