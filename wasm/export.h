/* What a file in exports/ needs. Its functions take bytes and give bytes; the TypeScript side has
 * checked every fixed size, aligns each buffer for any type, and wipes the buffers and the stack
 * after each call. */
#ifndef CURVET_WASM_EXPORT_H
#define CURVET_WASM_EXPORT_H

#include "curvet/base.h"

#define WASM_EXPORT(name) __attribute__((export_name(#name))) name

#endif
