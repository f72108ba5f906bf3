#pragma once

#include <functional>
#include <string>

#include <cxxtest/TestSuite.h>

namespace test {

template <class Failure>
void expect_failure(const std::string& text, const std::function<void()>& work) {
    std::string message = "nothing was thrown";
    try {
        work();
    } catch (const Failure& failure) {
        message = failure.what();
    }
    TSM_ASSERT(message.c_str(), message.find(text) != std::string::npos);
}

}  // namespace test
