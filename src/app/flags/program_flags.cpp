// Joins a program's parameters and variables with Halogen's flags.

#include <algorithm>
#include <array>
#include <cstring>
#include <set>

#include <fmt/format.h>

#include <halogen/app/flags/flags.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>
#include <halogen/simulators/planning/setup.hpp>

namespace halogen::detail {
namespace {

/// What --help shows in brackets for Halogen's flags, by their keys.
std::map<std::string, std::string> shown_defaults(const Request& request) {
    const RunOptions& options = request.options;
    const int dims = request.dims();
    const auto unless_zero = [](auto number) {
        return number == 0 ? "" : fmt::format("{}", number);
    };
    const auto files = [](const std::vector<FieldSource>& inputs) {
        std::string text;
        for (const auto& [field, source] : inputs)
            text += fmt::format("{}{}={}", text.empty() ? "" : " ", field, source);
        return text;
    };
    const bool is_uniform = options.spacing.y == 0 && options.spacing.z == 0;
    std::map<std::string, std::string> shown{
        {"size", options.size.x > 0 ? size_text(options.size, dims) : ""},
        {"steps", options.steps ? std::to_string(*options.steps) : ""},
        {"until", options.until ? fmt::format("{}", *options.until) : ""},
        {"spacing",
         is_uniform ? unless_zero(options.spacing.x) : numbers_text(options.spacing, dims)},
        {"origin", numbers_text(options.origin, dims)},
        {"dt", fmt::format("{}", options.dt)},
        {"boundary", changed_boundary(request.model.type(), options.boundary, "")},
        {"seed", std::to_string(options.seed)},
        {"members", unless_zero(options.members)},
        {"init", files(request.init)},
        {"forcing", files(request.forcing)},
        {"forcing-every", std::to_string(request.forcing_every)},
        {"output", options.output},
        {"probe-interpolation",
         std::array{"nearest", "linear", "sinc"}[static_cast<int>(options.probe_interpolation)]},
        {"image-field", options.images.field},
        {"image-slice", options.images.slice},
        {"image-colormap", options.images.colormap},
        {"image-range", options.images.range},
        {"checkpoint-every", request.checkpoint_seconds > 0
                                 ? fmt::format("{}s", request.checkpoint_seconds)
                                 : unless_zero(request.checkpoint_steps)},
        {"keep", std::to_string(request.checkpoints.keep)},
        {"max-time", request.max_seconds > 0 ? fmt::format("{}s", request.max_seconds) : ""},
        {"restart", request.restart}};
    const auto schedule = [&](const std::string& name, Index steps, double time) {
        shown[name + (time > 0 ? "-interval" : "-every")] =
            time > 0 ? unless_zero(time) : unless_zero(steps);
    };
    schedule("snapshot", options.snapshot_every, options.snapshot_interval);
    schedule("monitor", options.monitor_every, options.monitor_interval);
    schedule("probe", options.probe_every, options.probe_interval);
    schedule("image", options.image_every, options.image_interval);
    return shown;
}

std::vector<Flag> own_flags(const Program& owner) {
    std::vector<Flag> flags;
    for (const Parameter& parameter : owner.model.parameters()) {
        Flag& flag = flags.emplace_back(own_flag(parameter.name, parameter.value));
        const ParameterHelp& help = owner.model.type().help[flags.size() - 1];
        flag.help = help.text;
        if (const std::string range = help.range(); !range.empty())
            flag.help += (flag.help.empty() ? "" : "; ") + range;
        flag.scope = Scope::state;
        flag.set = [parameter](Request& request, const FlagValue& value) {
            const int members = request.options.members;
            const Parameter given = Parameter::of_members(
                parameter.name, value.by_member(parameter.value.type, members));
            if (!given.by_member.empty()) request.model.set_members(members);
            request.model.set_parameter(given);
        };
    }
    for (const HostFlag& host : owner.flags) {
        Flag& flag = flags.emplace_back(
            host.type ? own_flag(host.name, Scalar::at(*host.type, host.variable))
                      : own_flag(host.name, std::nullopt));
        flag.help = host.help;
        flag.preset = host_flag_text(host);
        flag.set = [&host](Request& /*request*/, const FlagValue& value) {
            if (host.type)
                std::memcpy(host.variable, value.as(*host.type).bytes, size_of(*host.type));
            else
                *static_cast<std::string*>(host.variable) = value.text();
        };
    }
    for (Flag& flag : flags) flag.group = "Model " + owner.model.type().schema.model;
    return flags;
}

}  // namespace

Flag own_flag(const std::string& name, std::optional<Scalar> preset) {
    Flag flag{flag_name(name), "TEXT", "", Scope::program, nullptr};
    if (flag.name != name) flag.alias = name;
    if (!preset) return flag;
    flag.value = preset->type == ScalarType::boolean ? "" : is_floating(preset->type) ? "X" : "N";
    flag.preset = preset->text();
    return flag;
}

std::string host_flag_text(const HostFlag& flag) {
    return flag.type ? Scalar::at(*flag.type, flag.variable).text()
                     : *static_cast<std::string*>(flag.variable);
}

std::vector<Flag> joined_flags(std::vector<Flag> own, std::vector<Flag> built_in) {
    std::set<std::string> names;
    for (Flag& flag : own) {
        if (!names.insert(flag.name).second)
            throw Error(fmt::format("this program defines --{} twice", flag.name));
        flag.key = own_key(flag.name);
    }
    for (Flag& flag : built_in) {
        flag.key = flag.name;
        while (names.contains(flag.name)) flag.name.insert(0, "halogen-");
        own.push_back(std::move(flag));
    }
    return own;
}

RenamedFlags renamed_flags(const std::vector<Flag>& flags) {
    RenamedFlags renamed;
    for (const Flag& flag : flags)
        if (flag.key != flag.name && flag.key != own_key(flag.name)) renamed[flag.key] = flag.name;
    return renamed;
}

std::vector<Flag> flags_of(const Program& program, const Request& defaults) {
    std::vector<Flag> all = joined_flags(own_flags(program), built_in_flags(defaults.dims()));
    for (const auto& [key, text] : shown_defaults(defaults))
        std::ranges::find(all, key, &Flag::key)->preset = text;
    return all;
}

}  // namespace halogen::detail
