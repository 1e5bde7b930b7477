#ifndef CURVET_BASE_PROGRESS_H
#define CURVET_BASE_PROGRESS_H

#include "curvet/base.h"

static inline void progress_report(const curvet_progress *progress) {
  if (progress != NULL) progress->call(progress->context);
}

#endif
