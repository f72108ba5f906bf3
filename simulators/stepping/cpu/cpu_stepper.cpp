// Two buffers are enough for any order of updates in which a cell comes after the neighbours that
// it reads: by then, nobody needs the value that it overwrites. So this stepper needs no scratch
// memory and computes nothing twice. It cuts space and time into parts, one a thread, and each
// part into tiles that lean backwards in time, and takes each tile through many stages at once.
//
// A periodic axis has no first cell to start from. So each stage starts a radius further along it
// than the one before, and ends as far past its end, which is the start again.

#include <numeric>

#include <fmt/format.h>

#include <halogen/core/text.hpp>
#include <halogen/fields/memory/parallel.hpp>
#include <halogen/simulators/model/access_table.hpp>
#include <halogen/simulators/stepping/cpu/cpu_stepper.hpp>
#include <halogen/simulators/stepping/single_stage.hpp>
#include <halogen/simulators/stepping/wraps.hpp>

namespace halogen::detail {
namespace {

struct Variant {
    int stages;  ///< The most that a tile goes through at once.
    Coord tile;
};

Box bounds_of(std::span<const Box> boxes) {
    return std::accumulate(boxes.begin(), boxes.end(), Box{}, bounding);
}

/// Tiles for a large shared cache, and for a core's own. Rows are long, since a tile that leans in
/// x starts each one with a cache miss.
std::vector<Variant> list_variants(const BoundModel& bound, const Grid& grid) {
    int bytes = 0;
    for (const GridField& field : grid.fields())
        if (field.buffers > 0) bytes += size_of(field.type) * field.components;
    bytes = std::max(bytes, 1);
    const int r = std::max(bound.radius(), 1);
    const auto row = [&](int row_bytes) { return round_up(std::max(row_bytes / bytes, 1024), 64); };
    const auto stages = [&](int reach) { return std::max(reach / r, 2); };
    if (bound.dims() == 1) return {{64, {row(16 << 10), 1, 1}}};
    // Rings are filled again around each tile, so its sides must be long beside the radius.
    if (bound.kernels.has_planes && bound.dims() == 2)
        return {{stages(8), {row(16 << 10), 32 * r, 1}}, {stages(24), {row(16 << 10), 12 * r, 1}}};
    if (bound.kernels.has_planes)
        return {{1, {row(0), 8 * r, 32 * r}},
                {1, {row(0), 3 * r, 32 * r}},
                {stages(16), {row(0), 8 * r, 8 * r}}};
    // Short rows are taken more at a time, since each part of a tile costs a call and its ghosts.
    const auto tile = [&](int row_bytes, int slice_bytes, int least_rows) {
        const int width = row(row_bytes), held = std::clamp(grid.cells().size().x, 1, width);
        return Coord{width, round_up(std::max(slice_bytes / (held * bytes), least_rows), 2),
                     bound.dims() == 2 ? 1 : 2};
    };
    if (bound.dims() == 2)
        return {{stages(48), tile(80 << 10, 128 << 10, 4)},
                {stages(24), tile(16 << 10, 32 << 10, 4)}};
    return {{stages(12), tile(16 << 10, 128 << 10, std::max(8 * r, 16))},
            {stages(6), tile(16 << 10, 48 << 10, 8 * r)}};
}

/// How far a stage's part of a tile lies behind that of the stage before: as far as it reads ahead,
/// and as far as that one reads back, into what this one may overwrite.
std::vector<Coord> leans_of(const BoundModel& bound) {
    const ModelType& type = bound.type;
    std::vector<Reach> reads(type.stage_count());
    for (int stage = 0; stage < type.stage_count(); ++stage) {
        for (int field = 0; field < type.cell_fields; ++field)
            for (int i = 0; i < type.stored[field].components; ++i)
                reads[stage] = covering(reads[stage], type.access->reach(stage, field, i));
        for (int face = 0; face < 6; ++face)
            if (bound.is_live(face / 2, face % 2))
                reads[stage] = Reach::all_round(bound.dims(), bound.radius());
    }
    std::vector<Coord> leans(reads.size());
    for (int stage = 0; stage < type.stage_count(); ++stage) {
        const Reach& before = reads[wrap(stage - 1, type.stage_count())];
        for (int axis = 0; axis < 3; ++axis)
            leans[stage][axis] = std::max(reads[stage].high[axis], before.low[axis]);
        // Leaning by whole vectors keeps the rows of a tile aligned.
        leans[stage].x = round_up(leans[stage].x, max_run);
    }
    return leans;
}

class CpuStepper final : public Stepper {
public:
    CpuStepper(const BoundModel& bound, const Grid& grid, int threads, Periodic whole)
        : bound_(bound),
          grid_(grid),
          threads_(threads),
          variants_(list_variants(bound, grid)),
          leans_(leans_of(bound)),
          wraps_(bound, grid, whole) {}

    int variants() const override { return static_cast<int>(variants_.size()); }
    int fused_steps(int /*variant*/, int /*steps*/, bool /*marked*/) const override { return 0; }
    bool copies_halos(int /*variant*/) const override { return true; }

    int natural_steps(int variant) const override {
        return ceil_div(variants_[variant].stages, bound_.type.stage_count());
    }
    Coord tile(int /*variant*/) const override { return {}; }

    std::string describe(int variant) const override {
        const auto& [stages, tile] = variants_[variant];
        return fmt::format("up to {} stages in tiles of {}", stages,
                           size_text(tile, bound_.dims()));
    }

    void advance(int variant, std::span<const Pass> passes, std::span<const Box> boxes,
                 const Stream& /*stream*/, const std::function<void()>& progress) override {
        const Box bounds = wraps_.without_halos(bounds_of(boxes));
        if (bounds.empty()) return;
        const Split split = split_of(bounds, variants_[variant].stages, passes.size());
        const Coord tile = tile_for(variants_[variant]);
        const std::size_t groups = ceil_div<std::size_t>(passes.size(), split.stages);
        const std::size_t length = ceil_div(passes.size(), groups);

        for (std::size_t first = 0; first < passes.size(); first += length) {
            const std::size_t count = std::min(length, passes.size() - first);
            for (const bool gaps : {false, true})
                in_parallel(split.parts, [&](int part) {
                    // Part 0 is on the calling thread, which alone may call MPI.
                    const Group group{passes.subspan(first, count), boxes.subspan(first, count),
                                      tile, part == 0 ? &progress : nullptr};
                    if (!gaps || part > 0 || is_ring(split))
                        run_part(group, bounds, split, part, gaps);
                });
        }
    }

private:
    struct Split {
        int axis, parts, stages;
    };

    struct Group {
        std::span<const Pass> passes;
        std::span<const Box> boxes;
        Coord tile;
        const std::function<void()>* progress;
    };

    /// How far each stage starts after the one before, along a periodic axis that tiles cut.
    int drift(int axis) const { return round_up(bound_.radius(), axis == 0 ? max_run : 1); }

    /// A periodic axis that is too short for that is not cut.
    Coord tile_for(const Variant& variant) const {
        Coord tile = variant.tile;
        for (int axis = 0; axis < 3; ++axis)
            if (const int size = bound_.spacetime.geometry.size[axis];
                wraps_.has(axis) && size < 2 * drift(axis))
                tile[axis] = size;
        return tile;
    }

    /// Whether the last part meets the first.
    bool is_ring(const Split& split) const { return split.parts > 1 && wraps_.has(split.axis); }

    /// The cells that one thread reads, ghosts included, must not be another's, which takes parts
    /// at least 2 (stages + 1) radii thick. The slowest axis that is long enough is split.
    Split split_of(const Box& bounds, int stages, std::size_t passes) const {
        constexpr Index updates_worth_a_thread = 1 << 15;
        const int wanted = static_cast<int>(std::clamp<Index>(
            bounds.count() * static_cast<Index>(passes) / updates_worth_a_thread, 1, threads_));
        const int r = std::max(bound_.radius(), 1);
        const Coord size = bounds.size();
        int axis = bound_.dims() - 1;
        for (int other = axis - 1; other >= 0; --other)
            if (size[axis] < 8 * r * wanted && size[other] > size[axis]) axis = other;
        const int parts = std::clamp(size[axis] / (4 * r), 1, wanted);
        return {axis, parts,
                parts == 1 ? stages : std::min(stages, size[axis] / parts / (2 * r) - 1)};
    }

    /// First each part narrows with time, so that it needs no other. Then the gaps are filled.
    void run_part(const Group& group, const Box& bounds, const Split& split, int part,
                  bool gap) const {
        const int axis = split.axis;
        const auto cut = [&](int i) {
            return bounds.low[axis] +
                   static_cast<int>(Index{bounds.size()[axis]} * i / split.parts);
        };
        thread_local std::vector<Box> boxes;
        boxes.clear();
        const bool ring = is_ring(split);
        for (const Box& planned : group.boxes) {
            const int stage = static_cast<int>(boxes.size()), slope = (stage + 1) * bound_.radius();
            const int low = gap                  ? cut(part) - slope
                            : part == 0 && !ring ? cut(0)
                                                 : cut(part) + slope;
            const int high = gap                                ? cut(part) + slope
                             : part + 1 == split.parts && !ring ? cut(part + 1)
                                                                : cut(part + 1) - slope;
            const Box box = intersect(planned, bounds), cells = with_range(box, axis, low, high);
            Coord by;
            for (int along = 0; along < 3; ++along)
                if (wraps_.has(along) && group.tile[along] < bounds.size()[along] &&
                    !(ring && along == axis))
                    by[along] = stage * drift(along);
            boxes.push_back(shift(ring && !box.empty() ? cells : intersect(box, cells), by));
        }
        run_tiles(group, boxes);
    }

    void run_tiles(const Group& group, std::span<const Box> boxes) const {
        const Box bounds = bounds_of(boxes);
        if (bounds.empty()) return;
        const int stages = static_cast<int>(boxes.size());
        const auto lean_of = [&](int stage) { return leans_[group.passes[stage].stage]; };
        Coord first = bounds.low, size = bounds.size(), leaning, all_leans, tiles{1, 1, 1};
        for (int stage = 1; stage < stages; ++stage) all_leans = all_leans + lean_of(stage);
        for (int axis = 0; axis < 3; ++axis) {
            if (group.tile[axis] >= size[axis]) continue;
            if (axis == 0) first.x -= static_cast<int>((grid_.layout().offset + first.x) & 7);
            size[axis] = group.tile[axis];
            leaning[axis] = 1;
            tiles[axis] = ceil_div(bounds.high[axis] - first[axis] + all_leans[axis], size[axis]);
        }

        constexpr Index updates_between_calls = 1 << 16;
        Index updates = 0;
        // The slowest axis is innermost: there, tiles share the most cells.
        for_each_cell({{}, {tiles.z, tiles.y, tiles.x}}, [&](Coord index) {
            const Coord low = first + Coord{index.z * size.x, index.y * size.y, index.x * size.z};
            Box tile{low, low + size};
            for (int stage = 0; stage < stages; ++stage) {
                const Coord lean = stage > 0 ? lean_of(stage) : Coord{};
                tile = shift(tile, {-lean.x * leaning.x, -lean.y * leaning.y, -lean.z * leaning.z});
                const Box box = intersect(tile, boxes[stage]);
                wraps_.for_each_piece(box, [&](const Box& piece) {
                    run_stage(bound_, grid_, group.passes[stage], piece, no_stream_);
                    wraps_.fill(group.passes[stage], piece, no_stream_);
                });
                updates += box.count();
            }
            if (group.progress != nullptr && updates >= updates_between_calls) {
                (*group.progress)();
                updates = 0;
            }
        });
    }

    const BoundModel& bound_;
    const Grid& grid_;
    int threads_;
    std::vector<Variant> variants_;
    std::vector<Coord> leans_;
    Wraps wraps_;
    Stream no_stream_{nullptr};
};

}  // namespace

std::unique_ptr<Stepper> make_cpu_stepper(const BoundModel& bound, const Grid& grid, int threads,
                                          Periodic whole) {
    return std::make_unique<CpuStepper>(bound, grid, threads, whole);
}

}  // namespace halogen::detail
