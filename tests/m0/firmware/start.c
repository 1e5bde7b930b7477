/* Reset, for an emulator whose RAM starts as zeros. BKPT #0 reports success. */
extern char stack_top[];
int main(void);
void reset(void);

void reset(void) {
  if (main() == 0) __asm__ volatile("bkpt #0");
  for (;;) __asm__ volatile("bkpt #1");
}

__attribute__((section(".vectors"), used)) static const struct {
  void* stack;
  void (*reset)(void);
} VECTORS = {stack_top, reset};
