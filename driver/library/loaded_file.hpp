// Holds a data file's contents, so that it is read just once, however slow it is, or if it is a pipe: for many runs, or
// for one that looks at the data before it chooses layouts.
#pragma once

#include "formats/formats.hpp"

namespace layc::driver {

class LoadedFile {
public:
    /// Unless it `is_reused`, it is replayed once, and gives up its memory as it goes.
    explicit LoadedFile(bool is_reused) : is_reused_(is_reused) {}

    /// Does nothing the second time, unless the file would now be read in another way. A failure changes nothing.
    void load(const std::string& path, const formats::Schema& schema, const formats::Progress& progress);
    /// Takes an array's values in place of a file's, by the paths of the columns. Those that it lacks get defaults.
    void hold(const std::string& path, const formats::Schema& schema, const formats::ArrayView& array);
    /// Hands it over as formats::read would the file.
    void replay(const formats::Receiver& receiver);
    void for_each_length(std::size_t list_column, const std::function<void(std::int64_t)>& visit) const;

private:
    struct Part {
        std::int64_t first = 0;
        std::int64_t count = 0;
        formats::BatchRoom values;
        /// Of a table's elements.
        std::vector<std::int64_t> lines;
    };

    bool is_reused_;
    std::string path_;
    formats::Schema schema_;
    std::optional<formats::Batches> batches_;
    std::vector<Part> parts_;
};

}  // namespace layc::driver
