#include "proto/size.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ShortText size_text(uint64_t bytes) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    double amount = (double)bytes;
    int unit = 0;
    for (; amount >= 999.5; unit++)
        amount /= 1000;
    ShortText out;
    snprintf(out.text, sizeof out.text, "%s%.3g %s", bytes == UINT64_MAX ? "over " : "", amount,
             units[unit]);
    return out;
}

ShortText count_text(uint64_t count) {
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    ShortText out = {{0}};
    for (int from = 0, to = 0; from < length; from++) {
        if (from && (length - from) % 3 == 0)
            out.text[to++] = ',';
        out.text[to++] = digits[from];
    }
    return out;
}

bool size_parse(const char *text, uint64_t *bytes) {
    static const char units[] = "KMGT";
    if (!isdigit((unsigned char)*text))
        return false;
    char *end;
    double amount = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (*end && (!unit || end[1]))
        return false;
    if (unit)
        amount *= (double)(UINT64_C(1024) << 10 * (unit - units));
    if (amount >= (double)INT64_MAX)
        return false;
    *bytes = (uint64_t)amount;
    return true;
}
