#include "migrate/migration.hpp"

#include <fmt/core.h>

#include "migrate/analysis/checks.hpp"
#include "migrate/analysis/selection.hpp"
#include "migrate/lay_record.hpp"
#include "migrate/parse/project.hpp"
#include "migrate/report.hpp"
#include "migrate/rewrite/rewriter.hpp"
#include "migrate/text/patch.hpp"

namespace layc::migrate {
namespace {

/// Each pass writes out one level of the macros that are in the way.
constexpr int most_passes = 32;

/// The first mention of the array in a file that is not parsed, if it has one.
Position find_mention(const Context& context, FileId file) {
    for (const Token& token : context.files[file].outline.tokens) {
        if (token.text == context.subject.name) return {file, token.begin};
    }
    return {};
}

/// Whether a file belongs to the program, as it defines a function that the named files lack.
bool supplies_function(const Context& context, const Outline& outline) {
    for (int token = 0; token < outline.size(); ++token) {
        if (outline.word(token + 1) != "(" || outline.word(outline.closer(token + 1) + 1) != "{") continue;
        const auto known = context.program.symbols_by_key.find(std::string(outline.word(token)));
        if (known == context.program.symbols_by_key.end()) {
            if (outline.word(token) == "main") return true;
        } else if (!context.index.is_defined(known->second) &&
                   !context.program.symbols[known->second].is_in_system_header) {
            return true;
        }
    }
    return false;
}

/// Code that is left as it is would go on using the structs, which are no longer kept up to date.
void check_other_sources(const Context& context, Files& files, const Project& project) {
    const Symbol& array = context.program.symbols[context.subject.array];
    if (array.is_static || array.kind == Symbol::Kind::Local) return;
    for (const FileId file : project.foreign_sources()) {
        const Position mention = find_mention(context, file);
        if (mention.is_known())
            context.problems.refuse(
                mention, fmt::format("this file may use '{}', but is C++, and only C is migrated", array.name));
    }
    for (const std::string& path : project.omitted_sources()) {
        const FileId file = files.open(path);
        const Position mention = find_mention(context, file);
        if (mention.is_known() && supplies_function(context, files[file].outline)) {
            context.problems.refuse(mention,
                                    fmt::format("this file of the program may use '{}', but was not named", array.name),
                                    "name all of the program's files");
        }
    }
}

struct Plan {
    Outputs outputs;
    Editor::Result edits;
    bool is_refused = false;
};

Plan make_plan(const Options& options, Files& files, const Project& project, const Program& program, const Index& index,
               Subject subject) {
    Problems problems(files);
    const Context context{options, files, program, index, subject, problems};
    select_extent(context);
    const Lifetime lifetime = find_lifetime(context);
    const Flow flow(context, lifetime);
    const Uses uses = find_uses(context, flow);
    if (options.output == Output::Report) return {{access_report(context, uses)}};
    select_columns(context, flow, uses);
    if (options.output == Output::Lay) return {{lay_record(context)}};

    check_other_sources(context, files, project);
    check_member_pointers(context, flow, uses);
    check_holder(context);
    check_evaluation_order(context, uses);
    Editor::Result edits = rewrite(context, lifetime, flow, uses, plan_staging(context, lifetime, flow, uses));
    return {{"", problems.render()}, std::move(edits), problems.has_refusals()};
}

/// The result, or nothing if macros were written out and the files must be read again.
std::optional<Outputs> run_pass(const Options& options, Files& files, Project& project) {
    const Program program = project.parse();
    const Index index(program, files);
    const Subject subject = find_subject(options, files, program);
    const std::optional<Subject> single = as_single(subject, program);
    Plan plan =
        make_plan(options, files, project, program, index, options.around.empty() ? subject : single.value_or(subject));
    if (plan.is_refused && single) plan = make_plan(options, files, project, program, index, *single);
    if (plan.is_refused) {
        throw Failure(fmt::format("{}layc: error: '{}' was not migrated, and nothing was written\n",
                                  plan.outputs.remarks, subject.name));
    }
    if (!plan.edits.expansions.empty()) {
        files.apply(plan.edits.expansions);
        return std::nullopt;
    }
    project.expect_edits(plan.edits.edits, program);
    files.apply(plan.edits.edits);
    return plan.outputs;
}

}  // namespace

Outputs migrate(const Options& options) {
    Files files;
    Project project(options, files);
    std::optional<Outputs> outputs;
    for (int pass = 0; !outputs; ++pass) {
        if (pass == most_passes)
            fail(fmt::format("the macros that use '{}' nest more than {} deep", options.array, most_passes));
        outputs = run_pass(options, files, project);
    }
    if (files.changed().empty()) return *outputs;
    if (const std::string errors = project.recompile(); !errors.empty()) {
        throw Failure(errors +
                      "layc: error: the migrated program would not compile, so nothing was written; the lines above "
                      "are as it would have them\n");
    }
    if (options.output == Output::InPlace) {
        files.write();
        return *outputs;
    }
    outputs->result = unified_patch(files);
    if (const std::filesystem::path folder = patch_folder(files); folder != std::filesystem::current_path()) {
        outputs->remarks += fmt::format("layc: note: apply the patch in {}\n", folder.string());
    }
    return *outputs;
}

}  // namespace layc::migrate
