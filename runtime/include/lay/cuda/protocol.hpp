// What host and device agree on. NVRTC reads this too, and has no standard library.
#ifndef LAY_CUDA_PROTOCOL_HPP
#define LAY_CUDA_PROTOCOL_HPP

namespace lay::cuda {

inline constexpr unsigned warp_size = 32;
inline constexpr unsigned max_block_threads = 256;
/// At the start of a block's shared memory: a word from each warp, for reductions and scans.
inline constexpr unsigned reserved_shared_bytes = 8 * max_block_threads / warp_size;

/// The first run error on the device, or zeros. Every kernel takes a pointer to it first.
struct Failure {
    /// The address of a lay::Message's format, on the host.
    unsigned long long format;
    unsigned long long values[3];
};

}  // namespace lay::cuda

#endif
