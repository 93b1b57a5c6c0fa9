/* A post-process to start from: it blurs a little where the contrast is high.
 * aalab.h states the contract of every function and field. */
#include <math.h>
#include <stdlib.h>

#include "aalab.h"

typedef struct edge_blur {
    float threshold;
} edge_blur;

static aalab_status create(const aalab_arguments *arguments, aalab_post_instance *instance,
                           aalab_message *message) {
    /* aalab.h lists the others, such as depth and motion. */
    static const aalab_text planes = AALAB_TEXT("colour");
    edge_blur *self = malloc(sizeof(edge_blur));
    if (!self) {
        return aalab_refuse(message, AALAB_FAILED, "out of memory");
    }
    /* Arguments come in the order of `parameters`. */
    self->threshold = (float)arguments->values[0]->number;
    instance->state = self;
    instance->stage = AALAB_STAGE_DISPLAY;
    instance->planes = planes;
    return AALAB_OK;
}

/* What a pixel takes from one neighbour. */
static float share(const edge_blur *self, float own, float other) {
    return fabsf(other - own) > self->threshold ? 0.125f * (other - own) : 0;
}

static aalab_status apply(const void *state, const aalab_post_frame *frame,
                          aalab_message *message) {
    const edge_blur *self = state;
    const float *colour = frame->planes[0]->values;
    size_t width = frame->width, height = frame->height;
    (void)message;
    /* The channels follow one another. */
    for (size_t i = 0; i < 3 * width * height; ++i) {
        size_t x = i % width, y = i / width % height;
        float own = colour[i];
        frame->output[i] = own + share(self, own, colour[x > 0 ? i - 1 : i]) +
                           share(self, own, colour[x + 1 < width ? i + 1 : i]) +
                           share(self, own, colour[y > 0 ? i - width : i]) +
                           share(self, own, colour[y + 1 < height ? i + width : i]);
    }
    return AALAB_OK;
}

static const aalab_post_functions functions = {
    .size = sizeof(aalab_post_functions),
    .create = create,
    .destroy = free,
    .apply = apply,
};

static const aalab_parameter threshold_parameter = {
    .size = sizeof(aalab_parameter),
    .kind = AALAB_PARAMETER_NUMBER,
    .name = AALAB_TEXT("threshold"),
    .summary = AALAB_TEXT("The least contrast"),
    .default_number = 0.1,
    .minimum = 0,
    .maximum = 1,
};
static const aalab_parameter *const parameters[] = {&threshold_parameter};

static const aalab_interface offer = {
    .size = sizeof(aalab_interface),
    .name = AALAB_TEXT(AALAB_POST_INTERFACE),
    .functions = &functions,
};
static const aalab_interface *const interfaces[] = {&offer};

static const aalab_plugin plugin = {
    .size = sizeof(aalab_plugin),
    .id = AALAB_TEXT("PLUGIN-ID"),
    .summary = AALAB_TEXT("Blurs edges"),
    .weakness = AALAB_TEXT("It sees only four neighbours, so a long staircase stays one."),
    .parameter_count = sizeof(parameters) / sizeof(parameters[0]),
    .parameters = parameters,
    .interface_count = 1,
    .interfaces = interfaces,
    .properties = AALAB_TEXT("edge-smoothing"),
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
