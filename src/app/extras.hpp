#pragma once

#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <halogen/app/run_options.hpp>
#include <halogen/core/model/schema.hpp>

namespace halogen {

template <class Model>
class Simulator;

namespace detail {

/// A flag that sets a variable of the program: a string, a number or a bool.
struct HostFlag {
    HostFlag(std::string flag, std::string meaning, std::string* text)
        : name(std::move(flag)), help(std::move(meaning)), variable(text) {}
    template <class T>
        requires(std::is_arithmetic_v<T> && !std::is_const_v<T> && sizeof(T) <= 8)
    HostFlag(std::string flag, std::string meaning, T* number)
        : name(std::move(flag)),
          help(std::move(meaning)),
          variable(number),
          type(scalar_type_of<T>()) {}

    std::string name, help;
    void* variable;
    std::optional<ScalarType> type;  ///< None for a string.
};

}  // namespace detail

/// What a program adds to `run`. Each function runs on every rank, and may throw InputError.
template <class Model>
struct Extras {
    /// Each is `{"name", "help", &variable}`; the variable's value is the default.
    std::vector<detail::HostFlag> flags{};
    /// Before the simulator exists, with the flags' values in place. What it sets yields to flags
    /// that were given. On a restart, what it sets differently from the last job is a change.
    std::function<void(Model&, RunOptions&)> configure{};
    /// Before the first step and after --init, but not on a restart.
    std::function<void(Simulator<Model>&)> start{};
    /// After `start` or a restart, to register events.
    std::function<void(Simulator<Model>&)> events{};
    /// To call `inject`: before `events`, after steering has set a parameter, and under --verify.
    std::function<void(Simulator<Model>&)> sources{};
};

}  // namespace halogen
