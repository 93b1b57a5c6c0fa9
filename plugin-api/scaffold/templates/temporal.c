/* A temporal method to start from: a running mean that follows the motion vectors.
 * aalab.h states the contract of every function and field. */
#include <math.h>
#include <stdlib.h>

#include "aalab.h"

typedef struct running_mean {
    float blend;
} running_mean;

static aalab_status create(const aalab_arguments *arguments, aalab_temporal_instance *instance,
                           aalab_message *message) {
    static const aalab_text planes = AALAB_TEXT("colour,motion");
    running_mean *self = malloc(sizeof(running_mean));
    if (!self) {
        return aalab_refuse(message, AALAB_FAILED, "out of memory");
    }
    /* Arguments come in the order of `parameters`. */
    self->blend = (float)arguments->values[0]->number;
    instance->state = self;
    instance->stage = AALAB_STAGE_RADIANCE;
    instance->planes = planes;
    instance->history_channels = 3; /* The last picture's red, green and blue. */
    return AALAB_OK;
}

/* Eight points of a lattice, one in each narrow row and column. */
static aalab_status jitter(const void *state, aalab_jitter *offset, aalab_message *message) {
    (void)state;
    (void)message;
    offset->x = ((float)(offset->frame * 3 % 8) + 0.5f) / 8 - 0.5f;
    offset->y = ((float)(offset->frame % 8) + 0.5f) / 8 - 0.5f;
    return AALAB_OK;
}

static aalab_status resolve(const void *state, const aalab_temporal_frame *frame,
                            aalab_message *message) {
    const running_mean *self = state;
    const aalab_post_frame *current = frame->current;
    const float *colour = current->planes[0]->values, *motion = current->planes[1]->values;
    size_t width = current->width, height = current->height, pixels = width * height;
    /* The first frames have equal shares, or the very first would linger. */
    float blend = fmaxf(self->blend, 1 / ((float)frame->age + 1));
    (void)message;
    for (size_t pixel = 0; pixel < pixels; ++pixel) {
        float x = (float)(pixel % width) + 0.5f + motion[pixel];
        float y = (float)(pixel / width) + 0.5f + motion[pixels + pixel];
        /* There is no history at the start, or after a cut. */
        int was_seen = frame->history && x >= 0 && x < (float)width && y >= 0 && y < (float)height;
        for (size_t start = 0; start < 3 * pixels; start += pixels) {
            float now = colour[start + pixel];
            float old = was_seen ? frame->history[start + (size_t)y * width + (size_t)x] : now;
            current->output[start + pixel] = old + blend * (now - old);
            frame->next_history[start + pixel] = current->output[start + pixel];
        }
    }
    return AALAB_OK;
}

static const aalab_temporal_functions functions = {
    .size = sizeof(aalab_temporal_functions),
    .create = create,
    .destroy = free,
    .jitter = jitter,
    .resolve = resolve,
};

static const aalab_parameter blend_parameter = {
    .size = sizeof(aalab_parameter),
    .kind = AALAB_PARAMETER_NUMBER,
    .name = AALAB_TEXT("blend"),
    .summary = AALAB_TEXT("The share of a new frame"),
    .default_number = 0.1,
    .minimum = 0.01,
    .maximum = 1,
};
static const aalab_parameter *const parameters[] = {&blend_parameter};

static const aalab_interface offer = {
    .size = sizeof(aalab_interface),
    .name = AALAB_TEXT(AALAB_TEMPORAL_INTERFACE),
    .functions = &functions,
};
static const aalab_interface *const interfaces[] = {&offer};

static const aalab_plugin plugin = {
    .size = sizeof(aalab_plugin),
    .id = AALAB_TEXT("PLUGIN-ID"),
    .summary = AALAB_TEXT("A running mean of jittered frames"),
    .weakness = AALAB_TEXT("It trusts its history, so it ghosts, and it drifts."),
    .parameter_count = sizeof(parameters) / sizeof(parameters[0]),
    .parameters = parameters,
    .interface_count = 1,
    .interfaces = interfaces,
    .properties = AALAB_TEXT("accumulation"),
};
static const aalab_plugin *const plugins[] = {&plugin};

static const aalab_library library = {
    .size = sizeof(aalab_library),
    .abi_version = AALAB_ABI_VERSION,
    .plugin_count = 1,
    .plugins = plugins,
};

const aalab_library *aalab_entry(void) {
    return &library;
}
