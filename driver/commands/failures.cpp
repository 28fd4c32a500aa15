#include "driver/commands/failures.hpp"

#include <fmt/core.h>

#include <new>

#include "driver/commands/log.hpp"
#include "driver/library/errors.hpp"
#include "formats/formats.hpp"

namespace layc::driver {

Ending ending_of(const std::function<void()>& work) {
    using enum ExitStatus;
    try {
        work();
        return {};
    } catch (const ReportedFailure& failure) {
        return {failure.status};
    } catch (const LocatedError& error) {
        return {Failure, error.what()};
    } catch (const formats::Error& error) {
        return {Failure, fmt::format("{}\n", error.what())};
    } catch (const UsageError& error) {
        return {WrongUsage, fmt::format("layc: error: {}\n", error.what())};
    } catch (const Error& error) {
        return {Failure, fmt::format("layc: error: {}\n", error.what())};
    } catch (const std::bad_alloc&) {
        return {Failure, "layc: error: there is not enough memory\n"};
    } catch (const std::exception& error) {
        return {Bug, fmt::format("layc: internal error: {}\nThis is a bug in layc.\n", error.what())};
    }
}

ExitStatus reporting_failures(const std::function<void()>& work) {
    const Ending ending = ending_of(work);
    if (!ending.message.empty()) std::fflush(stdout), write_to_stderr(ending.message);
    return ending.status;
}

}  // namespace layc::driver
