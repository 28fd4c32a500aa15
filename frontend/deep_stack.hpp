#pragma once

#include <functional>

namespace layc::frontend {

/// Waits for the work to end on a thread whose stack holds the deepest recursion that the limits on programs allow.
/// It throws what the work does, and std::system_error if there can be no such thread.
void run_with_deep_stack(const std::function<void()>& work);

}  // namespace layc::frontend
