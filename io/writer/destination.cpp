#include <algorithm>

#include <halogen/io/folder/pending_file.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen::detail {

Destination::Destination(RunView run, const std::string& folder)
    : hold_(run.fields.communicator(), folder),
      folder_(folder),
      queue_(OutputQueue::of(run.fields.communicator())) {
    if (run.history.run.empty())
        run.history.run = run.fields.communicator().broadcast(unique_token());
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
