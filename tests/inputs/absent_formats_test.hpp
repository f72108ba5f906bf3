#pragma once

// This program has what a build without the formats' libraries has in their place.

#include <cxxtest/TestSuite.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/formats/stored_array.hpp>

class AbsentFormatsTest : public CxxTest::TestSuite {
public:
    void test_each_names_its_package() {
        using namespace halogen::detail;
        for (const auto& [format, package] :
             {std::pair{&netcdf_format, "libnetcdf-dev"}, {&segy_format, "libsegyio-dev"}}) {
            const std::string wanted =
                std::string("a needs a library that this build lacks: install ") + package;
            TS_ASSERT_THROWS_ASSERT(format->open({"a"}), const halogen::InputError& error,
                                    TS_ASSERT(std::string(error.what()).starts_with(wanted)));
        }
    }
};
