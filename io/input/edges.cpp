#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <halogen/core/error.hpp>
#include <halogen/io/input/edges.hpp>
#include <halogen/io/input/grid_input.hpp>
#include <halogen/io/input/text/text_file.hpp>

namespace halogen::detail {
namespace {

std::vector<std::string> words_of(const std::string& text, const char* separators) {
    std::vector<std::string> words;
    boost::split(words, text, boost::is_any_of(separators));
    for (std::string& word : words) boost::trim_if(word, boost::is_any_of(",[]\""));
    std::erase(words, "");
    return words;
}

// A comma is a decimal one if it can be. Lines of words may come before the numbers.
std::vector<double> numbers_in_text(const std::string& path) {
    constexpr int most_mebibytes = 32;
    std::vector<double> numbers;
    for (std::string line :
         words_of(TextFile(path).rest(most_mebibytes, "list of edges"), "\r\n")) {
        line.resize(std::min(line.size(), line.find('#')));
        std::vector<std::string> words = words_of(line, " \t;");
        const auto is_number = [](const std::string& word) { return number_in(word).has_value(); };
        if (!std::ranges::all_of(words, is_number)) words = words_of(line, " \t;,");
        const auto other = std::ranges::find_if_not(words, is_number);
        if (other != words.end() && numbers.empty() && other == words.begin()) continue;
        if (other != words.end())
            throw InputError(fmt::format("{} has '{:.40}' among its numbers", path, *other));
        for (const std::string& word : words) numbers.push_back(*number_in(word));
    }
    if (numbers.empty()) throw InputError(path + " has no numbers");
    return numbers;
}

}  // namespace

std::vector<double> read_edge_file(const std::string& source, const std::string& name) {
    const InputRequest request = input_request(source);
    const auto has_ending = [&](const char* ending) {
        return boost::iends_with(request.path, ending);
    };
    if (request.dataset.empty() &&
        std::ranges::none_of(std::array{".npy", ".nc", ".nc4", ".h5", ".hdf", ".hdf5"}, has_ending))
        return numbers_in_text(request.path);

    const FieldInfo field{name, ScalarType::f64};
    LoadOptions options;
    options.ignore_coordinates = true;
    const GridInput input(source, field, 1, std::nullopt, options);
    const int count = input.size().value_or(Coord{}).x;
    if (count > max_stretched_axis + 1)
        throw InputError(fmt::format("{} has {} edges, and the limit is {}", source, count,
                                     max_stretched_axis + 1));
    std::vector<double> edges(count);
    input.read({{}, {count, 1, 1}}, std::nullopt, [&](const Box& box, const InputValues& values) {
        narrow_into(&edges[box.low.x], values, field, box, 1, input.label());
    });
    return edges;
}

}  // namespace halogen::detail
