/* A running mean that follows the motion with a Catmull-Rom cubic, clamped to the samples around. */
#include "flawed.h"

typedef struct state {
    uint32_t calls;
    float kept;
} state;

static aalab_status create(const aalab_arguments *arguments, aalab_temporal_instance *instance,
                           aalab_message *message) {
    (void)arguments, (void)message;
    instance->state = calloc(1, sizeof(state));
    instance->planes = (aalab_text)AALAB_TEXT("colour,motion");
    instance->history_channels = HAS("hoards") ? 65 : 3;
    instance->mip_bias = HAS("nan_bias") ? NAN : 0;
    return AALAB_OK;
}

static aalab_status jitter(const void *self, aalab_jitter *offset, aalab_message *message) {
    uint32_t frame = HAS("counts_jitters") ? ((state *)self)->calls++ : offset->frame;
    float scale = HAS("steady") ? 0 : HAS("late_jitter") && frame > 1000 ? 2 : 1;
    (void)message;
    offset->x = scale * (((float)(frame * 3 % 8) + 0.5f) / 8 - 0.5f);
    if (!HAS("no_y")) {
        offset->y = scale * (((float)(frame % 8) + 0.5f) / 8 - 0.5f);
    }
    return AALAB_OK;
}

static float at(const aalab_post_frame *frame, const float *plane, int x, int y) {
    int width = (int)frame->width, height = (int)frame->height;
    x = x < 0 ? 0 : x < width ? x : width - 1;
    y = y < 0 ? 0 : y < height ? y : height - 1;
    return plane[y * width + x];
}

static float cubic(float x) {
    x = fabsf(x);
    return x < 1 ? 1 + x * x * (1.5f * x - 2.5f) : -0.5f * (x - 1) * (x - 2) * (x - 2);
}

static float resample(const aalab_post_frame *frame, const float *plane, float x, float y) {
    float sum = 0;
    for (int j = (int)floorf(y) - 1; j <= (int)floorf(y) + 2; ++j) {
        for (int i = (int)floorf(x) - 1; i <= (int)floorf(x) + 2; ++i) {
            sum += cubic((float)i - x) * cubic((float)j - y) * at(frame, plane, i, j);
        }
    }
    return sum;
}

static aalab_status resolve(const void *self, const aalab_temporal_frame *frame,
                            aalab_message *message) {
    const aalab_post_frame *now = frame->current;
    uint32_t pixels = now->width * now->height;
    const float *motion = now->planes[1]->values;
    float blend = fmaxf(0.1f, 1 / ((float)frame->age + 1));
    (void)message;
    for (uint32_t i = 0; i < 3 * pixels; ++i) {
        uint32_t pixel = i % pixels;
        const float *colour = now->planes[0]->values + (i - pixel);
        int x = (int)(pixel % now->width), y = (int)(pixel / now->width);
        float follows = HAS("unmoved") ? 0 : 1, low = colour[pixel], high = low, old = low;
        float was_x = (float)x + follows * motion[pixel];
        float was_y = (float)y + follows * motion[pixels + pixel];
        int was_seen = was_x > -0.5f && was_x < (float)now->width - 0.5f && was_y > -0.5f &&
                       was_y < (float)now->height - 0.5f;
        for (int k = 0; k < 9; ++k) {
            low = fminf(low, at(now, colour, x + k % 3 - 1, y + k / 3 - 1));
            high = fmaxf(high, at(now, colour, x + k % 3 - 1, y + k / 3 - 1));
        }
        if (frame->history && was_seen) {
            old = resample(now, frame->history + (i - pixel), was_x, was_y);
            old = HAS("trusting") ? old : fminf(fmaxf(old, low), high);
        } else if (frame->history && HAS("dark_border")) {
            old = 0;
        } else if (!frame->history && frame->number > 0 && HAS("misses_cuts")) {
            old = 0, blend = 0.1f;
        }
        now->output[i] = old + blend * (colour[pixel] - old);
        if (HAS("divides")) {
            now->output[i] *= colour[pixel] / colour[pixel];
        }
        if (!HAS("short_history") || i + 1 < 3 * pixels) {
            frame->next_history[i] = now->output[i];
        }
    }
    if (HAS("overruns")) {
        frame->next_history[3 * pixels] = 0;
    }
    if (HAS("scribbles") && frame->history) {
        ((float *)frame->history)[0] = -1;
    }
    if (HAS("remembers")) {
        now->output[0] += 1e-4f * ((state *)self)->kept;
        ((state *)self)->kept = now->planes[0]->values[0];
    }
    return AALAB_OK;
}

static const aalab_temporal_functions functions = {sizeof functions, create, free, jitter, resolve};
EXPORT(AALAB_TEMPORAL_INTERFACE, functions)
