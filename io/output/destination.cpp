#include <algorithm>

#include <halogen/io/output/destination.hpp>
#include <halogen/io/pending_file.hpp>

namespace halogen::detail {

Destination::Destination(State& state, const std::string& folder)
    : hold_(state.communicator(), folder),
      folder_(folder),
      queue_(OutputQueue::of(state.communicator())) {
    if (state.history.run.empty())
        state.history.run = state.communicator().broadcast(unique_token());
}

std::vector<int> chosen_fields(const Schema& schema, const std::vector<std::string>& names) {
    if (names.empty()) return schema.fields_with_any({FieldRole::cell, FieldRole::output});
    std::vector<int> fields;
    for (const std::string& name : names) {
        const int field = schema.find(name);
        if (std::find(fields.begin(), fields.end(), field) == fields.end()) fields.push_back(field);
    }
    return fields;
}

std::vector<int> checkpoint_fields(const Schema& schema) {
    return schema.fields_with_any({FieldRole::cell, FieldRole::previous, FieldRole::medium});
}

}  // namespace halogen::detail
