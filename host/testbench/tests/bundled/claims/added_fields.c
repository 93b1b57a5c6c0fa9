/* A sampler, or a post-process if the flaw starts with "post", that uses the fields marked [added]. */
#include "flawed.h"

static aalab_status create_sampler(const aalab_sampler_settings *settings,
                                   aalab_sampler_instance *instance, aalab_message *message) {
    (void)message;
    instance->spp = settings->spp;
    if (HAS("reads") || AALAB_HAS(settings, aalab_sampler_settings, frame)) {
        instance->state = (void *)(uintptr_t)(HAS("drifts") ? settings->frame : settings->frame % 8);
    }
    if (HAS("writes") || AALAB_HAS(instance, aalab_sampler_instance, flags)) {
        instance->flags = AALAB_SAMPLER_SHADES_PER_PRIMITIVE;
    }
    return AALAB_OK;
}

static aalab_status sample(const void *state, const aalab_sample_batch *batch,
                           aalab_message *message) {
    (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        batch->x[i] = batch->y[i] = (float)(uintptr_t)state / 8;
    }
    return AALAB_OK;
}

static aalab_status create_post(const aalab_arguments *arguments, aalab_post_instance *instance,
                                aalab_message *message) {
    (void)arguments, (void)message;
    if (HAS("post_writes") || AALAB_HAS(instance, aalab_post_instance, stands_in)) {
        instance->stands_in = AALAB_STANDS_IN_FOR_MOTION_BLUR;
    }
    return AALAB_OK;
}

static aalab_status apply(const void *state, const aalab_post_frame *frame, aalab_message *message) {
    int knows = HAS("post_reads") || AALAB_HAS(frame, aalab_post_frame, colour_space);
    float lift = knows && frame->colour_space == AALAB_COLOUR_LINEAR ? 1e-4f : 0;
    (void)state, (void)message;
    for (uint32_t i = 0; i < 3 * frame->width * frame->height; ++i) {
        frame->output[i] = frame->planes[0]->values[i] + lift;
    }
    return AALAB_OK;
}

static const aalab_sampler_functions sampler = {sizeof sampler, create_sampler, NULL, sample};
static const aalab_post_functions post = {sizeof post, create_post, NULL, apply};

const aalab_library *aalab_entry(void) {
    static const aalab_interface offers[] = {
        {sizeof offers[0], AALAB_TEXT(AALAB_SAMPLER_INTERFACE), &sampler},
        {sizeof offers[0], AALAB_TEXT(AALAB_POST_INTERFACE), &post},
    };
    static const aalab_interface *interfaces[1];
    static const aalab_plugin plugin = {
        .size = sizeof plugin, .id = AALAB_TEXT("flawed"), .interface_count = 1, .interfaces = interfaces};
    static const aalab_plugin *const plugins[] = {&plugin};
    static const aalab_library library = {sizeof library, AALAB_ABI_VERSION, 1, plugins};
    interfaces[0] = &offers[strncmp(STRING(FLAW), "post", 4) == 0];
    return &library;
}
