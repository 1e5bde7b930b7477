/* What multiplication and squaring share: a pass that sums up to five columns at once.
 *
 * MULS overwrites an operand, so each product needs a copy first. Unpacking half a word is that
 * copy, and ADD reaches the high registers. A product thus takes 3 cycles, with no spill.
 *
 * Roles:   r0-r4 hold ten packed coefficients; r5 is the other factor, loaded through r7;
 *          r6 is the product; r8, r10, r11, r12 and lr are the five sums. */

/* Saves what AAPCS asks, then r0 and r1 at the lowest addresses. */
.macro ENTER
  push {r4-r7, lr}
  mov r4, r8
  mov r5, r10
  mov r6, r11
  push {r0, r1, r4-r6}
.endm

.macro LEAVE frame_size
  add sp, #(\frame_size + 8)
  pop {r4-r6}
  mov r8, r4
  mov r10, r5
  mov r11, r6
  pop {r4-r7, pc}
.endm

/* r6 = coefficient `index` of the ten in r0-r4; `low` and `high` unpack the two halves. */
.macro UNPACK index, low, high
  .irp n, 0, 1, 2, 3, 4
    .if \index == 2 * \n
      \low r6, r\n
    .elseif \index == 2 * \n + 1
      \high r6, r\n, #16
    .endif
  .endr
.endm

.macro ADD_TERM_TO sum, terms, offset
  .if terms_in_\sum == 0
    mov \sum, r6
  .elseif terms_in_\sum < \terms - 1
    add \sum, r6
  .else
    add r6, \sum
    str r6, [sp, #\offset]
  .endif
  .set terms_in_\sum, (terms_in_\sum + 1) % \terms
.endm

/* Adds r6 to sum number `slot`. The last of its `terms` terms stores it at sp + `offset`. */
.macro ADD_TERM slot, terms, offset
  .set this_slot, 0
  .irp sum, r8, r10, r11, r12, lr
    .if this_slot == \slot
      ADD_TERM_TO \sum, \terms, \offset
    .endif
    .set this_slot, this_slot + 1
  .endr
.endm

.irp sum, r8, r10, r11, r12, lr
  .set terms_in_\sum, 0
.endr
