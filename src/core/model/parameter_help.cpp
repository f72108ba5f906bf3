#include <cmath>

#include <fmt/format.h>

#include <halogen/core/model/parameter_help.hpp>

namespace halogen::detail {

std::string ParameterHelp::range() const {
    std::string words;
    if (std::isfinite(low.value))
        words = fmt::format("{} {}", low.is_allowed ? "at least" : "above", low.value);
    if (std::isfinite(high.value))
        words += fmt::format("{}{} {}", words.empty() ? "" : " and ",
                             high.is_allowed ? "at most" : "below", high.value);
    return words;
}

bool ParameterHelp::allows(const Scalar& value) const {
    // A float that is typed as the bound is must equal it.
    const auto rounded = [&](double bound) -> long double {
        return value.type == ScalarType::f32 ? static_cast<float>(bound) : bound;
    };
    const long double x = value.value(), least = rounded(low.value), most = rounded(high.value);
    return range().empty() ||
           ((low.is_allowed ? x >= least : x > least) && (high.is_allowed ? x <= most : x < most));
}

}  // namespace halogen::detail
