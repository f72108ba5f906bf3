// Linked into a program, this makes an uncaught NoDevice count as a skipped test.

#include <cstdio>
#include <cstdlib>
#include <exception>

#include <halogen/storage/device/device.hpp>

namespace {

[[noreturn]] void skip_or_fail() {
    constexpr int skipped = 77;
    try {
        if (const std::exception_ptr uncaught = std::current_exception())
            std::rethrow_exception(uncaught);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        if (dynamic_cast<const halogen::NoDevice*>(&error) && halogen::device_count() == 0)
            std::_Exit(skipped);
    }
    std::abort();
}

[[maybe_unused]] const std::terminate_handler previous = std::set_terminate(skip_or_fail);

}  // namespace
