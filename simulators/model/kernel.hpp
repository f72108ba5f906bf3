#pragma once

// The seam between the code that is compiled for each model and the code that is compiled once.

#include <limits>
#include <vector>

#include <halogen/core/model/neighbours.hpp>
#include <halogen/fields/points/marks.hpp>
#include <halogen/storage/copy/field_view.hpp>

struct CUstream_st;

namespace halogen::detail {

/// The arrays that a pass reads and writes for one field. Null where it does not.
struct FieldBuffers {
    void* in = nullptr;
    void* previous = nullptr;
    void* out = nullptr;
    void* out_previous = nullptr;
};

/// What the arrays of a layer's strip hold on this rank.
struct StripShape {
    Box cells;
    Strides layout;
};

/// One trip through memory: a single stage, or several whole steps fused.
struct Pass {
    Index step = 0;
    int stage = 0;
    int fused_steps = 0;               ///< 0 for a single stage.
    int reach = 0;                     ///< A cell's result depends on none that is further away.
    std::vector<FieldBuffers> fields;  ///< For each piece: Cell's, Medium's, then the strips'.
    std::vector<StripShape> strips{};  ///< For each of the strips' pieces.
    const Marks* marks = nullptr;      ///< Of sources and gauges, if any have work to do.
    Box tapped = endless_box;          ///< Of the cells that it computes, those that it may tap.
    /// Where the cells that are not active already have their values in the `out` arrays.
    Box settled{};
    bool ends_round = true;
    int member = 0;  ///< Whose arrays, model and seed it has.
    /// On a GPU it may also take those that follow. This counts them all.
    int members = 1;
    bool models_differ = false;  ///< Among those.
};

/// Whether members with different models can share a launch. Its kernel then reads them from device
/// memory, which takes registers that those of 3-D models cannot spare.
constexpr bool shares_launch_between_models(int dims) { return dims < 3; }

/// Where a cell lies for the member that a kernel's block takes.
HALOGEN_FN Index member_index(const Strides& layout, Coord cell) {
    return layout.index(cell) + member_in_launch() * layout.member;
}

/// A cell's `stable_dt`, in the order in which they bind: NaN, what is not positive, and the rest.
HALOGEN_FN Index limit_key(double dt) {
    return dt > 0 ? __builtin_bit_cast(Index, dt) : dt <= 0 ? 1 : 0;
}
inline constexpr Index no_limit = std::numeric_limits<Index>::max();

/// All that a kernel is given.
struct Launch {
    const void* model;  ///< Its tables point into the memory of the kernel's back end.
    const Spacetime& spacetime;
    const Boundaries& boundaries;
    const Pass& pass;
    const Strides& layout;
    Box cells;  ///< What the arrays hold.
    Box box;    ///< What to compute.
    CUstream_st* stream = nullptr;

    const void* models = nullptr;  ///< Those of the pass's members, in device memory.

    int shape = 0;          ///< That of the StageKernels.
    int layer_reach = 0;    ///< How far from a cell the pass reads the fields of layers.
    FieldMask mirrors = 0;  ///< For a fused kernel: a bit for each Face that it must mirror.
    /// If those faces do more than that: their rules, by Face and then for each number of Cell.
    const GhostRule* rules = nullptr;

    Face face = Face::x_low;  ///< For ghosts.
    FieldMask hidden = 0;

    const void* function = nullptr;  ///< For derived values, which go to `results`.
    void* const* results = nullptr;
    Strides packed{};  ///< Of the results.

    /// For a model with `stable_dt`: the least limit_key so far, in the cells' space.
    Index* least = nullptr;
    /// If it is not negative, `least` takes the first cell whose key is no greater instead.
    Index sought = -1;
};

using Kernel = void (*)(const Launch&);

/// A fused kernel is compiled up to three times, since code takes registers even where it does not
/// run.
enum class InstanceKind {
    plain,
    ruled,    ///< It also takes a launch's `rules`.
    general,  ///< It takes those, marks, and members whose models differ.
};

/// Its functions are null if the kernel lacks it.
struct FusedInstance {
    /// Readies it on the current device. False if it cannot be launched there, or spills too much.
    bool (*prepare)() = nullptr;
    Kernel run = nullptr;
    Kernel run_in_layers = nullptr;  ///< `run` is for cells beyond their reach.
};

struct FusedKernel {
    int steps = 0;
    Coord tile{};  ///< The cells that one block yields across its direction of travel; else 0.
    bool for_small_grids = false;  ///< Then it also takes any number of steps below `steps`.
    /// Then it takes only arrays of under 2^32 cells, and only its general instance mirrors.
    bool is_heavy = false;
    bool takes_rules = false;  ///< Whether a launch may have `rules`, if it takes marks too.
    int width_in_layers = 0;   ///< As `tile.x`.
    /// Whether the general instance would save tiles by laying a launch's members side by side.
    bool (*joins_members)(const Launch&) = nullptr;
    FusedInstance instances[3]{};  ///< By InstanceKind.

    const FusedInstance& instance(InstanceKind kind) const {
        return instances[static_cast<int>(kind)];
    }
    bool takes_marks() const { return instance(InstanceKind::general).run != nullptr; }
};

/// One way to take single stages.
struct StageKernels {
    std::vector<Kernel> stages;
    const char* name = "single stages";
    int shape = 0;  ///< Chooses among the shapes of blocks that those kernels can have.
};

/// A model's kernels for one back end.
struct Kernels {
    /// The likeliest to be fastest comes first. Empty if the back end was not compiled.
    std::vector<StageKernels> ways;
    std::vector<Kernel> stages_in_layers{};  ///< `ways` are for cells beyond their reach.
    std::vector<Kernel> medium_terms{};      ///< Each computes one. Empty if none is stored.
    Kernel ghosts = nullptr;
    std::vector<FusedKernel> fused{};  ///< Deepest first.
    const char* why_not_fused = "";    ///< If there are none of those.
    /// Takes each cell's `stable_dt`. On a device, so does the last stage, unless it has marks,
    /// or no `least`.
    Kernel limits = nullptr;
    bool has_planes = false;  ///< On a CPU: whether a stage fills rings around each box.
};

/// How the reference stepper lets a model read. Offsets are from the cell in hand.
class CheckedReads {
public:
    virtual ~CheckedReads() = default;
    virtual void cell(Coord offset, void* out) const = 0;
    virtual void medium(Coord offset, void* out) const = 0;
    virtual void previous(void* out) const = 0;
    virtual void note_draw(int kind) const = 0;
    virtual void note_own(Coord offset) const = 0;
    virtual void note_inside(int k) const = 0;
};

using CheckedKernel = void (*)(const void* model, const void* function, const Place& place,
                               const CheckedReads& reads, void* result);

/// Values computed from a cell and its neighbours: a model's Output, or a reduction's function.
struct Derived {
    Kernel cpu = nullptr;
    Kernel cuda = nullptr;
    CheckedKernel checked = nullptr;
    std::vector<FieldInfo> fields;
    std::size_t size = 0;  ///< Of the struct that `checked` writes.
};

}  // namespace halogen::detail
