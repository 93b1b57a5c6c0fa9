/* A ray through each pixel, and a second if the region has any contrast. The next pixel shares them. */
#include "flawed.h"

typedef struct progress {
    uint32_t width, pixels, rounds, asked, weighed;
} progress;

static aalab_status create(const aalab_sampler_settings *settings, aalab_sampler_instance *instance,
                           aalab_message *message) {
    (void)settings, (void)message;
    instance->spp = 1;
    return AALAB_OK;
}

static aalab_status begin(const void *state, const aalab_region *region, void **result,
                          aalab_message *message) {
    progress *self = *result = malloc(sizeof *self);
    (void)state, (void)message;
    *self = (progress){region->width, region->width * region->height, 1, 0, 0};
    return AALAB_OK;
}

static aalab_status request(void *state, aalab_position_batch *batch, aalab_message *message) {
    progress *self = state;
    (void)message;
    for (; batch->count < batch->capacity && self->asked < self->rounds * self->pixels; ++self->asked) {
        uint32_t pixel = self->asked % self->pixels;
        batch->x[batch->count] = (float)(pixel % self->width) + (self->asked == pixel ? 0.25f : 0.75f);
        batch->y[batch->count++] = (float)(pixel / self->width) + 0.5f;
    }
    return AALAB_OK;
}

static aalab_status deliver(void *state, const aalab_colour_batch *batch, aalab_message *message) {
    (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        if (batch->green[i] != batch->green[0] && !HAS("blind")) {
            ((progress *)state)->rounds = 2;
        }
    }
    return AALAB_OK;
}

static aalab_status weights(void *state, aalab_weight_batch *batch, aalab_message *message) {
    progress *self = state;
    uint32_t uses = HAS("selfish") ? 1 : 2;
    (void)message;
    for (; batch->count < batch->capacity && self->weighed < uses * self->asked; ++self->weighed) {
        batch->sample[batch->count] = self->weighed / uses;
        batch->pixel[batch->count] = (self->weighed / uses + self->weighed % uses) % self->pixels;
        batch->weight[batch->count++] = 1;
    }
    return AALAB_OK;
}

static const aalab_region_sampler_functions functions = {
    sizeof functions, create, free, begin, request, deliver, weights, free};
EXPORT(AALAB_REGION_SAMPLER_INTERFACE, functions)
