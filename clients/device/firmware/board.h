/* What the example firmware needs from a board. */
#ifndef CURVET_FIRMWARE_BOARD_H
#define CURVET_FIRMWARE_BOARD_H

#include "curvet/device.h"

/* NOLINTNEXTLINE(performance-no-int-to-ptr): registers have fixed addresses. */
#define REGISTER(address) (*(volatile uint32_t *)(address))

/* Sets up the hardware, for start.c. The simulated device has a main of its own. */
const curvet_device_port *board_start(void);

/* The operator's console. It provisions the device, so it is never the line to the bridge.
 * Reading waits for a character, and returns -1 if there will be no more. */
int board_console_read(void);
void board_console_write(const char *text);

#endif
