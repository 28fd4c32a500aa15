#include "migrate/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <sstream>

#include "support/suggestion.hpp"

namespace layc::migrate {

namespace {

using Handler = std::function<void(const std::string&)>;

Handler append_list(Words& list) {
    return [&list](const std::string& value) {
        std::istringstream items(value);
        for (std::string item; std::getline(items >> std::ws, item, ',');) {
            if (!item.empty()) list.push_back(item);
        }
        if (list.empty()) throw UsageError("a list of names is empty");
    };
}

Step parse_step(const std::string& word) {
    const Words names{"struct", "functions", "variable", "allocation", "accesses"};
    const auto found = std::ranges::find(names, word);
    if (found != names.end()) return static_cast<Step>(found - names.begin());
    throw UsageError(fmt::format(
        "--until cannot be '{}'; the steps are struct, functions, variable, allocation and accesses", word));
}

void add_allocator(Options& options, const std::string& word) {
    const std::size_t colon = word.find(':');
    const std::string number = colon == std::string::npos ? "1" : word.substr(colon + 1);
    if (number.size() != 1 || number[0] < '1' || number[0] > '9') {
        throw UsageError(fmt::format("--allocator '{}' must be NAME or NAME:N, with N from 1 to 9", word));
    }
    options.allocators[word.substr(0, colon)] = number[0] - '1';
}

}  // namespace

Options parse_options(const Words& words) {
    Options options;
    const std::map<std::string, Output> outputs{
        {"--in-place", Output::InPlace}, {"--report", Output::Report}, {"--emit-lay", Output::Lay}};
    const std::map<std::string, Handler> handlers{
        {"--array", [&](const std::string& value) { options.array = value; }},
        {"-p", [&](const std::string& value) { options.build_folder = value; }},
        {"--config", [&](const std::string& value) { options.configurations.push_back(value); }},
        {"--until", [&](const std::string& value) { options.last_step = parse_step(value); }},
        {"--allocator", [&](const std::string& value) { add_allocator(options, value); }},
        {"--deallocator", append_list(options.deallocators)},
        {"--trust", append_list(options.trusted)},
        {"--members", append_list(options.members)},
        {"--type", append_list(options.types)},
        {"--used-in", append_list(options.used_in)},
        {"--except", append_list(options.excepted)},
        {"--split", append_list(options.split)},
        {"--around", append_list(options.around)},
    };
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (*word == "--") {
            options.flags.assign(word + 1, words.end());
            break;
        }
        const std::string name = word->substr(0, word->find('='));
        if (!word->starts_with('-')) {
            options.sources.push_back(*word);
        } else if (const auto output = outputs.find(*word); output != outputs.end()) {
            if (options.output != Output::Patch && options.output != output->second) {
                throw UsageError("give only one of --in-place, --report and --emit-lay");
            }
            options.output = output->second;
        } else if (const auto handler = handlers.find(name); handler != handlers.end()) {
            if (name == *word && word + 1 == words.end()) throw UsageError(name + " needs a value");
            handler->second(name == *word ? *++word : word->substr(name.size() + 1));
        } else {
            Words known;
            for (const auto& each : handlers) known.push_back(each.first);
            for (const auto& each : outputs) known.push_back(each.first);
            const auto nearest = nearest_name(name, known);
            throw UsageError(fmt::format("'layc migrate' has no option '{}'; {}", *word,
                                         nearest ? "did you mean '" + *nearest + "'?" : "C flags go after '--'"));
        }
    }
    if (options.array.empty()) throw UsageError("--array is required; see 'layc migrate --help'");
    if (options.sources.empty() && options.build_folder.empty()) {
        throw UsageError("name the program's C files, or its build folder with -p");
    }
    return options;
}

}  // namespace layc::migrate
