#pragma once

#include <memory>

#include <halogen/storage/memory/view.hpp>

namespace halogen::detail {

/// A shared pointer that may be passed to kernels. Only the copies on the host count.
class Lease {
public:
    Lease() = default;
    explicit Lease(const std::shared_ptr<const void>& shared) : held_(new Shared(shared)) {}
    HALOGEN_HOST_DEVICE Lease([[maybe_unused]] const Lease& other) {
#ifndef __CUDA_ARCH__
        if (other.held_ != nullptr) held_ = new Shared(*other.held_);
#endif
    }
    HALOGEN_HOST_DEVICE Lease& operator=(Lease other) noexcept {
        Shared* const mine = held_;
        held_ = other.held_;
        other.held_ = mine;
        return *this;
    }
    HALOGEN_HOST_DEVICE ~Lease() {
#ifndef __CUDA_ARCH__
        delete held_;
#endif
    }

private:
    using Shared = std::shared_ptr<const void>;
    Shared* held_ = nullptr;
};

/// What Simulator::view gives: a View that follows the cells for as long as it or a copy lives.
template <class T, int Rank, Space Where>
class LiveView : public View<T, Rank, Where, Layout::strided> {
public:
    LiveView() = default;
    LiveView(const View<T, Rank, Where, Layout::strided>& view,
             const std::shared_ptr<const void>& lease)
        : View<T, Rank, Where, Layout::strided>(view), lease_(lease) {}

private:
    Lease lease_;
};

}  // namespace halogen::detail
