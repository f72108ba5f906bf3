#pragma once

// One of Halogen's flags, in programs with and without their own of its name.

#include <cxxtest/TestSuite.h>

#include <halogen/app/flags/command_line.hpp>

class FlagNamesTest : public CxxTest::TestSuite {
    using Flag = halogen::detail::Flag;
    using GivenFlags = halogen::detail::GivenFlags;

    static Flag flag(const std::string& name) {
        return {name, "X", "", halogen::detail::Scope::run, nullptr};
    }

    static std::vector<Flag> program_with(const std::vector<Flag>& own) {
        return halogen::detail::joined_flags(own, {flag("steps"), flag("depth")});
    }

    static GivenFlags typed(const std::vector<Flag>& flags, std::vector<std::string> words) {
        words.insert(words.begin(), "program");
        std::vector<char*> argv;
        argv.reserve(words.size());
        for (std::string& word : words) argv.push_back(word.data());
        const int argc = static_cast<int>(argv.size());
        return halogen::detail::read_command_line(argc, argv.data(), flags, "").given;
    }

    static GivenFlags through_checkpoint(const GivenFlags& given, const std::vector<Flag>& flags) {
        return halogen::detail::flags_from_text(halogen::detail::flags_text(given), flags);
    }

    const std::vector<Flag> without = program_with({}), with = program_with({flag("depth")});
    const std::string own = halogen::detail::own_key("depth");

public:
    void test_the_name_is_the_programs() {
        TS_ASSERT_EQUALS(typed(without, {"--depth", "1"}), (GivenFlags{{"depth", {"1"}}}));
        TS_ASSERT_EQUALS(typed(with, {"--depth", "1", "--halogen-depth", "2"}),
                         (GivenFlags{{own, {"1"}}, {"depth", {"2"}}}));
    }

    void test_a_message_says_how_a_renamed_flag_is_typed() {
        const auto shown = [](const std::string& message, const std::vector<Flag>& flags) {
            return halogen::detail::with_typed_names(message,
                                                     halogen::detail::renamed_flags(flags));
        };
        TS_ASSERT_EQUALS(
            shown("give --depth", with),
            "give --depth (this program has its own --depth, and Halogen's is --halogen-depth)");
        TS_ASSERT_EQUALS(shown("give --depth", without), "give --depth");
        for (const char* clear : {"--steps 2", "--depth-limit 2", "--depth or --halogen-depth"})
            TS_ASSERT_EQUALS(shown(clear, with), clear);
    }

    void test_an_older_checkpoints_bare_names_mean_what_they_do_when_typed() {
        const std::string text = "depth \"1\"\nsteps \"5\"\n";
        const GivenFlags saved = halogen::detail::flags_from_text(text, with);
        TS_ASSERT_EQUALS(saved, typed(with, {"--depth", "1", "--steps", "5"}));
    }

    void test_a_saved_value_stays_halogens_when_the_program_takes_the_name() {
        const GivenFlags saved = through_checkpoint(typed(without, {"--depth", "1"}), with);
        const GivenFlags both = halogen::detail::overlaid(saved, typed(with, {"--depth", "2"}));
        TS_ASSERT_EQUALS(both, (GivenFlags{{"depth", {"1"}}, {own, {"2"}}}));
        TS_ASSERT_EQUALS(through_checkpoint(both, with), both);
    }

    void test_a_saved_value_stays_the_programs_when_it_drops_the_name() {
        TS_ASSERT(!through_checkpoint(typed(with, {"--depth", "1"}), without).contains("depth"));
    }
};
