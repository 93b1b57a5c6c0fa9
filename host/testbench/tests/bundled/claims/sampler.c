/* One Sobol sequence, dealt out to the pixels along a Z curve. */
#include "flawed.h"

#define BITS 20

/* MurmurHash3's finaliser, on two numbers. */
static uint32_t hash(uint32_t first, uint32_t second) {
    uint64_t bits = ((uint64_t)first << 32 | second) + 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 33) * 0xff51afd7ed558ccdu;
    bits = (bits ^ bits >> 33) * 0xc4ceb9fe1a85ec53u;
    return (uint32_t)(bits >> 32);
}

static double unit(uint32_t bits) {
    return ((bits >> 16) + 0.5) / 65536;
}

/* Owen's scramble of the lowest `count` bits: each flips by a hash of those above it. */
static uint32_t scramble(uint32_t bits, int count, uint32_t key) {
    uint32_t result = bits;
    for (int bit = 0; bit < count; ++bit) {
        result ^= (hash(key + (uint32_t)bit, bits >> bit >> 1) & 1) << bit;
    }
    return result;
}

static uint32_t sobol(uint32_t index, uint32_t axis) {
    uint32_t result = 0;
    for (uint32_t column = 1 << (BITS - 1); index; index >>= 1) {
        result ^= index & 1 ? column : 0;
        column = axis ? column ^ column >> 1 : column >> 1;
    }
    return result;
}

static uint32_t morton(uint32_t x, uint32_t y) {
    uint32_t code = 0;
    for (int bit = 0; bit < 5; ++bit) {
        code |= ((x >> bit & 1) | (y >> bit & 1) << 1) << 2 * bit;
    }
    return code;
}

static double coordinate(uint32_t spp, uint32_t pair, uint32_t pixel, uint32_t index, uint32_t axis) {
    uint32_t side = (uint32_t)sqrt(spp), own = hash(pixel, 2 * pair + axis);
    uint32_t along = axis ? index / side : index % side, other = axis ? index % side : index / side;
    double random = unit(hash(own, index));
    /* These flaws show at one count, so that the properties of the others stay as they are. */
    if (spp == 16) {
        if (HAS("random")) {
            return random;
        } else if (HAS("latin")) {
            return (scramble(index, 4, own) + random) / 16;
        } else if (HAS("jittered") || HAS("jittered_grid")) {
            return (along + random) / 4;
        } else if (HAS("multi_jittered")) {
            return (4 * along + scramble(other, 2, hash(own, along)) + random) / 16;
        } else if (HAS("fixed")) {
            pixel = 0;
        }
    } else if (spp == 64 && HAS("sorted")) {
        index = sobol(index, 0) >> (BITS - 6);
    }
    if (HAS("grid") || HAS("jittered_grid")) {
        return (along % side + 0.5) / side;
    }

    uint32_t pattern = HAS("same_pairs") || HAS("shifted_pairs") ? 0
                       : HAS("same_bounces") && pair > 6         ? pair - AALAB_PAIRS_PER_BOUNCE
                                                                 : pair;
    uint32_t place = scramble(pixel * spp + index, BITS, hash(HAS("same_order") ? 0 : pattern, 2));
    uint32_t key = HAS("white") ? own : hash(pattern, axis);
    double value = (scramble(sobol(place, axis), BITS, key) + 0.5) / (1 << BITS);
    return HAS("shifted_pairs") && pair > 0 ? fmod(value + unit(own), 1) : value;
}

static aalab_status create(const aalab_sampler_settings *settings, aalab_sampler_instance *instance,
                           aalab_message *message) {
    uint32_t *spp = instance->state = malloc(sizeof *spp);
    (void)message;
    instance->spp = *spp = settings->spp;
    instance->pairs = HAS("grid") || HAS("jittered_grid") ? 1 : AALAB_ALL_PAIRS;
    return AALAB_OK;
}

static aalab_status sample(const void *state, const aalab_sample_batch *batch,
                           aalab_message *message) {
    const uint32_t *spp = state;
    (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        uint32_t pixel = morton((uint32_t)batch->pixel_x[i], (uint32_t)batch->pixel_y[i]);
        batch->x[i] = (float)coordinate(*spp, batch->pair, pixel, batch->index[i], 0);
        batch->y[i] = (float)coordinate(*spp, batch->pair, pixel, batch->index[i], 1);
        if (HAS("scribbles")) {
            ((uint32_t *)(uintptr_t)batch->index)[i] = 7;
        }
    }
    return AALAB_OK;
}

static const aalab_sampler_functions functions = {sizeof functions, create, free, sample};
EXPORT(AALAB_SAMPLER_INTERFACE, functions)
