#pragma once

#include "driver/library/data_files.hpp"

namespace layc::driver {

/// A batch's lists on their way between a file, which has a column for each scalar of an item, and the transfer
/// functions, which take them as one array of words.
class ListWords {
public:
    ListWords(const std::string& name, const FileColumns& columns);

    lay::Array& descriptor() { return words_.descriptor(); }
    /// Fills in the list columns among a batch's.
    std::vector<void*> with_lists(std::vector<void*> columns);

    /// From the columns of this many elements to the words, and back.
    void pack(std::int64_t count);
    void unpack(std::int64_t count);
    void release();

private:
    /// The columns of each list, all in the order of the words.
    std::vector<std::vector<std::size_t>> order_;
    /// By column.
    std::vector<formats::Lists> lists_;
    HostArray words_;
};

}  // namespace layc::driver
