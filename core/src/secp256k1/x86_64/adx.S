/* The kernels of field.h, with MULX and ADX.
 *
 * Saves:   rbx, rbp and r12-r15. Stack: those and one word; no calls.
 * Timing:  the only branches are on counts. */
#include "base/asm.h"
#include "modular/x86_64/four_limbs.s"

/* r = (r8..r15), below 2^256. Leaves r in r8-r11 too. */
.macro REDUCE r
  mov $(1 << 32) + 977, %rdx
  ROW %r8, %r9, %r10, %r11, %r12, %r12, %r13, %r14, %r15  /* r12 < 2^33 */
  mulx %r12, %rax, %rcx
  add %rax, %r8
  adc %rcx, %r9
  adc ZERO, %r10
  adc ZERO, %r11
  cmovnc ZERO, %rdx
  add %rdx, %r8                                           /* a carry left less than 2^66 */
  adc ZERO, %r9
  STORE \r
.endm

/* In: rdi = r, rsi = a, rdx = b. */
FUNCTION(curvet_secp256k1_fe_mul_adx)
  PROLOGUE 0
  mov %rdx, %rbp
  FE_MUL 0(%rdi), 0(%rsi), 0(%rbp)
  mov $(1 << 32) + 977, %rax
  RIPPLE add, adc                                         /* carries if r >= p */
  EACH_LIMB cmovnc, cmovnc, 0(%rdi)
  STORE 0(%rdi)
  EPILOGUE 0
END(curvet_secp256k1_fe_mul_adx)

#define FIRST 0(%rsp)

/* In: rdi = a, rsi = count, rdx = times. The elements take turns, so that their squarings overlap. */
FUNCTION(curvet_secp256k1_fe_sqr_run_adx)
  PROLOGUE 8
  mov %rdx, %rbp
  shl $5, %rsi
  add %rdi, %rsi
  mov %rdi, FIRST
1:
  mov FIRST, %rdi
2:
  FE_SQUARE 0(%rdi), 0(%rdi)
  add $32, %rdi
  cmp %rsi, %rdi
  jne 2b
  dec %rbp
  jnz 1b
  EPILOGUE 8
END(curvet_secp256k1_fe_sqr_run_adx)
