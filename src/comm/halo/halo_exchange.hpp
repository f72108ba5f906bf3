#pragma once

#include <functional>
#include <list>
#include <memory>
#include <span>
#include <vector>

#include <halogen/comm/halo/halo_messages.hpp>
#include <halogen/comm/transport/halo_transport.hpp>
#include <halogen/storage/copy/field_view.hpp>

namespace halogen::detail {

/// Fills a rank's halos from its neighbours and, on unsplit periodic axes, from itself. One launch
/// packs all messages, a transport moves them, and one launch unpacks them.
class HaloExchange {
public:
    /// Does what copy_batch does, on the site's stream.
    using Copier = std::function<void(std::span<const StridedCopy>)>;

    /// It starts with the staged transport, and takes no memory yet.
    HaloExchange(Halo halo, TransportSite site, Copier copy);

    const Halo& halo() const { return halo_; }

    // Not collective, and only between exchanges. Each may throw OutOfMemory.
    /// Makes room for such an exchange, which otherwise its `start` does. Throws InputError if a
    /// message is too long for MPI.
    void reserve(std::span<const HaloShape> shapes) { plan_for(shapes); }
    void use(Transport kind);
    Transport transport() const { return kind_; }

    /// Collective. There is a view for each shape. When work queued after it runs, the owned cells
    /// have been packed and the halos that the rank has from itself are filled.
    void start(std::span<const HaloShape> shapes, std::span<const FieldView> views);
    /// Lets the messages move. It does not wait.
    void progress();
    /// Collective. Work queued after it sees all halos.
    void finish();

private:
    /// One shape of exchange. All plans share the transport's buffers.
    struct Plan {
        std::vector<HaloShape> shapes;
        Messages outgoing, incoming;
        std::unique_ptr<Route> route{};  ///< Made when first needed.
    };

    Plan& plan_for(std::span<const HaloShape> shapes);
    void open_transport(Transport kind, Index bytes);
    void wrap_around(std::span<const HaloShape> shapes, int axis);
    void move_cells(bool pack);

    Halo halo_;
    TransportSite site_;
    Copier copy_;
    Transport kind_ = Transport::staged;
    Index capacity_ = 0;
    std::unique_ptr<HaloTransport> transport_;
    std::list<Plan> plans_;

    Plan* active_ = nullptr;
    std::vector<FieldView> views_;
    std::vector<StridedCopy> copies_;
};

}  // namespace halogen::detail
