#include <fmt/format.h>

#include <set>

#include "driver/commands/reference.hpp"

namespace layc::driver {
namespace {

// Bash splits words at `=`, so `--target=av` arrives as three and `bodies=st` completes a file by itself.
constexpr const char* completion_frame = R"script(# Completion for layc, written by `layc --completion`.
_layc() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} before=${{COMP_WORDS[COMP_CWORD - 1]}} command= each start= words=
    if [[ $word == = ]]; then
        word=
    elif [[ $before == = ]]; then
        before=${{COMP_WORDS[COMP_CWORD - 2]}}
    fi
    for each in "${{COMP_WORDS[@]:1:COMP_CWORD - 1}}"; do
        [[ " {commands} " == *" $each "* ]] && command=$each && break
        [[ $each == *.lay ]] && command={default} && break
    done
    COMPREPLY=()
    case $before in
{values}    esac
    if [[ $words ]]; then
        [[ $word == *,* ]] && start=${{word%,*}},
        mapfile -t COMPREPLY < <(compgen -P "$start" -W "$words" -- "${{word##*,}}")
    elif [[ $word == -* ]]; then
        case $command in
{options}        esac
        mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
    elif [[ ! $command ]]; then
        mapfile -t COMPREPLY < <(compgen -W "{commands}" -- "$word"; compgen -f -X '!*.lay' -- "$word"; compgen -d -- "$word")
    fi
}}
complete -o default -o filenames -F _layc layc)script";

std::string option_names(const CommandReference& command) {
    std::string names;
    for (const OptionReference& option : command.options) {
        for (const std::string& name : option.names) names += " " + name;
    }
    return names;
}

}  // namespace

std::string bash_completion(const CommandReference& program) {
    using namespace fmt::literals;
    std::vector<std::string> commands;
    std::set<std::string> values;
    std::string options;
    for (const CommandReference& command : program.commands) {
        commands.push_back(command.name);
        options += fmt::format("            {}) words='{}' ;;\n", command.name, option_names(command));
        for (const OptionReference& option : command.options) {
            if (option.names.empty() || option.form.empty()) continue;
            // With no answer, bash offers files.
            const std::string action =
                option.words.empty() ? "return" : fmt::format("words='{}'", fmt::join(option.words, " "));
            values.insert(fmt::format("        {}) {} ;;\n", fmt::join(option.names, " | "), action));
        }
    }
    options +=
        fmt::format("            *) words='{}{}' ;;\n", option_names(program), option_names(program.commands.front()));
    return fmt::format(fmt::runtime(completion_frame), "commands"_a = fmt::to_string(fmt::join(commands, " ")),
                       "default"_a = commands.front(), "values"_a = fmt::to_string(fmt::join(values, "")),
                       "options"_a = options);
}

}  // namespace layc::driver
