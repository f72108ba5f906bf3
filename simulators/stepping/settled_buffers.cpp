#include <algorithm>
#include <utility>

#include <halogen/simulators/stepping/settled_buffers.hpp>

namespace halogen::detail {

bool SettledBuffers::take(const Pass& pass) {
    if (!std::exchange(is_known_, true)) {
        settled_.clear();
        for (int field = 0; field < type_.cell_fields; ++field)
            if (type_.stored[field].role == FieldRole::cell)
                settled_.push_back(pass.fields[field].in);
    }
    bool is_settled = true;
    for (int field = 0; field < type_.cell_fields; ++field) {
        const void* out = pass.fields[field].out;
        if (out == nullptr || std::ranges::count(settled_, out) > 0) continue;
        is_settled = false;
        settled_.push_back(out);
    }
    if (pass.marks != nullptr && pass.marks->has_sources) forget();
    return is_settled;
}

}  // namespace halogen::detail
