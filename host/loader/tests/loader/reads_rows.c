/* A filter that takes level 0 by rows. It expects 2x3 texels, whose reds count up from 0. */
#include "aalab.h"

static aalab_status create(const aalab_arguments *arguments, aalab_filter_instance *instance,
                           aalab_message *message) {
    (void)arguments, (void)message;
    instance->flags = AALAB_FILTER_READS_ROWS;
    return AALAB_OK;
}

static aalab_status prepare(const void *state, const aalab_texture *texture,
                            aalab_prepared_texture *prepared, aalab_message *message) {
    float rows[17] = {0};
    (void)state, (void)prepared;
    if (texture->texels || !AALAB_HAS(texture, aalab_texture, read_rows)) {
        return aalab_refuse(message, AALAB_FAILED, "level 0 came whole");
    }
    if (texture->read_rows(texture->host, 2, 2, rows, message) == AALAB_OK ||
        texture->read_rows(texture->host, 0xffffffffu, 2, rows, message) == AALAB_OK ||
        texture->read_rows(texture->host, 0, 1, NULL, message) == AALAB_OK) {
        return aalab_refuse(message, AALAB_FAILED, "a bad request was served");
    }
    const aalab_status status = texture->read_rows(texture->host, 1, 2, rows, message);
    if (status == AALAB_OK && (rows[0] != 2 || rows[12] != 5 || rows[15] != 1 || rows[16] != 0)) {
        return aalab_refuse(message, AALAB_FAILED, "these are not the last two rows");
    }
    return status;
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
static const aalab_plugin plugin = {
    .size = sizeof(aalab_plugin),
    .id = AALAB_TEXT("reads-rows"),
    .summary = AALAB_TEXT("Takes level 0 by rows"),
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
