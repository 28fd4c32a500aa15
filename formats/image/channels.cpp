#include "formats/image/channels.hpp"

#include <algorithm>
#include <numeric>

#include "formats/text.hpp"

namespace layc::formats {
namespace {

using Channels = std::vector<std::optional<Channel>>;

constexpr std::size_t most_channels = 4;

std::optional<Channel> channel_called(std::string_view path) {
    const std::string name = lower_case(path.substr(path.rfind('.') + 1));
    if (name == "grey" || name == "gray") return Channel::Grey;
    if (name == "r" || name == "red") return Channel::Red;
    if (name == "g" || name == "green") return Channel::Green;
    if (name == "b" || name == "blue") return Channel::Blue;
    if (name == "a" || name == "alpha") return Channel::Alpha;
    return std::nullopt;
}

/// Nothing unless the names speak of an image: a lone `a` or `b` may mean anything.
std::optional<Channels> named_channels(const std::string& path, const Schema& schema) {
    Channels channels;
    bool is_told = false;
    for (const Column& column : schema.columns) {
        channels.push_back(channel_called(column.source_name.value_or(column.path)));
        is_told |= column.source_name.has_value();
        if (column.source_name && !channels.back()) {
            throw Error(path, "an image has no channel " + shown(*column.source_name) +
                                  ", only grey, red, green, blue and alpha");
        }
    }
    const auto has = [&](Channel channel) { return std::ranges::count(channels, channel) == 1; };
    if (is_told || has(Channel::Grey) || (has(Channel::Red) && has(Channel::Green) && has(Channel::Blue))) {
        return channels;
    }
    return std::nullopt;
}

void require_rank_2(const std::string& path, const Schema& schema) {
    if (schema.rank == 2) return;
    throw Error(path, "an image needs an array of rank 2, such as u8[,], or u8[3][,] for colour; this one has rank " +
                          std::to_string(schema.rank));
}

Error too_many_leaves(const std::string& path, const Schema& schema) {
    return {path, "a pixel has 1 to 4 channels, but this array's element has " +
                      counted(schema.columns.size(), "value") + "; use a .npy file"};
}

}  // namespace

std::vector<Channel> channels_of(std::size_t count) {
    std::vector<Channel> channels{Channel::Grey};
    if (count > 2) channels = {Channel::Red, Channel::Green, Channel::Blue};
    if (count % 2 == 0) channels.push_back(Channel::Alpha);
    return channels;
}

Channels channels_to_read(const std::string& path, const Schema& schema, std::size_t available) {
    require_rank_2(path, schema);
    const std::vector<Column>& columns = schema.columns;
    std::optional<Channels> channels = named_channels(path, schema);
    if (!channels) {
        std::size_t required = columns.size();
        while (required > 0 && columns[required - 1].default_value) --required;
        if (required > most_channels) throw too_many_leaves(path, schema);
        const std::vector<Channel> in_order = channels_of(std::clamp(available, required, columns.size()));
        channels.emplace(in_order.begin(), in_order.end());
        channels->resize(columns.size());
    }
    for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
        std::optional<Channel>& channel = (*channels)[leaf];
        if (channel == Channel::Alpha && available % 2 != 0 && columns[leaf].default_value) channel.reset();
        if (channel || columns[leaf].default_value) continue;
        throw Error(path, "the field " + shown(columns[leaf].path) + " is no channel of an image; give it a default");
    }
    return *channels;
}

std::vector<std::size_t> leaves_to_write(const std::string& path, const Schema& schema) {
    require_rank_2(path, schema);
    std::vector<std::size_t> leaves(schema.columns.size());
    if (leaves.empty() || leaves.size() > most_channels) throw too_many_leaves(path, schema);
    std::iota(leaves.begin(), leaves.end(), 0);
    const std::optional<Channels> named = named_channels(path, schema);
    if (!named) return leaves;
    const std::vector<Channel> wanted = channels_of(leaves.size());
    for (std::size_t sample = 0; sample < leaves.size(); ++sample) {
        leaves[sample] = std::ranges::find(*named, wanted[sample]) - named->begin();
        if (leaves[sample] < leaves.size()) continue;
        throw Error(path,
                    "an image holds grey, or red, green and blue, and perhaps alpha, but this array has other "
                    "fields; use a .npy file");
    }
    return leaves;
}

}  // namespace layc::formats
