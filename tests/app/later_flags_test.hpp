#pragma once

// A built-in flag that is newer than the release, in programs with and without their own of its
// name.

#include <cxxtest/TestSuite.h>

#include <halogen/app/flags/command_line.hpp>
#include <halogen/core/error.hpp>

class LaterFlagsTest : public CxxTest::TestSuite {
    using Flag = halogen::detail::Flag;
    using GivenFlags = halogen::detail::GivenFlags;

    static Flag flag(const std::string& name) {
        return {name, "X", "", halogen::detail::Scope::run, nullptr};
    }

    static std::vector<Flag> program_with(const std::vector<Flag>& own) {
        return halogen::detail::joined_flags(own, {flag("steps"), flag("later")});
    }

    static GivenFlags typed(const std::vector<Flag>& flags, std::vector<std::string> words) {
        words.insert(words.begin(), "program");
        std::vector<char*> argv;
        argv.reserve(words.size());
        for (std::string& word : words) argv.push_back(word.data());
        const int argc = static_cast<int>(argv.size());
        return halogen::detail::read_command_line(argc, argv.data(), flags, "").given;
    }

    static GivenFlags through_checkpoint(const GivenFlags& given) {
        return halogen::detail::flags_from_text(halogen::detail::flags_text(given));
    }

    const std::vector<Flag> without = program_with({}), with = program_with({flag("later")});
    const std::string own = halogen::detail::own_key("later");

public:
    void test_the_name_is_the_programs() {
        TS_ASSERT_EQUALS(typed(without, {"--later", "1"}), (GivenFlags{{"later", {"1"}}}));
        TS_ASSERT_EQUALS(typed(with, {"--later", "1", "--halogen-later", "2"}),
                         (GivenFlags{{own, {"1"}}, {"later", {"2"}}}));
    }

    void test_a_released_name_is_not() {
        TS_ASSERT_THROWS(program_with({flag("steps")}), const halogen::Error&);
    }

    void test_a_released_checkpoint_has_the_programs_flag() {
        const std::string text = "later \"1\"\nsteps \"5\"\n";
        const GivenFlags saved = halogen::detail::flags_from_text(text);
        TS_ASSERT_EQUALS(saved, typed(with, {"--later", "1", "--steps", "5"}));
        TS_ASSERT_EQUALS(halogen::detail::flags_text(saved), text);
    }

    void test_a_saved_value_stays_halogens_when_the_program_takes_the_name() {
        const GivenFlags saved = through_checkpoint(typed(without, {"--later", "1"}));
        const GivenFlags both = halogen::detail::overlaid(saved, typed(with, {"--later", "2"}));
        TS_ASSERT_EQUALS(both, (GivenFlags{{"later", {"1"}}, {own, {"2"}}}));
        TS_ASSERT_EQUALS(through_checkpoint(both), both);
    }

    void test_a_saved_value_stays_the_programs_when_it_drops_the_name() {
        TS_ASSERT(!through_checkpoint(typed(with, {"--later", "1"})).contains("later"));
    }
};
