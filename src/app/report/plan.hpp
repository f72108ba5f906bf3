#pragma once

#include <halogen/app/flags/request.hpp>

namespace halogen::detail {

/// What --plan prints. It allocates no cells and does not communicate. Throws InputError.
std::string plan_text(const Request& request);

}  // namespace halogen::detail
