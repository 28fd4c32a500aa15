#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <condition_variable>
#include <filesystem>
#include <mutex>

#include "migrate/clang/trees.hpp"
#include "migrate/parse/clang.hpp"

namespace layc::migrate {
namespace {

constexpr std::optional<unsigned> large_stack = 512U << 20;
constexpr unsigned most_parsers = 8;
constexpr int most_errors_shown = 10;

/// GCC's omp.h is not Clang's to read, and Clang's is a package of its own. Nothing here depends on what is in it.
constexpr const char* stand_in_folder = "/layc-migrate";
constexpr const char* omp_stand_in = R"(#pragma once
typedef struct { void *lock; } omp_lock_t, omp_nest_lock_t;
typedef enum { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto } omp_sched_t;
double omp_get_wtime(void), omp_get_wtick(void);
)";

/// Only the flags that change what the program says are kept: another compiler's need not be Clang's.
Words command_line(const Unit& unit, const std::string& path) {
    Words line{"clang",           "-fsyntax-only",       "-xc",           "-w",
               "-ferror-limit=0", "-fno-spell-checking", "-resource-dir", LAY_CLANG_RESOURCES,
               "-idirafter",      stand_in_folder};
    for (const char* lenience : {"implicit-function-declaration", "implicit-int", "int-conversion", "return-mismatch",
                                 "incompatible-function-pointer-types", "return-type"}) {
        line.push_back(std::string("-Wno-") + lenience);
    }
    const std::vector<llvm::StringRef> with_values{"-D",       "-U",       "-I",         "-isystem", "-iquote",
                                                   "-include", "-imacros", "-idirafter", "--sysroot"};
    const std::vector<llvm::StringRef> without{"-std=",
                                               "-ansi",
                                               "-O",
                                               "-m32",
                                               "-m64",
                                               "-march=",
                                               "-mavx",
                                               "-msse",
                                               "-mfma",
                                               "-pthread",
                                               "-nostdinc",
                                               "-fms-extensions",
                                               "-funsigned-char",
                                               "-fsigned-char",
                                               "-fshort-enums",
                                               "-fpack-struct",
                                               "-ffreestanding"};
    for (auto flag = unit.flags.begin(); flag != unit.flags.end(); ++flag) {
        const auto starts_with = [&](llvm::StringRef start) { return llvm::StringRef(*flag).starts_with(start); };
        if (*flag == "-fopenmp" || starts_with("-fopenmp=") || *flag == "-qopenmp")
            line.emplace_back("-D_OPENMP=201511");
        if (!llvm::any_of(with_values, starts_with) && !llvm::any_of(without, starts_with)) continue;
        line.push_back(*flag);
        if (llvm::is_contained(with_values, *flag) && flag + 1 != unit.flags.end()) line.push_back(*++flag);
    }
    line.insert(line.end(), {"-U_FORTIFY_SOURCE", path});
    return line;
}

/// Lets parses that run side by side add to the program one at a time, in a fixed order.
class Turns {
public:
    void wait_for(std::size_t turn) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return turn_ == turn; });
    }

    void pass(std::size_t turn) {
        wait_for(turn);
        const std::lock_guard lock(mutex_);
        ++turn_;
        changed_.notify_all();
    }

private:
    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t turn_ = 0;
};

struct ParseJob {
    const Unit& unit;
    Files& files;
    Program* program;
    Turns& turns;
    std::size_t turn;
    Words command;
    /// By path: every text that differs from the file on disk.
    std::map<std::string, llvm::StringRef> texts;
    /// For each time that a file was entered, what the preprocessor skipped.
    std::map<clang::FileID, std::vector<std::pair<Offset, Offset>>> skipped;
    ParseResult result;
    std::exception_ptr failure;
};

class BranchWatcher : public clang::PPCallbacks {
public:
    BranchWatcher(ParseJob& job, const clang::SourceManager& sources) : job_(job), sources_(sources) {}

    void LexedFileChanged(clang::FileID file, LexedFileChangeReason /*reason*/,
                          clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                          clang::SourceLocation /*at*/) override {
        job_.skipped.try_emplace(file);
    }

    void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation last_directive) override {
        const auto [file, begin] = sources_.getDecomposedLoc(range.getBegin());
        job_.skipped[file].emplace_back(begin, sources_.getFileOffset(last_directive));
    }

    bool FileNotFound(llvm::StringRef name) override {
        if (job_.unit.skips_missing_headers) job_.result.errors += name.str() + " was not found\n";
        return job_.unit.skips_missing_headers;
    }

private:
    ParseJob& job_;
    const clang::SourceManager& sources_;
};

class TreeConsumer : public clang::ASTConsumer {
public:
    explicit TreeConsumer(ParseJob& job) : job_(job) {}

    void HandleTranslationUnit(clang::ASTContext& context) override {
        if (job_.program == nullptr) return;
        job_.turns.wait_for(job_.turn);
        // Clang is built without exceptions, so none may pass through it.
        try {
            Locator locator(context.getSourceManager(), context.getLangOpts(), job_.files);
            for (const auto& [id, skipped] : job_.skipped) {
                if (const FileId file = locator.file(id); file != none) note_active_branches(file, skipped);
            }
            read_trees(context, locator, job_.files, *job_.program);
        } catch (...) {
            job_.failure = std::current_exception();
        }
    }

private:
    void note_active_branches(FileId file, const std::vector<std::pair<Offset, Offset>>& skipped) {
        std::set<int>& active = job_.result.active_branches[file];
        active.insert(-1);
        auto range = skipped.begin();
        for (const auto& [index, branch] : llvm::enumerate(job_.files[file].outline.branches)) {
            while (range != skipped.end() && range->second < branch.begin) ++range;
            if (range == skipped.end() || range->first >= branch.begin) active.insert(static_cast<int>(index));
        }
    }

    ParseJob& job_;
};

class ParseAction : public clang::ASTFrontendAction {
public:
    explicit ParseAction(ParseJob& job) : job_(job) {}

    bool BeginInvocation(clang::CompilerInstance& compiler) override {
        // Otherwise it prints how many errors there were.
        compiler.getDiagnosticOpts().ShowCarets = 0;
        for (const auto& [path, text] : job_.texts) {
            compiler.getPreprocessorOpts().addRemappedFile(path,
                                                           llvm::MemoryBuffer::getMemBuffer(text, path).release());
        }
        return true;
    }

    std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                          llvm::StringRef /*path*/) override {
        compiler.getPreprocessor().addPPCallbacks(std::make_unique<BranchWatcher>(job_, compiler.getSourceManager()));
        return std::make_unique<TreeConsumer>(job_);
    }

private:
    ParseJob& job_;
};

class ErrorPrinter : public clang::TextDiagnosticPrinter {
public:
    using TextDiagnosticPrinter::TextDiagnosticPrinter;

    void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
        if (level >= clang::DiagnosticsEngine::Error && ++errors_ <= most_errors_shown) {
            TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
        }
    }

private:
    int errors_ = 0;
};

void run_parse(ParseJob& job) {
    const auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
    memory->addFile(std::string(stand_in_folder) + "/omp.h", 0, llvm::MemoryBuffer::getMemBuffer(omp_stand_in));
    const auto system = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::createPhysicalFileSystem());
    system->pushOverlay(memory);
    system->setCurrentWorkingDirectory(job.unit.folder);
    const auto manager = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), system);
    llvm::raw_string_ostream errors(job.result.errors);
    ErrorPrinter printer(errors, new clang::DiagnosticOptions());
    clang::tooling::ToolInvocation invocation(job.command, std::make_unique<ParseAction>(job), manager.get());
    invocation.setDiagnosticConsumer(&printer);
    if (!invocation.run() && job.result.errors.empty()) job.result.errors = "Clang could not start\n";
}

}  // namespace

std::vector<ParseResult> parse_units(const std::vector<Unit>& units, Files& files, Program* program) {
    Turns turns;
    std::map<std::string, llvm::StringRef> edited;
    for (const FileId file : files.changed()) {
        if (files[file].is_included) edited[files[file].path] = files[file].text;
    }
    std::deque<ParseJob> jobs;
    for (const Unit& unit : units) {
        const std::string path = std::filesystem::proximate(files[unit.source].path, unit.folder);
        jobs.push_back({unit, files, program, turns, jobs.size(),
                        command_line(unit, path.starts_with('-') ? "./" + path : path), edited});
        jobs.back().texts[files[unit.source].path] = files[unit.source].text;
        for (const auto& [file, text] : unit.overlays) jobs.back().texts[files[file].path] = text;
    }
    std::atomic<std::size_t> next = 0;
    std::vector<llvm::thread> threads;
    while (threads.size() < std::min(llvm::hardware_concurrency().compute_thread_count(), most_parsers)) {
        threads.emplace_back(large_stack, [&] {
            for (std::size_t turn = next++; turn < jobs.size(); turn = next++) {
                run_parse(jobs[turn]);
                if (program != nullptr) turns.pass(turn);
            }
        });
    }
    for (llvm::thread& thread : threads) thread.join();
    std::vector<ParseResult> results;
    for (ParseJob& job : jobs) {
        if (job.failure) std::rethrow_exception(job.failure);
        results.push_back(std::move(job.result));
    }
    return results;
}

std::vector<CompileCommand> read_compile_commands(const std::string& build_folder) {
    std::filesystem::path path = build_folder;
    if (path.extension() != ".json") path /= "compile_commands.json";
    std::string error;
    std::unique_ptr<clang::tooling::CompilationDatabase> database =
        clang::tooling::JSONCompilationDatabase::loadFromFile(path.string(), error,
                                                              clang::tooling::JSONCommandLineSyntax::Gnu);
    if (!database) fail("cannot read " + path.string() + ": " + error);
    database = clang::tooling::expandResponseFiles(std::move(database), llvm::vfs::getRealFileSystem());
    std::vector<CompileCommand> commands;
    for (const clang::tooling::CompileCommand& entry : database->getAllCompileCommands()) {
        const std::filesystem::path folder = std::filesystem::absolute(path).parent_path() / entry.Directory;
        commands.push_back({folder / entry.Filename, folder, entry.CommandLine});
    }
    return commands;
}

Words split_flags(const std::string& text) {
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<const char*, 16> words;
    llvm::cl::TokenizeGNUCommandLine(text, saver, words);
    return {words.begin(), words.end()};
}

void run_on_large_stack(const std::function<void()>& work) { llvm::thread(large_stack, work).join(); }

}  // namespace layc::migrate
