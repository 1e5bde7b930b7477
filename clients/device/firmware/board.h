/* What the example firmware needs from a board. */
#ifndef CURVET_FIRMWARE_BOARD_H
#define CURVET_FIRMWARE_BOARD_H

#include "curvet/device.h"

/* Sets up the hardware. Firmware's main calls it; the simulated device has a main of its own. */
const curvet_device_port *board_start(void);

/* The operator's console. It provisions the device, so it is never the line to the bridge.
 * Reading waits for a character, and returns -1 if there will be no more. */
int board_console_read(void);
void board_console_write(const char *text);

#endif
