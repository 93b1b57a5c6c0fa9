/* A texture filter to start from: one bilinear look-up in the mip level that fits the footprint.
 * aalab.h states the contract of every function and field. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "aalab.h"

typedef struct settings {
    double bias;
    size_t kernel_length;
    char kernel[];
} settings;

typedef struct level {
    uint32_t width, height;
    float *texels; /* RGBA, row by row. */
} level;

/* The mip levels, from the texture itself down to 1x1. */
typedef struct pyramid {
    uint32_t wrap_u, wrap_v, count;
    level levels[32];
} pyramid;

static aalab_status create(const aalab_arguments *arguments, aalab_filter_instance *instance,
                           aalab_message *message) {
    /* Arguments come in the order of `parameters`, and are gone after this call. */
    aalab_text kernel = arguments->values[1]->text;
    settings *self = malloc(sizeof(settings) + (size_t)kernel.length);
    if (!self) {
        return aalab_refuse(message, AALAB_FAILED, "out of memory");
    }
    self->bias = arguments->values[0]->number;
    self->kernel_length = (size_t)kernel.length;
    memcpy(self->kernel, kernel.data, self->kernel_length);
    instance->state = self;
    return AALAB_OK;
}

static void release(void *prepared) {
    pyramid *mip = prepared;
    for (uint32_t i = 0; i < mip->count; ++i) {
        free(mip->levels[i].texels);
    }
    free(mip);
}

/* Copies level 0, or has the host resample it. */
static aalab_status fill_level(const settings *self, const aalab_texture *texture, level *target,
                               aalab_message *message) {
    size_t row = 4 * (size_t)target->width;
    target->texels = malloc(row * target->height * sizeof(float));
    if (!target->texels) {
        return aalab_refuse(message, AALAB_FAILED, "out of memory");
    }
    if (target->width == texture->width && target->height == texture->height) {
        for (size_t y = 0; y < target->height; ++y) {
            memcpy(target->texels + y * row, texture->texels + y * texture->row_stride,
                   row * sizeof(float));
        }
        return AALAB_OK;
    }
    aalab_resampling request = {
        .size = sizeof(aalab_resampling),
        .width = target->width,
        .height = target->height,
        .kernel = {self->kernel, self->kernel_length},
        .row_stride = row,
        .texels = target->texels,
    };
    return texture->resample(texture->host, &request, message);
}

static aalab_status prepare(const void *state, const aalab_texture *texture,
                            aalab_prepared_texture *prepared, aalab_message *message) {
    if (texture->format != AALAB_FORMAT_RGBA_F32 || texture->wrap_u > AALAB_WRAP_MIRROR ||
        texture->wrap_v > AALAB_WRAP_MIRROR) {
        return aalab_refuse(message, AALAB_UNSUPPORTED, "an unknown texel format or wrap");
    }
    pyramid *mip = calloc(1, sizeof(pyramid));
    if (!mip) {
        return aalab_refuse(message, AALAB_FAILED, "out of memory");
    }
    mip->wrap_u = texture->wrap_u;
    mip->wrap_v = texture->wrap_v;
    for (uint32_t w = texture->width, h = texture->height; w > 0 || h > 0; w /= 2, h /= 2) {
        level *next = &mip->levels[mip->count++];
        next->width = w > 0 ? w : 1;
        next->height = h > 0 ? h : 1;
        aalab_status status = fill_level(state, texture, next, message);
        if (status != AALAB_OK) {
            release(mip);
            return status;
        }
        prepared->memory_bytes += 4 * sizeof(float) * (uint64_t)next->width * next->height;
    }
    prepared->state = mip;
    return AALAB_OK;
}

/* Takes a whole number as a double, since a position may be far too large for an integer. */
static size_t wrapped(double index, uint32_t size, uint32_t wrap) {
    if (wrap == AALAB_WRAP_CLAMP || (index >= 0 && index < size)) {
        return (size_t)fmin(fmax(index, 0), size - 1);
    }
    double period = wrap == AALAB_WRAP_MIRROR ? 2.0 * size : size;
    double folded = fmod(index, period);
    folded += folded < 0 ? period : 0;
    return (size_t)(folded < size ? folded : period - 1 - folded);
}

static void bilinear(const pyramid *mip, const level *image, double u, double v, float rgb[3]) {
    double x = u * image->width - 0.5, y = v * image->height - 0.5;
    double left = floor(x), top = floor(y);
    rgb[0] = rgb[1] = rgb[2] = 0;
    for (int down = 0; down < 2; ++down) {
        for (int across = 0; across < 2; ++across) {
            size_t column = wrapped(left + across, image->width, mip->wrap_u);
            size_t row = wrapped(top + down, image->height, mip->wrap_v);
            double weight = (across ? x - left : 1 - (x - left)) * (down ? y - top : 1 - (y - top));
            for (size_t channel = 0; channel < 3; ++channel) {
                rgb[channel] +=
                    (float)weight * image->texels[4 * (row * image->width + column) + channel];
            }
        }
    }
}

static aalab_status lookup(const void *state, const void *prepared, const aalab_lookup_batch *batch,
                           aalab_message *message) {
    const settings *self = state;
    const pyramid *mip = prepared;
    double width = mip->levels[0].width, height = mip->levels[0].height;
    (void)message;
    for (uint32_t i = 0; i < batch->count; ++i) {
        double extent = fmax(hypot(batch->du_dx[i] * width, batch->dv_dx[i] * height),
                             hypot(batch->du_dy[i] * width, batch->dv_dy[i] * height));
        /* A footprint may be zero or huge, so the level may be infinite before it is clamped. */
        double lod = fmin(fmax(round(log2(extent) + self->bias), 0), mip->count - 1);
        float rgb[3];
        bilinear(mip, &mip->levels[(int)lod], batch->u[i], batch->v[i], rgb);
        batch->red[i] = rgb[0];
        batch->green[i] = rgb[1];
        batch->blue[i] = rgb[2];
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

static const aalab_parameter bias_parameter = {
    .size = sizeof(aalab_parameter),
    .kind = AALAB_PARAMETER_NUMBER,
    .name = AALAB_TEXT("bias"),
    .summary = AALAB_TEXT("Added to the mip level"),
    .default_number = 0,
    .minimum = -4,
    .maximum = 4,
};
static const aalab_parameter kernel_parameter = {
    .size = sizeof(aalab_parameter),
    .kind = AALAB_PARAMETER_KERNEL,
    .name = AALAB_TEXT("kernel"),
    .summary = AALAB_TEXT("The prefilter that makes the levels"),
    .default_text = AALAB_TEXT("triangle"),
};
static const aalab_parameter *const parameters[] = {&bias_parameter, &kernel_parameter};

static const aalab_interface offer = {
    .size = sizeof(aalab_interface),
    .name = AALAB_TEXT(AALAB_FILTER_INTERFACE),
    .functions = &functions,
};
static const aalab_interface *const interfaces[] = {&offer};

static const aalab_plugin plugin = {
    .size = sizeof(aalab_plugin),
    .id = AALAB_TEXT("PLUGIN-ID"),
    .summary = AALAB_TEXT("Bilinear in the nearest mip level"),
    /* Name a bundled technique here, such as "trilinear", to be graded against it. */
    .technique = AALAB_TEXT(""),
    .weakness = AALAB_TEXT("It blurs at grazing angles, and shows seams where the level changes."),
    .parameter_count = sizeof(parameters) / sizeof(parameters[0]),
    .parameters = parameters,
    .interface_count = 1,
    .interfaces = interfaces,
    /* Name what it promises, such as "prefiltering", to be tested on that. aalab.h has the list. */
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
