#pragma once

// Lists of reads: what a wrong one does, and how a missing one is made.

#include <halogen/core/model/lattice.hpp>
#include <halogen/simulators/planning/field_plan.hpp>
#include <halogen/simulators/simulator.hpp>
#include <halogen/simulators/stepping/cuda/fused/dataflow.hpp>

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
        HALOGEN_UNROLL
        for (int i = 0; i < D3Q19::size; ++i) cell.f[i] = n(Coord{} - D3Q19::direction(i)).f[i];
        return cell;
    }
};

/// All its cells stay zero.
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

    HALOGEN_FN Cell update(const auto& n, auto stage) const {
        Cell cell = n(0, 0);
        if constexpr (stage == 0) {
            cell.h[0] += n(1, 0).e - cell.e;
            cell.h[1] += n(0, 1).e - cell.e;
        } else {
            cell.e += n(-1, 0).h[0] + n(0, -1).h[1] + (n.medium().metal ? 1 : 0);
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

/// From step 50 on, `flag` shows whether the cell on the right has an odd `index`. No check of a
/// sample of steps or values would meet that read.
struct Late {
    struct Cell {
        int flag, index;
        HALOGEN_FIELDS(Cell, flag, index)
    };
    static constexpr auto stencil = star<1>(1);

    Cell initial(const Site<1>& site) const { return {0, site.position.x}; }
    HALOGEN_FN Cell update(const auto& n) const {
        return {n.step() >= 50 && n(1).index % 2 == 1 ? 1 : 0, n(0).index};
    }
};

struct LateAndUnlisted : Late {
    static constexpr auto reads = read(&Cell::index, {{0}});
};

struct LateAndLocal : Late {
    using Local = Fields<&Cell::index>;
};

/// Each cell takes the index two cells to its right, by way of a term. The list has one hop wrong.
template <bool InTerm>
struct Misread : Late {
    struct Ahead {
        int index;
        HALOGEN_FIELDS(Ahead, index)
    };
    using Terms = std::tuple<Ahead>;
    static constexpr auto stencil = star<2>(2);
    static constexpr std::tuple reads{read(&Cell::index, {{InTerm ? 0 : 1, 0}}).in(Ahead{}),
                                      read(&Ahead::index, {{InTerm ? 1 : 0, 0}}),
                                      read(&Cell::index, {{0, 0}})};

    Cell initial(const Site<2>& site) const { return {0, site.position.x}; }
    HALOGEN_FN Ahead term(Ahead /*which*/, const auto& n) const { return Ahead{n(1, 0).index}; }
    HALOGEN_FN Cell update(const auto& n) const {
        return {n.term(Ahead{}, 1, 0).index, n(0, 0).index};
    }
};

}  // namespace test

class ReadsTest : public CxxTest::TestSuite {
    static halogen::Options options() { return {.size = {12, 9}}; }

    static halogen::detail::Verifier verifier_of(const halogen::detail::ModelInstance& model) {
        return {model, options(), 5, {}, halogen::detail::Verifier::Probing::on};
    }

    static void expect_in(const std::string& message, const char* part) {
        TSM_ASSERT(message.c_str(), message.find(part) != std::string::npos);
    }

public:
    void test_a_right_list_is_followed() {
        test::Zoo models = test::instances(test::Listed{}, test::Streaming{});
        TS_ASSERT_EQUALS(verifier_of(models[0]).reads_seen(), "");
        for (const auto& model : test::zoo()) models.push_back(model);
        for (const auto& model : models) TS_ASSERT_EQUALS(model.type().why_reads_are_ignored, "");
    }

    void test_a_read_that_is_left_out_gets_its_value() {
        if (halogen::detail::trusts_reads) return;
        const auto check = [](auto model) {
            halogen::Simulator sim(model, {.size = {8}, .boundary = "periodic"});
            sim.run_to(60);
            TS_ASSERT_EQUALS(sim.read(&test::Late::Cell::flag, sim.grid().box()),
                             (std::vector{1, 0, 1, 0, 1, 0, 1, 0}));
            expect_in(halogen::detail::model_type(model).why_reads_are_ignored, "may read index");
        };
        check(test::LateAndUnlisted{});
        check(test::LateAndLocal{});
    }

    void test_a_read_of_a_term_or_by_one_that_is_left_out_gets_its_value() {
        if (halogen::detail::trusts_reads) return;
        const auto check = [](auto model, const char* reason) {
            halogen::Simulator sim(model, {.size = {4, 1}, .boundary = "periodic"});
            sim.run_to(2);
            TS_ASSERT_EQUALS(sim.read(&test::Late::Cell::flag, sim.grid().box()),
                             (std::vector{2, 3, 0, 1}));
            expect_in(halogen::detail::model_type(model).why_reads_are_ignored, reason);
        };
        // The compiler decides whether the message names the term, or the update that uses it.
        check(test::Misread<true>{}, "Misread<true> may read index");
        check(test::Misread<false>{}, "Misread<false> may read index");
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
