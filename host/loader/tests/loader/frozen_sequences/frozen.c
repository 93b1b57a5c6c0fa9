/* Uses all that sequences added to the ABI, with answers that are easy to work out. It is built
 * against the header beside it. Never edit either: they stand for a library that a user has built. */
#include "aalab.h"

static aalab_status create_sampler(const aalab_sampler_settings *settings,
                                   aalab_sampler_instance *instance, aalab_message *message) {
    if (!AALAB_HAS(settings, aalab_sampler_settings, frame) ||
        !AALAB_HAS(instance, aalab_sampler_instance, flags)) {
        return aalab_refuse(message, AALAB_UNSUPPORTED, "the host is too old");
    }
    instance->spp = settings->spp;
    instance->state = (void *)(uintptr_t)(settings->frame % 16);
    instance->flags = AALAB_SAMPLER_SHADES_PER_PRIMITIVE;
    return AALAB_OK;
}

static aalab_status sample(const void *state, const aalab_sample_batch *batch,
                           aalab_message *message) {
    (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        batch->x[i] = (float)(uintptr_t)state / 16;
        batch->y[i] = 0.5f;
    }
    return AALAB_OK;
}

static aalab_status create_post(const aalab_arguments *arguments, aalab_post_instance *instance,
                                aalab_message *message) {
    static const aalab_text planes = AALAB_TEXT("shutter-motion,view-depth");
    (void)arguments;
    if (!AALAB_HAS(instance, aalab_post_instance, stands_in)) {
        return aalab_refuse(message, AALAB_UNSUPPORTED, "the host is too old");
    }
    instance->planes = planes;
    instance->stands_in = AALAB_STANDS_IN_FOR_MOTION_BLUR;
    return AALAB_OK;
}

/* Red is the vertical motion, green the circle of confusion, and blue the colour space. */
static aalab_status apply(const void *state, const aalab_post_frame *frame, aalab_message *message) {
    uint32_t pixels = frame->width * frame->height;
    (void)state, (void)message;
    for (uint32_t i = 0; i < pixels; ++i) {
        float defocus = 1 / frame->planes[1]->values[i] - 1 / frame->focus_distance;
        frame->output[i] = frame->planes[0]->values[pixels + i];
        frame->output[pixels + i] = frame->focal_pixels * frame->lens_radius * defocus;
        frame->output[2 * pixels + i] = (float)frame->colour_space;
    }
    return AALAB_OK;
}

static aalab_status create_temporal(const aalab_arguments *arguments,
                                    aalab_temporal_instance *instance, aalab_message *message) {
    static const aalab_text planes = AALAB_TEXT("colour,motion,previous-depth");
    (void)message;
    instance->stage = AALAB_STAGE_RADIANCE;
    instance->planes = planes;
    instance->history_channels = 2;
    instance->mip_bias = (float)arguments->values[0]->number;
    return AALAB_OK;
}

static aalab_status jitter(const void *state, aalab_jitter *offset, aalab_message *message) {
    (void)state, (void)message;
    offset->x = (float)(offset->frame % 5) / 4 - 0.5f;
    offset->y = 0.125f;
    return AALAB_OK;
}

/* The history sums the green and the horizontal motion. Red and green are those sums, and blue is
 * made of the frame's other figures. */
static aalab_status resolve(const void *state, const aalab_temporal_frame *frame,
                            aalab_message *message) {
    const aalab_post_frame *current = frame->current;
    uint32_t pixels = current->width * current->height;
    (void)state, (void)message;
    for (uint32_t i = 0; i < pixels; ++i) {
        float green = current->planes[0]->values[pixels + i], motion = current->planes[1]->values[i];
        current->output[i] = frame->next_history[i] = green + (frame->age ? frame->history[i] : 0);
        current->output[pixels + i] = frame->next_history[pixels + i] =
            motion + (frame->history ? frame->history[pixels + i] : 0);
        current->output[2 * pixels + i] = (float)(1000 * frame->number + 100 * frame->age) +
                                          current->planes[2]->values[i] + frame->jitter_x +
                                          frame->jitter_y;
    }
    return AALAB_OK;
}

static const aalab_sampler_functions sampler = {sizeof sampler, create_sampler, NULL, sample};
static const aalab_post_functions post = {sizeof post, create_post, NULL, apply};
static const aalab_temporal_functions temporal = {sizeof temporal, create_temporal, NULL, jitter,
                                                  resolve};

static const aalab_parameter bias = {.size = sizeof bias,
                                     .kind = AALAB_PARAMETER_NUMBER,
                                     .name = AALAB_TEXT("bias"),
                                     .minimum = -2,
                                     .maximum = 2};
static const aalab_parameter *const parameters[] = {&bias};

#define PLUGIN(table, name, count)                                                          \
    static const aalab_interface table##_offer = {sizeof(aalab_interface), AALAB_TEXT(name), \
                                                  &table};                                  \
    static const aalab_interface *const table##_offers[] = {&table##_offer};                \
    static const aalab_plugin table##_plugin = {.size = sizeof(aalab_plugin),               \
                                                .id = AALAB_TEXT("frozen-" #table),         \
                                                .parameter_count = count,                   \
                                                .parameters = parameters,                   \
                                                .interface_count = 1,                       \
                                                .interfaces = table##_offers};
PLUGIN(sampler, AALAB_SAMPLER_INTERFACE, 0)
PLUGIN(post, AALAB_POST_INTERFACE, 0)
PLUGIN(temporal, AALAB_TEMPORAL_INTERFACE, 1)

static const aalab_plugin *const plugins[] = {&sampler_plugin, &post_plugin, &temporal_plugin};
static const aalab_library library = {sizeof library, AALAB_ABI_VERSION, 3, plugins};

const aalab_library *aalab_entry(void) {
    return &library;
}
