/* Texture filters with a pyramid of their own, for the mutation suite to edit. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "aalab.h"

#define INTERFACE AALAB_FILTER_INTERFACE
#define TECHNIQUE "trilinear"
#define PI 3.14159265358979323846

typedef struct level {
    int width, height;
    float *texels; /* One channel. */
} level;

typedef struct pyramid {
    int count;
    level levels[32];
} pyramid;

static double texel(const level *image, double x, double y) {
    int column = (int)(x - image->width * floor(x / image->width));
    int row = (int)(y - image->height * floor(y / image->height));
    return image->texels[row * image->width + column];
}

static double triangle(double x) {
    return fmax(0, 1 - fabs(x));
}

/* The texels within `radius` of a position, under a separable kernel. */
static double weighted(const level *image, double x, double y, double (*kernel)(double),
                       double radius, double scale_x, double scale_y) {
    double sum = 0, total = 0;
    for (double row = ceil(y - radius * scale_y); row <= y + radius * scale_y; ++row) {
        for (double column = ceil(x - radius * scale_x); column <= x + radius * scale_x; ++column) {
            double weight = kernel((column - x) / scale_x) * kernel((row - y) / scale_y);
            sum += weight * texel(image, column, row);
            total += weight;
        }
    }
    return sum / total;
}

static void build(pyramid *mip, const aalab_texture *texture, int channel) {
    int width = (int)texture->width, height = (int)texture->height;
    for (int w = width, h = height; w > 0 || h > 0; w /= 2, h /= 2) {
        level *next = &mip->levels[mip->count++];
        next->width = w > 0 ? w : 1;
        next->height = h > 0 ? h : 1;
        next->texels = malloc(sizeof(float) * (size_t)(next->width * next->height));
        double kx = (double)width / next->width, ky = (double)height / next->height;
        for (int i = 0; i < next->width * next->height; ++i) {
            int column = i % next->width, row = i / next->width;
            double x = (column + 0.5) * kx - 0.5, y = (row + 0.5) * ky - 0.5;
            next->texels[i] = mip->count == 1
                ? texture->texels[(size_t)row * texture->row_stride + (size_t)(4 * column + channel)]
                : (float)weighted(mip->levels, x, y, triangle, 1, kx, ky);
        }
    }
}

static double interpolated(const level *image, const double uv[2], double (*kernel)(double),
                           double radius) {
    double offset = 0.5;
    return weighted(image, uv[0] * image->width - offset, uv[1] * image->height - offset, kernel,
                    radius, 1, 1);
}

static double windowed_sinc(double x) {
    double lobes = 3, angle = PI * x;
    return x == 0 ? 1 : fabs(x) >= lobes ? 0 : lobes * sin(angle) * sin(angle / lobes) / (angle * angle);
}

/* Heckbert's ellipse in one level, widened by a texel so that it always covers some. */
static double ellipse(const level *image, const double uv[2], const double a[2], const double b[2]) {
    double ax = a[0] * image->width, ay = a[1] * image->height;
    double bx = b[0] * image->width, by = b[1] * image->height;
    double xx = ax * ax + bx * bx + 1, yy = ay * ay + by * by + 1, xy = ax * ay + bx * by;
    double x = uv[0] * image->width - 0.5, y = uv[1] * image->height - 0.5, sum = 0, total = 0;
    for (double row = ceil(y - sqrt(yy)); row <= y + sqrt(yy); ++row) {
        for (double column = ceil(x - sqrt(xx)); column <= x + sqrt(xx); ++column) {
            double s = column - x, t = row - y;
            double squared = (yy * s * s - 2 * xy * s * t + xx * t * t) / (xx * yy - xy * xy);
            double weight = fmax(0, exp(-2 * squared) - exp(-2));
            sum += weight * texel(image, column, row);
            total += weight;
        }
    }
    return sum / total;
}

static double filtered(const pyramid *mip, const double uv[2], double a[2], double b[2]) {
    const level *base = mip->levels;
    if (strcmp(TECHNIQUE, "lanczos") == 0) {
        return interpolated(base, uv, windowed_sinc, 3);
    }
    int is_elliptical = strcmp(TECHNIQUE, "ewa") == 0;
    double first = hypot(a[0] * base->width, a[1] * base->height);
    double second = hypot(b[0] * base->width, b[1] * base->height);
    double extent = is_elliptical ? fmax(fmin(first, second), fmax(first, second) / 8) : fmax(first, second);
    if (is_elliptical && extent > base->width + base->height) {
        return mip->levels[mip->count - 1].texels[0];
    }
    double lod = fmin(fmax(log2(extent), 0), mip->count - 1);
    double share = lod - floor(lod), values[2];
    for (int step = 0; step < 2; ++step) {
        const level *image = &mip->levels[(int)(step ? ceil(lod) : floor(lod))];
        values[step] = is_elliptical ? ellipse(image, uv, a, b) : interpolated(image, uv, triangle, 1);
    }
    return (1 - share) * values[0] + share * values[1];
}

static aalab_status create(const aalab_arguments *arguments, aalab_filter_instance *instance,
                           aalab_message *message) {
    (void)arguments, (void)instance, (void)message;
    return AALAB_OK;
}

static aalab_status prepare(const void *state, const aalab_texture *texture,
                            aalab_prepared_texture *prepared, aalab_message *message) {
    pyramid *mips = calloc(3, sizeof(pyramid));
    (void)state, (void)message;
    for (int channel = 0; channel < 3; ++channel) {
        build(&mips[channel], texture, channel);
    }
    prepared->state = mips;
    return AALAB_OK;
}

static void release(void *prepared) {
    pyramid *mips = prepared;
    for (int i = 0; i < 3 * 32; ++i) {
        free(mips[i / 32].levels[i % 32].texels);
    }
    free(mips);
}

static aalab_status lookup(const void *state, const void *prepared, const aalab_lookup_batch *batch,
                           aalab_message *message) {
    const pyramid *mips = prepared;
    float *channels[3] = {batch->red, batch->green, batch->blue};
    (void)state, (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        double uv[2] = {fmod(batch->u[i], 1), fmod(batch->v[i], 1)};
        double a[2] = {batch->du_dx[i], batch->dv_dx[i]}, b[2] = {batch->du_dy[i], batch->dv_dy[i]};
        for (int channel = 0; channel < 3; ++channel) {
            channels[channel][i] = (float)filtered(&mips[channel], uv, a, b);
        }
    }
    return AALAB_OK;
}

static const aalab_filter_functions functions = {
    .size = sizeof(aalab_filter_functions),
    .create = create,
    .destroy = free,
    .prepare = prepare,
    .release = release,
    .lookup = lookup,
};

#include "describe.h"
