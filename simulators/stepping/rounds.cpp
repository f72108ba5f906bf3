#include <halogen/simulators/stepping/cpu/cpu_stepper.hpp>
#include <halogen/simulators/stepping/cuda/cuda_stepper.hpp>
#include <halogen/simulators/stepping/member_stepper.hpp>
#include <halogen/simulators/stepping/rounds.hpp>
#include <halogen/simulators/stepping/single_stage.hpp>
#include <halogen/simulators/stepping/wraps.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen::detail {
namespace {

const std::function<void()> nothing = [] {};

}  // namespace

Rounds::Rounds(const BoundModel& bound, DistributedFields& fields, int max_depth,
               std::vector<FusedKernel> fused, bool all_on_cpus)
    : bound_(bound),
      fields_(fields),
      workspace_(fields.domain().workspace),
      halo_(fields.halo()),
      levels_(bound.type, fields.grids()),
      settled_(bound.type),
      all_on_cpus_(all_on_cpus),
      plans_(max_depth + 1) {
    const Grid& grid = fields.grids().of(0);
    Periodic whole{};
    for (int axis = 0; axis < 3; ++axis) whole[axis] = halo_.beyond(axis, 0) == Beyond::itself;
    const int threads = threads_take_members(fields) ? 1 : workspace_.threads();
    stepper_ = workspace_.space() == Space::host
                   ? make_cpu_stepper(bound, grid, threads, whole)
                   : make_cuda_stepper(bound, fields.grids(), std::move(fused), whole,
                                       workspace_.stream());
    if (fields.stack().members > 0)
        stepper_ = make_member_stepper(std::move(stepper_), bound, fields);
    wrappable_ = Wraps::possible(bound, whole);
    fill_fixed_ghosts(bound, grid, workspace_.stream());
    if (workspace_.space() == Space::device) rim_done_ = Event();
}

Rounds::~Rounds() { workspace_.settle(); }

// Where halos are copied, one stage's is enough to exchange. But ranks that send each other
// messages must have the same plan, and those with GPUs may differ in their variants.
const RoundPlan& Rounds::plan_for(const RoundWay& way) {
    const bool wraps = (all_on_cpus_ || !has_messages()) && stepper_->copies_halos(way.variant);
    std::optional<RoundPlan>& plan = plans_[way.steps][wraps ? 1 : 0];
    if (!plan)
        plan =
            plan_round(bound_.type, bound_.boundaries, way.steps, wraps ? wrappable_ : Periodic{});
    return *plan;
}

void Rounds::list_passes(Index step, const RoundWay& way, const RoundPlan& round,
                         const Marks* marks) {
    const int steps = way.steps, variant = way.variant, stages = bound_.type.stage_count();
    passes_.clear();
    regions_.clear();
    const auto add = [&](Pass pass, const Reach& computed) {
        pass.marks = marks;
        pass.ends_round = false;
        if (bound_.type.has_active() && settled_.take(pass)) pass.settled = owned();
        passes_.push_back(std::move(pass));
        regions_.push_back(halo_.with_halo(computed));
    };
    for (int done = 0; done < steps;) {
        const int fused = stepper_->fused_steps(variant, steps - done, marks != nullptr);
        if (fused > 0) add(levels_.fused(step + done, fused), round.by_step[done + fused - 1]);
        for (int stage = 0; fused == 0 && stage < stages; ++stage)
            add(levels_.stage(step + done, stage), round.by_stage[done * stages + stage]);
        done += std::max(fused, 1);
    }
    passes_.back().ends_round = true;
}

void Rounds::take_back_step() {
    for (int stage = 0; stage < bound_.type.stage_count(); ++stage) levels_.stage(0, stage);
    settled_.forget();
}

// What each pass can compute before the messages come. It draws back from their faces by each
// pass's reach, and far enough not to overwrite what the rim's pass before it has yet to read.
std::vector<Box> Rounds::interiors(int variant) const {
    const Coord tile = stepper_->tile(variant);
    int width = 0;
    for (const Pass& pass : passes_) width += pass.reach;

    // A rim that is a whole number of tiles wide wastes no work.
    Coord inset;
    for (int axis = 0; axis < 3; ++axis) {
        const int misalignment = axis == 0 ? max_run : 0;
        const int rim =
            tile[axis] == 0 ? width : round_up(width + misalignment, tile[axis]) - misalignment;
        if (rim <= owned().size()[axis] / 8) inset[axis] = rim - width;
    }

    std::vector<Box> boxes = regions_;
    int reach = 0;
    for (std::size_t i = 0; i < boxes.size(); ++i) {
        const int more = std::max(passes_[i].reach, std::exchange(reach, passes_[i].reach));
        inset = inset + Coord{more, more, more};
        for (int axis = 0; axis < 3; ++axis) {
            if (halo_.beyond(axis, 0) == Beyond::rank)
                boxes[i].low[axis] = owned().low[axis] + inset[axis];
            if (halo_.beyond(axis, 1) == Beyond::rank)
                boxes[i].high[axis] = owned().high[axis] - inset[axis];
        }
    }
    return boxes;
}

bool Rounds::overwrites_input(const Pass& pass) const {
    for (std::size_t i = 0; i < pass.fields.size(); ++i) {
        const FieldBuffers &first = passes_[0].fields[i], &now = pass.fields[i];
        for (const void* out : {now.out, now.out_previous})
            if (out != nullptr && (out == first.in || out == first.previous)) return true;
    }
    return false;
}

// A fused pass has its ghosts in the shell's grids.
bool Rounds::fills_ghosts() const {
    for (int face = 0; face < 6; ++face)
        if (bound_.is_live(face / 2, face % 2))
            return std::ranges::count(passes_, 0, &Pass::fused_steps) > 0;
    return false;
}

void Rounds::advance_interior(int variant, std::span<const Box> interiors) {
    const Stream& stream = workspace_.stream();
    if (workspace_.space() == Space::host)
        return stepper_->advance(variant, passes_, interiors, stream,
                                 [this] { fields_.progress(); });
    interior_done_.resize(std::max(interior_done_.size(), passes_.size()));
    bool is_packed = false;
    for (std::size_t i = 0; i < passes_.size(); ++i) {
        if (overwrites_input(passes_[i]) && !std::exchange(is_packed, true))
            fields_.await_packing();
        stepper_->advance(variant, {&passes_[i], 1}, interiors.subspan(i, 1), stream, nothing);
        interior_done_[i].record(stream);
    }
}

// On a GPU it runs beside the interior, whose pass before it is all that a pass needs. But where
// the two meet, both would fill the same ghosts.
void Rounds::advance_side(int variant, std::span<const Box> boxes) {
    const Stream& stream = workspace_.urgent();
    if (workspace_.space() == Space::host)
        return stepper_->advance(variant, passes_, boxes, stream, nothing);
    if (fills_ghosts()) stream.wait_for(interior_done_[passes_.size() - 1]);
    for (std::size_t i = 0; i < passes_.size(); ++i) {
        if (i > 0) stream.wait_for(interior_done_[i - 1]);
        stepper_->advance(variant, {&passes_[i], 1}, boxes.subspan(i, 1), stream, nothing);
    }
}

// Axis by axis. Each side spans what the interior and the sides before it have computed.
void Rounds::advance_rim(int variant, std::span<const Box> interiors) {
    std::vector<Box> done(interiors.begin(), interiors.end()), side_boxes(done.size());
    for (int axis = 0; axis < 3; ++axis) {
        for (const int side : {0, 1}) {
            if (halo_.beyond(axis, side) != Beyond::rank) continue;
            for (std::size_t i = 0; i < done.size(); ++i) {
                int& edge = side == 0 ? done[i].low[axis] : done[i].high[axis];
                const int far = side == 0 ? regions_[i].low[axis] : regions_[i].high[axis];
                side_boxes[i] = with_range(done[i], axis, std::min(edge, far), std::max(edge, far));
                edge = far;
            }
            advance_side(variant, side_boxes);
        }
    }
    rim_done_.record(workspace_.urgent());
    workspace_.stream().wait_for(rim_done_);
}

void Rounds::advance(Index step, const RoundWay& way, const Marks* marks, Stopwatch& stopwatch) {
    const int steps = way.steps, variant = way.variant;
    if (owned().empty()) return;
    const NvtxRange range("halogen: step");
    using Spent = Stopwatch::Spent;
    const auto lap = [&](Spent spent) {
        if (has_messages()) stopwatch.lap(spent);
    };
    lap(Spent::elsewhere);
    const RoundPlan& plan = plan_for(way);
    fields_.start_exchange(plan.halo);
    lap(Spent::waiting);
    list_passes(step, way, plan, marks);

    std::vector<Box> inner;
    if (way.overlap && has_messages()) inner = interiors(variant);
    const Stream& stream = workspace_.stream();
    const auto advance_all = [&] {
        stepper_->advance(variant, passes_, regions_, stream, nothing);
    };
    const bool overlapping = !inner.empty() && !inner.back().empty();
    const bool as_graph = way.as_graph && workspace_.space() == Space::device;
    capture_seconds_ = 0;
    if (as_graph) {
        const double start = wall_seconds();
        replay_.capture(2 * steps + (marks != nullptr ? 1 : 0), stream, advance_all);
        capture_seconds_ = wall_seconds() - start;
    } else if (overlapping) {
        advance_interior(variant, inner);
        lap(Spent::computing);
    }
    fields_.finish_exchange();
    lap(Spent::waiting);
    if (as_graph)
        replay_.launch(stream);
    else if (overlapping)
        advance_rim(variant, inner);
    else
        advance_all();
    lap(Spent::computing);
}

}  // namespace halogen::detail
