#include "driver/ranks/rank_array.hpp"

#include <lay/cuda/device.hpp>

#include "driver/library/errors.hpp"
#include "driver/library/loaded_file.hpp"
#include "driver/library/output_files.hpp"
#include "driver/library/transfers.hpp"
#include "driver/ranks/shared_file.hpp"
#include "formats/npy/parts.hpp"
#include "ir/array_operations.hpp"

namespace layc::driver {

using lay::mpi::detail::Frame;
using lay::mpi::detail::Piece;

RankArray::RankArray(std::shared_ptr<lay::mpi::detail::World> world, ir::Module& module, const ir::Kernel& kernel,
                     std::size_t position, ArraySource source, bool is_output, bool is_read_again)
    : world_(std::move(world)),
      name_(kernel.parameters[position].field.name),
      source_(std::move(source)),
      values_(module, kernel.parameters[position]) {
    if (auto* file = std::get_if<DataFile>(&source_)) {
        std::vector<bool> kept = leaves_read(module, kernel, position);
        if (is_output) kept.assign(kept.size(), true);
        values_.prepare_to_read(module, kernel.parameters[position], kept);
        if (is_read_again) file->loaded = std::make_shared<LoadedFile>(true);
    }
    if (is_output) values_.prepare_to_write(module, kernel.parameters[position]);
}

bool RankArray::has_parts(const std::string& path) {
    lay::mpi::detail::Term answer{is_first() && formats::has_npy_parts(path) ? 1 : 0, lay::mpi::detail::Combine::Or};
    world_->combine({&answer, 1});
    return answer.word != 0;
}

void RankArray::allocate(const formats::Extents& extents, const std::optional<Frame>& frame) try {
    piece().allocate(shape_, extents.data(), frame);
} catch (const std::bad_alloc&) {
    throw Error(ir::out_of_memory_text(name_).front());
}

Window RankArray::own_window() const {
    const auto& [own, memory] = piece().holding();
    Window window{&piece().local()};
    for (int axis = 0; axis < piece().kind().rank; ++axis) {
        window.extents.push_back(own.length(axis));
        window.first.push_back(own.first[axis] - memory.first[axis]);
    }
    return window;
}

formats::Extents RankArray::own_corner() const {
    const auto& first = piece().holding().box.first;
    return {first.begin(), first.begin() + piece().kind().rank};
}

void RankArray::fill(const lay::mpi::detail::Kind& kind, const Runner& runner, const Listener& listener) {
    lay::detail::release(shape_);
    Piece::of(shape_, world_, kind);
    if (const auto* extents = std::get_if<Extents>(&source_)) return allocate(extents->values);
    if (const auto* file = std::get_if<DataFile>(&source_))
        has_parts(file->path) ? read_own_part(*file, runner) : read_on_first(*file, runner, listener);
}

/// Files are read on the host.
void RankArray::return_to_device() const {
    lay::Array* part = &piece().local();
    for (const std::vector<std::int64_t>& format : piece().kind().formats)
        lay::mpi::detail::require_memory(lay::detail::move_to(*part++, format.data(), piece().kind().device));
}

void RankArray::read_own_part(const DataFile& file, const Runner& runner) {
    std::optional<SharedFile> shared;
    const auto choose = [&](const formats::Extents& extents) {
        allocate(extents);
        shared.emplace(file.path, file.path, MPI_MODE_RDONLY);
        return formats::Box{own_corner(), own_window().extents};
    };
    const auto read_at = [&](std::uint64_t offset, char* to, std::size_t count) {
        return shared->read(offset, to, count);
    };
    values_.read(
        runner, [&](const formats::Extents&) { return own_window(); },
        [&](const formats::Receiver& receiver) {
            formats::read_npy_part(file.path, values_.columns().schema_for(file), choose, read_at, receiver);
        });
    piece().will_write_all();
    return_to_device();
}

void RankArray::read_on_first(const DataFile& file, const Runner& runner, const Listener& listener) {
    const auto place = [&](const formats::Extents& extents) { return allocate(extents, Frame{}), own_window(); };
    if (is_first())
        values_.read(runner, place,
                     [&](const formats::Receiver& receiver) { values_.columns().read(file, receiver, listener); });
    std::vector<lay::mpi::detail::Term> terms;
    for (const std::int64_t extent : shape_.extents) terms.push_back({extent, lay::mpi::detail::Combine::Max});
    world_->combine(terms);
    if (!is_first()) allocate({terms[0].word, terms[1].word, terms[2].word, terms[3].word}, Frame{});
    piece().will_write_all();
    return_to_device();
    piece().change_frame(piece().usual_frame(piece().extents()));
}

void RankArray::write(const std::string& path, formats::OutputFiles& files, const Runner& runner) {
    piece().settle();
    if (!has_parts(path)) {
        piece().change_frame({});
        if (is_first()) write_output(path, values_.view(runner, own_window()), files);
        return return_to_device();
    }
    const formats::Extents extents(shape_.extents, shape_.extents + piece().kind().rank);
    std::string staged =
        is_first() ? files.add_start(path, formats::npy_header(values_.columns().schema(), extents)) : "";
    world_->broadcast(staged, 0);
    SharedFile shared(staged, path, MPI_MODE_WRONLY);
    formats::write_npy_part(values_.view(runner, own_window()), own_corner(), extents,
                            [&](std::uint64_t offset, std::string_view bytes) { shared.write(offset, bytes); });
    shared.finish();
    return_to_device();
}

}  // namespace layc::driver
