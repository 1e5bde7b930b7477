#pragma once

namespace curvet {

// From now on, each thread that makes an RSA signature gives half of the work to a helper thread.
void UseTwoThreadsForRsa();

}  // namespace curvet
