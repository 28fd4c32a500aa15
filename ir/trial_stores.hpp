// Finding out whether an array could hold a value, without storing it.
#pragma once

#include "ir/builder.hpp"

namespace layc::ir {

/// An array that is never allocated, and takes only Stores, at any indices. They raise the errors that real ones would.
StorageId trial_array(Builder& builder, const std::string& name, int array_type);

/// Once encodings are written out, removes those Stores and leaves their checks.
void drop_trial_stores(Function& function);

}  // namespace layc::ir
