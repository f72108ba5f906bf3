#include <halogen/simulators/state/open_views.hpp>

namespace halogen::detail {
namespace {

void exchange_values(const FieldView& a, const FieldView& b, const Box& cells,
                     Workspace& workspace) {
    const Index bytes = Index{size_of(a.type)} * a.components;
    for_each_slab(cells, temporary_bytes / bytes, [&](const Box& box) {
        const auto held =
            FieldView::packed(workspace.temporary(box.count() * bytes), a.type, a.components, box);
        workspace.copy(std::array{copy_of(held, box, a)});
        workspace.copy(std::array{copy_of(a, box, b)});
        workspace.copy(std::array{copy_of(b, box, held)});
    });
}

}  // namespace

std::shared_ptr<const void> OpenViews::open(int field, void* array, MemberRange members) {
    Open& view = views_[field];
    std::shared_ptr<const void> lease = view.lease.lock();
    if (!lease) lease = std::make_shared<int>();
    view.array = array;
    view.lease = lease;
    for (int member = members.first; member < members.end; ++member) view.members.insert(member);
    return lease;
}

bool OpenViews::shows_any(MemberRange members) const {
    return std::ranges::any_of(views_, [&](const auto& view) {
        const auto next = view.second.members.lower_bound(members.first);
        return next != view.second.members.end() && *next < members.end;
    });
}

void OpenViews::close_unused(const Communicator& ranks) {
    if (views_.empty()) return;
    const std::vector<int> viewed = fields();
    std::vector<int> is_held(viewed.size());
    std::ranges::transform(viewed, is_held.begin(),
                           [&](int field) { return views_[field].lease.expired() ? 0 : 1; });
    ranks.reduce(std::span(is_held), MPI_MAX);
    for (std::size_t i = 0; i < viewed.size(); ++i)
        if (is_held[i] == 0) views_.erase(viewed[i]);
}

std::vector<int> OpenViews::fields() const {
    std::vector<int> all;
    all.reserve(views_.size());
    for (const auto& view : views_) all.push_back(view.first);
    return all;
}

void OpenViews::bring_back(const ModelType& type, DistributedFields& stored) const {
    const Box cells = stored.halo().owned();
    if (cells.empty()) return;
    Workspace& workspace = stored.domain().workspace;
    for (const auto& [field, view] : views_) {
        const auto [piece, level] = type.storage_of(field);
        int home = 0;
        while (stored.view(piece, home).data != view.array) ++home;
        if (home == level) continue;
        const FieldView to = stored.bundle(piece, home), from = stored.bundle(piece, level);
        if (home < stored.storage(piece).levels)
            exchange_values(to, from, cells, workspace);
        else
            workspace.copy(std::array{copy_of(to, cells, from)});
        stored.swap_buffers(piece, home, level);
    }
}

}  // namespace halogen::detail
