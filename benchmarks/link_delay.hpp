#pragma once

namespace bench {

/// Makes halo messages take so long from their start, as a slow network would, but with no work.
void set_link_delay(double seconds);

}  // namespace bench
