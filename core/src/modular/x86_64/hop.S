/* hop_pair curvet_divsteps_hop_bmi2(limb f, limb g, hop_state *state)
 * hop_pair curvet_divsteps_hop_counting_bmi2(limb f, limb g, hop_state *state)
 *
 * Twenty divsteps on signed words; see jump.h here and in the folder above.
 * In:      rdi = f (odd), rsi = g, rdx = state. Out: rax = f, rdx = g, and state->zeta; the
 *          counting form also sets state->each and state->pairs.
 * Saves:   the counting form keeps rbx, rbp and r12 in the red zone. No calls.
 * Timing:  no branch or address depends on the data. The loops through g and through zeta are both
 *          three instructions long, because the sum is formed from halves that are ready early. */
#include "base/asm.h"

#define F %rax
#define G %rsi
#define STATE %rdx
#define ZETA %rcx
#define SWAPPED_ZETA %rdi
#define ADDEND %r8
#define POSITIVE %r9
#define ONE %r10
#define TOP %r11
#define EACH %rbx
#define PAIRS %rbp
#define OLD_F %r12
#define ZERO -8(%rsp)

.macro BEGIN
  mov %rdi, F
  mov (STATE), ZETA
  mov $1, ONE
  mov $63, TOP
  movq $0, ZERO
.endm

/* For odd f and g: (g + f) / 2 = (g >> 1) + (f >> 1) + 1, and (g - f) / 2 is the same with
 * f >> 1 complemented. */
.macro STEP
  sarx TOP, ZETA, POSITIVE
  sarx ONE, F, ADDEND
  xor POSITIVE, ADDEND
  shrx TOP, ZETA, POSITIVE
  mov $-2, SWAPPED_ZETA
  sub ZETA, SWAPPED_ZETA
  sub ONE, ZETA
  test POSITIVE, G          /* swap? */
  cmovnz SWAPPED_ZETA, ZETA
  cmovnz G, F
  sar $1, G                 /* the carry says that g was odd */
  cmovnc ZERO, ADDEND
  adc ADDEND, G
.endm

.macro FINISH
  mov ZETA, (STATE)
  mov G, %rdx
  ret
.endm

FUNCTION(curvet_divsteps_hop_bmi2)
  BEGIN
.rept 20
  STEP
.endr
  FINISH
END(curvet_divsteps_hop_bmi2)

FUNCTION(curvet_divsteps_hop_counting_bmi2)
  mov EACH, -16(%rsp)
  mov PAIRS, -24(%rsp)
  mov OLD_F, -32(%rsp)
  BEGIN
  xor EACH, EACH
  xor PAIRS, PAIRS
.rept 10                    /* f0 f1 ^ f1 f2 = f1 (f0 ^ f2) */
  mov F, OLD_F
  xor F, EACH
  STEP
  mov F, -40(%rsp)
  xor F, EACH
  STEP
  xor F, OLD_F
  and -40(%rsp), OLD_F
  xor OLD_F, PAIRS
.endr
  mov EACH, 8(STATE)
  mov PAIRS, 16(STATE)
  mov -16(%rsp), EACH
  mov -24(%rsp), PAIRS
  mov -32(%rsp), OLD_F
  FINISH
END(curvet_divsteps_hop_counting_bmi2)
