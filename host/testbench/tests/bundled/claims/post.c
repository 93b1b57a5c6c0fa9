/* The mean of five pixels of a row. In a noisy frame, those of another albedo are left out. */
#include "flawed.h"

static aalab_status create(const aalab_arguments *arguments, aalab_post_instance *instance,
                           aalab_message *message) {
    (void)arguments, (void)message;
    instance->planes = (aalab_text)AALAB_TEXT("colour,variance,albedo");
    return AALAB_OK;
}

static aalab_status apply(const void *state, const aalab_post_frame *frame, aalab_message *message) {
    const float *colour = frame->planes[0]->values, *variance = frame->planes[1]->values;
    const float *albedo = frame->planes[2]->values;
    (void)state, (void)message;
    for (uint32_t i = 0; i < 3 * frame->width * frame->height; ++i) {
        int keeps_edges = HAS("jagged") || (variance[i] > 0 && !HAS("unguided"));
        float sum = 0, count = 0;
        for (uint32_t j = i < 2 ? 0 : i - 2; j <= i + 2; ++j) {
            if (j / frame->width == i / frame->width && (!keeps_edges || albedo[j] == albedo[i])) {
                sum += colour[j], ++count;
            }
        }
        frame->output[i] = sum / count;
    }
    return AALAB_OK;
}

static const aalab_post_functions functions = {sizeof functions, create, NULL, apply};
EXPORT(AALAB_POST_INTERFACE, functions)
