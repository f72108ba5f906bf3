#include <cstring>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/memory/ops.hpp>
#include <halogen/fields/memory/parallel.hpp>
#include <halogen/simulators/state/media_changes.hpp>

namespace halogen::detail {
namespace {

std::vector<WatchedModel::Word> words_of(const MediaChanges::Inputs& inputs) {
    const std::size_t size = inputs.model.type().model_size;
    std::vector<WatchedModel::Word> words(WatchedModel::words_for(size));
    std::memcpy(words.data(), &inputs.spacetime.clock.dt, sizeof(double));
    std::memcpy(words.data() + 2, inputs.model.data(), size);
    return words;
}

/// Writes the Medium structs of a box.
using MediaSource = std::function<void(const Box&, std::byte*)>;

/// Shares a box among the host's threads.
MediaSource on_all_threads(const ModelType& type, const Workspace& workspace, MediaSource source) {
    return [&type, &workspace, source = std::move(source)](const Box& box, std::byte* out) {
        in_parallel_over(box, workspace.threads(), [&](const Box& part) {
            source(part, out + index_in(box, part.low) * static_cast<Index>(type.medium_size));
        });
    };
}

MediaSource made_by(const MediaChanges::Inputs& inputs, const Workspace& workspace) {
    const ModelType& type = inputs.model.type();
    return on_all_threads(type, workspace, [&](const Box& box, std::byte* out) {
        type.medium(inputs.model.data(), inputs.spacetime, box, nullptr, out);
    });
}

std::vector<int> differing_media(const ModelType& type, const FieldSet& fields,
                                 const MediaSource& one, const MediaSource& other) {
    const auto size = static_cast<Index>(type.medium_size);
    const Index cells = std::min(temporary_bytes / size, fields.owned().count());
    const Pool::Block a = fields.staging()->acquire(cells * size),
                      b = fields.staging()->acquire(cells * size);
    std::vector<int> differs(type.schema.fields.size());
    for_each_slab(fields.owned(), cells, [&](const Box& box) {
        one(box, data_of<std::byte>(a));
        other(box, data_of<std::byte>(b));
        for (const int field : type.schema.fields_with(FieldRole::medium)) {
            const FieldInfo& info = type.schema.fields[field];
            const Index bytes = Index{size_of(info.stored_type())} * info.components;
            const Index end = box.count() * size;
            for (auto at = static_cast<Index>(info.member_offset); differs[field] == 0 && at < end;
                 at += size)
                if (std::memcmp(data_of<std::byte>(a) + at, data_of<std::byte>(b) + at, bytes) != 0)
                    differs[field] = 1;
        }
    });
    return differs;
}

}  // namespace

bool MediaChanges::gives_watched_media(const Inputs& inputs) const {
    if (!reads_) return false;
    const Spacetime &then = reads_->spacetime, &now = inputs.spacetime;
    if (reads_->cells != fields_.owned() || then.seed != now.seed ||
        then.geometry.spacing != now.geometry.spacing ||
        then.geometry.origin != now.geometry.origin)
        return false;
    const Words words = words_of(inputs);
    for (std::size_t i = 0; i < words.size(); ++i)
        if (reads_->is_read[i] && words[i] != reads_->words[i]) return false;
    return true;
}

std::vector<int> MediaChanges::compare_and_watch(const Inputs& before, const Inputs& after) {
    const ModelType& type = after.model.type();
    const Workspace& workspace = fields_.domain().workspace;
    if (type.watched_medium == nullptr)
        return differing_media(type, fields_, made_by(before, workspace),
                               made_by(after, workspace));
    const Words words = words_of(after);
    std::vector<std::atomic<bool>> is_read(words.size());
    const WatchedModel watched{words.data(), is_read.data()};
    std::vector<int> differs =
        differing_media(type, fields_, made_by(before, workspace),
                        on_all_threads(type, workspace, [&](const Box& box, std::byte* out) {
                            type.watched_medium(watched, after.spacetime, box, out);
                        }));
    reads_ = Reads{fields_.owned(), after.spacetime, words,
                   std::vector<bool>(is_read.begin(), is_read.end()), after.model.table_bytes()};
    return differs;
}

std::vector<int> MediaChanges::compare_with_stored(const Inputs& inputs) const {
    const ModelType& type = inputs.model.type();
    Workspace& workspace = fields_.domain().workspace;
    std::vector<Column> columns;
    for (const int field : type.schema.fields_with(FieldRole::medium)) {
        const FieldInfo& info = type.schema.fields[field];
        columns.push_back({fields_.targets(field)[0].view, info.stored_type(), info.member_offset});
    }
    return differing_media(
        type, fields_, made_by(inputs, workspace), [&](const Box& box, std::byte* out) {
            workspace.download(columns, box, every_cell, out, static_cast<Index>(type.medium_size));
            workspace.downloaded().wait();
        });
}

std::vector<int> MediaChanges::outdated(const Inputs& before, const Inputs& after) {
    const ModelType& type = after.model.type();
    if (type.medium == nullptr || !fields_.has_media()) return {};
    const auto on_any_rank = [&](const std::function<std::vector<int>()>& find) {
        std::vector<int> found;
        fields_.communicator().agree([&] { found = find(); });
        fields_.communicator().reduce(std::span(found), MPI_MAX);
        return found;
    };

    const std::vector<int> changes = on_any_rank([&] {
        if (gives_watched_media(before) && gives_watched_media(after))
            return std::vector<int>(type.schema.fields.size());
        return compare_and_watch(before, after);
    });
    std::vector<int> media = type.schema.fields_with(FieldRole::medium);
    std::erase_if(media, [&](int field) { return changes[field] == 0 || forced_.contains(field); });
    if (media.empty()) return media;

    const std::vector<int> is_written = on_any_rank([&] { return compare_with_stored(before); });
    for (const int field : media)
        if (is_written[field] != 0)
            throw InputError(fmt::format(
                "this change would make the medium {} anew, but its values came from a file or a "
                "write, and would be lost: make the change before it is filled, or leave the "
                "parameter alone and give the medium its new values in the same way",
                type.schema.fields[field].name));
    return media;
}

}  // namespace halogen::detail
