/* Products and Montgomery reduction for any count of limbs that is a positive multiple of 8.
 *
 * All three are built from one pass, t += a * (8 limbs of b). A pass keeps a window of 8 limbs of
 * the sum in r8-r15. Each row adds one limb of t and one limb of a times the 8 of b, stores the
 * lowest limb and reuses its register for the new highest one. A row cannot overflow 9 limbs:
 * (2^512 - 1) + (2^64 - 1) + (2^64 - 1)(2^512 - 1) = 2^576 - 1.
 *
 * Saves:   rbx, rbp and r12-r15. Stack: FRAME_SIZE bytes, laid out below.
 * Timing:  branches and addresses depend only on the count. */
#include "base/asm.h"

#define T %rdi
#define A %rsi
#define B %rbp
#define ZERO %rcx
#define LOW %rax
#define HIGH %rbx
#define WINDOW %r8, %r9, %r10, %r11, %r12, %r13, %r14, %r15

#define A_END 0
#define SIZE 8      /* of an operand, in bytes */
#define LEFT 16     /* bytes' worth of passes still to make */
#define RESULT 24
#define M0 32
#define CARRY 40
#define QUOTIENT 48 /* 8 limbs */
#define FRAME_SIZE 112

.macro ENTER_FRAME count, a
.irp register, %rbx, %rbp, %r12, %r13, %r14, %r15
  push \register
.endr
  sub $FRAME_SIZE, %rsp
  shl $3, \count
  mov \count, SIZE(%rsp)
  mov \count, LEFT(%rsp)
  lea (\a, \count), LOW
  mov LOW, A_END(%rsp)
.endm

.macro LEAVE_FRAME
  add $FRAME_SIZE, %rsp
.irp register, %r15, %r14, %r13, %r12, %rbp, %rbx
  pop \register
.endr
  ret
.endm

/* Clears the low half of t, which is all that a pass reads before one has written it. */
.macro CLEAR_T count
  pxor %xmm0, %xmm0
1:
.irp at, 16, 32, 48, 64
  movups %xmm0, -\at(T, \count)
.endr
  sub $64, \count
  jnz 1b
.endm

.macro CLEAR_WINDOW
.irp register, WINDOW
  xor \register, \register
.endr
.endm

/* For each limb of the window: "op limb, memory" and "op memory, limb". */
.macro WINDOW_TO op, base
.set at, 0
.irp register, WINDOW
  \op \register, at(\base)
.set at, at + 8
.endr
.endm

.macro WINDOW_FROM op, base
.set at, 0
.irp register, WINDOW
  \op at(\base), \register
.set at, at + 8
.endr
.endm

/* Adds rdx times limbs j to width - 1 of b. Low halves go by CF and high halves by OF. The last high
 * half starts a new limb, in the register after the others. */
.macro PRODUCTS j, width, this, next, rest:vararg
.if \j + 1 < \width
  mulx 8 * (\j)(B), LOW, HIGH
  adcx LOW, \this
  adox HIGH, \next
.else
  mulx 8 * (\j)(B), LOW, \next
  adcx LOW, \this
  adox ZERO, \next
  adcx ZERO, \next
.endif
.endm

.macro UPPER_PRODUCTS j, width, this, rest:vararg
.if \j < \width
  PRODUCTS \j, \width, \this, \rest
  UPPER_PRODUCTS (\j + 1), \width, \rest
.endif
.endm

/* Row i, over the first `width` limbs of b. */
.macro ROW i, width, first, rest:vararg
  xor %ecx, %ecx
.if \width > 0
  mov 8 * (\i)(A), %rdx
  adox 8 * (\i)(T), \first
  PRODUCTS 0, \width, \first, \rest
  mov \first, 8 * (\i)(T)
.if \width < 8
  mov ZERO, \first
.endif
  UPPER_PRODUCTS 1, \width, \rest, \first
.endif
.endm

.macro FULL_ROW i, window:vararg
  ROW \i, 8, \window
.endm

/* Where a and b are the same 8 limbs: only the products below the diagonal. */
.macro TRIANGLE_ROW i, window:vararg
  ROW \i, \i, \window
.endm

/* Adds the multiple of 8 limbs of m that clears the lowest limb, and notes which it was. */
.macro QUOTIENT_ROW i, first, rest:vararg
  mov \first, %rdx
  imul M0(%rsp), %rdx
  xor %ecx, %ecx
  mov %rdx, QUOTIENT + 8 * (\i)(%rsp)
  PRODUCTS 0, 8, \first, \rest
  UPPER_PRODUCTS 1, 8, \rest, \first
.endm

/* Eight rows bring the window's registers back into order. */
.macro ROWS kind, i, first, rest:vararg
.if \i < 8
  \kind \i, \first, \rest
  ROWS \kind, (\i + 1), \rest, \first
.else
  add $64, A
  add $64, T
.endif
.endm

/* Full rows for the rest of a, if any. */
.macro FINISH_PASS
  cmp A_END(%rsp), A
  je 3f
.p2align 4
2:
  ROWS FULL_ROW, 0, WINDOW
  cmp A_END(%rsp), A
  jne 2b
3:
.endm

/* void curvet_wide_mul_adx(limb *t, const limb *a, const limb *b, size_t count)
 * t = a b, in 2 count limbs. t may not overlap a or b. */
FUNCTION(curvet_wide_mul_adx)
  ENTER_FRAME %rcx, A
  mov %rdx, B
  CLEAR_T %rcx
1:
  CLEAR_WINDOW
  FINISH_PASS
  WINDOW_TO mov, T
  sub SIZE(%rsp), A
  sub SIZE(%rsp), T
  add $64, T
  add $64, B
  subq $64, LEFT(%rsp)
  jnz 1b
  LEAVE_FRAME
END(curvet_wide_mul_adx)

/* void curvet_wide_square_adx(limb *t, const limb *a, size_t count)
 * t = a^2, in 2 count limbs. t may not overlap a. */
FUNCTION(curvet_wide_square_adx)
  ENTER_FRAME %rdx, A
  mov T, RESULT(%rsp)
  mov A, B
  CLEAR_T %rdx
1:                          /* the products below the diagonal */
  mov B, A
  CLEAR_WINDOW
  ROWS TRIANGLE_ROW, 0, WINDOW
  FINISH_PASS
  WINDOW_TO mov, T
  sub LEFT(%rsp), T
  add $128, T
  add $64, B
  subq $64, LEFT(%rsp)
  jnz 1b

  mov RESULT(%rsp), T
  mov SIZE(%rsp), %rcx
  sub %rcx, A
  xor %eax, %eax
4:                          /* doubles them by CF, and adds the diagonal by OF */
.irp i, 0, 1, 2, 3, 4, 5, 6, 7
  mov 8 * \i(A), %rdx
  mulx %rdx, LOW, HIGH
  mov 16 * \i(T), %r8
  mov 16 * \i + 8(T), %r9
  adcx %r8, %r8
  adcx %r9, %r9
  adox LOW, %r8
  adox HIGH, %r9
  mov %r8, 16 * \i(T)
  mov %r9, 16 * \i + 8(T)
.endr
  lea 64(A), A
  lea 128(T), T
  lea -64(%rcx), %rcx
  jrcxz 5f                  /* leaves both flags alone */
  jmp 4b
5:
  LEAVE_FRAME
END(curvet_wide_square_adx)

/* void curvet_wide_reduce_adx(limb *r, limb *t, const limb *m, size_t count, limb m0)
 * r = t / R modulo m, below R = 2^(64 count), for t of 2 count limbs, which is overwritten. */
FUNCTION(curvet_wide_reduce_adx)
  ENTER_FRAME %rcx, %rdx
  mov %rdi, RESULT(%rsp)
  mov %r8, M0(%rsp)
  movq $0, CARRY(%rsp)
  mov %rsi, T
  mov %rdx, A
1:                          /* a pass finds 8 limbs of the quotient, then adds m times them */
  mov A, B
  WINDOW_FROM mov, T
  ROWS QUOTIENT_ROW, 0, WINDOW
  lea QUOTIENT(%rsp), B
  FINISH_PASS
  mov CARRY(%rsp), %rdx
  neg %rdx
  WINDOW_FROM adc, T
  WINDOW_TO mov, T
  mov $0, %edx
  adc %edx, %edx
  mov %rdx, CARRY(%rsp)
  sub SIZE(%rsp), A
  sub SIZE(%rsp), T
  add $64, T
  subq $64, LEFT(%rsp)
  jnz 1b

  mov RESULT(%rsp), B
  mov SIZE(%rsp), %rcx
  shr $6, %rcx              /* also clears CF */
4:                          /* the sum is under R + m: subtracts m times its carry, in rdx */
.irp at, 0, 8, 16, 24, 32, 40, 48, 56
  mulx \at(A), LOW, HIGH
  mov \at(T), %r8
  sbb LOW, %r8
  mov %r8, \at(B)
.endr
  lea 64(A), A
  lea 64(T), T
  lea 64(B), B
  dec %rcx
  jnz 4b
  pxor %xmm0, %xmm0
.irp at, 0, 16, 32, 48
  movups %xmm0, QUOTIENT + \at(%rsp)
.endr
  LEAVE_FRAME
END(curvet_wide_reduce_adx)

/* limb curvet_wide_add(limb *r, const limb *a, const limb *b, size_t count), and _sub.
 * As limbs_add and limbs_sub, whose carry a compiler cannot keep in CF around a loop. */
.macro CARRY_CHAIN op
  shr $3, %rcx              /* also clears CF */
1:
.irp at, 0, 8, 16, 24, 32, 40, 48, 56
  mov \at(%rsi), %rax
  \op \at(%rdx), %rax
  mov %rax, \at(%rdi)
.endr
  lea 64(%rdi), %rdi
  lea 64(%rsi), %rsi
  lea 64(%rdx), %rdx
  dec %rcx
  jnz 1b
  mov $0, %eax
  adc %eax, %eax
  ret
.endm

FUNCTION(curvet_wide_add)
  CARRY_CHAIN adc
END(curvet_wide_add)

FUNCTION(curvet_wide_sub)
  CARRY_CHAIN sbb
END(curvet_wide_sub)
