/* The nRF51822 has 256 KiB of flash in pages of 1 KiB, and 16 KiB of RAM; half of it is enough. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 238K
  RAM (rwx)  : ORIGIN = 0x20000000, LENGTH = 8K
}

/* Outside the image, so that programming new firmware neither copies nor erases a device's keys. */
table_region = 238K;
state_pages = 254K;

INCLUDE sections.ld
