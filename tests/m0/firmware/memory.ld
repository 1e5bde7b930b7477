MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 1M
  ram (rw) : ORIGIN = 0x20000000, LENGTH = 256K
}

ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) } > flash
  .data : { *(.data .data.*) } > ram
  .bss (NOLOAD) : { *(.bss .bss.* COMMON) } > ram
  /DISCARD/ : { *(.ARM.exidx*) }
}

stack_top = ORIGIN(ram) + LENGTH(ram);
ASSERT(SIZEOF(.data) == 0, "nothing copies initialised data to RAM")
