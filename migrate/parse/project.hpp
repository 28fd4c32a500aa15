#pragma once

#include "migrate/parse/conditions.hpp"

namespace layc::migrate {

/// The files to compile and their configurations: those given, and those made up to reach the other branches.
class Project {
public:
    Project(const Options& options, Files& files);

    /// Parses the files as they now are. It fails if a given configuration does not compile.
    Program parse();
    /// Leaves out of `recompile` the made-up configurations that reach nothing but plain accesses among these edits.
    void expect_edits(const std::vector<Edit>& edits, const Program& program);
    /// Clang's errors in what compiled at the last `parse`.
    std::string recompile() const;
    /// Files of the build in other languages, which are not parsed.
    const std::vector<FileId>& foreign_sources() const { return foreign_sources_; }

    /// C files that were not named, but lie beside those that were or are in the same build.
    std::set<std::string> omitted_sources() const;

private:
    struct Trial {
        std::size_t unit;
        Overrides overrides;
        /// The branches that it was made for.
        std::vector<Span> targets;
    };

    /// What is known of the files that one unit reads.
    struct Exploration {
        /// The overrides under which each was first read.
        std::map<FileId, Overrides> files;
        std::set<std::pair<FileId, int>> reached;
        std::map<std::pair<FileId, int>, int> attempts;
    };

    void add_unit(const std::string& source, const std::string& folder, const Words& flags);
    void absorb(const Trial& trial, const ParseResult& result, Program& program);
    std::vector<Trial> next_trials(const Program& program, int round);

    const Options& options_;
    Files& files_;
    std::vector<Unit> units_;
    std::vector<FileId> foreign_sources_;
    std::set<std::string> unnamed_in_build_;
    std::map<FileId, Exploration> explorations_;
    std::set<std::pair<FileId, int>> reached_anywhere_;
    std::vector<Trial> clean_trials_;
};

}  // namespace layc::migrate
