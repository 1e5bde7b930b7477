/* The second stage of the boot. The ROM copies these 256 bytes to RAM, checks them, and runs them.
 * They map the flash in the ROM's slow read mode, which every flash chip has, and enter the
 * firmware through the vector table that follows them. */
.syntax unified
.thumb
.section .boot, "ax", %progbits
.balign 4

  movs r2, #0
  ldrh r0, [r2, #0x14] /* the ROM's table of functions */
  ldrh r2, [r2, #0x18] /* and the function that searches it */
  ldr r1, enter_xip_code
  blx r2
  blx r0

  ldr r0, vectors
  ldr r1, vector_table_register
  str r0, [r1]
  ldm r0, {r0, r1}
  msr msp, r0
  bx r1

.org 32
enter_xip_code: .ascii "CX\0\0"
vectors: .word 0x10000100
vector_table_register: .word 0xE000ED08

/* CRC-32/MPEG-2 of the bytes above. The RP2040 test checks it, and names the right value. */
.org 252
.word 0x428e72f0
