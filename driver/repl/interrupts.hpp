// Ctrl-C only raises a flag. Kernels, the reading of files and the line editor look at it.
#pragma once

#include <cstdint>

namespace layc::driver::repl {

/// For the rest of the process.
void catch_interrupts();

/// For passes::Options.
const std::uint64_t* interrupt_flag();
/// Throws Error.
void stop_if_interrupted();
void clear_interrupt();

/// Waits until the file has something to read, or has ended. False if Ctrl-C came first.
bool wait_for_input(int file);

}  // namespace layc::driver::repl
