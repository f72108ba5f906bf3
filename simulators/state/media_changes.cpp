#include <cstring>

#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/fields/memory/ops.hpp>
#include <halogen/fields/memory/parallel.hpp>
#include <halogen/simulators/state/media_changes.hpp>

namespace halogen::detail {
namespace {

std::vector<WatchedModel::Word> words_of(const MediaChanges::Inputs& inputs, int member) {
    const std::size_t size = inputs.model.type().model_size;
    std::vector<WatchedModel::Word> words(WatchedModel::words_for(size));
    std::memcpy(words.data(), &inputs.spacetime.clock.dt, sizeof(double));
    std::memcpy(words.data() + 2, inputs.model.data(member), size);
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

MediaSource made_by(const MediaChanges::Inputs& inputs, int member, const Workspace& workspace) {
    const ModelType& type = inputs.model.type();
    return on_all_threads(type, workspace, [&, member](const Box& box, std::byte* out) {
        type.medium(inputs.model.data(member), inputs.spacetime_of(member), box, nullptr, out);
    });
}

std::vector<int> differing_media(const ModelType& type, const DistributedFields& fields,
                                 const MediaSource& one, const MediaSource& other) {
    const auto size = static_cast<Index>(type.medium_size);
    const Index cells = std::min(temporary_bytes / size, fields.halo().owned().count());
    const Pool::Block a = fields.staging()->acquire(cells * size),
                      b = fields.staging()->acquire(cells * size);
    std::vector<int> differs(type.schema.fields.size());
    for_each_slab(fields.halo().owned(), cells, [&](const Box& box) {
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

bool MediaChanges::gives_watched_media(const Inputs& inputs, int member) const {
    if (!reads_.contains(member)) return false;
    const Reads& reads = reads_.at(member);
    const Spacetime &then = reads.spacetime, &now = inputs.spacetime;
    if (reads.cells != fields_.owned() || then.seed != now.seed || then.geometry != now.geometry)
        return false;
    const Words words = words_of(inputs, member);
    for (std::size_t i = 0; i < words.size(); ++i)
        if (reads.is_read[i] && words[i] != reads.words[i]) return false;
    return true;
}

std::vector<int> MediaChanges::compare_and_watch(const Inputs& before, const Inputs& after,
                                                 int member) {
    const ModelType& type = after.model.type();
    const Workspace& workspace = fields_.domain().workspace;
    const MediaSource old = made_by(before, member, workspace);
    if (type.watched_medium == nullptr)
        return differing_media(type, fields_.stored(), old, made_by(after, member, workspace));
    const Words words = words_of(after, member);
    std::vector<std::atomic<bool>> is_read(words.size());
    const WatchedModel watched{words.data(), is_read.data()};
    std::vector<int> differs =
        differing_media(type, fields_.stored(), old,
                        on_all_threads(type, workspace, [&](const Box& box, std::byte* out) {
                            type.watched_medium(watched, after.spacetime_of(member), box, out);
                        }));
    reads_[member] = {fields_.owned(), after.spacetime, words,
                      std::vector<bool>(is_read.begin(), is_read.end()),
                      ModelInstance(type, after.model.data(member)).table_bytes()};
    return differs;
}

std::vector<int> MediaChanges::compare_with_stored(const Inputs& inputs, int member) const {
    const ModelType& type = inputs.model.type();
    Workspace& workspace = fields_.domain().workspace;
    std::vector<Column> columns;
    for (const int field : type.schema.fields_with(FieldRole::medium)) {
        const FieldInfo& info = type.schema.fields[field];
        columns.push_back({fields_.stored().member_view(member, type.storage_of(field).first, 0),
                           info.stored_type(), info.member_offset});
    }
    return differing_media(type, fields_.stored(), made_by(inputs, member, workspace),
                           [&](const Box& box, std::byte* out) {
                               workspace.download(columns, box, every_cell, out,
                                                  static_cast<Index>(type.medium_size));
                               workspace.downloaded().wait();
                           });
}

std::vector<int> MediaChanges::by_member(const std::function<std::vector<int>(int)>& find) const {
    const Index fields = std::ssize(fields_.schema().fields);
    const MemberRange chosen = fields_.chosen();
    const MemberRange own = chosen.shared_with(fields_.stored().halo().members());
    std::vector<int> found(chosen.count() * fields);
    fields_.communicator().agree([&] {
        for (int member = own.first; member < own.end; ++member)
            std::ranges::copy(find(member), found.begin() + (member - chosen.first) * fields);
    });
    fields_.communicator().reduce(std::span(found), MPI_MAX);
    return found;
}

std::map<int, std::vector<int>> MediaChanges::outdated(const Inputs& before, const Inputs& after) {
    const ModelType& type = after.model.type();
    if (type.medium == nullptr || !fields_.has_media()) return {};
    const std::vector<int> changes = by_member([&](int member) {
        if (gives_watched_media(before, member) && gives_watched_media(after, member))
            return std::vector<int>();
        return compare_and_watch(before, after, member);
    });
    const MemberRange chosen = fields_.chosen();
    const auto place = [&](int member, int field) {
        return (member - chosen.first) * std::ssize(type.schema.fields) + field;
    };
    std::map<int, std::vector<int>> media;
    for (const int field : type.schema.fields_with(FieldRole::medium))
        for (int member = chosen.first; member < chosen.end; ++member)
            if (changes[place(member, field)] != 0 && !forced_.contains(field))
                media[member].push_back(field);
    if (media.empty()) return media;

    const std::vector<int> is_written = by_member([&](int member) {
        return media.contains(member) ? compare_with_stored(before, member) : std::vector<int>();
    });
    for (const auto& [member, fields] : media)
        for (const int field : fields)
            if (is_written[place(member, field)] != 0)
                throw InputError(fmt::format(
                    "this change would make the medium {} anew, but its values came from a file or "
                    "a write, and would be lost: make the change before it is filled, or leave the "
                    "parameter alone and give the medium its new values in the same way",
                    type.schema.fields[field].name));
    return media;
}

}  // namespace halogen::detail
