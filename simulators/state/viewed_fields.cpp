// The part of ModelFields that follows what a program may do through its views.

#include <halogen/simulators/state/first_values.hpp>
#include <halogen/simulators/state/model_fields.hpp>

namespace halogen::detail {

void ModelFields::begin_view(int field) {
    begin_read(field);
    const std::span<State> states = chosen_states();
    const std::vector<State> before(states.begin(), states.end());
    begin_write(field);
    if (is_medium(field)) return;
    viewed_fields_.insert(field);
    std::ranges::transform(before, states.begin(),
                           [](State state) { return std::max(state, State::viewed); });
}

void ModelFields::recognise_first_cells() {
    const std::span<State> states = chosen_states();
    if (std::ranges::count(states, State::viewed) == 0) return;
    const auto cells_of = [&](int member) {
        return stack().span(stored_->halo().owned(), MemberRange::only(member));
    };
    const auto viewed_values = [&](int member) {
        std::map<int, std::vector<std::byte>> all;
        for (const int field : viewed_fields_) {
            all[field].resize(cells_of(member).count() * schema().fields[field].cell_bytes());
            read(field, cells_of(member), every_cell, all[field].data()).wait();
        }
        return all;
    };
    std::map<int, std::map<int, std::vector<std::byte>>> held;
    std::vector<int> is_same(states.size(), 1);
    communicator().agree([&] {
        for_own_members([&](int member) {
            if (!chosen_.contains(member) || states_[member] != State::viewed) return;
            held[member] = viewed_values(member);
            generate_cells(bound_, *stored_, member);
            is_same[member - chosen_.first] = held[member] == viewed_values(member) ? 1 : 0;
        });
    });
    communicator().reduce(std::span(is_same), MPI_MIN);
    for (std::size_t i = 0; i < states.size(); ++i)
        if (states[i] == State::viewed) states[i] = is_same[i] != 0 ? State::first : State::changed;
    for (const auto& [member, fields] : held)
        if (states_[member] == State::changed)
            for (const auto& [field, values] : fields)
                write(field, cells_of(member), values.data());
}

ExposedField ModelFields::open_view(int field) {
    const auto [piece, level] = bound_.type.storage_of(field);
    const MemberRange members = stored_->halo().members().shared_with(chosen_);
    ExposedField exposed{
        stored_->view(piece, level), {}, members, stored_->grids().of(piece).layout().member, {}};
    exposed.lease = views_.open(field, exposed.view.data, chosen_);
    if (members.count() == 0) return exposed;
    exposed.view = stored_->member_view(members.first, piece, level);
    exposed.cells = stored_->halo().owned();
    return exposed;
}

void ModelFields::close_unused_views() {
    note_writes_through_views();
    views_.close_unused(communicator());
}

void ModelFields::note_writes_through_views() {
    for (const int field : views_.fields()) {
        note_write(field);
        if (!is_medium(field)) {
            viewed_fields_.insert(field);
            for (const int member : views_.members_of(field))
                if (states_[member] == State::first) states_[member] = State::viewed;
        }
        if (!fills_previous_level(field) || owned().empty()) continue;
        const int piece = bound_.type.storage_of(field).first;
        const bool has_own_previous = std::ranges::any_of(previous_writes_, [&](const auto& one) {
            return bound_.type.storage_of(one.first).first == piece &&
                   (std::ranges::max(one.second) > 0 || views_.contains(one.first));
        });
        if (!has_own_previous)
            domain().workspace.copy(std::array{copy_of(
                stored_->bundle(piece, 1), stored_->halo().owned(), stored_->bundle(piece, 0))});
    }
}

void ModelFields::update_views() {
    if (views_.empty()) return;
    const auto is_of_cell = [&](int field) { return !is_medium(field); };
    if (has_any(State::missing) && std::ranges::any_of(views_.fields(), is_of_cell)) need_cells();
    views_.bring_back(bound_.type, *stored_);
    domain().workspace.stream().wait();
}

}  // namespace halogen::detail
