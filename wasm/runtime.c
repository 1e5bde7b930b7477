/* Tells the loader how memory is laid out: the stack from address 0, so that an overflow traps;
 * then the constants; then room for arguments. */
#include "export.h"

extern uint8_t heap_start[] __asm__("__heap_base");

size_t WASM_EXPORT(stack_size)(void) { return CURVET_WASM_STACK_SIZE; }

void *WASM_EXPORT(heap_base)(void) { return heap_start; }
