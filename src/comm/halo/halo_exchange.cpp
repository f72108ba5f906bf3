#include <algorithm>

#include <halogen/comm/halo/halo_exchange.hpp>
#include <halogen/storage/device/profiler.hpp>

namespace halogen::detail {

HaloExchange::HaloExchange(Halo halo, TransportSite site, const Stream& main, Copier copy)
    : halo_(std::move(halo)), site_(std::move(site)), main_(main), copy_(std::move(copy)) {
    if (main_.empty()) return;
    for (Event* event : {&ready_, &packed_, &unpacked_}) *event = Event();
}

void HaloExchange::use(Links links) {
    site_.stream.wait();  // It may be unpacking from the buffers that are freed here.
    plans_.clear();
    transports_.clear();
    links_ = std::move(links);
}

HaloTransport& HaloExchange::transport_for(const Leg& leg) {
    const Index bytes = std::max(leg.outgoing.bytes(), leg.incoming.bytes());
    std::unique_ptr<HaloTransport>& transport = transports_[leg.kind];
    if (transport && transport->has_room(bytes)) return *transport;
    site_.stream.wait();  // It may be unpacking from the buffers that are replaced.
    for (Plan& plan : plans_)
        for (Leg& other : plan.legs)
            if (other.kind == leg.kind) other.route.reset();
    transport.reset();
    transport = make_transport(leg.kind, site_, bytes, links_.nccl.get());
    return *transport;
}

HaloExchange::Plan& HaloExchange::plan_for(std::span<const HaloShape> shapes) {
    auto plan = std::ranges::find_if(
        plans_, [&](const Plan& known) { return std::ranges::equal(known.shapes, shapes); });
    if (plan == plans_.end()) {
        plan = plans_.insert(plans_.begin(), {{shapes.begin(), shapes.end()}, {}});
        // NCCL is last, as MPI's messages do not move while a rank waits for it.
        for (const Transport kind :
             {Transport::staged, Transport::direct, Transport::peer, Transport::nccl}) {
            const auto serves = [&](int rank) { return links_.to(rank) == kind; };
            Leg leg{kind, outgoing_messages(halo_, shapes, serves),
                    incoming_messages(halo_, shapes, serves)};
            if (leg.outgoing.bytes() + leg.incoming.bytes() > 0)
                plan->legs.push_back(std::move(leg));
        }
    }
    for (Leg& leg : plan->legs)
        if (!leg.route)
            leg.route = transport_for(leg).route(leg.outgoing.messages, leg.incoming.messages);
    return *plan;
}

// A halo may be wider than the axis, and then holds several images of it.
void HaloExchange::wrap_around(std::span<const HaloShape> shapes, int axis) {
    const int size = halo_.owned().high[axis];
    copies_.clear();
    for (const int side : {0, 1}) {
        for (std::size_t i = 0; i < shapes.size(); ++i) {
            const Reach& reach = shapes[i].reach;
            // The corners come from the halos that the earlier axes have filled.
            Box across = halo_.owned();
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
    copy_(copies_, main_);
}

void HaloExchange::move_cells(bool pack) {
    copies_.clear();
    for (const Leg& leg : active_->legs) {
        const MessageList& list = pack ? leg.outgoing : leg.incoming;
        for (const MessagePiece& piece : list.pieces) {
            const FieldView& view = views_[piece.field];
            const Message& message = list.messages[piece.message];
            std::byte* box = pack ? leg.route->outbox(message) : leg.route->inbox(message);
            const auto flat =
                FieldView::packed(box + piece.offset, view.type, view.components, piece.box);
            copies_.push_back(pack ? copy_of(flat, piece.box, view)
                                   : copy_of(view, piece.box, flat));
        }
    }
    copy_(copies_, site_.stream);
}

void HaloExchange::start(std::span<const HaloShape> shapes, std::span<const FieldView> views) {
    const NvtxRange range("halogen: start halos");
    views_.assign(views.begin(), views.end());
    for (int axis = 0; axis < 3; ++axis)
        if (halo_.beyond(axis, 0) == Beyond::itself) wrap_around(shapes, axis);
    if (halo_.neighbours().empty()) return;
    active_ = &plan_for(shapes);
    for (const Leg& leg : active_->legs) leg.route->prepare();
    ready_.record(main_);
    site_.stream.wait_for(ready_);
    move_cells(true);
    packed_.record(site_.stream);
    for (const Leg& leg : active_->legs) leg.route->start();
}

void HaloExchange::await_packing() {
    if (active_ != nullptr) main_.wait_for(packed_);
}

void HaloExchange::progress() {
    if (active_ == nullptr) return;
    for (const Leg& leg : active_->legs) leg.route->progress();
}

void HaloExchange::finish() {
    if (active_ == nullptr) return;
    const NvtxRange range("halogen: finish halos");
    for (const Leg& leg : active_->legs) leg.route->finish();
    move_cells(false);
    unpacked_.record(site_.stream);
    main_.wait_for(unpacked_);
    active_ = nullptr;
}

}  // namespace halogen::detail
