#pragma once

#include <set>

#include <halogen/fields/distributed_fields.hpp>
#include <halogen/simulators/model/model_type.hpp>

namespace halogen::detail {

/// The fields of which the program has a view. A view is open from when it is made until the first
/// step at which no rank holds its lease. Unless noted, calls do not communicate.
class OpenViews {
public:
    /// `array` is where the field's values lie. Returns the view's lease.
    std::shared_ptr<const void> open(int field, void* array, MemberRange members);
    /// Collective.
    void close_unused(const Communicator& ranks);

    bool empty() const { return views_.empty(); }
    bool contains(int field) const { return views_.contains(field); }
    std::vector<int> fields() const;
    const std::set<int>& members_of(int field) const { return views_.at(field).members; }
    bool shows_any(MemberRange members) const;

    /// Steps move a field among its buffers. This brings each viewed one back to its view's.
    void bring_back(const ModelType& type, DistributedFields& stored) const;

private:
    struct Open {
        void* array = nullptr;
        std::weak_ptr<const void> lease;
        std::set<int> members;
    };

    std::map<int, Open> views_;
};

}  // namespace halogen::detail
