// `halogen view`: finds a run's files, and shares the page's size among its parts.

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <halogen/core/text.hpp>

#include "files.hpp"
#include "page.hpp"
#include "parts.hpp"
#include "terminal.hpp"

namespace halogen::tool {
namespace {

using namespace detail;

constexpr Index most_page_bytes = 20'000'000;
/// For the axes, the colour maps, and the lists of frames, planes and checkpoints.
constexpr Index index_bytes = 1'400'000;

/// Files come newest first, so each value ends up with the first step that has it.
void note_parameters(ViewedRun& run, const RunRecord& record) {
    for (const Parameter& parameter : record.parameters) {
        auto& values = run.parameters[parameter.name];
        const std::string text = abridged(parameter.text());
        if (values.empty() || values.back().second != text) values.emplace_back(0, text);
        values.back().first = record.step;
    }
}

ViewedRun survey_folder(const std::string& folder, PageData& page) {
    ViewedRun run;
    for (const FileKind kind : {FileKind::snapshot, FileKind::checkpoint}) {
        if (run.header) break;
        const std::vector<ListedFile> files = files_of_one_run(folder, kind);
        Index unreadable = 0, unlike = 0;
        for (auto file = files.rbegin(); file != files.rend(); ++file) {
            const std::optional<FileHeader> header = readable_header(file->path);
            if (!header) {
                ++unreadable;
                continue;
            }
            note_parameters(run, header->record);
            if (!run.header) run.header = header;
            if (hold_the_same(*header, *run.header))
                run.frames.push_back(file->path);
            else
                ++unlike;
        }
        if (unreadable > 0)
            page.thinned.push_back(fmt::format("It leaves out {} that cannot be read.",
                                               counted(unreadable, kind_name(kind))));
        if (unlike > 0)
            page.thinned.push_back(
                fmt::format("It leaves out {} of other fields or cells than the last has.",
                            counted(unlike, kind_name(kind))));
    }
    std::ranges::reverse(run.frames);
    std::erase_if(run.parameters, [](const auto& entry) { return entry.second.size() == 1; });
    for (auto& [name, values] : run.parameters) std::ranges::reverse(values);
    return run;
}

/// Without any '<', no text in it can end the script that holds it.
std::string embeddable(const nlohmann::json& json) {
    return boost::replace_all_copy(
        json.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace), "<", "\\u003c");
}

PageData data_of(const ViewOptions& options, Index bytes) {
    const std::string& path = options.path;
    const bool has_folder = is_folder(path);
    PageData page;
    const ViewedRun run =
        has_folder ? survey_folder(path, page) : ViewedRun{{path}, StoredFile(path).header(), {}};
    add_facts(page, run, path);
    bytes -= index_bytes + std::ssize(embeddable(page.json)) + (has_folder ? curves_bytes : 0);
    if (options.member) page.members = {*options.member};
    if (run.header) add_pictures(page, run, options, bytes);
    page.json["curves"] = nlohmann::json::array();
    if (has_folder) add_curves(page, run, path);
    if (!run.header && page.json["curves"].empty())
        throw InputError(
            fmt::format("{} holds no snapshot, checkpoint, monitors or probes to show{}{}", path,
                        page.thinned.empty() ? "" : ". ", fmt::join(page.thinned, " ")));
    add_checkpoints(page, run, path);
    page.json["members"] = page.members;
    page.json["thinned"] = page.thinned;
    return page;
}

/// A running job removes its old checkpoints, which may be all that there is to show.
PageData data_despite_job(const ViewOptions& options, Index bytes) {
    for (int tries_left = 20;; --tries_left) {
        const auto listed = [&] {
            return is_folder(options.path) ? list_files(options.path, FileKind::checkpoint)
                                           : std::vector<ListedFile>{};
        };
        const std::vector<ListedFile> before = listed();
        try {
            return data_of(options, bytes);
        } catch (const InputError&) {
            const auto step = &ListedFile::step;
            if (tries_left == 0 || std::ranges::equal(before, listed(), {}, step, step)) throw;
        }
    }
}

}  // namespace

bool hold_the_same(const FileHeader& a, const FileHeader& b) {
    const auto form = [](const StoredField& field) { return field.path() + field.type_text(); };
    return a.record.geometry == b.record.geometry && a.stack() == b.stack() && a.size == b.size &&
           a.first == b.first && a.stride == b.stride &&
           std::ranges::equal(a.fields, b.fields, {}, form, form);
}

void view(const ViewOptions& options) {
    if (const std::string end = extension_of(options.output); end != ".html" && end != ".htm")
        throw InputError(fmt::format("the output {} must end in .html", options.output));
    const auto fixed_bytes = static_cast<Index>(empty_page_bytes());
    const PageData page = data_despite_job(options, most_page_bytes - fixed_bytes);
    const std::string text = embeddable(page.json);
    write_page(options.output, text);
    say(fmt::format("{}: {:.1f} MB", options.output,
                    static_cast<double>(fixed_bytes + std::ssize(text)) / 1e6));
    for (const std::string& sentence : page.thinned) say(sentence);
}

}  // namespace halogen::tool
