/* Included by each board's script, which defines the regions FLASH and RAM. */
ENTRY(reset)

/* tests/m0/device_test.cc checks that this leaves room for an interrupt in every command. */
STACK_SIZE = 3072;

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(SORT_BY_ALIGNMENT(.text*)) /* which leaves the least padding */
    *(SORT_BY_ALIGNMENT(.rodata*))
    . = ALIGN(4);
  } > FLASH

  /* The stack comes first, so that an overflow faults instead of writing over the keys. */
  .stack (NOLOAD) : {
    . += STACK_SIZE;
    stack_top = .;
  } > RAM

  .data : {
    data_start = .;
    *(.ramcode .data .data.*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  data_image = LOADADDR(.data);

  .bss (NOLOAD) : {
    bss_start = .;
    *(.bss .bss.* COMMON)
    bss_end = .;
  } > RAM AT > RAM

  /DISCARD/ : { *(.ARM.exidx*) }
}
