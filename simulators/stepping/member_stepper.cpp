#include <algorithm>
#include <limits>

#include <halogen/fields/memory/parallel.hpp>
#include <halogen/fields/points/mark_table.hpp>
#include <halogen/simulators/stepping/member_stepper.hpp>

namespace halogen::detail {
namespace {

class MemberStepper final : public Stepper {
public:
    MemberStepper(std::unique_ptr<Stepper> lone, const BoundModel& bound, DistributedFields& fields)
        : lone_(std::move(lone)),
          bound_(bound),
          fields_(fields),
          members_(fields.halo().members()),
          threads_(threads_take_members(fields)
                       ? std::min(fields.domain().workspace.threads(), members_.count())
                       : 1) {}

    int variants() const override { return lone_->variants(); }
    std::string describe(int variant) const override { return lone_->describe(variant); }
    int fused_steps(int variant, int steps, bool marked) const override {
        return lone_->fused_steps(variant, steps,
                                  marked || (bound_.models_differ && at_once() > 1));
    }
    int natural_steps(int variant) const override { return lone_->natural_steps(variant); }
    Coord tile(int variant) const override { return lone_->tile(variant); }
    bool copies_halos(int variant) const override { return lone_->copies_halos(variant); }

    void advance(int variant, std::span<const Pass> passes, std::span<const Box> boxes,
                 const Stream& stream, const std::function<void()>& progress) override {
        const std::function<void()> nothing = [] {};
        in_parallel(threads_, [&](int thread) {
            const auto first_of = [&](Index part) {
                return members_.first + static_cast<int>(part * members_.count() / threads_);
            };
            std::vector<Pass> own(passes.size());
            Marks marks;
            const int end = first_of(thread + 1), together = at_once();
            for (int member = first_of(thread); member < end; member += together) {
                // All passes of a round have the same marks.
                if (passes[0].marks != nullptr)
                    marks =
                        marks_of_member(*passes[0].marks, member, fields_.grids().of(0).cells());
                for (std::size_t i = 0; i < own.size(); ++i) {
                    own[i] = passes[i];
                    move_to_member(own[i], fields_, member);
                    own[i].members = std::min(together, end - member);
                    own[i].models_differ = bound_.models_differ && own[i].members > 1;
                    if (own[i].marks != nullptr) own[i].marks = &marks;
                }
                lone_->advance(variant, own, boxes, stream, thread == 0 ? progress : nothing);
            }
        });
    }

private:
    /// How many members a pass takes. A GPU's grid of blocks has at most 65,535 along y, and some
    /// kernels index their cells by 32 bits.
    int at_once() const {
        const Grid& grid = fields_.grids().of(0);
        if (grid.space() == Space::host ||
            (bound_.models_differ && !shares_launch_between_models(bound_.dims())))
            return 1;
        const Index indexable = std::numeric_limits<int>::max() / grid.layout().member;
        return static_cast<int>(
            std::clamp<Index>(indexable, 1, std::min(members_.count(), 65'535)));
    }

    std::unique_ptr<Stepper> lone_;
    const BoundModel& bound_;
    DistributedFields& fields_;
    MemberRange members_;
    int threads_;
};

}  // namespace

void move_to_member(Pass& pass, DistributedFields& fields, int member) {
    pass.member = member;
    for (int piece = 0; piece < std::ssize(pass.fields); ++piece) {
        FieldBuffers& arrays = pass.fields[piece];
        for (void** array : {&arrays.in, &arrays.previous, &arrays.out, &arrays.out_previous})
            *array = fields.grids().further(piece, *array, member - fields.halo().members().first);
    }
}

bool threads_take_members(const DistributedFields& fields) {
    constexpr Index too_small_to_share = 1 << 15;
    const Workspace& workspace = fields.domain().workspace;
    const int members = fields.halo().members().count();
    return workspace.space() == Space::host && members > 1 &&
           (members % workspace.threads() == 0 || members > 4 * workspace.threads() ||
            fields.halo().owned().count() < too_small_to_share);
}

std::unique_ptr<Stepper> make_member_stepper(std::unique_ptr<Stepper> lone, const BoundModel& bound,
                                             DistributedFields& fields) {
    return std::make_unique<MemberStepper>(std::move(lone), bound, fields);
}

}  // namespace halogen::detail
