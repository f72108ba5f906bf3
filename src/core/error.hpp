#pragma once

#include <stdexcept>

namespace halogen {

/// The base of all that Halogen throws. The message is one sentence for the user.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Bad options, flags or input files. A program that ends with one exits with status 2.
class InputError : public Error {
public:
    using Error::Error;
};

}  // namespace halogen
