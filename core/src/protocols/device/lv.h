/* CPace's lv_cat, for items below 128 bytes: their LEB128 length is then one byte. */
#ifndef CURVET_PROTOCOLS_DEVICE_LV_H
#define CURVET_PROTOCOLS_DEVICE_LV_H

#include "base/bytes.h"
#include "base/ct.h"

enum { LV_MAX_ITEM_SIZE = 127 };

/* Returns the end of what it wrote. */
static inline uint8_t *lv_append(uint8_t *out, const void *item, size_t len) {
  CURVET_ASSERT(len <= LV_MAX_ITEM_SIZE);
  out[0] = (uint8_t)len;
  bytes_copy(out + 1, item, len);
  return out + 1 + len;
}

#endif
