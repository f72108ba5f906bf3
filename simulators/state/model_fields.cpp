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
    has_media_ = false;
    std::ranges::fill(states_, State::missing);
    start_version_ = ++version_;
    ++media_version_;
}

void ModelFields::move_to(std::unique_ptr<DistributedFields> stored) {
    stored_ = std::move(stored);
    media_halos_valid_ = halos_valid_ = false;
}

void ModelFields::note_restart() {
    has_media_ = true;
    std::ranges::fill(states_, State::changed);
    for (const int field : schema().fields_with(FieldRole::previous))
        previous_writes_[field].assign(states_.size(), -1);
    guard_.start_at(step_);
}

void ModelFields::forget_cells() {
    guard_.start_at(step_);
    note_steps();
    std::ranges::fill(states_, State::missing);
}

void ModelFields::forget_first_cells() {
    for (State& state : chosen_states()) {
        if (state > State::first) continue;
        state = State::missing;
        cells_version_ = ++version_;
        halos_valid_ = false;
        guard_.note_change();
    }
    if (!may_have_changed()) previous_writes_.clear();
}

void ModelFields::for_own_members(const std::function<void(int)>& visit) const {
    const MemberRange own = stored_->halo().members();
    for (int member = own.first; member < own.end; ++member) visit(member);
}

int ModelFields::marked_stage(int field) const {
    const ModelType& type = bound_.type;
    const bool is_plain = schema().fields[field].role == FieldRole::cell && !type.is_layered(field);
    return is_plain ? type.last_writer(field) : -1;
}

void ModelFields::note_model_change() {
    forget_first_cells();
    halos_valid_ = medium_terms_valid_ = false;
    ++version_;
}

void ModelFields::note_steps() {
    cells_version_ = ++version_;
    std::ranges::fill(states_, State::changed);
    viewed_fields_.clear();
    previous_writes_.clear();
    halos_valid_ = false;
    guard_.note_change();
}

void ModelFields::need_media() {
    if (has_media_) return;
    const std::vector<int> media = schema().fields_with(FieldRole::medium);
    communicator().agree([&] {
        for_own_members([&](int member) { generate_media(bound_, *stored_, member, media); });
    });
    has_media_ = true;
}

void ModelFields::remake_media(const std::map<int, std::vector<int>>& media) {
    if (media.empty()) return;
    communicator().agree([&] {
        for_own_members([&](int member) {
            if (media.contains(member)) generate_media(bound_, *stored_, member, media.at(member));
        });
    });
    for (const auto& [member, fields] : media)
        for (const int field : fields) note_write(field);
}

void ModelFields::remake_first_previous() {
    if (step_ > 0 || bound_.type.initial_previous == nullptr || !may_have_changed()) return;
    std::vector<int> levels = schema().fields_with(FieldRole::previous);
    std::erase_if(levels, [&](int field) { return previous_writes_.contains(field); });
    communicator().agree([&] {
        for_own_members([&](int member) { generate_previous(bound_, *stored_, member, levels); });
    });
    for (const int field : levels) note_write(field);
}

void ModelFields::need_cells() {
    need_media();
    if (has_any(State::missing)) {
        communicator().agree([&] {
            for_own_members([&](int member) {
                if (states_[member] == State::missing) generate_cells(bound_, *stored_, member);
            });
        });
        std::ranges::replace(states_, State::missing, State::first);
    }
    note_writes_through_views();
}

void ModelFields::check_finite() {
    if (has_views()) guard_.note_change();
    guard_.check(*this, step_);
}

void ModelFields::check_new_steps() {
    if (guard_.owes_a_look()) check_finite();
}

void ModelFields::check_gathered(int field, std::span<const std::byte> values) {
    if (guard_.owes_a_look() && has_non_finite(schema().fields[field], values)) check_finite();
}

std::optional<int> ModelFields::previous_level_bound_to_dt() const {
    if (step_ == 0 && (!may_have_changed() || bound_.type.initial_previous == nullptr))
        return std::nullopt;
    for (const int field : schema().fields_with(FieldRole::previous))
        if (const auto writes = previous_writes_.find(field);
            writes == previous_writes_.end() ? step_ > 0 : std::ranges::min(writes->second) < 1)
            return field;
    return std::nullopt;
}

void ModelFields::need_media_halos() {
    need_media();
    if (std::exchange(media_halos_valid_, true) || owned().empty()) return;
    medium_terms_valid_ = false;
    stored_->exchange(plan_round(bound_.type, bound_.boundaries, max_depth_).media);
    constexpr Boundary mirror{BoundaryKind::mirror};
    const Boundaries mirrors{{{{mirror, mirror}, {mirror, mirror}, {mirror, mirror}}}};
    for (int field = bound_.type.cell_fields; field < bound_.type.own_fields; ++field)
        stored_->fill_ghosts(field, mirrors);
}

void ModelFields::need_medium_terms() {
    need_media_halos();
    if (!std::exchange(medium_terms_valid_, true)) fill_medium_terms(bound_, *stored_);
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
    if (info.role == FieldRole::previous) {
        std::vector<int>& writes = previous_writes_[field];
        writes.resize(states_.size());
        for (int member = chosen_.first; member < chosen_.end; ++member) ++writes[member];
    }
    // `initial` sees the media, whether or not the cells were read before those were written.
    // But an open view may be written at any time, so its cells must stay.
    if (is_medium(field)) {
        if (!views_.shows_any(chosen_)) recognise_first_cells();
        forget_first_cells();
    } else {
        std::ranges::fill(chosen_states(), State::changed);
    }
    note_write(field);
}

void ModelFields::note_write(int field) {
    written_versions_[field] = ++version_;
    halos_valid_ = false;
    guard_.note_change();
    if (!is_medium(field)) return;
    media_halos_valid_ = false;
    ++media_version_;
}

Observer ModelFields::output_observer(int field) const {
    const auto [derived, index] = bound_.type.source_of(field);
    return {derived, index};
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
        std::ranges::copy(stored_->regions(piece), std::back_inserter(boxes));
    return boxes;
}

bool ModelFields::fills_previous_level(int field) const {
    return step_ == 0 && bound_.type.remembers && bound_.type.initial_previous == nullptr &&
           schema().fields[field].role == FieldRole::cell;
}

std::vector<FieldSet::Target> ModelFields::targets(int field) const {
    const ModelType& type = bound_.type;
    const auto [stored, level] = type.storage_of(field);
    const bool to_both = fills_previous_level(field);
    std::vector<Target> found;
    for (const int piece : type.pieces_of(stored))
        for (int buffer = level; buffer <= (to_both ? 1 : level); ++buffer)
            std::ranges::copy(stored_->targets_in(piece, buffer), std::back_inserter(found));
    return found;
}

Index ModelFields::media_version() const {
    const auto is_of_medium = [&](int field) { return is_medium(field); };
    return std::ranges::any_of(views_.fields(), is_of_medium) ? ++media_version_ : media_version_;
}

Index ModelFields::version(int field) const {
    if (views_.contains(field)) return ++version_;
    const FieldRole role = schema().fields[field].role;
    if (role == FieldRole::output || role == FieldRole::previous) return version();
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

// The function may read the field that it fills. So the field is computed in chunks, and a chunk is
// written only after the next one, which is the last to read its old values.
void ModelFields::assign(int field, const Operand& function) {
    const Values source = values(function);
    begin_write(field);
    const Box own = intersect(owned(), stack().span(domain().partition.member_box(), chosen_));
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
        const Box chunk = with_range(own, axis, first, std::min(first + thickness, own.high[axis]));
        std::swap(blocks[0], blocks[1]);
        if (blocks[0].size() == 0) blocks[0] = workspace.cells().acquire(thickness * slice_bytes);
        const auto held =
            FieldView::packed(blocks[0].data(), info.stored_type(), info.components, chunk);
        source.visit(chunk, [&](const FieldView& view, const Box& part) {
            workspace.copy(std::array{copy_of(held, part, view)});
        });
        workspace.copy(std::exchange(waiting, {}));
        for (const Target& target : targets(field))
            if (const Box part = intersect(chunk, target.region); !part.empty())
                waiting.push_back(copy_of(target.view, part, held));
    }
    workspace.copy(waiting);
    for (Pool::Block& block : blocks) block.release_after(workspace.stream());
    hold(field, own);
}

void ModelFields::hold(int field, const Box& box) const {
    for (const NumberRule& rule : bound_.holds) {
        if (rule.field != field) continue;
        const Box face = intersect(rule.held, domain().partition.member_box());
        std::vector<StridedCopy> fills;
        for (const auto& [view, region] : targets(field))
            for (const Box& cells : stack().boxes(face, stack().members_in(region)))
                if (const Box part = intersect(cells, box); !part.empty())
                    fills.push_back(rule.holding(view.some(rule.component, 1), part));
        domain().workspace.copy(fills);
    }
}

}  // namespace halogen::detail
