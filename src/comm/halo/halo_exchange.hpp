#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include <halogen/comm/halo/halo_messages.hpp>
#include <halogen/comm/links/links.hpp>
#include <halogen/comm/transport/halo_transport.hpp>
#include <halogen/storage/copy/field_view.hpp>
#include <halogen/storage/device/event.hpp>

namespace halogen::detail {

/// Fills a rank's halos from its neighbours and, on unsplit periodic axes, from itself. One launch
/// packs all messages, each link's transport moves its own, and one launch unpacks them. On a GPU
/// this happens on the site's stream, while the main stream goes on updating cells.
class HaloExchange {
public:
    /// Does what copy_batch does.
    using Copier = std::function<void(std::span<const StridedCopy>, const Stream&)>;

    /// It starts with staged links, and takes no memory yet.
    HaloExchange(Halo halo, TransportSite site, const Stream& main, Copier copy);

    const Halo& halo() const { return halo_; }

    // These do not communicate, but all ranks must make the same calls, between exchanges.
    /// Makes room for such an exchange, which otherwise its `start` does. Throws OutOfMemory.
    void reserve(std::span<const HaloShape> shapes) { plan_for(shapes); }
    void use(Links links);
    const Links& links() const { return links_; }

    /// Collective. There is a view for each shape. Work queued after it sees the halos that the
    /// rank copies from itself.
    void start(std::span<const HaloShape> shapes, std::span<const FieldView> views);
    /// Work queued after it may change the cells that are being sent.
    void await_packing();
    /// Lets the messages move. It does not wait.
    void progress();
    /// Collective. Work queued after it, on either stream, sees all halos.
    void finish();

private:
    /// The part of an exchange that one transport serves.
    struct Leg {
        Transport kind;
        MessageList outgoing, incoming;
        std::unique_ptr<Route> route{};  ///< Made when first needed.
    };

    /// One shape of exchange. All plans share the transports' buffers.
    struct Plan {
        std::vector<HaloShape> shapes;
        std::vector<Leg> legs;
    };

    Plan& plan_for(std::span<const HaloShape> shapes);
    HaloTransport& transport_for(const Leg& leg);
    void wrap_around(std::span<const HaloShape> shapes, int axis);
    void move_cells(bool pack);

    Halo halo_;
    TransportSite site_;
    const Stream& main_;
    Copier copy_;
    Links links_;
    std::map<Transport, std::unique_ptr<HaloTransport>> transports_;
    std::list<Plan> plans_;
    Event ready_{nullptr}, packed_{nullptr}, unpacked_{nullptr};

    Plan* active_ = nullptr;
    std::vector<FieldView> views_;
    std::vector<StridedCopy> copies_;
};

}  // namespace halogen::detail
