// Encoding and decoding as ordinary scalar IR, which then vectorizes and runs on every back end like the user's own.
#pragma once

#include <string>

#include "ir/builder.hpp"

namespace layc::passes {

/// Between the values of one cell and what memory holds for them.
class Codec {
public:
    /// `place` names the leaf in run errors.
    Codec(ir::Builder& builder, const ir::ArrayType& type, std::size_t cell, std::string place);

    /// Checks that the value fits.
    ir::Value encode(ir::Value value);
    ir::Value decode(ir::Value stored);

private:
    ir::Value encode_integer(ir::Value value);
    ir::Value decode_integer(ir::Value code);
    ir::Value encode_fixed(ir::Value value);
    ir::Value decode_fixed(ir::Value code);
    ir::Value encode_rounded(ir::Value value);
    ir::Value within_limits(ir::Value value);
    void require(ir::Value condition, ir::Value value);
    ir::Value to_stored(ir::Value code);
    ir::Value from_stored(ir::Value stored);

    ir::Builder& builder_;
    const ir::Leaf& leaf_;
    const ir::Encoding& encoding_;
    const ir::Placement& placement_;
    ir::Scalar code_;
    ir::Scalar stored_;
    std::string place_;
};

}  // namespace layc::passes
