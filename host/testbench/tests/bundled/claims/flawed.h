/* What the flawed plugins share. Each has every property that it can, but for the flaw that it is
 * compiled with, as in -DFLAW=overshoot. Any other word gives a sound plugin. -DCLAIMS is a C string. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "aalab.h"

#define QUOTED(word) #word
#define STRING(word) QUOTED(word)
#define HAS(flaw) (strcmp(STRING(FLAW), flaw) == 0)

#ifndef CLAIMS
#define CLAIMS ""
#endif

#define EXPORT(interface_name, table)                                                        \
    static const aalab_interface offer = {sizeof offer, AALAB_TEXT(interface_name), &table}; \
    static const aalab_interface *const interfaces[] = {&offer};                             \
    static const aalab_plugin plugin = {.size = sizeof plugin,                               \
                                        .id = AALAB_TEXT("flawed"),                          \
                                        .interface_count = 1,                                \
                                        .interfaces = interfaces,                            \
                                        .properties = AALAB_TEXT(CLAIMS)};                   \
    static const aalab_plugin *const plugins[] = {&plugin};                                  \
    static const aalab_library library = {sizeof library, AALAB_ABI_VERSION, 1, plugins};    \
    const aalab_library *aalab_entry(void) { return &library; }
