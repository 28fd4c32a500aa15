#pragma once

#include <atomic>
#include <memory>

#include "driver/library/array_kind.hpp"

namespace layc::driver {

/// An array whose layout may change between calls. A change makes new contents, so calls that read the old carry on.
class LiveArray {
public:
    struct Contents {
        std::shared_ptr<const ArrayKind> kind;
        HostArray memory;
    };

    LiveArray(std::shared_ptr<const ArrayKind> kind, HostArray memory) { replace(std::move(kind), std::move(memory)); }

    std::shared_ptr<Contents> contents() const { return contents_; }
    void replace(std::shared_ptr<const ArrayKind> kind, HostArray memory) {
        contents_ = std::make_shared<Contents>(Contents{std::move(kind), std::move(memory)});
    }

    /// It must keep its layout.
    bool is_pinned = false;
    /// For each leaf, whether anything will see its values. All will if it is empty.
    std::vector<bool> kept;

private:
    std::atomic<std::shared_ptr<Contents>> contents_;
};

}  // namespace layc::driver
