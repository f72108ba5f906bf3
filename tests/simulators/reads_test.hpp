#pragma once

// Lists of reads: how wrong ones are found, and how missing ones are made.

#include <halogen/core/model/lattice.hpp>
#include <halogen/simulators/planning/field_plan.hpp>
#include <halogen/simulators/stepping/cuda/heavy/dataflow.hpp>

#include "../../examples/fdtd.hpp"
#include "simulators/cases.hpp"
#include "simulators/instances.hpp"

namespace test {

using lattice::D3Q19;

struct Streaming {
    struct Cell {
        float f[D3Q19::size];
        HALOGEN_FIELDS(Cell, f)
    };
    static constexpr auto stencil = D3Q19::stencil;
    static constexpr auto reads = D3Q19::reads(&Cell::f);

    HALOGEN_FN Cell update(const auto& n) const {
        Cell cell{};
        for (int i = 0; i < D3Q19::size; ++i) cell.f[i] = n(Coord{} - D3Q19::direction(i)).f[i];
        return cell;
    }
};

/// All its cells stay zero. Each fault is a read that `Listed` leaves out.
struct Unlisted {
    struct Cell {
        float e, h[2];
        int kind;
        HALOGEN_FIELDS(Cell, e, h, kind)
    };
    struct Medium {
        bool metal;
        HALOGEN_FIELDS(Medium, metal)
    };
    static constexpr auto stencil = star<2>(1);
    static constexpr int stages = 2;
    using Writes = Stages<Fields<&Cell::h>, Fields<&Cell::e>>;
    enum Fault { none, sum, product, sign, wall, late, limiter };
    int fault = none;

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell cell = n(0, 0);
        if constexpr (stage == 0) {
            cell.h[0] += n(1, 0).e - cell.e;
            cell.h[1] += n(0, 1).e - cell.e;
            if (fault == product) cell.h[0] += n(-1, 0).e * n(0, -1).e;
            if (fault == wall && !n.inside(0, 1) && n.medium(-1, 0).metal) cell.h[0] = 1;
        } else {
            cell.e += n(-1, 0).h[0] + n(0, -1).h[1] + (n.medium().metal ? 1 : 0);
            if (fault == sum || (fault == late && n.step() > 2)) cell.e += n(1, 0).h[1];
            if (fault == limiter && n(0, -1).h[1] != n(-1, 0).h[0]) cell.e += n(1, 0).h[0];
            if (fault == sign && n(0, 1).kind < 0) cell.e = 1;
        }
        return cell;
    }
};

// What the survey of Unlisted should print, in the form in which it prints it.
#define HALOGEN_TEST_READS                                                                      \
    halogen::read(&Cell::e, {{0, 0}, {1, 0}, {0, 1}}).stage(0),                                 \
        halogen::read(&Cell::h, {{0, 0}}).stage(0), halogen::read(&Cell::e, {{0, 0}}).stage(1), \
        halogen::read(&Cell::h, {{-1, 0}}).component(0).stage(1),                               \
        halogen::read(&Cell::h, {{0, -1}}).component(1).stage(1),                               \
        halogen::read(&Medium::metal, {{0, 0}}).stage(1)
#define HALOGEN_TEST_QUOTE(...) #__VA_ARGS__
#define HALOGEN_TEST_TEXT(...) HALOGEN_TEST_QUOTE(__VA_ARGS__)

struct Listed : Unlisted {
    static constexpr std::tuple reads{HALOGEN_TEST_READS};
};

}  // namespace test

class ReadsTest : public CxxTest::TestSuite {
    using Fault = test::Unlisted::Fault;

    static halogen::Options options() { return {.size = {12, 9}}; }

    static std::string error_of(const std::function<void()>& work) {
        try {
            work();
        } catch (const halogen::Error& error) {
            return error.what();
        }
        return "none";
    }

    static std::string at_start_up(Fault fault) {
        return error_of([&] {
            halogen::detail::Simulation simulation(test::instances(test::Listed{{fault}})[0],
                                                   options());
            halogen::detail::EventLoop(simulation).run({1});
        });
    }

    static halogen::detail::Verifier verifier_of(const halogen::detail::ModelInstance& model) {
        return {model, options(), 5, {}, halogen::detail::Verifier::Probing::on};
    }

    static void expect_in(const std::string& message, const char* part) {
        TSM_ASSERT(message.c_str(), message.find(part) != std::string::npos);
    }

public:
    void test_a_right_list_passes() {
        TS_ASSERT_EQUALS(at_start_up(Fault::none), "none");
        TS_ASSERT_EQUALS(verifier_of(test::instances(test::Listed{})[0]).reads_seen(), "");
    }

    void test_a_wrong_list_is_named_at_start_up() {
        expect_in(at_start_up(Fault::sum),
                  "stage 1 of test::Listed reads h[1] at the offset (1, 0)");
        expect_in(at_start_up(Fault::limiter), "reads h[0] at the offset (1, 0)");
        expect_in(at_start_up(Fault::product), "stage 0 of test::Listed reads e at the offset (");
        expect_in(at_start_up(Fault::sign),
                  "stage 1 of test::Listed reads kind at the offset (0, 1)");
        expect_in(at_start_up(Fault::wall),
                  "stage 0 of test::Listed reads metal at the offset (-1, 0)");
    }

    void test_a_read_of_later_steps_is_found_by_verifying() {
        TS_ASSERT_EQUALS(at_start_up(Fault::late), "none");
        expect_in(error_of([] { verifier_of(test::instances(test::Listed{{Fault::late}})[0]); }),
                  "in step 4, stage 1 of test::Listed reads h[1] at the offset (1, 0)");
    }

    void test_a_missing_list_is_printed_ready_to_paste() {
        std::string printed = verifier_of(test::instances(test::Unlisted{})[0]).reads_seen();
        std::string pasted =
            "static constexpr std::tuple reads{" HALOGEN_TEST_TEXT(HALOGEN_TEST_READS) "};";
        for (std::string* text : {&printed, &pasted})
            std::erase_if(*text, [](char c) { return c == ' ' || c == '\n'; });
        TS_ASSERT_EQUALS(printed, pasted);
    }

    void test_a_model_that_reads_all_of_its_stencil_needs_no_list() {
        TS_ASSERT_EQUALS(verifier_of(test::from_zoo("Lopsided<double, 2, 1, false>")).reads_seen(),
                         "");
    }

    // If the host's compiler errs, a launch does not fit the kernel that nvcc has made.
    void test_constants_of_a_fused_pass_are_as_at_run_time() {
        namespace cuda = halogen::detail::cuda;
        const auto numbers_of = [](const auto& reads, const auto& flow) {
            std::vector<int> all{flow.loaded.x.size(), flow.computed.rows.size()};
            for (int n = 0; n < flow.numbers; ++n) {
                for (const auto& of_stage : reads.bounds)
                    all.insert(all.end(),
                               {of_stage[n].x.low, of_stage[n].rows.high, of_stage[n].slices.high});
                for (int source = cuda::from_previous; source < flow.levels; ++source)
                    for (int row = -1; row <= 1; ++row)
                        all.insert(all.end(),
                                   {flow.window(source, n, row, 1).low,
                                    flow.window(source, n, row, 1).high, flow.exchange(source, n)});
            }
            return all;
        };
        // A constructor that runs on the heap is not evaluated by the compiler.
        TS_ASSERT(numbers_of(cuda::number_reads<Fdtd, 0>, cuda::dataflow<Fdtd, 0, 3>) ==
                  numbers_of(*std::make_unique<cuda::NumberReads<Fdtd, 0>>(),
                             *std::make_unique<cuda::Dataflow<Fdtd, 0, 3>>()));
    }

    void test_d3q19_sends_five_numbers_across_a_face_and_one_across_an_edge() {
        using namespace test;
        const auto models = instances(Streaming{});
        const ModelType& type = models[0].type();
        const Partition partition(make_geometry(3, {30, 30, 30}, {1}, {}), {}, {3, 3, 3});
        const Halo halo(partition, partition.rank_at({1, 1, 1}), false);
        const auto bytes_of_messages = [&](const char* boundary) {
            const auto parts = plan_round(type, parse_boundaries(boundary, 3), 1).halo;
            std::map<Index, int> counts;
            for (const Message& message :
                 outgoing_messages(halo, halo_shapes(plan_storage(type, {}, {}, 1, false), parts,
                                                     partition.whole()))
                     .messages)
                ++counts[message.bytes / 4];
            return counts;
        };
        TS_ASSERT(bytes_of_messages("mirror") == (std::map<Index, int>{{5 * 100, 6}, {10, 12}}));
        // A model's own boundary may read any of them.
        TS_ASSERT_EQUALS(bytes_of_messages("x=model")[Index{19} * 100], 6);
    }
};
