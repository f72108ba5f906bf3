#include <algorithm>

#include <halogen/comm/halo/halo_exchange.hpp>
#include <halogen/core/error.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen::detail {

HaloExchange::HaloExchange(Halo halo, TransportSite site, Copier copy)
    : halo_(std::move(halo)), site_(std::move(site)), copy_(std::move(copy)) {}

void HaloExchange::use(Transport kind) {
    if (kind != kind_) open_transport(kind, capacity_);
}

void HaloExchange::open_transport(Transport kind, Index bytes) {
    site_.stream.wait();  // It may be unpacking from the buffers that now go.
    for (Plan& plan : plans_) plan.route.reset();
    transport_.reset();
    capacity_ = 0;
    if (bytes > 0) transport_ = make_transport(kind, site_, bytes);
    kind_ = kind;
    capacity_ = bytes;
}

HaloExchange::Plan& HaloExchange::plan_for(std::span<const HaloShape> shapes) {
    auto plan = std::ranges::find_if(
        plans_, [&](const Plan& known) { return std::ranges::equal(known.shapes, shapes); });
    if (plan == plans_.end()) {
        Plan made{{shapes.begin(), shapes.end()},
                  outgoing_messages(halo_, shapes),
                  incoming_messages(halo_, shapes)};
        for (const Messages* messages : {&made.outgoing, &made.incoming})
            for (const Parcel& parcel : messages->parcels)
                if (parcel.bytes > Parcel::most_bytes)
                    throw InputError(
                        "a halo message would be over 16 GiB: lower the depth, or add ranks");
        plan = plans_.insert(plans_.begin(), std::move(made));
    }
    const Index bytes = std::max(plan->outgoing.bytes(), plan->incoming.bytes());
    if (bytes > capacity_) open_transport(kind_, bytes);
    if (bytes > 0 && !plan->route)
        plan->route = transport_->route(plan->outgoing.parcels, plan->incoming.parcels);
    return *plan;
}

// A halo may be wider than the axis, and then holds several images of it.
void HaloExchange::wrap_around(std::span<const HaloShape> shapes, int axis) {
    const int size = halo_.owned().high[axis];
    copies_.clear();
    for (const int side : {0, 1}) {
        for (std::size_t i = 0; i < shapes.size(); ++i) {
            const Reach& reach = shapes[i].reach;
            Box across = halo_.owned();  // With what the axes before it have filled.
            for (int before = 0; before < axis; ++before)
                if (halo_.beyond(before, 0) == Beyond::itself)
                    across = with_range(across, before, -reach.low[before],
                                        across.high[before] + reach.high[before]);
            for (int done = 0, width = 0; done < reach.on(axis, side); done += width) {
                width = std::min(size, reach.on(axis, side) - done);
                const int first = side == 0 ? -done - width : size + done;
                const Box image =
                    intersect(with_range(across, axis, first, first + width), shapes[i].extent);
                Coord source = image.low;
                source[axis] = side == 0 ? size - width : 0;
                if (!image.empty()) copies_.push_back(copy_of(views_[i], image, views_[i], source));
            }
        }
    }
    if (axis == 0 && copies_.size() % 2 == 0) join_opposite_faces(copies_);
    copy_(copies_);
}

void HaloExchange::move_cells(bool pack) {
    copies_.clear();
    Route& route = *active_->route;
    for (const MessagePiece& piece : (pack ? active_->outgoing : active_->incoming).pieces) {
        const FieldView& view = views_[piece.field];
        std::byte* parcel = pack ? route.outbox(piece.parcel) : route.inbox(piece.parcel);
        const auto flat =
            FieldView::packed(parcel + piece.offset, view.type, view.components, piece.box);
        copies_.push_back(pack ? copy_of(flat, piece.box, view) : copy_of(view, piece.box, flat));
    }
    copy_(copies_);
}

void HaloExchange::start(std::span<const HaloShape> shapes, std::span<const FieldView> views) {
    const NvtxRange range("halogen: start halos");
    views_.assign(views.begin(), views.end());
    for (int axis = 0; axis < 3; ++axis)
        if (halo_.beyond(axis, 0) == Beyond::itself) wrap_around(shapes, axis);
    if (halo_.neighbours().empty()) return;
    Plan& plan = plan_for(shapes);
    if (!plan.route) return;
    active_ = &plan;
    move_cells(true);
    plan.route->start();
}

void HaloExchange::progress() {
    if (active_ != nullptr) active_->route->progress();
}

void HaloExchange::finish() {
    if (active_ == nullptr) return;
    const NvtxRange range("halogen: finish halos");
    active_->route->finish();
    move_cells(false);
    active_ = nullptr;
}

}  // namespace halogen::detail
