/* Arithmetic that needs a compiler helper, to show that the search for helpers finds one. */
#include <stdint.h>

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 widest;
#else
typedef uint64_t widest;
#endif

widest planted_helper(widest a, widest b) { return a / b; }
