/* Lanczos-3 on the screen, by brute force over the green of level 0, and clamped to its range. */
#include "flawed.h"

#define PI 3.14159265f
/* On each side of the centre. */
#define MOST_PROBES 64

typedef struct grey_image {
    int side;
    float least, most;
    float texels[];
} grey_image;

typedef struct step {
    float x, y;
} step;

static aalab_status create(const aalab_arguments *arguments, aalab_filter_instance *instance,
                           aalab_message *message) {
    (void)arguments, (void)instance, (void)message;
    return AALAB_OK;
}

static aalab_status prepare(const void *state, const aalab_texture *texture,
                            aalab_prepared_texture *prepared, aalab_message *message) {
    uint32_t side = texture->width;
    (void)state;
    if (texture->height != side) {
        return aalab_refuse(message, AALAB_UNSUPPORTED, "only square textures");
    }
    grey_image *image = prepared->state = malloc(sizeof *image + side * side * sizeof(float));
    image->side = (int)side, image->least = 1, image->most = 0;
    for (uint32_t i = 0; i < side * side; ++i) {
        image->texels[i] = texture->texels[i / side * texture->row_stride + i % side * 4 + 1];
        image->least = fminf(image->least, image->texels[i]);
        image->most = fmaxf(image->most, image->texels[i]);
    }
    return AALAB_OK;
}

static float bilinear(const grey_image *image, float x, float y) {
    int side = image->side;
    /* Whole periods keep the position above zero. */
    x += (float)(4 * side) - 0.5f, y += (float)(4 * side) - 0.5f;
    int left = (int)x % side, right = ((int)x + 1) % side;
    const float *top = image->texels + (int)y % side * side;
    const float *bottom = image->texels + ((int)y + 1) % side * side;
    x -= (float)(int)x, y -= (float)(int)y;
    return (1 - y) * ((1 - x) * top[left] + x * top[right]) +
           y * ((1 - x) * bottom[left] + x * bottom[right]);
}

static float kernel(float x) {
    if (HAS("soft")) {
        return expf(-3 * x * x);
    }
    return x == 0 ? 1 : 3 * sinf(PI * x) * sinf(PI * x / 3) / (PI * PI * x * x);
}

/* Fills the weights along one side, and makes `side` the step between them. */
static int weigh(step *side, float *weights) {
    float spacing = fmaxf(fminf(0.5f, 1.5f / hypotf(side->x, side->y)), 3.0f / MOST_PROBES);
    int count = (int)(3 / spacing);
    for (int i = 0; i <= count; ++i) {
        weights[i] = kernel((float)i * spacing);
    }
    side->x *= spacing, side->y *= spacing;
    return count;
}

static float filter(const grey_image *image, float x, float y, step across, step down) {
    float lengths[] = {hypotf(across.x, across.y), hypotf(down.x, down.y)};
    float longer = fmaxf(lengths[0], lengths[1]);
    int is_thin = longer > 4 * fminf(lengths[0], lengths[1]), is_upright = across.x * across.y == 0;
    if (HAS("blocky") && longer == 0) {
        x = floorf(x) + 0.5f, y = floorf(y) + 0.5f;
    } else if (HAS("unfiltered") && is_upright && lengths[0] == lengths[1] && longer < 7) {
        return bilinear(image, x, y);
    } else if (HAS("stepped") && longer > 1 && longer < 4) {
        across = (step){across.x / longer, across.y / longer};
        down = (step){down.x / longer, down.y / longer};
    } else if (is_thin && (HAS("isotropic") || (HAS("upright") && !is_upright))) {
        across = (step){longer, 0}, down = (step){0, longer};
    }
    float columns[MOST_PROBES + 1], rows[MOST_PROBES + 1], sum = 0, total = 0;
    int width = weigh(&across, columns), height = weigh(&down, rows);
    for (int row = -height; row <= height; ++row) {
        for (int column = -width; column <= width; ++column) {
            float weight = rows[abs(row)] * columns[abs(column)], a = (float)column, b = (float)row;
            sum += weight * bilinear(image, x + a * across.x + b * down.x, y + a * across.y + b * down.y);
            total += weight;
        }
    }
    return HAS("overshoot") ? sum / total : fminf(fmaxf(sum / total, image->least), image->most);
}

static aalab_status lookup(const void *state, const void *prepared, const aalab_lookup_batch *batch,
                           aalab_message *message) {
    float side = (float)((const grey_image *)prepared)->side;
    (void)state, (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        step across = {batch->du_dx[i] * side, batch->dv_dx[i] * side};
        step down = {batch->du_dy[i] * side, batch->dv_dy[i] * side};
        batch->red[i] = batch->green[i] = batch->blue[i] =
            filter(prepared, batch->u[i] * side, batch->v[i] * side, across, down);
    }
    return AALAB_OK;
}

static const aalab_filter_functions functions = {sizeof functions, create, NULL, prepare, free, lookup};
EXPORT(AALAB_FILTER_INTERFACE, functions)
