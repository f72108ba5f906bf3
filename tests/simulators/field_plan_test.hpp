#pragma once

// What follows from the access table: buffers, halos, and which buffer holds which level.

#include <map>

#include <cxxtest/TestSuite.h>

#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/planning/field_plan.hpp>
#include <halogen/simulators/stepping/levels.hpp>

namespace test {

using namespace halogen;
using namespace halogen::detail;

/// A 2-D star of radius 2 with the cell fields a, b, c and d and one medium, of which each stage
/// writes some.
inline ModelType type_with(const std::vector<FieldMask>& writes, FieldMask scratch, FieldMask local,
                           bool remembers, const std::vector<DeclaredRead>& reads = {}) {
    ModelType type;
    type.stencil = star<2>(2);
    type.remembers = remembers;
    FieldMask hidden = scratch;
    for (const FieldMask written : writes) {
        FieldMask stored = written | (remembers && type.stages.empty() ? ~scratch : 0);
        if (type.stages.size() + 1 == writes.size()) stored &= ~scratch;
        type.stages.push_back({written, stored, hidden});
        hidden &= ~written;
    }
    type.list_fields({{"a"}, {"b"}, {"c"}, {"d"}}, {{"medium"}}, scratch);
    type.take_reads(reads, local, {});
    return type;
}

inline HaloPart part(int field, int width, bool corners, int buffer = 0) {
    return {field, Reach::all_round(2, width, corners), buffer, 0, 1};
}

/// Follows the values through the buffers of a Grid, as a step and a stage for each field.
class LevelTracker {
public:
    LevelTracker(const ModelType& type, bool fuses)
        : type_(type),
          grid_({{{0, 1, 2, 3, 4}, buffers_of(type, fuses), cell_box({})}}, 0, Space::host) {
        for (int field = 0; field < type.cell_fields; ++field) {
            held_[grid_.buffer(field, 0)] = present_[field] = ++versions_;
            if (is_remembered(field))
                held_[grid_.buffer(field, 1)] = previous_[field] = ++versions_;
        }
    }

    void step_in_stages() {
        const auto start = present_;
        for (int stage = 0; stage < type_.stage_count(); ++stage) {
            const Pass pass = Levels(type_, grid_).stage(0, stage);
            expect_inputs(pass);
            for (int field = 0; field < type_.cell_fields; ++field) {
                const FieldBuffers& buffers = pass.fields[field];
                TS_ASSERT_EQUALS(buffers.out != nullptr,
                                 has_field(type_.stages[stage].stored, field));
                if (buffers.out == nullptr) continue;
                TS_ASSERT_EQUALS(buffers.out == buffers.in, grid_.buffers(field) == 1);
                held_[buffers.out] = present_[field] = ++versions_;
            }
        }
        previous_ = start;
        expect_inputs(Levels(type_, grid_).reading(0));
    }

    void fuse_steps() {
        const Pass pass = Levels(type_, grid_).fused(0, 3);
        TS_ASSERT_EQUALS(pass.reach, 3 * type_.reach());
        for (int field = 0; field < type_.cell_fields; ++field) {
            const FieldBuffers& buffers = pass.fields[field];
            TS_ASSERT_EQUALS(buffers.out_previous != nullptr, is_remembered(field));
            if (buffers.out != nullptr) held_[buffers.out] = ++versions_;
            if (buffers.out_previous != nullptr) held_[buffers.out_previous] = ++versions_;
        }
        expect_inputs(pass);  // Tiles overlap, so what it reads must outlast what it writes.
        for (int field = 0; field < type_.cell_fields; ++field) {
            const FieldBuffers& buffers = pass.fields[field];
            if (buffers.out != nullptr) present_[field] = held_[buffers.out];
            if (buffers.out_previous != nullptr) previous_[field] = held_[buffers.out_previous];
        }
        expect_inputs(Levels(type_, grid_).reading(0));
    }

private:
    static std::vector<GridField> buffers_of(const ModelType& type, bool fuses) {
        std::vector<GridField> fields;
        for (const FieldStorage& field : plan_storage(type, {}, {}, 1, fuses))
            fields.push_back({field.info.type, 1, field.buffers});
        return fields;
    }

    bool is_remembered(int field) const {
        return type_.remembers && type_.stored[field].role == FieldRole::cell;
    }

    void expect_inputs(const Pass& pass) {
        for (int field = 0; field < type_.cell_fields; ++field) {
            TS_ASSERT_EQUALS(held_[pass.fields[field].in], present_[field]);
            if (is_remembered(field))
                TS_ASSERT_EQUALS(held_[pass.fields[field].previous], previous_[field]);
        }
    }

    const ModelType& type_;
    GridSet grid_;
    std::map<void*, int> held_;
    std::array<int, 4> present_{}, previous_{};
    int versions_ = 0;
};

}  // namespace test

class FieldPlanTest : public CxxTest::TestSuite {
    using Parts = std::vector<halogen::detail::HaloPart>;

public:
    void test_the_table_follows_the_declarations() {
        const auto type = test::type_with({0b0100, 0b0011}, 0b0100, 0b0010, false);
        const auto& table = *type.access;
        TS_ASSERT(table.writes(0, 2) && !table.writes(0, 0) && table.writes(1, 0));
        TS_ASSERT(!table.writes(1, 3) && !table.writes(1, 4));
        TS_ASSERT_EQUALS(table.offsets(0, 0, 0).size(), 9U);
        TS_ASSERT(std::ranges::equal(table.offsets(1, 1, 0), std::array{halogen::Coord{}}));
        TS_ASSERT(table.offsets(0, 2, 0).empty());  // Scratch, before it is written.
        TS_ASSERT_EQUALS(table.offsets(1, 2, 0).size(), 9U);
        TS_ASSERT_EQUALS(table.offsets(1, 4, 0).size(), 9U);
    }

    void test_only_what_is_written_has_a_second_buffer() {
        const auto buffers = [](const halogen::detail::ModelType& type, bool fuses) {
            std::vector<int> counts;
            for (const auto& field : plan_storage(type, {}, {}, 4, fuses))
                counts.push_back(field.buffers);
            return counts;
        };
        TS_ASSERT_EQUALS(buffers(test::type_with({0b0100, 0b0011}, 0b0100, 0, false), true),
                         (std::vector{2, 2, 1, 1, 1}));
        const auto leapfrog = test::type_with({0b1111}, 0, 0, true);
        TS_ASSERT_EQUALS(buffers(leapfrog, false), (std::vector{2, 2, 2, 2, 1}));
        TS_ASSERT_EQUALS(buffers(leapfrog, true), (std::vector{4, 4, 4, 4, 1}));
    }

    void test_what_is_read_only_in_its_own_cell_is_updated_in_place() {
        using namespace test;
        // The first stage writes a and reads b beside it, the second writes b, and both c beside
        // it.
        const ModelType type = type_with({0b0101, 0b0110}, 0, 0, false,
                                         {{each_one, 0, 0, 1, {}},
                                          {0, 1, 0, 1, {1, 0}},
                                          {1, 0, 0, 1, {-1, 0}},
                                          {1, 2, 0, 1, {0, 2}}});
        const auto buffers = [&](const char* boundary, bool fuses) {
            std::vector<int> counts;
            for (const auto& field :
                 plan_storage(type, {}, parse_boundaries(boundary, 2), 4, fuses))
                counts.push_back(field.buffers);
            return counts;
        };
        TS_ASSERT_EQUALS(buffers("mirror", false), (std::vector{1, 1, 2, 1, 1}));
        TS_ASSERT_EQUALS(buffers("mirror", true), (std::vector{2, 2, 2, 1, 1}));
        TS_ASSERT_EQUALS(buffers("y+=model", false), (std::vector{2, 2, 2, 1, 1}));
    }

    void test_one_stage_needs_no_corner_local_field_or_previous_level() {
        using test::part;
        const auto type = test::type_with({0b1111}, 0, 0b1100, true);
        TS_ASSERT(plan_round(type, {}, 1).halo == (Parts{part(0, 2, false), part(1, 2, false)}));
        TS_ASSERT(halo_for_observers(type) == (Parts{part(0, 2, false), part(1, 2, false),
                                                     part(2, 2, false), part(3, 2, false)}));
        TS_ASSERT(plan_round(type, {}, 1).media == Parts{part(4, 2, false)});
    }

    void test_what_is_read_in_its_own_cell_needs_a_radius_less() {
        using test::part;
        const auto type = test::type_with({0b1111}, 0b1100, 0b0010, true);
        TS_ASSERT(plan_round(type, {}, 3).halo == (Parts{part(0, 6, true), part(0, 4, true, 1),
                                                         part(1, 4, true), part(1, 4, true, 1)}));
        TS_ASSERT(plan_round(type, {}, 3).media == Parts{part(4, 6, true)});
    }

    void test_scratch_is_never_sent() {
        using test::part;
        TS_ASSERT(plan_round(test::type_with({0b1100, 0b0011}, 0b1100, 0, false), {}, 2).halo ==
                  (Parts{part(0, 8, true), part(1, 8, true)}));
    }

    void test_stages_that_read_to_opposite_sides_reach_one_cell_a_step() {
        using namespace test;
        const ModelType type = type_with({0b0001, 0b0010}, 0, 0, false,
                                         {{each_one, 0, 0, 1, {}},
                                          {each_one, 1, 0, 1, {}},
                                          {0, 1, 0, 1, {-2, 0}},
                                          {1, 0, 0, 1, {2, 0}}});
        TS_ASSERT_EQUALS(step_reach(type, {}), 2);
        const Parts halo = plan_round(type, {}, 3).halo;
        TS_ASSERT_EQUALS(halo.size(), 2U);
        TS_ASSERT(halo[0].reach.low == Coord{4} && halo[0].reach.high == Coord{6});
        TS_ASSERT(halo[1].reach.low == Coord{6} && halo[1].reach.high == Coord{6});
    }

    void test_every_pass_finds_its_levels() {
        // Each way in which up to three stages can write a, with b in all, c in none, and d
        // scratch.
        for (int stages = 1; stages <= 3; ++stages) {
            for (int pattern = 0; pattern < 4 << stages; ++pattern) {
                const bool remembers = (pattern & 1) != 0, fuses = (pattern & 2) != 0;
                std::vector<halogen::detail::FieldMask> writes(stages, 0b1010);
                for (int stage = 0; stage < stages; ++stage)
                    writes[stage] |= pattern >> (2 + stage) & 1;
                const auto type = test::type_with(writes, 0b1000, 0, remembers);
                test::LevelTracker tracker(type, fuses);
                for (int step = 0; step < 9; ++step)
                    fuses&& step % 3 == 1 ? tracker.fuse_steps() : tracker.step_in_stages();
            }
        }
    }
};
