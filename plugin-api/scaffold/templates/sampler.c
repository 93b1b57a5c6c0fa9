/* A sampler to start from: a golden-ratio lattice, shifted at random in each pixel.
 * aalab.h states the contract of every function and field. */
#include <stdlib.h>

#include "aalab.h"

typedef struct lattice {
    uint32_t spp;
    uint64_t seed;
    int shifts;
} lattice;

/* One step of SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t hash(uint64_t bits) {
    bits += 0x9e3779b97f4a7c15u;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebu;
    return bits ^ (bits >> 31);
}

/* Keeps the 24 bits that a float holds. With more, the result could round up to 1. */
static float to_unit(uint32_t bits) {
    return (float)(bits >> 8) / 16777216.0f;
}

static aalab_status create(const aalab_sampler_settings *settings, aalab_sampler_instance *instance,
                           aalab_message *message) {
    lattice *self = malloc(sizeof(lattice));
    if (!self) {
        return aalab_refuse(message, AALAB_FAILED, "out of memory");
    }
    self->spp = settings->spp;
    self->seed = hash(settings->seed);
    /* Arguments come in the order of `parameters`, and a choice comes as its index. */
    self->shifts = settings->arguments->values[0]->number == 0;
    instance->state = self;
    instance->spp = self->spp;
    instance->pairs = 1; /* Only the position in the pixel; the host fills the other dimensions. */
    return AALAB_OK;
}

/* The same pixel and index must always give the same point, so randomness comes from hashing. */
static aalab_status sample(const void *state, const aalab_sample_batch *batch,
                           aalab_message *message) {
    const lattice *self = state;
    (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        uint64_t pixel = (uint64_t)(uint32_t)batch->pixel_x[i] << 32 | (uint32_t)batch->pixel_y[i];
        uint64_t shift = self->shifts ? hash(pixel ^ self->seed) : 0x8000000080000000u;
        /* These count in 2^-32ths of a pixel, so they wrap around its edges by themselves. */
        uint32_t across = (uint32_t)(((uint64_t)batch->index[i] << 32) / self->spp);
        uint32_t down = batch->index[i] * 0x9e3779b9u;
        batch->x[i] = to_unit(across + (uint32_t)(shift >> 32));
        batch->y[i] = to_unit(down + (uint32_t)shift);
    }
    return AALAB_OK;
}

static const aalab_sampler_functions functions = {
    .size = sizeof(aalab_sampler_functions),
    .create = create,
    .destroy = free,
    .sample = sample,
};

static const aalab_parameter shift_parameter = {
    .size = sizeof(aalab_parameter),
    .kind = AALAB_PARAMETER_CHOICE,
    .name = AALAB_TEXT("shift"),
    .summary = AALAB_TEXT("Moves each pixel's lattice"),
    .default_text = AALAB_TEXT("on"),
    .choices = AALAB_TEXT("on,off"),
};
static const aalab_parameter *const parameters[] = {&shift_parameter};

static const aalab_interface offer = {
    .size = sizeof(aalab_interface),
    .name = AALAB_TEXT(AALAB_SAMPLER_INTERFACE),
    .functions = &functions,
};
static const aalab_interface *const interfaces[] = {&offer};

static const aalab_plugin plugin = {
    .size = sizeof(aalab_plugin),
    .id = AALAB_TEXT("PLUGIN-ID"),
    .summary = AALAB_TEXT("A golden-ratio lattice"),
    /* Name a bundled technique here, such as "stratified", to be graded against it. */
    .technique = AALAB_TEXT(""),
    .weakness = AALAB_TEXT("All pixels share one pattern, up to a shift."),
    .parameter_count = sizeof(parameters) / sizeof(parameters[0]),
    .parameters = parameters,
    .interface_count = 1,
    .interfaces = interfaces,
    /* Name what it promises, such as "evenness", to be tested on that. aalab.h has the list. */
    .properties = AALAB_TEXT(""),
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
