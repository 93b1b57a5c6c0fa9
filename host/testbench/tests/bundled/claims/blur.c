/* Blurs each pixel over its own circle of confusion and along its own motion, from no nearer pixel. */
#include "flawed.h"

static aalab_status create(const aalab_arguments *arguments, aalab_post_instance *instance,
                           aalab_message *message) {
    (void)arguments, (void)message;
    instance->planes = (aalab_text)AALAB_TEXT("colour,view-depth,shutter-motion");
    return AALAB_OK;
}

static aalab_status apply(const void *state, const aalab_post_frame *frame, aalab_message *message) {
    const float *colour = frame->planes[0]->values, *depth = frame->planes[1]->values;
    const float *motion = frame->planes[2]->values;
    int width = (int)frame->width, height = (int)frame->height, pixels = width * height;
    (void)state, (void)message;
    for (int i = 0; i < 3 * pixels; ++i) {
        int pixel = i % pixels, judged = HAS("even") ? pixels - 1 : pixel;
        float defocus = frame->lens_radius > 0 ? 1 / depth[judged] - 1 / frame->focus_distance : 0;
        float radius = frame->focal_pixels * frame->lens_radius * defocus * (HAS("diameter") ? 2 : 1);
        float sum = 0, count = 0;
        for (int k = 0; k < 64; ++k) {
            float part = ((float)k + 0.5f) / 64, time = part - (HAS("trailing") ? 0 : 0.5f);
            float reach = radius * sqrtf(part), angle = 2.4f * (float)k;
            int x = pixel % width + (int)roundf(reach * cosf(angle) + time * motion[judged]);
            int y = pixel / width + (int)roundf(reach * sinf(angle) + time * motion[pixels + judged]);
            if (x >= 0 && x < width && y >= 0 && y < height && depth[y * width + x] >= depth[pixel]) {
                sum += colour[i - pixel + y * width + x], ++count;
            }
        }
        frame->output[i] = count > 0 ? sum / count : colour[i];
    }
    return AALAB_OK;
}

static const aalab_post_functions functions = {sizeof functions, create, NULL, apply};
EXPORT(AALAB_POST_INTERFACE, functions)
