#pragma once

#include <lay/context.hpp>

#include <string>

namespace layc {

/// A module that can run in this process, whatever the back end.
class Executable {
public:
    virtual ~Executable() = default;

    /// Brings the arrays of a call to where it needs them, as `call` otherwise does first.
    virtual void prepare(const std::string& /*function*/, void** /*arguments*/) {}
    /// Where kernels have their arrays, unless on the host.
    virtual lay::DeviceMemory* device() { return nullptr; }
    /// Runs an Entry function, with a pointer for each of its parameters. After false the context holds the error.
    virtual bool call(const std::string& function, lay::Context& context, void** arguments) = 0;
};

}  // namespace layc
