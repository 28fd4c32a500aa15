// `layc migrate`, to which layc hands its arguments.
#include <fmt/core.h>

#include <cstdio>

#include "formats/formats.hpp"
#include "migrate/migration.hpp"
#include "migrate/parse/clang.hpp"

namespace layc::migrate {
namespace {

enum class ExitStatus : std::uint8_t { Success = 0, Failure = 1, WrongUsage = 2, Bug = 70 };

ExitStatus finish(ExitStatus status, const std::string& remarks) {
    std::fputs(remarks.c_str(), stderr);
    return status;
}

ExitStatus run_command(const Words& words) {
    try {
        const Outputs outputs = migrate(parse_options(words));
        std::fwrite(outputs.result.data(), 1, outputs.result.size(), stdout);
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) fail("cannot write to standard output");
        return finish(ExitStatus::Success, outputs.remarks);
    } catch (const Failure& failure) {
        return finish(ExitStatus::Failure, failure.what());
    } catch (const formats::Error& error) {
        return finish(ExitStatus::Failure, fmt::format("{}\n", error.what()));
    } catch (const UsageError& error) {
        return finish(ExitStatus::WrongUsage, fmt::format("layc: error: {}\n", error.what()));
    } catch (const std::bad_alloc&) {
        return finish(ExitStatus::Failure, "layc: error: there is not enough memory\n");
    } catch (const std::exception& error) {
        return finish(ExitStatus::Bug, fmt::format("layc: internal error: {}\nThis is a bug in layc.\n", error.what()));
    }
}

}  // namespace
}  // namespace layc::migrate

int main(int count, char** words) {
    using namespace layc::migrate;
    ExitStatus status = ExitStatus::Bug;
    run_on_large_stack([&] { status = run_command({words + 1, words + count}); });
    return static_cast<int>(status);
}
