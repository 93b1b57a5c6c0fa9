/* A square grid turned by atan(1 / side), so that no two samples share a row or a column.
 *
 * This plugin is in C, and needs nothing but the header. */
#include <stdlib.h>

#include "aalab.h"

typedef struct point {
    float x;
    float y;
} point;

static aalab_status create(const aalab_sampler_settings *settings,
                           aalab_sampler_instance *instance, aalab_message *message) {
    uint32_t side = 1;
    while (side * side < settings->spp) {
        ++side;
    }
    const uint32_t count = side * side;
    point *points = malloc(count * sizeof *points);
    if (points == NULL) {
        return aalab_refuse(message, AALAB_FAILED, "no memory for the pattern");
    }
    /* Each cell is cut into thin rows and columns. A point's row picks its thin column, and its
     * column picks its thin row from the far end, which makes a rotation and not a shear. */
    for (uint32_t index = 0; index < count; ++index) {
        const uint32_t column = index % side;
        const uint32_t row = index / side;
        points[index].x = ((float)(column * side + row) + 0.5f) / (float)count;
        points[index].y = ((float)(row * side + side - 1 - column) + 0.5f) / (float)count;
    }
    instance->spp = count;
    instance->state = points;
    instance->pairs = 1;
    return AALAB_OK;
}

static void destroy(void *state) {
    free(state);
}

static aalab_status sample(const void *state, const aalab_sample_batch *batch,
                           aalab_message *message) {
    const point *restrict points = state;
    const uint32_t *restrict index = batch->index;
    float *restrict x = batch->x;
    float *restrict y = batch->y;
    const uint32_t count = batch->count;
    for (uint32_t i = 0; i < count; ++i) {
        x[i] = points[index[i]].x;
        y[i] = points[index[i]].y;
    }
    (void)message;
    return AALAB_OK;
}

static const aalab_sampler_functions functions = {
    .size = sizeof functions,
    .create = create,
    .destroy = destroy,
    .sample = sample,
};

static const aalab_interface sampler = {
    .size = sizeof sampler,
    .name = AALAB_TEXT(AALAB_SAMPLER_INTERFACE),
    .functions = &functions,
};

static const aalab_interface *const interfaces[] = {&sampler};

static const aalab_plugin plugin = {
    .size = sizeof plugin,
    .id = AALAB_TEXT("rotated-grid"),
    .summary = AALAB_TEXT("A grid turned so that each sample has its own row and column; "
                          "the count rounds up to a square"),
    .technique = AALAB_TEXT("rotated-grid"),
    .source = AALAB_TEXT("The 4x pattern of graphics hardware, extended to any square count"),
    .weakness = AALAB_TEXT("Still a lattice: it moves the grid's moire and coarse edge steps "
                           "to other angles, and does not remove them."),
    .interface_count = 1,
    .interfaces = interfaces,
    .properties = AALAB_TEXT("strata,n-rooks,evenness,spacing"),
};

static const aalab_plugin *const plugins[] = {&plugin};

static const aalab_library library = {
    .size = sizeof library,
    .abi_version = AALAB_ABI_VERSION,
    .plugin_count = 1,
    .plugins = plugins,
};

const aalab_library *aalab_entry(void) {
    return &library;
}
