/** curvet_status, from core/include/curvet/base.h. */
export const Status = { OK: 0, BAD_POINT: 2, BAD_TAG: 5 } as const;

/** For a call that fails only if this package has a bug. */
export function expectOk(status: number): void {
  if (status !== Status.OK) throw new Error(`curvet's core failed with status ${status}`);
}
