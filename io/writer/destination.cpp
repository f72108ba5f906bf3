#include <algorithm>

#include <halogen/io/history/kinds.hpp>
#include <halogen/io/writer/destination.hpp>

namespace halogen::detail {

Destination::Destination(const Communicator& ranks, const std::string& folder, Claim claim)
    : ranks_(ranks),
      hold_(OutputFolder::for_job(ranks, folder, claim.author.job)),
      folder_(folder),
      claim_(std::make_shared<Claim>(std::move(claim))),
      queue_(OutputQueue::of(ranks)) {
    if (history() != nullptr) history()->add(claim_);
}

Index Destination::kept_until() const {
    Index step = 0;
    on_rank_0(ranks_, [&] { step = history()->kept_until(*claim_); });
    return ranks_.broadcast(step);
}

void Destination::make_way(Index step) {
    on_rank_0(ranks_, [&] { history()->make_way(*claim_, step); });
}

std::filesystem::path Destination::path_at(Index step) const {
    return folder_ / name_at(claim_->kind, step);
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
