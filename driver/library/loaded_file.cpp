#include "driver/library/loaded_file.hpp"

#include <fmt/core.h>

#include <utility>

namespace layc::driver {

void LoadedFile::load(const std::string& path, const formats::Schema& schema, const formats::Progress& progress) {
    if (batches_) return;
    path_ = path;
    parts_.clear();
    formats::Batches batches;
    formats::BatchRoom room;
    std::vector<std::int64_t> lines;
    const auto start = [&](const formats::Batches& planned) {
        batches = planned;
        room = {schema, batches.capacity};
        return room.pointers();
    };
    const auto take = [&](std::int64_t first, std::int64_t count) {
        parts_.push_back({first, count, {schema, count}, lines});
        room.copy_to(parts_.back().values.pointers(), count);
    };
    formats::read(path, schema, formats::Receiver{start, take, &lines}, progress);
    batches_ = batches;
}

void LoadedFile::replay(const formats::Receiver& receiver) {
    const std::vector<void*> targets = receiver.start(*batches_);
    for (Part& part : parts_) {
        part.values.copy_to(targets, part.count);
        try {
            receiver.take(part.first, part.count);
        } catch (const formats::Refusal& refusal) {
            if (!part.lines.empty())
                throw formats::Error(path_, part.lines[refusal.item - part.first], refusal.problem);
            throw formats::Error(path_,
                                 fmt::format("element {}: {}", batches_->position(refusal.item), refusal.problem));
        }
        if (!is_reused_) part = {};
    }
}

void LoadedFile::for_each_length(std::size_t list_column, const std::function<void(std::int64_t)>& visit) const {
    for (const Part& part : parts_) {
        const formats::Lists& lists = part.values.lists(list_column);
        for (std::int64_t row = 0; row < part.count; ++row) visit(std::ssize(lists[row]));
    }
}

}  // namespace layc::driver
