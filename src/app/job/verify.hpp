#pragma once

#include <halogen/app/flags/request.hpp>
#include <halogen/app/report/console.hpp>

namespace halogen::detail {

/// Collective. What --verify does. Throws Error for the first difference from the reference
/// stepper, or a read outside the stencil.
void verify(const Communicator& ranks, const Program& program, const Request& request,
            Console& console);

}  // namespace halogen::detail
