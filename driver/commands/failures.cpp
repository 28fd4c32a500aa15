#include "driver/commands/failures.hpp"

#include <fmt/core.h>

#include <new>

#include "driver/commands/log.hpp"
#include "driver/library/errors.hpp"
#include "formats/formats.hpp"

namespace layc::driver {
namespace {

using enum ExitStatus;

ExitStatus report(ExitStatus status, const std::string& text) {
    std::fflush(stdout);
    write_to_stderr(text);
    return status;
}

}  // namespace

ExitStatus reporting_failures(const std::function<void()>& work) {
    try {
        work();
        return Success;
    } catch (const ReportedFailure& failure) {
        return failure.status;
    } catch (const LocatedError& error) {
        return report(Failure, error.what());
    } catch (const formats::Error& error) {
        return report(Failure, fmt::format("{}\n", error.what()));
    } catch (const UsageError& error) {
        return report(WrongUsage, fmt::format("layc: error: {}\n", error.what()));
    } catch (const Error& error) {
        return report(Failure, fmt::format("layc: error: {}\n", error.what()));
    } catch (const std::bad_alloc&) {
        return report(Failure, "layc: error: there is not enough memory\n");
    } catch (const std::exception& error) {
        return report(Bug, fmt::format("layc: internal error: {}\nThis is a bug in layc.\n", error.what()));
    }
}

}  // namespace layc::driver
