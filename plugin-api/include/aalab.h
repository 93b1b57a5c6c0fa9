/* aalab.h: the plugin ABI of aalab, version 1. C99 or C++11, and all that a plugin needs.
 *
 * A plugin is a sampler, a texture filter, a kernel, a post-process or a temporal method, in a dynamic
 * library that exports one function, aalab_entry. `aalab new-plugin ID --kind filter --lang c` writes
 * a whole one.
 *
 *     cc -O2 -shared -fPIC mine.c -o mine.so -lm
 *     aalab check mine.so
 *     aalab run --plugins .
 *
 * aalab_entry returns an aalab_library, which lists aalab_plugins. Each of those lists its
 * aalab_parameters and an aalab_interface, which points at one of the six aalab_*_functions tables.
 * All of them can be static constants.
 *
 * STRUCTS. Every struct but aalab_text starts with its size in bytes, only ever grows at the end,
 * and travels by pointer. Whoever allocates a struct sets `size` with sizeof. Zero in a new field
 * means the old behaviour, so a library built against this header loads in every later aalab.
 * A new field starts at the struct's old size, never in its padding, so `size` tells whether it is
 * there. A field marked [added] is missing from the structs of aalab 0.1.0: test AALAB_HAS before you
 * touch it. Every other field that the host passes is always there. Lists hold pointers, since an array
 * of structs would freeze their size. Of the function pointers, only those of type aalab_destroy may be
 * null.
 *
 * OWNERSHIP. Descriptors, and all that they point at, belong to the library and stay unchanged for
 * as long as it is loaded. A library is never unloaded. All that the host passes to a call belongs
 * to the host and is valid for that call alone: copy what you keep. A `state` belongs to the plugin,
 * may be null, and is never read by the host. Memory is freed by the side that allocated it.
 *
 * FAILURE. A call returns AALAB_OK, or another status with a reason in its message (see
 * aalab_refuse). After a failure the host ignores the outputs, and does not destroy what the call
 * was to create. Nothing may unwind or longjmp out of a call: catch C++ exceptions.
 *
 * THREADS. Each function is tagged:
 *   [concurrent]  It may run on many threads at once with the same state, so it changes nothing
 *                 that is shared. Keep scratch on the stack or in thread-local storage.
 *   [exclusive]   No other call uses the state that it creates, changes or frees while it runs.
 *                 Calls on other states may run meanwhile, so guard any global variable.
 * No state is tied to a thread. Threads that a plugin starts end before the call returns. A stack
 * may be as small as 1 MB.
 *
 * DETERMINISM. An output depends on the arguments, the settings and its own inputs alone: not on
 * the size or order of a batch, its neighbours in it, the thread, the clock, or earlier calls.
 * Results are cached by the library's content, so a plugin reads no files and no environment. For data,
 * declare an AALAB_PARAMETER_FILE.
 *
 * ARRAYS. A batch has one array for each field, of `count` elements, and `count` is at least 1.
 * An array is aligned for its element type only and has no padding: SIMD code uses unaligned loads
 * and handles the tail. Outputs overlap nothing, start with no useful value, and are written in full.
 *
 * FLOATING POINT. Calls start with IEEE 754 defaults: round to nearest, subnormals kept, no traps.
 * Leave the mode as you found it; the host restores it if you don't. All inputs are finite, and all
 * outputs must be. The host checks every output, and fails the cell that gets a bad one.
 *
 * COORDINATES. The origin is the top left corner, x and u grow to the right, and y and v grow
 * downwards. Pixel or texel (i, j) covers [i, i + 1) x [j, j + 1), so its centre is at +0.5.
 *
 * Standard output and standard error go to the cell's log. Over 1 MB of it fails the cell.
 */
#ifndef AALAB_H
#define AALAB_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Basics ------------------------------------------------------------------------------- */

/* Changes only if aalab_library itself can no longer be read. Interfaces have their own revisions. */
#define AALAB_ABI_VERSION 1u

#if defined(_WIN32)
#define AALAB_EXPORT __declspec(dllexport)
#else
#define AALAB_EXPORT __attribute__((visibility("default")))
#endif

/* Whether the host's struct has a field: `if (AALAB_HAS(settings, aalab_sampler_settings, frame))`. */
#define AALAB_HAS(pointer, type, field) ((pointer)->size > offsetof(type, field))

/* UTF-8 with no terminator. All zeros is the empty text. This struct alone is frozen. */
typedef struct aalab_text {
    const char *data;
    uint64_t length;
} aalab_text;

/* Initialises an aalab_text from a string literal. */
#define AALAB_TEXT(literal) {"" literal, sizeof(literal) - 1}

typedef uint32_t aalab_status;
#define AALAB_OK 0u
/* The plugin does not handle these settings. Its cell is skipped, not failed. */
#define AALAB_UNSUPPORTED 1u
#define AALAB_FAILED 2u

/* The caller's buffer for the reason behind a status other than AALAB_OK. */
typedef struct aalab_message {
    uint32_t size;
    uint32_t capacity;
    char *data;
    uint32_t length; /* Starts at 0; set it to the number of bytes written. */
} aalab_message;

/* Writes as much of a reason as fits: `return aalab_refuse(message, AALAB_FAILED, "no memory");` */
static inline aalab_status aalab_refuse(aalab_message *message, aalab_status status,
                                        const char *reason) {
    uint32_t length = 0;
    for (; length < message->capacity && reason[length] != '\0'; ++length) {
        message->data[length] = reason[length];
    }
    message->length = length;
    return status;
}

/* Frees a state. [exclusive] It is called once, after all that was made from the state has been
 * freed, and cannot fail. It may be null if there is nothing to free. A process may end without
 * calling it. */
typedef void (*aalab_destroy)(void *state);

/* ---- Describing a library ------------------------------------------------------------------
 * A "name" is 1 to 64 lower-case ASCII letters, digits and hyphens, with no hyphen first. */

#define AALAB_PARAMETER_INTEGER 0u
#define AALAB_PARAMETER_NUMBER 1u
#define AALAB_PARAMETER_CHOICE 2u
/* The id of a kernel plugin, for aalab_texture.resample. Only a filter may have one. */
#define AALAB_PARAMETER_KERNEL 3u
/* A file that the user names, and the host reads and hashes. It has no default. A plugin with one is
 * left out of a run that does not name it with a file. aalab 0.1.0 refuses the library. */
#define AALAB_PARAMETER_FILE 4u

/* A setting that users give as `id:name=value`. The host checks values before a plugin sees them. */
typedef struct aalab_parameter {
    uint32_t size;
    uint32_t kind;   /* One of AALAB_PARAMETER_*. */
    aalab_text name; /* A name. */
    aalab_text summary;
    double default_number;   /* For integers and numbers. */
    double minimum;          /* For integers and numbers: finite and inclusive. */
    double maximum;
    aalab_text default_text; /* For choices and kernels. */
    aalab_text choices;      /* For choices: names, separated by commas. */
} aalab_parameter;

typedef struct aalab_argument {
    uint32_t size;
    double number;   /* The value of an integer or number, or the index of a choice. */
    aalab_text text; /* The value as text. A kernel's includes that kernel's own settings. */
    /* A file's content, or null if none was named. `text` is then its path, for messages alone. These
     * two are there in every host that accepts a file parameter. */
    const uint8_t *data;
    uint64_t length;
} aalab_argument;

/* One argument for each declared parameter, in their order, with defaults filled in. */
typedef struct aalab_arguments {
    uint32_t size;
    uint32_t count;
    const aalab_argument *const *values;
} aalab_arguments;

/* A table of functions under its name and revision. */
typedef struct aalab_interface {
    uint32_t size;
    aalab_text name;       /* Such as AALAB_TEXT(AALAB_FILTER_INTERFACE), */
    const void *functions; /* which makes this an aalab_filter_functions. */
} aalab_interface;

typedef struct aalab_plugin {
    uint32_t size;
    aalab_text id;        /* A name that no other plugin has. */
    aalab_text summary;   /* One line. */
    aalab_text technique; /* A known technique to be graded as, such as "trilinear", or empty. */
    aalab_text source;    /* The paper behind the method, or empty. */
    aalab_text weakness;  /* What the method is bad at, or empty. */
    uint32_t parameter_count;
    const aalab_parameter *const *parameters;
    /* Best first: the host uses the first that it knows, and skips the rest with a notice. */
    uint32_t interface_count;
    const aalab_interface *const *interfaces;
    /* What the plugin promises of its default settings, and is tested on: names, separated by
     * commas, or empty. A name that the host does not know leaves the plugin ungraded.
     *
     *   Point sampler   strata            One sample in each cell of a square grid.
     *                   n-rooks           One sample in each narrow row and column.
     *                   net               One sample in every elementary interval.
     *                   evenness          A discrepancy well below that of random points.
     *                   progressive       The first samples are even by themselves.
     *                   uniformity        No part of the pixel is favoured.
     *                   spacing           Samples keep apart, across pixel borders too.
     *                   blue-noise        The errors of neighbouring pixels cancel.
     *   Region sampler  sharing           A ray is used in several pixels.
     *                   adaptivity        More rays go where the colour varies.
     *   Filter          prefiltering      Detail finer than a square footprint is erased.
     *                   anisotropy        It follows a long, thin footprint in any direction.
     *                   axial-anisotropy  It does so along the texture's axes.
     *                   sharp-cutoff      It parts what the screen can show from what it cannot.
     *                   seamless          No jump as the footprint grows.
     *   Filter, kernel  interpolation     It passes through the texels, with no jump between them.
     *                   no-overshoot      No weight is negative.
     *   Kernel          partition-of-unity  Its copies at whole steps add up to a constant.
     *   Post-process    denoising         It lowers noise, and keeps an edge that the guides show.
     *                   edge-smoothing    It brings a jagged edge closer to the true coverage.
     *                   depth-of-field    It blurs by the lens's figures, and keeps what is in focus.
     *                   motion-blur       It smears what moves along its path, and keeps what is still.
     *   Temporal        accumulation      A still edge comes close to the true coverage.
     *                   reprojection      So does one that moves.
     *                   no-ghosting       A moving object leaves no trail. */
    aalab_text properties;
} aalab_plugin;

typedef struct aalab_library {
    uint32_t size;
    uint32_t abi_version; /* AALAB_ABI_VERSION */
    uint32_t plugin_count;
    const aalab_plugin *const *plugins;
} aalab_library;

/* The one function that a library defines and exports. [concurrent] It may be called more than once,
 * and returns the same descriptor, which the library owns for good. Null fails the library. In C++,
 * this declaration is what keeps the name from being mangled. */
AALAB_EXPORT const aalab_library *aalab_entry(void);

/* ---- Point samplers ------------------------------------------------------------------------
 * A pure function from pixel, sample index and dimension pair to a point of [0, 1) x [0, 1).
 * The pairs must be independent of each other, or one corner of the pixel always sees the same
 * corner of the lens and of the light. Give each pair its own scramble and its own order. */

#define AALAB_SAMPLER_INTERFACE "sampler/1"

#define AALAB_PAIR_FILM 0u /* The position within the pixel. */
#define AALAB_PAIR_LENS 1u
#define AALAB_PAIR_TIME 2u /* Time and wavelength. */
/* From here each bounce takes four pairs: texture, light, scattering, then distance and roulette. */
#define AALAB_PAIR_FIRST_BOUNCE 3u
#define AALAB_PAIRS_PER_BOUNCE 4u
#define AALAB_ALL_PAIRS 0xffffffffu

typedef struct aalab_sampler_settings {
    uint32_t size;
    uint32_t spp;   /* The samples per pixel asked for, at least 1. */
    uint32_t width; /* Of the image, in pixels. */
    uint32_t height;
    uint64_t seed; /* The only source of randomness. */
    const aalab_arguments *arguments;
    /* [added] The frame of a sequence, from 0; 0 for a still. Each frame gets a new instance with the
     * same seed, so a sampler that ignores this keeps one pattern. */
    uint32_t frame;
} aalab_sampler_settings;

/* Multisampling: each sample finds its own primitive, but a pixel shades each primitive once. */
#define AALAB_SAMPLER_SHADES_PER_PRIMITIVE 1u

/* The host sets `size` and zeroes the rest, which the plugin fills. So with each *_instance. */
typedef struct aalab_sampler_instance {
    uint32_t size;
    /* The samples that each pixel really gets, such as the next square: from 1 to the larger of
     * 1024 and 16 times the number asked for. For a region sampler it is nominal. Texture
     * footprints shrink by its square root. */
    uint32_t spp;
    void *state;
    /* How many leading pairs are served. 0 and 1 both mean the film alone. The host fills the rest
     * with random numbers. A region sampler leaves this alone. */
    uint32_t pairs;
    /* [added] 0 or the flag above, for a point sampler. Return AALAB_UNSUPPORTED if you need it and
     * the field is missing. */
    uint64_t flags;
} aalab_sampler_instance;

typedef struct aalab_sample_batch {
    uint32_t size;
    uint32_t count;
    uint32_t pair;          /* Below the instance's `pairs`. */
    const int32_t *pixel_x; /* A wide pixel kernel asks for pixels outside the image. */
    const int32_t *pixel_y;
    const uint32_t *index; /* Below the instance's `spp`. */
    float *x;              /* Outputs in [0, 1). Beware that a double near 1 rounds to 1.0f. */
    float *y;
} aalab_sample_batch;

/* Builds whatever tables the sampler needs, and fills `instance`. [exclusive] The state lives until
 * `destroy`. Return AALAB_UNSUPPORTED for settings that the method has no answer to. */
typedef aalab_status (*aalab_create_sampler)(const aalab_sampler_settings *settings,
                                             aalab_sampler_instance *instance,
                                             aalab_message *message);

typedef struct aalab_sampler_functions {
    uint32_t size;
    aalab_create_sampler create;
    aalab_destroy destroy;
    /* Writes one point for each sample of the batch. [concurrent] It keeps nothing. A failure ends
     * the cell. */
    aalab_status (*sample)(const void *state, const aalab_sample_batch *batch,
                           aalab_message *message);
} aalab_sampler_functions;

/* ---- Region samplers -----------------------------------------------------------------------
 * For schemes that share samples between pixels or adapt to their colours. For each region:
 *
 *     begin; { request; deliver } until request gives none; weights until it gives none; end
 *
 * The weights replace the pixel kernel. Rays are counted as they are traced. For each pixel of a
 * region and its one-pixel border, a scheme may ask for the larger of 4096 and 64 x spp rays. It may
 * make 65536 requests that don't fill the batch, and give 256 weights for each ray and pixel. */

#define AALAB_REGION_SAMPLER_INTERFACE "region-sampler/1"

/* A rectangle of pixels, of any size from 1x1. */
typedef struct aalab_region {
    uint32_t size;
    int32_t x;
    int32_t y;
    uint32_t width;
    uint32_t height;
} aalab_region;

typedef struct aalab_position_batch {
    uint32_t size;
    uint32_t capacity; /* The length of the arrays, at least 1. It may differ from call to call. */
    uint32_t count;    /* Starts at 0; set it to the number of positions written. */
    float *x;          /* In pixels from the region's corner, and less than 8 outside the region. */
    float *y;
} aalab_position_batch;

/* The colours of the last request, in its order, from 0 to 1 as a screen would show them. */
typedef struct aalab_colour_batch {
    uint32_t size;
    uint32_t count;
    const float *red;
    const float *green;
    const float *blue;
} aalab_colour_batch;

/* Each triple adds a share of one sample to one pixel. The host divides by each pixel's sum, which
 * must be above zero. A single weight may be negative. */
typedef struct aalab_weight_batch {
    uint32_t size;
    uint32_t capacity; /* The length of the arrays, at least 1. */
    uint32_t count;    /* Starts at 0; set it to the number of triples written. */
    uint32_t *sample;  /* Counts all the positions asked for in this region, from 0. */
    uint32_t *pixel;   /* Row-major within the region. */
    float *weight;
} aalab_weight_batch;

typedef struct aalab_region_sampler_functions {
    uint32_t size;
    aalab_create_sampler create;
    aalab_destroy destroy;
    /* Starts on a region, and sets `*progress` to what the scheme remembers of it. [concurrent] The
     * plugin owns that until `end`, and it may point at `state`. A failure ends the cell. */
    aalab_status (*begin)(const void *state, const aalab_region *region, void **progress,
                          aalab_message *message);
    /* Writes the next film positions; none ends the rounds. [exclusive] A round that does not fit
     * goes on in the next call. After a failure here or below, only `end` is called. */
    aalab_status (*request)(void *progress, aalab_position_batch *batch, aalab_message *message);
    /* Hands over the colours of the last request. [exclusive] Copy those that you need. */
    aalab_status (*deliver)(void *progress, const aalab_colour_batch *batch,
                            aalab_message *message);
    /* Writes the next triples; none means that all are given. [exclusive] */
    aalab_status (*weights)(void *progress, aalab_weight_batch *batch, aalab_message *message);
    /* Frees `progress`. It may come at any point after `begin`. */
    aalab_destroy end;
} aalab_region_sampler_functions;

/* ---- Texture filters -----------------------------------------------------------------------
 * The colour of a texture over a footprint. One period of the texture spans 0 to 1 in u and in v,
 * so texel (i, j) is centred at ((i + 0.5) / width, (j + 0.5) / height), on every mip level. Each
 * level has max(1, floor(size / 2)) texels along each axis, down to 1x1. */

#define AALAB_FILTER_INTERFACE "filter/1"

/* The derivatives may then be zero, and the host saves the work of finding them. */
#define AALAB_FILTER_IGNORES_FOOTPRINT 1u
/* Each look-up then comes with two random numbers, drawn from the sampler. */
#define AALAB_FILTER_WANTS_RANDOM 2u
/* `prepare` can take level 0 from `read_rows`. The host may then pass null for `texels`, and so saves
 * 16 bytes a texel. aalab 0.1.0 ignores this flag, so use `texels` whenever it is not null. */
#define AALAB_FILTER_READS_ROWS 4u

typedef struct aalab_filter_instance {
    uint32_t size;
    uint32_t flags; /* Any of the three above, joined by |. */
    void *state;
} aalab_filter_instance;

/* Four floats a texel, with straight alpha. Colours are from 0 to 1, or above for HDR files. Filter
 * them as they are: the host has done any decoding of sRGB. */
#define AALAB_FORMAT_RGBA_F32 0u

#define AALAB_WRAP_REPEAT 0u /* The texture tiles. */
#define AALAB_WRAP_CLAMP 1u  /* The edge texel goes on. */
#define AALAB_WRAP_MIRROR 2u /* It tiles with every other copy reversed: texel -1 is texel 0. */

#define AALAB_EDGES_WRAP 0u /* Taps beyond the edge wrap as look-ups do. */
#define AALAB_EDGES_DROP 1u /* They are left out, and the rest renormalised. */

#define AALAB_PRECISION_FLOAT 0u
/* Clamped and truncated to 8 bits after each of the two passes, rows first. Still given as floats. */
#define AALAB_PRECISION_TRUNCATED_BYTES 1u

/* Asks for level 0 at another size. The plugin allocates this struct and the buffer. */
typedef struct aalab_resampling {
    uint32_t size;
    uint32_t width; /* At least 1 each, and at most 2^28 texels in all. */
    uint32_t height;
    uint32_t edges;     /* One of AALAB_EDGES_*. */
    uint32_t precision; /* One of AALAB_PRECISION_*. */
    /* The text of one of this filter's AALAB_PARAMETER_KERNEL arguments, copied in `create`. No
     * other will do: the host must know which libraries a cached result depends on. */
    aalab_text kernel;
    uint64_t row_stride; /* In floats, at least 4 x width. */
    float *texels;       /* Receives RGBA floats. The four channels are filtered alike. */
} aalab_resampling;

typedef struct aalab_texture {
    uint32_t size;
    uint32_t format; /* Return AALAB_UNSUPPORTED for a format or a wrap that you don't know. */
    uint32_t width;  /* At least 1 each, and not always a power of two. */
    uint32_t height;
    uint64_t row_stride; /* In floats, at least 4 x width. */
    const float *texels; /* Level 0, with row 0 on top. See AALAB_FILTER_READS_ROWS. */
    uint32_t wrap_u;     /* One of AALAB_WRAP_* each. */
    uint32_t wrap_v;
    void *host;
    /* An optional service, cached on disk: fills the request's buffer with level 0, resampled by a
     * kernel plugin. Call it with `host`, during `prepare` and on its thread only. It keeps nothing.
     * Pass it the message of `prepare`, and return its status if that is not AALAB_OK. */
    aalab_status (*resample)(void *host, const aalab_resampling *request, aalab_message *message);
    /* [added] Copies `count` rows of level 0, from row `first` down, to `texels`: 4 x width floats for
     * each, with no padding. Rows may be read in any order, and again. Call it as you do `resample`. */
    aalab_status (*read_rows)(void *host, uint32_t first, uint32_t count, float *texels,
                              aalab_message *message);
} aalab_texture;

typedef struct aalab_prepared_texture {
    uint32_t size;
    void *state;
    uint64_t memory_bytes; /* What `state` holds, for the report. */
} aalab_prepared_texture;

typedef struct aalab_lookup_batch {
    uint32_t size;
    uint32_t count;
    const float *u; /* After tiling: any finite value, however large or negative. */
    const float *v;
    /* The steps in uv to the next sample on the right (x) and below (y). They are continuous across
     * seams, need not be perpendicular, and may be zero (a point look-up), parallel or huge. The work
     * of a look-up must stay bounded. The host has already divided them by the square root of spp. */
    const float *du_dx;
    const float *dv_dx;
    const float *du_dy;
    const float *dv_dy;
    const float *random_x; /* In [0, 1) with AALAB_FILTER_WANTS_RANDOM, and null without. */
    const float *random_y;
    /* Outputs. Negative lobes may overshoot, to less than 16 times the larger of 1 and the texture's
     * largest value. A constant texture gives its constant, whatever the footprint. */
    float *red;
    float *green;
    float *blue;
} aalab_lookup_batch;

typedef struct aalab_filter_functions {
    uint32_t size;
    /* Reads the arguments and fills `instance`. [exclusive] The state lives until `destroy`. A
     * failure ends the cell. */
    aalab_status (*create)(const aalab_arguments *arguments, aalab_filter_instance *instance,
                           aalab_message *message);
    aalab_destroy destroy;
    /* Builds what look-ups need from one texture: a pyramid, a table, or a copy, since the texels
     * are gone after this call. [concurrent] The plugin owns the result until `release`. A failure
     * ends the cell. */
    aalab_status (*prepare)(const void *state, const aalab_texture *texture,
                            aalab_prepared_texture *prepared, aalab_message *message);
    /* Frees the state of a prepared texture. */
    aalab_destroy release;
    /* Writes one colour for each look-up. `prepared` is the `state` that `prepare` set. [concurrent]
     * It keeps nothing. A failure ends the cell. */
    aalab_status (*lookup)(const void *state, const void *prepared, const aalab_lookup_batch *batch,
                           aalab_message *message);
} aalab_filter_functions;

/* ---- Kernels -------------------------------------------------------------------------------
 * A one-dimensional weight function, used as a mip prefilter and for pixel reconstruction. It may
 * be negative in places, and the host normalises it. Its integral is above zero. */

#define AALAB_KERNEL_INTERFACE "kernel/1"

typedef struct aalab_kernel_instance {
    uint32_t size;
    float radius; /* The weight is zero beyond this distance: above 0, and at most 16. */
    void *state;
} aalab_kernel_instance;

typedef struct aalab_kernel_batch {
    uint32_t size;
    uint32_t count;
    const float *x; /* Signed distances in output pixels. They may lie beyond the radius. */
    float *weight;
} aalab_kernel_batch;

typedef struct aalab_kernel_functions {
    uint32_t size;
    /* Reads the arguments and fills `instance`. [exclusive] The state lives until `destroy`. A
     * failure ends the cell. */
    aalab_status (*create)(const aalab_arguments *arguments, aalab_kernel_instance *instance,
                           aalab_message *message);
    aalab_destroy destroy;
    /* Writes one weight for each distance. [concurrent] It keeps nothing. A failure ends the cell. */
    aalab_status (*evaluate)(const void *state, const aalab_kernel_batch *batch,
                             aalab_message *message);
} aalab_kernel_functions;

/* ---- Post-processes ------------------------------------------------------------------------
 * Denoisers and image-space antialiasers, which work on a finished frame. The planes are:
 *
 *   colour    3 channels  The picture, at the instance's stage.
 *   variance  3 channels  The estimated variance of each pixel's mean radiance; 0 with one sample.
 *   albedo    3 channels  Of the first surface met. This and those below are 0 on a miss.
 *   normal    3 channels
 *   depth     1 channel   The distance along the eye ray.
 *
 * Those are means over a pixel's samples. The motion planes below come from its one sample nearest the
 * centre, and so never mix two surfaces. aalab 0.1.0 lacks them.
 *
 *   view-depth      1 channel   The distance along the camera's axis; 0 on a miss.
 *   previous-depth  1 channel   The view depth that the same point had a frame ago; 0 on a miss.
 *   motion          2 channels  Where the point was a frame ago, less where it is, in pixels and
 *                               without jitter. A miss moves as a point at infinity does.
 *   shutter-motion  2 channels  Where it is when the shutter closes, less where it is when it opens.
 */

#define AALAB_POST_INTERFACE "post/1"

#define AALAB_STAGE_RADIANCE 0u /* On the renderer's own values, before clamping and encoding. */
#define AALAB_STAGE_DISPLAY 1u  /* On the values that a screen shows; outputs are clamped to 0..1. */

/* The renderer leaves the effect out, and the result is scored against the real one. */
#define AALAB_STANDS_IN_FOR_DEPTH_OF_FIELD 1u /* The frame is seen through a pinhole. */
#define AALAB_STANDS_IN_FOR_MOTION_BLUR 2u    /* It is one instant, the middle of the shutter. */

/* What the numbers of a colour plane mean. The truth is a mean of the radiance stage's numbers in
 * either case, so blend them as they are, and use this only to judge contrast. */
#define AALAB_COLOUR_LINEAR 1u  /* Light, which may exceed 1. */
#define AALAB_COLOUR_ENCODED 2u /* Values for a screen, with gamma. */

typedef struct aalab_post_instance {
    uint32_t size;
    uint32_t stage; /* One of AALAB_STAGE_*. */
    void *state;
    /* The planes wanted, separated by commas; empty means "colour". The plugin owns the text, which
     * lives as long as the state. A plane that the host lacks makes the cell unsupported. */
    aalab_text planes;
    /* [added] Any of AALAB_STANDS_IN_FOR_*, joined by |. Return AALAB_UNSUPPORTED if you need it and
     * the field is missing. */
    uint32_t stands_in;
} aalab_post_instance;

typedef struct aalab_plane {
    uint32_t size;
    uint32_t channels;
    aalab_text name;
    const float *values; /* One row-major array of width x height after another. */
} aalab_plane;

typedef struct aalab_post_frame {
    uint32_t size;
    uint32_t width; /* At least 1 each. */
    uint32_t height;
    float spp; /* Camera rays per pixel. */
    uint32_t plane_count;
    const aalab_plane *const *planes; /* In the order asked for. */
    float *output;                    /* The new colour, laid out as a plane of 3 channels. */
    uint32_t colour_space;            /* [added] One of AALAB_COLOUR_*. */
    /* [added] The real camera's thin lens, or zeros if no motion plane was asked for. A point at view
     * depth z spreads over a disc whose radius in pixels is
     *     focal_pixels * lens_radius * |1 / z - 1 / focus_distance|. */
    float focal_pixels;
    float lens_radius; /* In the units of depth; 0 for a pinhole, which has no focus distance. */
    float focus_distance;
} aalab_post_frame;

typedef struct aalab_post_functions {
    uint32_t size;
    /* Reads the arguments and fills `instance`. [exclusive] The state lives until `destroy`. A
     * failure ends the cell. */
    aalab_status (*create)(const aalab_arguments *arguments, aalab_post_instance *instance,
                           aalab_message *message);
    aalab_destroy destroy;
    /* Writes every value of `output`; a flat picture stays as it is. [concurrent] It keeps nothing.
     * A failure ends the cell. */
    aalab_status (*apply)(const void *state, const aalab_post_frame *frame, aalab_message *message);
} aalab_post_functions;

/* ---- Temporal methods ----------------------------------------------------------------------
 * They gather samples over the frames of a sequence. For each frame, in order:
 *
 *     jitter; the host renders with the pixel grid moved by that much; resolve
 *
 * Any post-process follows. The host keeps the history and the plugin keeps nothing, so a sequence
 * can stop and go on elsewhere. Stages and planes are those of a post-process. No field here or in
 * `current` needs AALAB_HAS, since aalab 0.1.0 skips this interface. */

#define AALAB_TEMPORAL_INTERFACE "temporal/1"

typedef struct aalab_temporal_instance {
    uint32_t size;
    uint32_t stage; /* One of AALAB_STAGE_*. */
    void *state;
    aalab_text planes;         /* As in aalab_post_instance. */
    uint32_t history_channels; /* The floats to keep for each pixel, from 0 to 64. */
    float mip_bias;            /* Texture footprints are scaled by 2 to this power, from -8 to 8. */
} aalab_temporal_instance;

typedef struct aalab_jitter {
    uint32_t size;
    uint32_t frame; /* Any number. */
    /* Outputs, from -0.5 to 0.5. Pixel (i, j) is then centred on (i + 0.5 + x, j + 0.5 + y). */
    float x;
    float y;
} aalab_jitter;

typedef struct aalab_temporal_frame {
    uint32_t size;
    uint32_t number; /* What `jitter` was given, */
    float jitter_x;  /* and what it answered. */
    float jitter_y;
    uint32_t age; /* The frames since the start or the last cut, at both of which it is 0. */
    /* The jittered frame, and the output, which is not jittered. */
    const aalab_post_frame *current;
    /* The last frame's `next_history`, of the same width and height; null if `age` is 0. Both are
     * laid out as planes, and are null if there are no channels. */
    const float *history;
    float *next_history;
} aalab_temporal_frame;

typedef struct aalab_temporal_functions {
    uint32_t size;
    /* Reads the arguments and fills `instance`. [exclusive] The state lives until `destroy`. A
     * failure ends the cell. */
    aalab_status (*create)(const aalab_arguments *arguments, aalab_temporal_instance *instance,
                           aalab_message *message);
    aalab_destroy destroy;
    /* Writes the offset of one frame. [concurrent] It keeps nothing. A failure ends the cell. */
    aalab_status (*jitter)(const void *state, aalab_jitter *jitter, aalab_message *message);
    /* Writes every value of the output and of `next_history`; a flat picture that does not change
     * stays as it is. [concurrent] It keeps nothing. A failure ends the cell. */
    aalab_status (*resolve)(const void *state, const aalab_temporal_frame *frame,
                            aalab_message *message);
} aalab_temporal_functions;

#ifdef __cplusplus
}
#endif

#endif
