/* The choice of back end on x86-64. Other targets choose when they are compiled, and report no
 * features. Every back end gives the same results, so a change is safe at any time. */
#ifndef CURVET_CPU_H
#define CURVET_CPU_H

#include "curvet/base.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
  CURVET_CPU_PORTABLE = 0,
  CURVET_CPU_AVX2 = 1 << 0,  /* with BMI1 and BMI2 */
  CURVET_CPU_ADX = 1 << 1,   /* with BMI1 and BMI2 */
  CURVET_CPU_SHA = 1 << 2,   /* the SHA-256 instructions, with SSE4.1 */
  CURVET_CPU_IFMA = 1 << 3,  /* AVX-512 F and IFMA, with BMI1 and BMI2 */
  CURVET_CPU_CLMUL = 1 << 4, /* PCLMULQDQ, with AVX2, BMI1 and BMI2 */
};

/* The features in use: all that the processor has, until curvet_cpu_use is called. */
unsigned curvet_cpu_features(void);

/* Uses exactly `features` from now on. The processor must have them; this is not checked, because
 * some emulators run instructions that they do not report. */
void curvet_cpu_use(unsigned features);

#ifdef __cplusplus
}
#endif
#endif
