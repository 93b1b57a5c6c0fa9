/* A filter that calls the host's `resample` while it rounds upwards. */
#include <fenv.h>
#include <stddef.h>

#include "aalab.h"

static aalab_status create(const aalab_arguments *arguments, aalab_filter_instance *instance,
                           aalab_message *message) {
    (void)arguments, (void)instance, (void)message;
    return AALAB_OK;
}

static aalab_status prepare(const void *state, const aalab_texture *texture,
                            aalab_prepared_texture *prepared, aalab_message *message) {
    float texel[4];
    const aalab_resampling request = {
        .size = sizeof(aalab_resampling),
        .width = 1,
        .height = 1,
        .kernel = AALAB_TEXT("box"),
        .row_stride = 4,
        .texels = texel,
    };
    (void)state, (void)prepared;
    fesetround(FE_UPWARD);
    const aalab_status status = texture->resample(texture->host, &request, message);
    const int mode = fegetround();
    fesetround(FE_TONEAREST);
    return mode == FE_UPWARD ? status : aalab_refuse(message, AALAB_FAILED, "the mode was lost");
}

static aalab_status lookup(const void *state, const void *prepared, const aalab_lookup_batch *batch,
                           aalab_message *message) {
    (void)state, (void)prepared, (void)batch;
    return aalab_refuse(message, AALAB_UNSUPPORTED, "it only prepares");
}

static const aalab_filter_functions functions = {
    .size = sizeof(aalab_filter_functions),
    .create = create,
    .prepare = prepare,
    .lookup = lookup,
};
static const aalab_interface offer = {
    .size = sizeof(aalab_interface),
    .name = AALAB_TEXT(AALAB_FILTER_INTERFACE),
    .functions = &functions,
};
static const aalab_parameter kernel = {
    .size = sizeof(aalab_parameter),
    .kind = AALAB_PARAMETER_KERNEL,
    .name = AALAB_TEXT("kernel"),
    .summary = AALAB_TEXT("The prefilter"),
    .default_text = AALAB_TEXT("box"),
};
static const aalab_plugin plugin = {
    .size = sizeof(aalab_plugin),
    .id = AALAB_TEXT("rounds-up"),
    .summary = AALAB_TEXT("Resamples while it rounds upwards"),
    .parameter_count = 1,
    .parameters = (const aalab_parameter *const[]){&kernel},
    .interface_count = 1,
    .interfaces = (const aalab_interface *const[]){&offer},
};
static const aalab_library library = {
    .size = sizeof(aalab_library),
    .abi_version = AALAB_ABI_VERSION,
    .plugin_count = 1,
    .plugins = (const aalab_plugin *const[]){&plugin},
};

const aalab_library *aalab_entry(void) {
    return &library;
}
