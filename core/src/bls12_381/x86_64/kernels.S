/* The kernels of kernels.h with MULX and ADX: the same contracts and results as kernels.c.
 *
 * In:      arguments in %rdi, %rsi, %rdx, %rcx and %r8 (System V). An fp is 48 bytes, an fp2 or an
 *          fp_wide 96, an fp2_wide 192.
 * Saves:   %rbx, %rbp and %r12 to %r15. Stack: under 300 bytes; each frame is laid out at its use.
 * Timing:  no branch or address depends on an element.
 *
 * The long products exist once, as subroutines, so that a pairing stays in the instruction cache. */
#include "base/asm.h"
#include "bls12_381/x86_64/limbs.S"

#define CPU_ADX 2 /* CURVET_CPU_ADX */

/* What cpu_has does in C. Choosing here keeps the many calls short. */
.macro REQUIRE_ADX
  testb $CPU_ADX, curvet_cpu_state(%rip)
  jz 9f
#ifdef CURVET_VALGRIND
  orl $CPU_ADX, curvet_cpu_entered(%rip)
#endif
.endm

#define KERNEL(name) FUNCTION(curvet_bls12_##name) REQUIRE_ADX
#define END_KERNEL(name)                                \
  ret;                                                  \
  9: lea curvet_bls12_##name##_portable(%rip), %rax;    \
  jmp curvet_bls12_without_adx;                         \
  END(curvet_bls12_##name)

/* Continues in the portable twin at %rax. If nobody has looked at the processor yet, looks first,
 * for the sake of later calls. */
FUNCTION(curvet_bls12_without_adx)
  cmpl $0, curvet_cpu_state(%rip)
  jne 1f
  .irp register, %rax, %rdi, %rsi, %rdx, %rcx, %r8, %r9 /* seven align the stack */
    push \register
  .endr
  call curvet_cpu_features@PLT
  .irp register, %r9, %r8, %rcx, %rdx, %rsi, %rdi, %rax
    pop \register
  .endr
1:
  jmp *%rax
END(curvet_bls12_without_adx)

/* --- Subroutines. Each keeps its pointers and %rdi, and clobbers all that SAVE saves. --- */

FUNCTION(curvet_bls12_montgomery_product)
  MONTGOMERY 1
  ret
END(curvet_bls12_montgomery_product)

FUNCTION(curvet_bls12_montgomery_two_products)
  MONTGOMERY 2
  ret
END(curvet_bls12_montgomery_two_products)

FUNCTION(curvet_bls12_wide_product)
  PRODUCT
  ret
END(curvet_bls12_wide_product)

/* ACC = (t + m p) / R modulo R, for the signed fp_wide t at %rsi: in [t / R, t / R + p). */
FUNCTION(curvet_bls12_divide_by_r)
  LOAD 0, %rsi, ACC
  DIVIDE_BY_R 6, ACC
  PLUS 48, %rsi, ACC
  ret
END(curvet_bls12_divide_by_r)

/* The fp at %rdi = ACC mod p, for a signed ACC in [-3p, 6.84p). */
FUNCTION(curvet_bls12_store_signed)
  PLUS THREE_P, ACC
  mov %r13, %rdx
  shr $48, %rdx
  STORE_REDUCED 0, %rdi
  ret
END(curvet_bls12_store_signed)

/* --- Sums --- */

.macro ADD_MOD_P at
  LOAD \at, %rsi, FREE
  PLUS \at, %rdx, FREE
  STORE_BELOW_P \at, %rdi, FREE
.endm

.macro SUB_MOD_P at
  LOAD \at, %rsi, FREE
  MINUS \at, %rdx, FREE
  STORE_NOT_NEGATIVE \at, %rdi, FREE
.endm

.macro ADD_LAZY at
  LOAD \at, %rsi, FREE
  PLUS \at, %rdx, FREE
  STORE \at, %rdi, FREE
.endm

KERNEL(fp_add)
  ADD_MOD_P 0
END_KERNEL(fp_add)

KERNEL(fp_sub)
  SUB_MOD_P 0
END_KERNEL(fp_sub)

KERNEL(fp_add_lazy)
  ADD_LAZY 0
END_KERNEL(fp_add_lazy)

KERNEL(fp2_add)
  ADD_MOD_P 0
  ADD_MOD_P 48
END_KERNEL(fp2_add)

KERNEL(fp2_sub)
  SUB_MOD_P 0
  SUB_MOD_P 48
END_KERNEL(fp2_sub)

KERNEL(fp2_add_lazy)
  ADD_LAZY 0
  ADD_LAZY 48
END_KERNEL(fp2_add_lazy)

KERNEL(fp_half)
  LOAD 0, %rsi, FREE
  PLUS P, FREE
  test $1, %al /* of a and a + p, keep the even one */
  CHAIN cmovnz, cmovnz, 0, %rsi, FREE
  shr %r11
  .irp t, %r10, %r9, %r8, %rcx, %rax
    rcr \t
  .endr
  STORE 0, %rdi, FREE
END_KERNEL(fp_half)

/* a0 - a1 waits in the red zone, since r may be a. */
KERNEL(fp2_mul_xi)
  LOAD 0, %rsi, FREE
  MINUS 48, %rsi, FREE
  STORE -48, %rsp, FREE
  LOAD 0, %rsi, FREE
  PLUS 48, %rsi, FREE
  STORE_BELOW_P 48, %rdi, FREE
  LOAD -48, %rsp, FREE
  STORE_NOT_NEGATIVE 0, %rdi, FREE
END_KERNEL(fp2_mul_xi)

KERNEL(fp_scale)
  SAVE 0
  mov %edx, %edx
  movzwl 46(%rsi), %ecx
  MUL_ROW 0, %rsi, ACC, %r14
  imul %ecx, %edx
  STORE_REDUCED 0, %rdi
  RESTORE 0
END_KERNEL(fp_scale)

/* --- Products in Fp --- */

KERNEL(fp_mul)
  SAVE 0
  mov %rdx, %rcx
  call curvet_bls12_montgomery_product
  STORE_BELOW_P 0, %rdi, ACC
  RESTORE 0
END_KERNEL(fp_mul)

KERNEL(fp_mul_add)
  SAVE 0
  mov %rcx, %r15
  mov %rdx, %rcx
  mov %r8, %rbx
  call curvet_bls12_montgomery_two_products
  STORE_BELOW_P 0, %rdi, ACC
  RESTORE 0
END_KERNEL(fp_mul_add)

/* Frame: 0 for SQUARE; 8 r. */
KERNEL(fp_sqr)
  SAVE 16
  mov %rdi, 8(%rsp)
  SQUARE
  mov 8(%rsp), %rdi
  STORE_BELOW_P 0, %rdi, ACC
  RESTORE 16
END_KERNEL(fp_sqr)

/* Frame: 0 for SQUARE; 8 the first element; 16 the end of the last; 24 the rounds left. */
KERNEL(fp_sqr_run)
  SAVE 32
  imul $48, %rsi, %rsi
  add %rdi, %rsi
  mov %rdi, 8(%rsp)
  mov %rsi, 16(%rsp)
  mov %rdx, 24(%rsp)
1:
  mov 8(%rsp), %rsi
2:
  SQUARE
  STORE 0, %rsi, ACC
  add $48, %rsi
  cmp 16(%rsp), %rsi
  jne 2b
  decq 24(%rsp)
  jnz 1b
  RESTORE 32
END_KERNEL(fp_sqr_run)

/* --- Products in Fp2 --- */

/* Each half is a sum of two products under one reduction, as in Longa, "Efficient Algorithms for
 * Large Prime Characteristic Fields and Their Application to Bilinear Pairings".
 * Frame: 0 2p - b1; 48 the real half, until a and b have been read. */
KERNEL(fp2_mul)
  SAVE 96
  mov %rdx, %rcx
  LOAD TWO_P, ACC
  MINUS 48, %rcx, ACC
  STORE 0, %rsp, ACC
  lea 48(%rsi), %r15
  mov %rsp, %rbx
  call curvet_bls12_montgomery_two_products /* a0 b0 + a1 (2p - b1) */
  STORE 48, %rsp, ACC
  mov %rcx, %rbx
  add $48, %rcx
  call curvet_bls12_montgomery_two_products /* a0 b1 + a1 b0 */
  STORE_BELOW_P 48, %rdi, ACC
  LOAD 48, %rsp, ACC
  STORE_BELOW_P 0, %rdi, ACC
  RESTORE 96
END_KERNEL(fp2_mul)

/* Fills a frame with a0 + a1 at 0, a0 - a1 + p at 48 and 2 a0 at 96, and points %rsi and %rcx at
 * the factors of the imaginary half. */
.macro SQUARE_FACTORS
  LOAD 0, %rsi, ACC
  DOUBLE ACC
  STORE 96, %rsp, ACC
  LOAD 0, %rsi, ACC
  PLUS 48, %rsi, ACC
  STORE 0, %rsp, ACC
  LOAD 0, %rsi, ACC
  PLUS P, ACC
  MINUS 48, %rsi, ACC
  STORE 48, %rsp, ACC
  lea 96(%rsp), %rcx
  add $48, %rsi
.endm

KERNEL(fp2_sqr)
  SAVE 144
  SQUARE_FACTORS
  call curvet_bls12_montgomery_product
  STORE_BELOW_P 48, %rdi, ACC
  mov %rsp, %rsi
  lea 48(%rsp), %rcx
  call curvet_bls12_montgomery_product
  STORE_BELOW_P 0, %rdi, ACC
  RESTORE 144
END_KERNEL(fp2_sqr)

KERNEL(fp2_sqr_wide)
  SAVE 144
  SQUARE_FACTORS
  lea 96(%rdi), %r15
  call curvet_bls12_wide_product
  mov %rsp, %rsi
  lea 48(%rsp), %rcx
  mov %rdi, %r15
  call curvet_bls12_wide_product
  RESTORE 144
END_KERNEL(fp2_sqr_wide)

/* Karatsuba. Frame: 0 a0 + a1; 48 b0 + b1; 96 a1 b1. */
KERNEL(fp2_mul_wide)
  SAVE 192
  mov %rdx, %rcx
  LOAD 0, %rsi, ACC
  PLUS 48, %rsi, ACC
  STORE 0, %rsp, ACC
  LOAD 0, %rcx, ACC
  PLUS 48, %rcx, ACC
  STORE 48, %rsp, ACC
  mov %rdi, %r15
  call curvet_bls12_wide_product
  add $48, %rsi
  add $48, %rcx
  lea 96(%rsp), %r15
  call curvet_bls12_wide_product
  mov %rsp, %rsi
  lea 48(%rsp), %rcx
  lea 96(%rdi), %r15
  call curvet_bls12_wide_product
  WIDE2 sub, sbb, sub, sbb, 96, %rdi, 96, %rdi, 0, %rdi, 96, %rsp
  WIDE sub, sbb, 0, %rdi, 0, %rdi, 96, %rsp
  RESTORE 192
END_KERNEL(fp2_mul_wide)

/* --- Wide values --- */

KERNEL(fp2_wide_add)
  WIDE add, adc, 0, %rdi, 0, %rsi, 0, %rdx
  WIDE add, adc, 96, %rdi, 96, %rsi, 96, %rdx
END_KERNEL(fp2_wide_add)

KERNEL(fp2_wide_sub)
  WIDE sub, sbb, 0, %rdi, 0, %rsi, 0, %rdx
  WIDE sub, sbb, 96, %rdi, 96, %rsi, 96, %rdx
END_KERNEL(fp2_wide_sub)

KERNEL(fp2_wide_sub2)
  push %rbx
  WIDE2 sub, sbb, sub, sbb, 0, %rdi, 0, %rsi, 0, %rdx, 0, %rcx
  WIDE2 sub, sbb, sub, sbb, 96, %rdi, 96, %rsi, 96, %rdx, 96, %rcx
  pop %rbx
END_KERNEL(fp2_wide_sub2)

KERNEL(fp2_wide_add_xi)
  push %rbx
  WIDE2 add, adc, sub, sbb, 0, %rdi, 0, %rsi, 0, %rdx, 96, %rdx
  WIDE2 add, adc, add, adc, 96, %rdi, 96, %rsi, 0, %rdx, 96, %rdx
  pop %rbx
END_KERNEL(fp2_wide_add_xi)

KERNEL(fp2_reduce)
  SAVE 0
  call curvet_bls12_divide_by_r
  call curvet_bls12_store_signed
  add $96, %rsi
  add $48, %rdi
  call curvet_bls12_divide_by_r
  call curvet_bls12_store_signed
  RESTORE 0
END_KERNEL(fp2_reduce)

/* One half of 2 (t / R `op` a) + t / R, for a at %rcx. Frame: 0 t / R. */
.macro CYCLOTOMIC_HALF op, at
  call curvet_bls12_divide_by_r
  STORE 0, %rsp, ACC
  \op \at, %rcx, ACC
  DOUBLE ACC
  PLUS 0, %rsp, ACC
  call curvet_bls12_store_signed
.endm

.macro CYCLOTOMIC op
  SAVE 48
  mov %rdx, %rcx
  CYCLOTOMIC_HALF \op, 0
  add $96, %rsi
  add $48, %rdi
  CYCLOTOMIC_HALF \op, 48
  RESTORE 48
.endm

KERNEL(fp2_reduce_3t_plus_2a)
  CYCLOTOMIC PLUS
END_KERNEL(fp2_reduce_3t_plus_2a)

KERNEL(fp2_reduce_3t_minus_2a)
  CYCLOTOMIC MINUS
END_KERNEL(fp2_reduce_3t_minus_2a)
