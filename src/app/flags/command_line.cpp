#include <CLI/CLI.hpp>

#include <halogen/app/flags/command_line.hpp>
#include <halogen/app/flags/config_file.hpp>
#include <halogen/app/flags/help.hpp>
#include <halogen/core/error.hpp>
#include <halogen/core/text.hpp>

namespace halogen::detail {
namespace {

void declare(CLI::App& app, const std::vector<Flag>& flags) {
    app.set_help_flag();
    app.allow_extras();
    app.option_defaults()->configurable(false)->take_all();
    for (const Flag& flag : flags) {
        const std::string names = (flag.key == "help" ? "-h,--" : "--") + flag.name +
                                  (flag.alias.empty() ? "" : ",--" + flag.alias);
        CLI::Option* option = app.add_option(names)->expected(1);
        if (flag.value.empty()) option->expected(0, 1)->default_str("true");
    }
}

}  // namespace

std::string program_name(int argc, char** argv) {
    const std::string path = argc > 0 ? argv[0] : "halogen";
    return path.substr(path.rfind('/') + 1);
}

CommandLine read_command_line(int argc, char** argv, const std::vector<Flag>& flags,
                              const std::string& description) {
    CommandLine line{program_name(argc, argv), "", {}, ""};
    for (int i = 0; i < argc; ++i) line.text += (i > 0 ? " " : "") + shell_word(argv[i]);

    CLI::App app;
    declare(app, flags);
    try {
        if (argc > 0) app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        throw InputError(error.what());
    }
    for (const Flag& flag : flags) {
        std::vector<std::string> texts = app.get_option("--" + flag.name)->results();
        for (const std::string& text : texts)
            if (text.starts_with("--")) throw InputError("--" + flag.name + " needs a value");
        if (texts.empty()) continue;
        line.given[flag.key] = flag.repeatable ? texts : std::vector{texts.back()};
    }
    if (line.given.contains("help")) {
        line.answer = help_text(line.name, description, flags);
    } else if (line.given.contains("version")) {
        line.answer = line.name + ", built with Halogen " HALOGEN_VERSION;
    } else if (const auto rest = app.remaining(); !rest.empty()) {
        throw InputError((rest[0].starts_with('-') ? "unknown flag " : "unexpected argument ") +
                         shell_word(rest[0].substr(0, 80)) + ": see --help");
    } else if (const auto config = line.given.find("config"); config != line.given.end()) {
        line.given = overlaid(read_config(config->second.back(), flags), line.given);
    }
    return line;
}

}  // namespace halogen::detail
