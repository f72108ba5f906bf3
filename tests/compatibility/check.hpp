#pragma once

#include <stdexcept>
#include <string>

#define CHECK(...) compatibility::check((__VA_ARGS__), #__VA_ARGS__, __LINE__)

namespace compatibility {

inline void check(bool holds, const char* claim, int line) {
    if (!holds) throw std::logic_error("line " + std::to_string(line) + ": not so: " + claim);
}

template <class Exception, class Function>
bool throws(const Function& function) {
    try {
        function();
    } catch (const Exception&) {
        return true;
    }
    return false;
}

}  // namespace compatibility
