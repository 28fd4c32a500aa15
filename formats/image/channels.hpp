// Which channel of a pixel each leaf of an element stands for.
#pragma once

#include "formats/formats.hpp"

namespace layc::formats {

enum class Channel : std::uint8_t { Grey, Red, Green, Blue, Alpha };

/// Of a pixel with 1 to 4 samples, in the order of a file.
std::vector<Channel> channels_of(std::size_t count);

/// For each leaf its channel, or none if it takes its default. The file's pixels have `available` samples.
std::vector<std::optional<Channel>> channels_to_read(const std::string& path, const Schema& schema,
                                                     std::size_t available);

/// For each sample of a pixel, the leaf that gives it.
std::vector<std::size_t> leaves_to_write(const std::string& path, const Schema& schema);

}  // namespace layc::formats
