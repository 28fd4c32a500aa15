#pragma once

#include <map>
#include <string>

#include "migrate/text/files.hpp"

namespace layc::migrate {

/// What stands in the way of a migration, and what its user should know.
class Problems {
public:
    explicit Problems(const Files& files) : files_(files) {}

    /// Under `#if 0` it is only a warning, since no build has that code.
    void refuse(Position at, std::string reason, std::string help = "");
    void warn(Position at, std::string message, std::string help = "");

    bool has_refusals() const { return has_refusals_; }
    std::string render() const;
    /// `file:line`, for use in a message.
    std::string place(Position at) const;

private:
    struct Detail {
        bool is_refusal;
        std::string help;
    };

    const Files& files_;
    std::map<std::pair<Position, std::string>, Detail> all_;
    bool has_refusals_ = false;
};

}  // namespace layc::migrate
