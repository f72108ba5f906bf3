#pragma once

#include <cmath>

#include <halogen/io/recorders/averages.hpp>
#include <halogen/io/recorders/spectra.hpp>
#include <halogen/io/recorders/sums/box_file.hpp>

#include "folder_suite.hpp"

/// Spectra and averages. The first cell of the ramp holds a million times the step.
class SumsSuite : public TestSuite {
public:
    void test_the_next_run_keeps_the_files_of_the_last() {
        for (const Index last : {4, 6}) {
            const auto run = line();
            run->every(1, Averages(folder / "means.hdf"));
            run->every(1, Spectra(folder / "spectra.hdf", {0.1}));
            run->run_to(2);
            run->run_to(last);
        }
        TS_ASSERT_EQUALS(listing(), "earlier_1 means.hdf spectra.hdf");
        for (const char* name : {"means.hdf", "spectra.hdf"}) {
            TS_ASSERT_EQUALS(time_of(folder / name), 6);
            TS_ASSERT_EQUALS(time_of(folder / "earlier_1" / name), 4);
        }
    }

    void test_neither_a_users_file_nor_another_recorders_is_overwritten() {
        on_rank_0([&] { put(folder / "mine.hdf", "measurements"); });
        const auto run = line(), other = line();
        run->every(1, Averages(folder / "mine.hdf"));
        ASSERT_REFUSED(InputError, run->run_to(1), "would overwrite");
        TS_ASSERT_EQUALS(contents(folder / "mine.hdf"), "measurements");

        other->every(1, Averages(folder / "sums.hdf"));
        other->every(1, Spectra(folder / "." / "sums.hdf", {0.1}));
        ASSERT_REFUSED(InputError, other->run_to(1), "two recorders would write");
    }

    void test_each_recorder_continues_its_own_sums_in_any_order() {
        for (const Index last : {10, 20, 30}) {
            const auto run = resumed_line();
            const std::array both{Averages(""), Averages("")};
            for (const int i : last == 20 ? std::array{1, 0} : std::array{0, 1})
                run->every(i == 0 ? 1 : 5, both[i]);
            run->run_to(last);
            TS_ASSERT_DELTA(both[0].mean("value").at(0), 1e6 * (last + 1.) / 2, 1e-6);
            TS_ASSERT_DELTA(both[1].mean("value").at(0), 1e6 * (last + 5.) / 2, 1e-6);
        }
    }

    void test_a_restart_continues_the_sums_or_is_refused() {
        const auto leg = [&](Index every, const AveragesOptions& options, Index last) {
            const auto run = resumed_line();
            const Averages averages(folder / "means.hdf", options);
            run->every(every, averages);
            run->run_to(last);
            return averages.mean("value").at(0);
        };
        leg(1, {.fields = {"value"}}, 10);
        ASSERT_REFUSED(InputError, leg(1, {.fields = {"value", "pair"}}, 20), "cannot continue");
        ASSERT_REFUSED(InputError, leg(1, {.fields = {"value"}, .box = Box{{0}, {3}}}, 20),
                       "cannot continue");
        TS_ASSERT_EQUALS(time_of(folder / "means.hdf"), 10);
        TS_ASSERT_DELTA(leg(1, {.fields = {"value"}}, 20), 10.5e6, 1e-6);
        TS_ASSERT_EQUALS(listing().find("earlier"), std::string::npos);
        TS_ASSERT_DELTA(leg(10, {.fields = {"value"}}, 30), (20 * 10.5e6 + 10 * 30e6) / 30, 1e-6);
        // Averages that begin at the restart drop nothing, and the last ones keep their file.
        TS_ASSERT_DELTA(leg(1, {.first_time = 30}, 40), 35.5e6, 1e-6);
        TS_ASSERT_EQUALS(time_of(folder / "earlier_2" / "means.hdf"), 30);
    }

    void test_a_frequency_above_half_the_sampling_rate_is_refused() {
        const auto run = line();
        run->every(2, Spectra("", {0.25}));
        run->run_to(4);
        run->every(4, Spectra("", {0.1, -0.13}));
        ASSERT_REFUSED(InputError, run->run_to(8), "resolve frequencies up to 0.125");
    }

    void test_averages_of_no_samples_are_nan() {
        const auto run = line();
        const Averages averages("", {.products = {{"value", "value"}}, .first_time = 5});
        run->every(1, averages);
        run->run_to(5);
        TS_ASSERT(std::isnan(averages.mean("value").at(0)));
        TS_ASSERT(std::isnan(averages.variance("value").at(0)));
        TS_ASSERT(std::isnan(averages.product("value", "value").at(0)));
        run->run_to(7);
        TS_ASSERT_DELTA(averages.mean("value").at(0), 6.5e6, 1e-6);
    }

private:
    static std::unique_ptr<io_test::Run> line() { return ramp(1, {.size = {9}, .threads = 1}); }

    std::unique_ptr<io_test::Run> resumed_line() const {
        auto run = line();
        restart(run->simulation(), folder);
        run->every(10, Checkpoints(folder));
        return run;
    }

    static double time_of(const fs::path& file) {
        return read_box_stamp(file).value_or(BoxStamp{"", -1}).time;
    }
};
