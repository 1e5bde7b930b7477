/* A jump as three hops of 20 steps, on words that hold a low part and a matrix row together.
 *
 * A hop runs on the stand-ins F = f' + 2^41 and G = g' + 2^62, where f' and g' are the low 21 bits
 * of f and g, signed. Steps are linear, so F ends as low + ff 2^21 + fg 2^42, and G likewise, with
 * -2^20 <= low < 2^20 and entries in (-2^20, 2^20]. F has the sign of fg, or of ff if fg is 0,
 * which is the sign that the start (0+, 1) would give. */
#ifndef CURVET_MODULAR_X86_64_JUMP_H
#define CURVET_MODULAR_X86_64_JUMP_H

#include "modular/jump.h"

enum { HOP_STEPS = 20, HOP_FIELD = 21 };

typedef struct {
  limb f, g;
} hop_pair;

typedef struct {
  limb zeta;
  limb each;  /* the XOR of F before each step */
  limb pairs; /* the XOR, over the steps, of F before AND F after */
} hop_state;

hop_pair curvet_divsteps_hop_bmi2(limb f, limb g, hop_state *state);
hop_pair curvet_divsteps_hop_counting_bmi2(limb f, limb g, hop_state *state);

CURVET_INLINE limb hop_low_part(limb x) {
  return (limb)((signed_limb)(x << (64 - HOP_FIELD)) >> (64 - HOP_FIELD));
}

CURVET_INLINE void hop_unpack(signed_limb *of_f, signed_limb *of_g, limb word) {
  const limb half = (limb)1 << HOP_STEPS;
  word += half + ((half - 1) << HOP_FIELD); /* makes the two lower fields unsigned */
  *of_f = (signed_limb)(((word >> HOP_FIELD) & (2 * half - 1)) - (half - 1));
  *of_g = (signed_limb)word >> (2 * HOP_FIELD);
}

CURVET_INLINE limb jump_bmi2(jump_matrix *t, limb *zeta, limb f, limb g, bool count_turns) {
  hop_state state = {.zeta = *zeta};
  jump_matrix all = {1, 0, 0, 1};
  limb turns = 0, first_f = f;
#pragma GCC unroll 3
  for (int i = 0; i < JUMP_STEPS / HOP_STEPS; i++) {
    hop_pair end = (count_turns ? curvet_divsteps_hop_counting_bmi2 : curvet_divsteps_hop_bmi2)(
        hop_low_part(f) + ((limb)1 << 41), hop_low_part(g) + ((limb)1 << 62), &state);
    jump_matrix hop;
    hop_unpack(&hop.ff, &hop.fg, end.f);
    hop_unpack(&hop.gf, &hop.gg, end.g);
    limb next_f = ((limb)hop.ff * f + (limb)hop.fg * g) >> HOP_STEPS;
    g = ((limb)hop.gf * f + (limb)hop.gg * g) >> HOP_STEPS;
    f = next_f;
    all = (jump_matrix){hop.ff * all.ff + hop.fg * all.gf, hop.ff * all.fg + hop.fg * all.gg,
                        hop.gf * all.ff + hop.gg * all.gf, hop.gf * all.fg + hop.gg * all.gg};
    if (count_turns) {
      limb negations = (state.pairs ^ (state.each >> 1)) & 2;
      limb rises = (state.pairs ^ state.each) >> 63;
      limb negative = (limb)(all.fg + (all.ff >> 63)) >> 63;
      turns = jump_add_turns(turns, negations + 2 * rises + (end.f >> 63), negative);
    }
  }
  *zeta = state.zeta;
  *t = all;
  /* The hops took bit 2 of f before each step; the rule wants it after. */
  return turns + (((first_f ^ f) >> 1) & 2);
}

#endif
