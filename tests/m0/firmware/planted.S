/* Faults that the harness must notice. r0 is the secret. */
#include "base/asm.h"

/* Both outcomes reach the same next instruction. */
FUNCTION(planted_branch)
  cmp r0, #0
  beq 1f
1:
  bx lr
END(planted_branch)

FUNCTION(planted_address)
  ldr r0, [r0]
  bx lr
END(planted_address)

FUNCTION(planted_clobber)
  mov r9, r0
  bx lr
END(planted_clobber)

FUNCTION(planted_armv7)
  .inst.n 0xB100 /* CBZ */
  nop
  bx lr
END(planted_armv7)

/* This program is never run from reset. */
FUNCTION(main)
  movs r0, #1
  bx lr
END(main)
