/* Assembler macros for fields of four limbs, with MULX and ADX. Operands are memory, as in 32(%rsp);
 * the result is stored last, so it may be an operand. All use rax, rcx, rdx and r8-r15, and need ZERO
 * to be zero. None branches. The field defines `REDUCE r`, which sets r to the product in r8-r15. */

#define ZERO %rbx

/* Saves rbx, rbp and r12-r15, and makes room for `size` bytes. */
.macro PROLOGUE size
  .irp register, %rbx, %rbp, %r12, %r13, %r14, %r15
  push \register
  .endr
  .if \size
  sub $\size, %rsp
  .endif
  xor ZERO, ZERO
.endm

.macro EPILOGUE size
  .if \size
  add $\size, %rsp
  .endif
  .irp register, %r15, %r14, %r13, %r12, %rbp, %rbx
  pop \register
  .endr
  ret
.endm

.macro EACH_LIMB first, others, a
  \first \a, %r8
  \others 8+\a, %r9
  \others 16+\a, %r10
  \others 24+\a, %r11
.endm

.macro STORE r
  mov %r8, \r
  mov %r9, 8+\r
  mov %r10, 16+\r
  mov %r11, 24+\r
.endm

/* Adds rax to r8-r11, or subtracts it. */
.macro RIPPLE first, others
  \first %rax, %r8
  \others ZERO, %r9
  \others ZERO, %r10
  \others ZERO, %r11
.endm

/* (t0..t4) = (t0..t3) + rdx (b0..b3), on two carry chains. t4 may be b0. */
.macro ROW t0, t1, t2, t3, t4, b0, b1, b2, b3
  xor %eax, %eax
  mulx \b0, %rax, %rcx
  adcx %rax, \t0
  adox %rcx, \t1
  mulx \b1, %rax, %rcx
  adcx %rax, \t1
  adox %rcx, \t2
  mulx \b2, %rax, %rcx
  adcx %rax, \t2
  adox %rcx, \t3
  mulx \b3, %rax, \t4
  adcx %rax, \t3
  adox ZERO, \t4
  adc ZERO, \t4
.endm

/* (r8..r12) = rdx b */
.macro FIRST_ROW b
  mulx \b, %r8, %r9
  mulx 8+\b, %rax, %r10
  add %rax, %r9
  mulx 16+\b, %rax, %r11
  adc %rax, %r10
  mulx 24+\b, %rax, %r12
  adc %rax, %r11
  adc ZERO, %r12
.endm

.macro FE_MUL r, a, b
  mov \a, %rdx
  FIRST_ROW \b
  mov 8+\a, %rdx
  ROW %r9, %r10, %r11, %r12, %r13, \b, 8+\b, 16+\b, 24+\b
  mov 16+\a, %rdx
  ROW %r10, %r11, %r12, %r13, %r14, \b, 8+\b, 16+\b, 24+\b
  mov 24+\a, %rdx
  ROW %r11, %r12, %r13, %r14, %r15, \b, 8+\b, 16+\b, 24+\b
  REDUCE \r
.endm

/* (low, high) = 2 (low, high) + limb^2, doubling on one carry chain and adding on the other. */
.macro DIAGONAL low, high, limb
  mov \limb, %rdx
  mulx %rdx, %rax, %rcx
  adcx \low, \low
  adox %rax, \low
  adcx \high, \high
  adox %rcx, \high
.endm

.macro FE_SQUARE r, a
  mov \a, %rdx                /* (r9..r14) = the products above the diagonal */
  mulx 8+\a, %r9, %r10
  mulx 16+\a, %rax, %r11
  add %rax, %r10
  mulx 24+\a, %rax, %r12
  adc %rax, %r11
  mov 24+\a, %rdx
  mulx 8+\a, %rax, %r13
  adc %rax, %r12
  mulx 16+\a, %rax, %r14
  adc %rax, %r13
  adc ZERO, %r14
  mov 8+\a, %rdx
  mulx 16+\a, %rax, %rcx
  add %rax, %r11
  adc %rcx, %r12
  adc ZERO, %r13
  adc ZERO, %r14
  xor %r15d, %r15d
  mov \a, %rdx
  mulx %rdx, %r8, %rcx
  adcx %r9, %r9
  adox %rcx, %r9
  DIAGONAL %r10, %r11, 8+\a
  DIAGONAL %r12, %r13, 16+\a
  DIAGONAL %r14, %r15, 24+\a
  REDUCE \r
.endm
