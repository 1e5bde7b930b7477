/* Assembler macros for integers of six limbs, included by kernels.S.
 *
 * A memory operand is two arguments, an offset and a base register. Products take one factor from
 * %rdx and clobber %rax and %rbp. */

#define P curvet_bls12_fp_p, %rip
#define TWO_P curvet_bls12_fp_2p, %rip
#define THREE_P curvet_bls12_fp_3p, %rip
#define MINUS_P curvet_bls12_fp_minus_p, %rip

/* Where products leave their result. */
#define ACC %r8, %r9, %r10, %r11, %r12, %r13
/* Six registers that need no saving, for functions of three arguments. */
#define FREE %rax, %rcx, %r8, %r9, %r10, %r11

.macro SAVE frame
  .irp register, %rbx, %rbp, %r12, %r13, %r14, %r15
    push \register
  .endr
  .if \frame
    sub $\frame, %rsp
  .endif
.endm

.macro RESTORE frame
  .if \frame
    add $\frame, %rsp
  .endif
  .irp register, %r15, %r14, %r13, %r12, %rbp, %rbx
    pop \register
  .endr
.endm

/* Applies `first` to the lowest limb and `rest` to the others, from memory to registers. */
.macro CHAIN first, rest, at, base, t0, t1, t2, t3, t4, t5
  \first \at(\base), \t0
  \rest \at+8(\base), \t1
  \rest \at+16(\base), \t2
  \rest \at+24(\base), \t3
  \rest \at+32(\base), \t4
  \rest \at+40(\base), \t5
.endm

.macro LOAD operands:vararg
  CHAIN mov, mov, \operands
.endm

.macro PLUS operands:vararg
  CHAIN add, adc, \operands
.endm

.macro MINUS operands:vararg
  CHAIN sub, sbb, \operands
.endm

.macro STORE at, base, t0, t1, t2, t3, t4, t5
  mov \t0, \at(\base)
  mov \t1, \at+8(\base)
  mov \t2, \at+16(\base)
  mov \t3, \at+24(\base)
  mov \t4, \at+32(\base)
  mov \t5, \at+40(\base)
.endm

.macro DOUBLE t0, rest:vararg
  add \t0, \t0
  .irp t, \rest
    adc \t, \t
  .endr
.endm

/* Stores t mod p, for 0 <= t < 2p. */
.macro STORE_BELOW_P at, base, t:vararg
  STORE \at, \base, \t
  MINUS P, \t
  CHAIN cmovc, cmovc, \at, \base, \t
  STORE \at, \base, \t
.endm

/* Stores t mod p, for -p <= t < p. Adding p carries exactly if t is negative. */
.macro STORE_NOT_NEGATIVE at, base, t:vararg
  STORE \at, \base, \t
  PLUS P, \t
  CHAIN cmovnc, cmovnc, \at, \base, \t
  STORE \at, \base, \t
.endm

/* t = %rdx * operand, in seven limbs. */
.macro MUL_ROW at, base, t0, t1, t2, t3, t4, t5, t6
  mulx \at(\base), \t0, \t1
  mulx \at+8(\base), %rax, \t2
  add %rax, \t1
  mulx \at+16(\base), %rax, \t3
  adc %rax, \t2
  mulx \at+24(\base), %rax, \t4
  adc %rax, \t3
  mulx \at+32(\base), %rax, \t5
  adc %rax, \t4
  mulx \at+40(\base), %rax, \t6
  adc %rax, \t5
  adc $0, \t6
.endm

/* Adds %rdx * limb to (low, high), on the carry chains of OF and CF. */
.macro ADD_PRODUCT at, base, low, high
  mulx \at(\base), %rax, %rbp
  adox %rax, \low
  adcx %rbp, \high
.endm

/* Adds %rdx times as many limbs as there are registers after the first. Both flags are clear on
 * entry, and the sum must fit. */
.macro ADD_PRODUCTS at, base, low, high, rest:vararg
  ADD_PRODUCT \at, \base, \low, \high
  .ifb \rest
    mov $0, %eax
    adox %rax, \high
  .else
    ADD_PRODUCTS \at+8, \base, \high, \rest
  .endif
.endm

.macro ADD_ROW operands:vararg
  xor %eax, %eax
  ADD_PRODUCTS \operands
.endm

/* One step of Montgomery's reduction: adds the multiple of p that makes t0 zero. */
.macro CLEAR_LIMB t0, rest:vararg
  mov \t0, %rdx
  imul curvet_bls12_fp_montgomery_factor(%rip), %rdx
  ADD_ROW P, \t0, \rest
.endm

/* t = (t + m p) / R, which is at most p. Each cleared limb becomes the top one. */
.macro DIVIDE_BY_R steps, t0, rest:vararg
  CLEAR_LIMB \t0, \rest, \t0
  .if \steps > 1
    DIVIDE_BY_R (\steps-1), \rest, \t0
  .endif
.endm

/* ACC = (a b + m p) / R, or with two terms (a b + c d + m p) / R, for a = %rsi, b = %rcx, c = %r15
 * and d = %rbx. Between rows the sum is below a + c + p, so it fits six limbs. */
.macro MONTGOMERY terms, row=0, t0=%r9, t1=%r10, t2=%r11, t3=%r12, t4=%r13, t5=%r14, t6=%r8
  mov 8*\row(%rcx), %rdx
  .if \row == 0
    MUL_ROW 0, %rsi, \t0, \t1, \t2, \t3, \t4, \t5, \t6
  .else
    ADD_ROW 0, %rsi, \t0, \t1, \t2, \t3, \t4, \t5, \t6
  .endif
  .if \terms == 2
    mov 8*\row(%rbx), %rdx
    ADD_ROW 0, %r15, \t0, \t1, \t2, \t3, \t4, \t5, \t6
  .endif
  CLEAR_LIMB \t0, \t1, \t2, \t3, \t4, \t5, \t6
  .if \row < 5
    MONTGOMERY \terms, (\row+1), \t1, \t2, \t3, \t4, \t5, \t6, \t0
  .endif
.endm

/* The twelve limbs at %r15 = a b, for a = %rsi and b = %rcx. */
.macro PRODUCT row=0, t0=%r9, t1=%r10, t2=%r11, t3=%r12, t4=%r13, t5=%r14, t6=%r8
  mov 8*\row(%rcx), %rdx
  .if \row == 0
    MUL_ROW 0, %rsi, \t0, \t1, \t2, \t3, \t4, \t5, \t6
  .else
    xor \t6, \t6
    ADD_PRODUCTS 0, %rsi, \t0, \t1, \t2, \t3, \t4, \t5, \t6
  .endif
  mov \t0, 8*\row(%r15)
  .if \row < 5
    PRODUCT (\row+1), \t1, \t2, \t3, \t4, \t5, \t6, \t0
  .else
    STORE 48, %r15, ACC
  .endif
.endm

/* Doubles (low, high) on the chain of CF and adds the square of a limb of %rsi on that of OF. */
.macro ADD_DIAGONAL at, low, high
  mov \at(%rsi), %rdx
  mulx %rdx, %rax, %rbp
  adcx \low, \low
  adox %rax, \low
  adcx \high, \high
  adox %rbp, \high
.endm

/* ACC = (a^2 + m p) / R for a = %rsi, below 2^383. Limbs 0 to 5 of the square are ACC, 6 to 10 are
 * %r14, %r15, %rbx, %rcx and %rdi, and 11 is at (%rsp). Only %rsi survives. */
.macro SQUARE
  mov (%rsi), %rdx
  mulx 8(%rsi), %r9, %r10
  mulx 16(%rsi), %rax, %r11
  add %rax, %r10
  mulx 24(%rsi), %rax, %r12
  adc %rax, %r11
  mulx 32(%rsi), %rax, %r13
  adc %rax, %r12
  mulx 40(%rsi), %rax, %r14
  adc %rax, %r13
  adc $0, %r14
  mov 8(%rsi), %rdx
  xor %r15d, %r15d
  ADD_PRODUCTS 16, %rsi, %r11, %r12, %r13, %r14, %r15
  mov 16(%rsi), %rdx
  xor %ebx, %ebx
  ADD_PRODUCTS 24, %rsi, %r13, %r14, %r15, %rbx
  mov 24(%rsi), %rdx
  xor %ecx, %ecx
  ADD_PRODUCTS 32, %rsi, %r15, %rbx, %rcx
  mov 32(%rsi), %rdx
  mulx 40(%rsi), %rax, %rdi
  add %rax, %rcx
  adc $0, %rdi

  mov (%rsi), %rdx
  mulx %rdx, %r8, %rbp
  xor %eax, %eax
  adcx %r9, %r9
  adox %rbp, %r9
  ADD_DIAGONAL 8, %r10, %r11
  ADD_DIAGONAL 16, %r12, %r13
  ADD_DIAGONAL 24, %r14, %r15
  ADD_DIAGONAL 32, %rbx, %rcx
  mov 40(%rsi), %rdx
  mulx %rdx, %rax, %rbp
  adcx %rdi, %rdi /* no carry: the top limb of a is below 2^63 */
  adox %rax, %rdi
  mov $0, %eax
  adox %rax, %rbp
  mov %rbp, (%rsp)

  DIVIDE_BY_R 6, ACC
  add %r14, %r8
  adc %r15, %r9
  adc %rbx, %r10
  adc %rcx, %r11
  adc %rdi, %r12
  adc (%rsp), %r13
.endm

/* Stores ACC mod p, where %rdx is ACC's true value / 2^368, or a little less. The quotient is
 * estimated as in kernels.c. */
.macro STORE_REDUCED at, base
  imul $2519, %edx, %edx
  shr $24, %edx
  ADD_ROW MINUS_P, ACC, %r14
  STORE_BELOW_P \at, \base, ACC
.endm

/* The twelve limbs at r = a `op` b, where `op_carry` continues `op`. Clobbers %rax. */
.macro WIDE op, op_carry, r_at, r, a_at, a, b_at, b
  .irp i, 0, 8, 16, 24, 32, 40, 48, 56, 64, 72, 80, 88
    mov \a_at+\i(\a), %rax
    .if \i == 0
      \op \b_at(\b), %rax
    .else
      \op_carry \b_at+\i(\b), %rax
    .endif
    mov %rax, \r_at+\i(\r)
  .endr
.endm

/* Applies `op_carry` to limbs `i` / 8 and the next three, in %r8 to %r11. Between such steps the
 * carry waits in `saved`. */
.macro WIDE_STEP op, op_carry, i, at, base, saved
  .if \i == 0
    \op \at(\base), %r8
  .else
    neg \saved
    \op_carry \at+\i(\base), %r8
  .endif
  \op_carry \at+\i+8(\base), %r9
  \op_carry \at+\i+16(\base), %r10
  \op_carry \at+\i+24(\base), %r11
  .if \i < 64
    sbb \saved, \saved
  .endif
.endm

/* The twelve limbs at r = a `op1` b `op2` c, in one pass. Clobbers %rax, %rbx and %r8 to %r11. */
.macro WIDE2 op1, op1_carry, op2, op2_carry, r_at, r, a_at, a, b_at, b, c_at, c
  xor %eax, %eax /* SBB would wait for the old values */
  xor %ebx, %ebx
  .irp i, 0, 32, 64
    mov \a_at+\i(\a), %r8
    mov \a_at+\i+8(\a), %r9
    mov \a_at+\i+16(\a), %r10
    mov \a_at+\i+24(\a), %r11
    WIDE_STEP \op1, \op1_carry, \i, \b_at, \b, %eax
    WIDE_STEP \op2, \op2_carry, \i, \c_at, \c, %ebx
    mov %r8, \r_at+\i(\r)
    mov %r9, \r_at+\i+8(\r)
    mov %r10, \r_at+\i+16(\r)
    mov %r11, \r_at+\i+24(\r)
  .endr
.endm
