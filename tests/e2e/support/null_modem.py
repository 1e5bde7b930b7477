"""Two serial ports joined by a cable, at the two paths given, until stdin closes."""

import os
import select
import sys
import tty

ends = []
for path in sys.argv[1:]:
    controller, port = os.openpty()
    tty.setraw(port)
    os.symlink(os.ttyname(port), path)
    ends.append(controller)
print("ready", flush=True)
while 0 not in (ready := select.select([0, *ends], [], [])[0]):
    for end in ready:
        os.write(ends[1 - ends.index(end)], os.read(end, 1024))
for path in sys.argv[1:]:
    os.unlink(path)
