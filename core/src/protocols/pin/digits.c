/* PINs as text. The leading 1 of a PIN's value keeps its leading zeros. The PIN is not hashed: two
 * tokens for one client secret would then give both PINs away. */
#include "protocols/pin/common.h"

static bool has_pin_length(size_t len) {
  return len >= CURVET_PIN_MIN_DIGITS && len <= CURVET_PIN_MAX_DIGITS;
}

/* Returns the mask of every byte being a digit. */
static uint32_t read_value(uint32_t *value, const uint8_t *pin, size_t pin_len) {
  uint32_t digits = ~0u;
  *value = 1;
  for (size_t i = 0; i < pin_len; i++) {
    digits &= ct_less31((uint8_t)(pin[i] - '0'), 10);
    *value = *value * 10 + (pin[i] & 0xF);
  }
  return digits;
}

void curvet_pin_small_scalar(pin_scalar *r, uint32_t value) {
  uint8_t bytes[4];
  store_be32(bytes, value);
  curvet_bls12_381_scalar_reduce(r, bytes, sizeof bytes);
  curvet_wipe(bytes, sizeof bytes);
}

bool curvet_pin_value(pin_scalar *a, const uint8_t *pin, size_t pin_len) {
  if (!has_pin_length(pin_len)) return false;
  uint32_t value;
  const uint32_t digits = read_value(&value, pin, pin_len);
  curvet_pin_small_scalar(a, value);
  curvet_wipe(&value, sizeof value);
  return ct_reveal(digits);
}

size_t curvet_pin_digits(uint8_t pin[CURVET_PIN_MAX_DIGITS], uint32_t value) {
  static const uint32_t POWERS[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
  for (size_t len = CURVET_PIN_MIN_DIGITS; len <= CURVET_PIN_MAX_DIGITS; len++) {
    /* Lengths are public. */
    if (!ct_reveal(~ct_less31(value, POWERS[len]) & ct_less31(value, 2 * POWERS[len]))) continue;
    value -= POWERS[len];
    for (size_t i = 0; i < len; i++) {
      const uint32_t power = POWERS[len - 1 - i];
      pin[i] = '0';
      for (int step = 0; step < 9; step++) {
        const uint32_t fits = ~ct_less31(value, power);
        value -= power & fits;
        pin[i] = (uint8_t)(pin[i] + (fits & 1));
      }
    }
    return len;
  }
  return 0;
}

/* The mask of each digit being `step` more, modulo 10, than the one `distance` before it. */
static uint32_t advances(const uint8_t *pin, size_t len, size_t distance, uint32_t step) {
  uint32_t all = ~0u;
  for (size_t i = distance; i < len; i++) {
    const uint32_t expected = pin[i - distance] + step;
    all &= ct_equal32(pin[i], expected) | ct_equal32(pin[i] + 10u, expected);
  }
  return all;
}

bool curvet_pin_is_common(const uint8_t *pin, size_t pin_len) {
  /* Values, so each has a leading 1: shapes on a keypad, mirrored runs and the like. */
  static const uint32_t KNOWN[] = {
      10852,   11004,   11357,   12000,   12001,    12468,     12580,    15683,   1102030,
      1111222, 1123321, 1123654, 1147258, 1147852,  1159357,   1159753,  1246810, 1258369,
      1654123, 1741852, 1789456, 1963852, 11234560, 112344321, 114725836};
  if (!has_pin_length(pin_len)) return false;
  uint32_t value, common = advances(pin, pin_len, 1, 1) | advances(pin, pin_len, 1, 9);
  for (size_t period = 1; 2 * period <= pin_len; period++) {
    common |= advances(pin, pin_len, period, 0);
  }
  common |= ct_equal32(pin[0], pin[1]) &
            (advances(pin, pin_len, 2, 1) | advances(pin, pin_len, 2, 9)); /* as in 112233 */
  const uint32_t digits = read_value(&value, pin, pin_len);
  for (size_t i = 0; i < sizeof KNOWN / sizeof KNOWN[0]; i++) common |= ct_equal32(value, KNOWN[i]);
  curvet_wipe(&value, sizeof value);
  return common & digits & 1;
}
