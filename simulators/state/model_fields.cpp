#include <utility>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/simulators/planning/field_plan.hpp>
#include <halogen/simulators/state/first_values.hpp>
#include <halogen/simulators/state/model_fields.hpp>
#include <halogen/simulators/state/read_check.hpp>

namespace halogen::detail {

void ModelFields::start_with(std::unique_ptr<DistributedFields> stored, int max_depth) {
    move_to(std::move(stored));
    max_depth_ = max_depth;
    has_media_ = has_cells_ = false;
    start_version_ = ++version_;
    ++media_version_;
}

void ModelFields::move_to(std::unique_ptr<DistributedFields> stored) {
    stored_ = std::move(stored);
    media_halos_valid_ = halos_valid_ = false;
}

void ModelFields::note_restart() {
    has_media_ = has_cells_ = true;
    guard_.start_at(step_);
}

void ModelFields::forget_cells() {
    has_cells_ = false;
    guard_.start_at(step_);
    note_steps();
}

int ModelFields::marked_stage(int field) const {
    const ModelType& type = bound_.type;
    const bool is_plain =
        schema().fields[field].role == FieldRole::cell && type.pieces_of(field)[0] == field;
    return is_plain ? type.last_writer(field) : -1;
}

void ModelFields::note_model_change() {
    halos_valid_ = false;
    ++version_;
}

void ModelFields::note_steps() {
    cells_version_ = ++version_;
    halos_valid_ = false;
    guard_.note_change();
}

void ModelFields::need_media() {
    if (!has_media_) communicator().agree([&] { generate_media(bound_, *stored_); });
    has_media_ = true;
}

void ModelFields::need_cells() {
    need_media();
    if (!has_cells_) communicator().agree([&] { generate_cells(bound_, *stored_); });
    has_cells_ = true;
}

void ModelFields::need_media_halos() {
    need_media();
    if (std::exchange(media_halos_valid_, true) || owned().empty()) return;
    stored_->exchange(plan_round(bound_.type, bound_.boundaries, max_depth_).media);
    constexpr Boundary mirror{BoundaryKind::mirror};
    constexpr Boundaries mirrors{{{mirror, mirror}, {mirror, mirror}, {mirror, mirror}}};
    for (const int field : stored_->schema().fields_with(FieldRole::medium))
        stored_->fill_ghosts(field, mirrors);
}

void ModelFields::prepare_to_observe(const Observer& observer) {
    need_cells();
    if (std::ranges::count(checked_, observer.derived.checked) == 0) {
        check_reads(bound_, *this, step_, &observer.derived, observer.function);
        checked_.push_back(observer.derived.checked);
    }
    need_media_halos();
    if (!std::exchange(halos_valid_, true)) fill_observed_halos(bound_, *stored_, step_);
}

void ModelFields::begin_read(int field) {
    const FieldInfo& info = schema().fields[field];
    if (info.role == FieldRole::scratch)
        throw InputError(
            fmt::format("the field {} is scratch, and has no value between steps", info.name));
    if (info.role == FieldRole::output) return prepare_to_observe(output_observer(field));
    info.role == FieldRole::medium ? need_media() : need_cells();
}

void ModelFields::begin_write(int field) {
    const FieldInfo& info = schema().fields[field];
    if (info.role == FieldRole::output)
        throw InputError(
            fmt::format("the field {} is an output, and cannot be written", info.name));
    begin_read(field);
    written_versions_[field] = ++version_;
    halos_valid_ = false;
    guard_.note_change();
    if (info.role != FieldRole::medium) return;
    media_halos_valid_ = false;
    ++media_version_;
}

Observer ModelFields::output_observer(int field) const {
    const Derived& output = bound_.type.output;
    return {output, field - static_cast<int>(schema().fields.size() - output.fields.size())};
}

void ModelFields::visit(int field, const Box& box, Coord stride, const Visitor& visitor) {
    if (schema().fields[field].role == FieldRole::output)
        return observe(bound_, *stored_, step_, output_observer(field), box, stride, visitor);
    const auto [stored, level] = bound_.type.storage_of(field);
    for (const int piece : bound_.type.pieces_of(stored))
        stored_->visit_buffer(piece, level, box, stride, visitor);
}

std::vector<Box> ModelFields::regions(int field) const {
    if (schema().fields[field].role == FieldRole::output) return {whole()};
    std::vector<Box> boxes;
    for (const int piece : bound_.type.pieces_of(bound_.type.storage_of(field).first))
        boxes.push_back(stored_->region(piece));
    return boxes;
}

std::vector<FieldSet::Target> ModelFields::targets(int field) const {
    const ModelType& type = bound_.type;
    const auto [stored, level] = type.storage_of(field);
    const bool to_both = step_ == 0 && type.remembers && type.initial_previous == nullptr &&
                         schema().fields[field].role == FieldRole::cell;
    std::vector<Target> found;
    for (const int piece : type.pieces_of(stored))
        for (int buffer = level; buffer <= (to_both ? 1 : level); ++buffer)
            found.push_back({stored_->view(piece, buffer), stored_->region(piece)});
    return found;
}

Index ModelFields::version(int field) const {
    const FieldRole role = schema().fields[field].role;
    if (role == FieldRole::output || role == FieldRole::previous) return version_;
    const auto written = written_versions_.find(field);
    return std::max({start_version_, role == FieldRole::medium ? 0 : cells_version_,
                     written != written_versions_.end() ? written->second : 0});
}

Values ModelFields::values(const Operand& operand) {
    if (operand.derived == nullptr) return values_of_field(*this, operand.field);
    const Observer observer{*operand.derived, 0, operand.function.data()};
    prepare_to_observe(observer);
    return {[this, observer](const Box& box, const Visitor& visitor) {
                observe(bound_, *stored_, step_, observer, box, every_cell, visitor);
            },
            [](const Box& /*box*/) { return true; }, true};
}

void ModelFields::note_non_finite(const Operand& function, const Box& box) {
    const Reductions search{values(function), box, {Reduction::first_non_finite}};
    if (const auto cell = cell_of(reduce_together(domain(), {&search, 1})[0], whole()))
        guard_.note_function(step_, *cell);
}

// Each slab's values wait until the next slab has been computed, which is the last to read them.
void ModelFields::assign(int field, const Operand& function) {
    const Values source = values(function);
    begin_write(field);
    const Box own = owned();
    if (own.empty()) return;
    const FieldInfo& info = schema().fields[field];
    Workspace& workspace = domain().workspace;
    const int axis = bound_.dims() - 1;
    const Index slice_bytes = own.count() / own.size()[axis] * info.cell_bytes();
    const auto thickness = static_cast<int>(std::min<Index>(
        std::max<Index>({temporary_bytes / slice_bytes, bound_.radius(), 1}), own.size()[axis]));

    std::vector<StridedCopy> waiting;
    std::array<Pool::Block, 2> blocks;
    for (int first = own.low[axis]; first < own.high[axis]; first += thickness) {
        const Box slab = with_range(own, axis, first, std::min(first + thickness, own.high[axis]));
        std::swap(blocks[0], blocks[1]);
        if (blocks[0].size() == 0) blocks[0] = workspace.cells().acquire(thickness * slice_bytes);
        const auto held =
            FieldView::packed(blocks[0].data(), info.stored_type(), info.components, slab);
        source.visit(slab, [&](const FieldView& view, const Box& part) {
            workspace.copy(std::array{copy_of(held, part, view)});
        });
        workspace.copy(std::exchange(waiting, {}));
        for (const Target& target : targets(field))
            if (const Box part = intersect(slab, target.region); !part.empty())
                waiting.push_back(copy_of(target.view, part, held));
    }
    workspace.copy(waiting);
    for (Pool::Block& block : blocks) block.release_after(workspace.stream());
}

}  // namespace halogen::detail
