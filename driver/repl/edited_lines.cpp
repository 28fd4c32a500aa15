// The only file that knows libedit.
#include <histedit.h>
#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <cwchar>

#include "driver/library/errors.hpp"
#include "driver/repl/interrupts.hpp"
#include "driver/repl/line_source.hpp"

namespace layc::driver::repl {
namespace {

constexpr int history_size = 1000;

/// Empty for none.
std::string history_path() {
    if (const char* path = std::getenv("LAYC_HISTORY")) return path;
    const char* home = std::getenv("HOME");
    return home == nullptr ? "" : std::string(home) + "/.layc_history";
}

std::string common_start(const std::vector<std::string>& words) {
    std::string start = words.front();
    for (const std::string& word : words) start.erase(std::ranges::mismatch(start, word).in1, start.end());
    return start;
}

class EditedLines final : public LineSource {
public:
    using Complete = std::function<Completions(const std::string&)>;

    explicit EditedLines(Complete complete) : complete_(std::move(complete)) {
        // Lay is UTF-8, whatever the user's locale.
        std::setlocale(LC_CTYPE, "C.UTF-8");
        history_.reset(history_init());
        editor_.reset(el_init("layc", stdin, screen_, stderr));
        if (!history_ || !editor_) throw std::bad_alloc();
        tell_history(H_SETSIZE, history_size);
        tell_history(H_SETUNIQUE, 1);
        if (!history_path_.empty()) tell_history(H_LOAD, history_path_.c_str());

        EditLine* editor = editor_.get();
        el_set(editor, EL_CLIENTDATA, this);
        el_set(editor, EL_EDITOR, "emacs");
        el_set(editor, EL_HIST, history, history_.get());
        el_set(editor, EL_PROMPT, +[](EditLine* asking) { return of(asking).prompt_; });
        el_set(
            editor, EL_GETCFN,
            +[](EditLine* asking, wchar_t* character) { return of(asking).read_character(character); });
        el_set(
            editor, EL_ADDFN, "lay-complete", "Complete a name",
            +[](EditLine* asking, int /*key*/) { return of(asking).complete(); });
        el_set(editor, EL_BIND, "^I", "lay-complete", nullptr);
        el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
        el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
        el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
        el_source(editor, nullptr);
    }

    Line read(bool is_continuation) override {
        prompt_ = is_continuation ? "...> " : "lay> ";
        is_cancelled_ = false;
        el_resize(editor_.get());
        // Before the prompt shows, so that what is typed in answer to it is never echoed or held by the terminal.
        el_set(editor_.get(), EL_PREP_TERM, 1);
        int count = 0;
        const char* typed = el_gets(editor_.get(), &count);
        if (is_cancelled_ || typed == nullptr) {
            std::fputs(is_cancelled_ ? "^C\n" : "\n", screen_);
            return {is_cancelled_ ? Line::Kind::Cancelled : Line::Kind::End};
        }
        std::string text = typed;
        text.erase(text.find_last_not_of("\r\n") + 1);
        return {Line::Kind::Text, text};
    }

    void remember(const std::string& input) override {
        tell_history(H_ENTER, input.c_str());
        if (!history_path_.empty()) tell_history(H_SAVE, history_path_.c_str());
    }

private:
    static EditedLines& of(EditLine* editor) {
        void* data = nullptr;
        el_get(editor, EL_CLIENTDATA, &data);
        return *static_cast<EditedLines*>(data);
    }

    template <class Argument>
    void tell_history(int operation, Argument argument) {
        HistEvent event{};
        history(history_.get(), &event, operation, argument);
    }

    /// As libedit wants it: 1, or 0 at the end, or -1 to give up the line.
    int read_character(wchar_t* character) {
        std::mbstate_t state{};
        *character = L'\0';
        while (true) {
            is_cancelled_ = !wait_for_input(STDIN_FILENO);
            if (is_cancelled_) return -1;
            char byte = 0;
            if (::read(STDIN_FILENO, &byte, 1) != 1) return 0;
            const std::size_t size = std::mbrtowc(character, &byte, 1, &state);
            if (size <= 1) return 1;
            if (size == static_cast<std::size_t>(-1)) state = {};
        }
    }

    unsigned char complete() {
        const LineInfo& line = *el_line(editor_.get());
        const std::string before(line.buffer, line.cursor);
        if (before.find_first_not_of(' ') == std::string::npos) return insert("    ");
        const Completions found = complete_(before);
        if (found.words.empty()) return CC_ERROR;
        if (const std::string start = common_start(found.words); start.size() > found.length)
            return insert(start.substr(found.length));
        if (found.words.size() == 1) return CC_NORM;
        std::fprintf(screen_, "\n%s\n", listed(found.words).c_str());
        return CC_REDISPLAY;
    }

    unsigned char insert(const std::string& text) {
        return el_insertstr(editor_.get(), text.c_str()) == 0 ? CC_REFRESH : CC_ERROR;
    }

    Complete complete_;
    /// Prompts stay out of a file that stdout goes to.
    std::FILE* screen_ = isatty(STDOUT_FILENO) != 0 ? stdout : stderr;
    std::string history_path_ = history_path();
    std::unique_ptr<History, void (*)(History*)> history_{nullptr, history_end};
    std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, el_end};
    const char* prompt_ = "";
    bool is_cancelled_ = false;
};

}  // namespace

std::unique_ptr<LineSource> edited_lines(std::function<Completions(const std::string&)> complete) {
    return std::make_unique<EditedLines>(std::move(complete));
}

}  // namespace layc::driver::repl
