/* From reset to the console, on any Cortex-M0 or M0+. sections.ld defines the symbols. */
#include <string.h>

#include "board.h"
#include "console.h"

extern uint8_t stack_top[], data_image[], data_start[], data_end[], bss_start[], bss_end[];

static void halt(void) {
  for (;;) __asm__ volatile("wfi");
}

void reset(void);
void reset(void) {
  memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
  memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
#ifdef FIRMWARE_X25519
  console_run(board_start(), &curvet_suite_x25519, NULL);
#else
  console_run(board_start(), &curvet_suite_curve9767, console_signing_commands);
#endif
  halt();
}

/* No interrupt is enabled, so the table ends after NMI and HardFault. */
__attribute__((section(".vectors"), used)) static const struct {
  void *stack;
  void (*handlers[3])(void);
} VECTORS = {stack_top, {reset, halt, halt}};
