#include "migrate/parse/project.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <span>

namespace layc::migrate {
namespace {

constexpr int most_rounds = 24;
/// After so many, only branches that look as if they touch the array are worth another parse.
constexpr int thorough_rounds = 3;

bool has_cpp_extension(const std::filesystem::path& path) {
    return std::ranges::count(Words{".cpp", ".cc", ".cxx", ".C", ".cu"}, path.extension().string()) > 0;
}

struct BranchContents {
    bool has_code = false;
    /// A macro that may stand for an access, and so matters in every file that can use it.
    bool has_access_macro = false;
    bool looks_relevant = false;
};

BranchContents contents_of(const Outline& outline, const Branch& branch, std::string_view array) {
    BranchContents contents;
    const int first = outline.token_from(branch.begin);
    const int last = outline.token_from(branch.end);
    if (outline.word(outline.directives[branch.directive].first + 2) == "__cplusplus" && branch.previous < 0) return {};
    for (const Token& token : std::span(outline.tokens).subspan(first, last - first)) {
        const std::string_view directive = token.directive < 0 ? "" : outline.directives[token.directive].word;
        const bool is_access = token.text == array || token.text == "->";
        const bool is_own_header = directive == "include" && token.text.starts_with('"');
        contents.has_code |= token.directive < 0 || directive == "define" || is_own_header;
        contents.has_access_macro |= directive == "define" && (is_access || token.text == "." || token.text == "[");
        contents.looks_relevant |= is_access || is_own_header;
    }
    return contents;
}

bool hides_use(const Outline& outline, const Coverage& coverage, int branch, std::string_view array) {
    if (coverage.clean_branches.contains(branch)) return false;
    for (int token = outline.token_from(outline.branches[branch].begin);
         token < outline.token_from(outline.branches[branch].end); ++token) {
        const Offset at = outline.tokens[token].begin;
        const bool is_understood = at < coverage.is_understood.size() && coverage.is_understood[at];
        if (outline.word(token) == array && !is_understood && outline.branch_at(at) == branch) return true;
    }
    return false;
}

bool is_in_record(const Program& program, Position at) {
    const auto next = program.records.upper_bound(at);
    return next != program.records.begin() && std::prev(next)->second.outermost.contains(at);
}

}  // namespace

Project::Project(const Options& options, Files& files) : options_(options), files_(files) {
    std::set<FileId> left;
    for (const std::string& source : options.sources) left.insert(files.open(source));
    if (options.build_folder.empty()) {
        for (const std::string& source : options.sources) add_unit(source, std::filesystem::current_path(), {});
    } else {
        const std::set<FileId> named = left;
        for (const CompileCommand& command : read_compile_commands(options.build_folder)) {
            const bool is_c = std::filesystem::path(command.source).extension() == ".c";
            if (!is_c && !has_cpp_extension(command.source)) continue;
            const FileId file = files.open(command.source);
            if (!named.empty() && !named.contains(file)) {
                unnamed_in_build_.insert(files[file].path);
                continue;
            }
            left.erase(file);
            add_unit(command.source, command.folder, command.flags);
        }
        for (const FileId file : left) {
            if (!files[file].path.ends_with(".h")) fail(files.name(file) + " is not in compile_commands.json");
        }
    }
    if (units_.empty()) fail("there is no C file to compile; headers are found through the files that include them");
}

void Project::add_unit(const std::string& source, const std::string& folder, const Words& flags) {
    const FileId file = files_.open(source);
    if (has_cpp_extension(source)) foreign_sources_.push_back(file);
    if (has_cpp_extension(source) || source.ends_with(".h")) return;
    files_[file].is_main = true;
    Unit unit{file, folder, flags};
    unit.flags.insert(unit.flags.end(), options_.flags.begin(), options_.flags.end());
    units_.push_back(unit);
    for (const std::string& configuration : options_.configurations) {
        Words& all = units_.emplace_back(unit).flags;
        std::ranges::copy(split_flags(configuration), std::back_inserter(all));
    }
}

void Project::absorb(const Trial& trial, const ParseResult& result, Program& program) {
    Exploration& exploration = explorations_[units_[trial.unit].source];
    for (const auto& [file, branches] : result.active_branches) {
        exploration.files.try_emplace(file, trial.overrides);
        std::set<int>& clean = program.coverage[file].clean_branches;
        if (result.errors.empty()) clean.insert(branches.begin(), branches.end());
        for (const int branch : branches) {
            exploration.reached.emplace(file, branch);
            reached_anywhere_.emplace(file, branch);
        }
    }
    // A forced directive is known by its number, which edits change.
    if (result.errors.empty() && trial.overrides.forced.empty()) clean_trials_.push_back(trial);
}

/// One parse for each source that still has branches to reach, of as many of them as agree.
std::vector<Project::Trial> Project::next_trials(const Program& program, int round) {
    const std::string array = options_.array.substr(options_.array.find_last_of(":.>") + 1);
    std::vector<Trial> trials;
    std::set<std::pair<FileId, int>> claimed;
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
        if (unit > 0 && units_[unit].source == units_[unit - 1].source) continue;
        Exploration& exploration = explorations_[units_[unit].source];
        std::optional<Overrides> chosen;
        std::vector<Span> targets;
        FileId first_file = none;
        bool is_alone = false;
        for (const auto& [file, base] : exploration.files) {
            const Outline& outline = files_[file].outline;
            if (chosen && (base.macros != exploration.files[first_file].macros || !base.forced.empty())) continue;
            for (int branch = 0; branch < static_cast<int>(outline.branches.size()); ++branch) {
                const std::pair key(file, branch);
                const Span span{file, outline.branches[branch].begin, outline.branches[branch].end};
                if (is_alone || exploration.attempts[key] >= 2) continue;
                // The errors that hid a use may have come from another branch of the same trial.
                const bool is_retried = exploration.reached.contains(key);
                if (is_retried && (chosen || !hides_use(outline, program.coverage.at(file), branch, array))) continue;
                const BranchContents contents = contents_of(outline, outline.branches[branch], array);
                const bool is_new = (is_retried || !reached_anywhere_.contains(key)) && !claimed.contains(key);
                const bool is_wanted = round < thorough_rounds || contents.looks_relevant ||
                                       contents.has_access_macro || is_in_record(program, span.start());
                if (!contents.has_code || !is_wanted || (!is_new && !contents.has_access_macro)) continue;
                const std::optional<Overrides> wider = chosen.value_or(base).reaching(files_, file, branch);
                // What is forced may be anything, even prose, so it is kept apart from the rest.
                if (!wider || (chosen && chosen->forced.empty() != wider->forced.empty())) continue;
                if (!chosen) first_file = file;
                chosen = wider;
                targets.push_back(span);
                is_alone = is_retried;
                ++exploration.attempts[key];
                claimed.insert(key);
            }
        }
        if (chosen) trials.push_back({unit, *chosen, targets});
    }
    return trials;
}

Program Project::parse() {
    explorations_.clear();
    reached_anywhere_.clear();
    clean_trials_.clear();
    Program program;
    const std::vector<ParseResult> given = parse_units(units_, files_, &program);
    for (std::size_t unit = 0; unit < units_.size(); ++unit) {
        if (!given[unit].errors.empty()) {
            throw Failure(fmt::format("{}layc: error: {} does not compile; the flags that it needs go after '--'\n",
                                      given[unit].errors, files_.name(units_[unit].source)));
        }
        absorb({unit, {}}, given[unit], program);
    }
    for (int round = 0; round < most_rounds; ++round) {
        const std::vector<Trial> trials = next_trials(program, round);
        if (trials.empty() && round >= thorough_rounds) break;
        std::vector<Unit> units;
        for (const Trial& trial : trials) units.push_back(trial.overrides.applied_to(units_[trial.unit], files_));
        const std::vector<ParseResult> results = parse_units(units, files_, &program);
        for (std::size_t index = 0; index < trials.size(); ++index) absorb(trials[index], results[index], program);
    }
    for (auto& [file, coverage] : program.coverage) coverage.is_understood.resize(files_[file].text.size() + 1);
    return program;
}

std::set<std::string> Project::omitted_sources() const {
    std::set<std::filesystem::path> folders;
    std::set<std::string> omitted = unnamed_in_build_;
    for (const Unit& unit : units_) folders.insert(std::filesystem::path(files_[unit.source].path).parent_path());
    for (const std::filesystem::path& folder : folders) {
        std::error_code error;
        for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
            if (entry.path().extension() == ".c" && entry.is_regular_file(error))
                omitted.insert(std::filesystem::canonical(entry, error));
        }
    }
    for (const auto& [file, branch] : reached_anywhere_) omitted.erase(files_[file].path);
    return omitted;
}

void Project::expect_edits(const std::vector<Edit>& edits, const Program& program) {
    std::set<Position> calls;
    for (const Edit& edit : edits) {
        if (edit.text.find_first_of("(&") != std::string::npos) calls.insert(edit.span.start());
    }
    std::erase_if(clean_trials_, [&](const Trial& trial) {
        return !trial.targets.empty() && std::ranges::none_of(trial.targets, [&](Span branch) {
            const auto call = calls.lower_bound(branch.start());
            return (call != calls.end() && branch.contains(*call)) || is_in_record(program, branch.start());
        });
    });
}

std::string Project::recompile() const {
    std::vector<Unit> units;
    for (const Trial& trial : clean_trials_) units.push_back(trial.overrides.applied_to(units_[trial.unit], files_));
    for (const ParseResult& result : parse_units(units, files_, nullptr)) {
        if (!result.errors.empty()) return result.errors;
    }
    return "";
}

}  // namespace layc::migrate
