#pragma once

namespace halogen::detail {

enum class Reduction { sum, count, norm1, norm2, min, max, norm_max, first_non_finite };

}  // namespace halogen::detail
