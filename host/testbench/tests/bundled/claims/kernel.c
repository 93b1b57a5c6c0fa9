/* A tent. */
#include "flawed.h"

static float tent(float x) {
    return fmaxf(1 - fabsf(x), 0);
}

static float catmull_rom(float x) {
    return x < 1 ? (1.5f * x - 2.5f) * x * x + 1 : x < 2 ? 0.5f * (1 - x) * (2 - x) * (2 - x) : 0;
}

static aalab_status create(const aalab_arguments *arguments, aalab_kernel_instance *instance,
                           aalab_message *message) {
    (void)arguments, (void)message;
    instance->radius = 2;
    return AALAB_OK;
}

static aalab_status evaluate(const void *state, const aalab_kernel_batch *batch,
                             aalab_message *message) {
    (void)state, (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        float x = fabsf(batch->x[i]);
        batch->weight[i] = HAS("wide")      ? tent(x / 2)
                           : HAS("cubic")   ? catmull_rom(x)
                           : HAS("pointed") ? tent(x) * tent(x)
                                            : tent(x);
    }
    return AALAB_OK;
}

static const aalab_kernel_functions functions = {sizeof functions, create, NULL, evaluate};
EXPORT(AALAB_KERNEL_INTERFACE, functions)
