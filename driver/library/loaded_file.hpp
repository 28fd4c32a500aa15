// Lets many runs share one reading of a data file, which may be slow, or a pipe.
#pragma once

#include "driver/library/arguments.hpp"
#include "formats/formats.hpp"

namespace layc::driver {

/// Fills `file.loaded`, unless that has been done.
void load_once(const DataFile& file, const formats::Schema& schema, const formats::Progress& progress);

/// These hand that over as formats::read would the file.
void replay(const DataFile& file, const formats::Schema& schema, const formats::Allocate& allocate);
void replay(const DataFile& file, const formats::Schema& schema, const formats::Receiver& receiver);

}  // namespace layc::driver
