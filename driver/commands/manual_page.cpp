#include <fmt/format.h>

#include <sstream>

#include "driver/commands/reference.hpp"

namespace layc::driver {
namespace {

constexpr const char* manual_frame = R"(.TH LAYC 1 "" "layc {version}" "User Commands"
.ad l
.nh
.SH NAME
layc \- compile and run programs in the Lay language
.SH SYNOPSIS
.B layc
[\fICOMMAND\fR] \fIFILE\fR [\fIOPTION\fR...]
.SH DESCRIPTION
Lay is a language for records and kernels.
\fBlayc\fR chooses memory layouts, shrinks data and vectorizes loops.
It writes a C++ or CUDA header, or runs a kernel on tables, NumPy files and images.
Options can stand anywhere on the line.
.SH OPTIONS
{options}.SH COMMANDS
{commands}.SH ENVIRONMENT
.TP
.B CXX
The C++ compiler and its flags, for the back ends that build generated code.
.TP
.B LAY_EMULATOR
The command that runs what the back end cpp\-emulated has built.
.TP
.B OMP_NUM_THREADS
The default for \fB\-\-threads\fR.
.SH NOTES
{footer}.SH SEE ALSO
The language and everything else are described in \fIshare/doc/lay\fR of the installation.)";

/// One line of text, which cannot be taken for a request.
std::string roff(const std::string& text) {
    std::string escaped = "\\&";
    for (const char character : text) {
        escaped += character == '-'    ? "\\-"
                   : character == '\\' ? "\\e"
                   : character == '\'' ? "\\(aq"
                                       : std::string{character};
    }
    return escaped;
}

/// Indented lines keep their columns.
std::string roff_footer(const std::string& footer) {
    std::string text = ".PP\n";
    std::istringstream lines(footer);
    for (std::string line; std::getline(lines, line);)
        text += line.empty() ? ".PP\n"
                             : fmt::format(fmt::runtime(line.starts_with(' ') ? ".EX\n{}\n.EE\n" : "{}\n"), roff(line));
    return footer.empty() ? "" : text;
}

std::string roff_options(const CommandReference& command) {
    std::string text;
    for (const OptionReference& option : command.options) {
        text += fmt::format(".TP\n\\fB{}\\fR{}\\fI{}\\fR\n{}\n", roff(fmt::to_string(fmt::join(option.names, ", "))),
                            option.names.empty() ? "" : " ", roff(option.form), roff(option.help));
    }
    return text;
}

}  // namespace

std::string manual_page(const CommandReference& program, const std::string& version) {
    using namespace fmt::literals;
    std::string commands;
    for (const CommandReference& command : program.commands) {
        commands += fmt::format(".SS layc {}\n{}.\n{}{}", command.name, roff(command.help), roff_options(command),
                                roff_footer(command.footer));
    }
    return fmt::format(fmt::runtime(manual_frame), "version"_a = version, "options"_a = roff_options(program),
                       "commands"_a = commands, "footer"_a = roff_footer(program.footer).substr(sizeof ".PP"));
}

}  // namespace layc::driver
