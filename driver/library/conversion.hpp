// Takes a live array from its layout in one compiled program to that of the same element in another.
#pragma once

#include "driver/library/host_array.hpp"
#include "driver/library/runner.hpp"
#include "driver/library/stored_type.hpp"

namespace layc::driver {

class Conversion {
public:
    /// Compiles the copy. Throws Error unless the types have one element. With 0 threads, as many as OpenMP offers.
    /// Given `kept`, it leaves unspecified the leaves that are neither that nor in lists.
    Conversion(const StoredType& from, const StoredType& to, const ir::Machine& machine, int threads = 0,
               const std::vector<bool>& kept = {});

    /// A new array with the source's name, extents and values. Throws Error if there is no memory for it, or if a value
    /// does not fit. The source is only read, and several threads may call this at once.
    HostArray operator()(const HostArray& source) const;

private:
    int rank_;
    ir::Layout layout_;
    Runner runner_;
};

}  // namespace layc::driver
