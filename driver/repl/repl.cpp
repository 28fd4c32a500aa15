// Gathers lines into inputs, and runs each in turn whatever became of the last.
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "driver/commands/failures.hpp"
#include "driver/commands/log.hpp"
#include "driver/library/errors.hpp"
#include "driver/repl/completion.hpp"
#include "driver/repl/interrupts.hpp"
#include "driver/repl/session.hpp"

namespace layc::driver {
namespace repl {
namespace {

/// Not the `:` of a conditional, or of a line of a layout.
bool starts_with_command(const std::string& line) {
    return line.size() > 1 && line[0] == ':' && is_name_character(line[1]) &&
           std::ranges::count(command_names(), line.substr(0, line.find(' '))) > 0;
}

class InputReader {
public:
    explicit InputReader(std::unique_ptr<LineSource> lines) : lines_(std::move(lines)) {}

    /// Nothing at the end. What is unfinished there, or where a command follows, is given as it is, for its error.
    std::optional<TypedText> next() {
        TypedText input;
        while (input.text.empty() || wants_more(input.text)) {
            Line line = held_ ? *std::exchange(held_, std::nullopt) : lines_->read(!input.text.empty());
            clear_interrupt();
            if (line.kind == Line::Kind::Cancelled) {
                input.text.clear();
            } else if (line.kind == Line::Kind::End || (!input.text.empty() && starts_with_command(line.text))) {
                held_ = std::move(line);
                break;
            } else {
                add(line.text, input);
            }
        }
        if (input.text.empty()) return std::nullopt;
        lines_->remember(input.text);
        return input;
    }

private:
    void add(const std::string& line, TypedText& input) {
        if (input.text.empty()) input.line = line_count_ + 1;
        // A line from the history may be several.
        line_count_ += 1 + static_cast<std::uint32_t>(std::ranges::count(line, '\n'));
        if (!input.text.empty()) input.text += '\n';
        if (!input.text.empty() || line.find_first_not_of(" \t") != std::string::npos) input.text += line;
    }

    bool wants_more(const std::string& text) {
        const std::optional<std::string_view> code = is_command(text) ? statement_in_command(text) : text;
        if (!code) return false;
        if (needs_more(*code)) return true;
        const std::string* following = !is_command(text) && may_go_on(text) ? lines_->peek() : nullptr;
        return following != nullptr && goes_on_in(text, *following);
    }

    std::unique_ptr<LineSource> lines_;
    std::optional<Line> held_;
    std::uint32_t line_count_ = 0;
};

void take_input(Session& session, const TypedText& input) {
    if (is_command(input.text)) return run_command(session, input);
    for (const char* word : {"quit", "exit", "help"}) {
        const bool is_free = !session.workspace.variables().contains(word) &&
                             session.workspace.compiler().definitions.find(word) == nullptr;
        if (is_free && (input.text == word || input.text == word + std::string("()")))
            return run_command(session, {input.line, ":" + std::string(word)});
    }
    session.workspace.take(input);
}

}  // namespace
}  // namespace repl

void execute(const ReplCommand& command) {
    using namespace repl;
    if (runs_cuda(command.backend) || command.backend == Backend::CppEmulated ||
        command.compile.target == ir::Target::Cuda)
        throw UsageError("'layc repl' runs on the CPU, with --backend jit, interp or cpp");
    catch_interrupts();
    Session session{Workspace(command)};
    const bool is_terminal = isatty(STDIN_FILENO) != 0;
    if (is_terminal)
        write_to_stderr(
            "Type Lay declarations and statements. ':help' lists the commands, and ':quit' or Ctrl-D ends.\n");

    ExitStatus worst = ExitStatus::Success;
    const auto attempt = [&](const std::function<void()>& work) {
        const ExitStatus status = reporting_failures(work);
        if (!is_terminal) worst = std::max(worst, status == ExitStatus::WrongUsage ? ExitStatus::Failure : status);
        session.workspace.drop_unused_text();
        clear_interrupt();
    };
    if (const std::string& path = command.compile.request.path; !path.empty()) {
        session.failed_path = path;
        attempt([&] { load_files(session, {path}, true); });
    }
    InputReader reader(
        is_terminal ? edited_lines([&](const std::string& text) { return completions_for(text, session.workspace); })
                    : piped_lines());
    while (!session.has_ended) {
        const std::optional<TypedText> input = reader.next();
        if (!input) break;
        attempt([&] { take_input(session, *input); });
    }
    if (worst != ExitStatus::Success) throw ReportedFailure{worst};
}

}  // namespace layc::driver
