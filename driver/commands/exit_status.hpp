#pragma once

namespace layc::driver {

enum class ExitStatus { Success = 0, Failure = 1, WrongUsage = 2, Bug = 70 };

}  // namespace layc::driver
