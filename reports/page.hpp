#pragma once

#include "reports/table.hpp"

namespace layc::reports {

/// One HTML file that needs no other and runs no script. It takes plain text, except where it says markup.
class Page {
public:
    /// Markup for each row of a table, as a last column.
    struct Chart {
        std::string title;
        std::vector<std::string> cells;
    };

    Page(std::string title, const std::string& subtitle);

    void heading(const std::string& text);
    void paragraph(const std::string& text);
    void code(const std::string& text);
    void table(const Table& table, const Chart& chart = {});
    void picture(const std::string& markup);

    std::string html() const;

private:
    std::string title_;
    std::string body_;
};

/// Markup for a bar that fills this share of its cell.
std::string bar_markup(double share, bool stands_out = false);

}  // namespace layc::reports
