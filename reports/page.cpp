#include "reports/page.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "reports/markup.hpp"

namespace layc::reports {
namespace {

constexpr const char* page_style = R"(
body { margin: 0 auto; padding: 16px 24px 48px; max-width: 1100px; color: #1c2430; background: #fff;
       font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { font-size: 26px; margin: 16px 0 0; }
h2 { font-size: 19px; margin: 36px 0 8px; padding-bottom: 4px; border-bottom: 2px solid #1c2430; }
p { margin: 8px 0; color: #414b59; }
pre, td { font: 13px/1.5 ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace; }
pre { padding: 12px 16px; background: #f3f5f8; border-radius: 6px; white-space: pre-wrap; }
.wide { margin: 12px 0; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; overflow-wrap: normal; }
th { font-size: 13px; color: #5d6877; text-align: left; white-space: nowrap; }
th, td { padding: 2px 16px 2px 0; border-bottom: 1px solid #e6eaef; }
tr:hover td { background: #f3f5f8; }
.number { text-align: right; white-space: nowrap; width: 1%; }
.chart { width: 30%; min-width: 140px; padding-right: 0; }
.bar { height: 13px; min-width: 1px; background: #8aa6c6; border-radius: 0 3px 3px 0; }
.bar.best { background: #1f8a5b; }
svg { display: block; }
)";

constexpr const char* page_frame = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)";

std::string element(std::string_view tag, const std::string& text, bool is_number = false) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag, is_number ? " class=\"number\"" : "", escape_markup(text));
}

}  // namespace

Page::Page(std::string title, const std::string& subtitle) : title_(std::move(title)) { paragraph(subtitle); }

void Page::heading(const std::string& text) { body_ += element("h2", text) + "\n"; }
void Page::paragraph(const std::string& text) { body_ += element("p", text) + "\n"; }
void Page::code(const std::string& text) { body_ += element("pre", text) + "\n"; }
void Page::picture(const std::string& markup) { body_ += "<div class=\"wide\">" + markup + "</div>\n"; }

void Page::table(const Table& table, const Chart& chart) {
    std::string markup = "<table>\n<tr>";
    for (const Table::Column& column : table.columns) markup += element("th", column.title, column.is_number);
    if (!chart.cells.empty()) markup += element("th", chart.title);
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
        markup += "</tr>\n<tr>";
        for (std::size_t at = 0; at < table.columns.size(); ++at)
            markup += element("td", table.rows[row][at], table.columns[at].is_number);
        if (!chart.cells.empty()) markup += "<td class=\"chart\">" + chart.cells.at(row) + "</td>";
    }
    picture(markup + "</tr>\n</table>");
}

std::string Page::html() const { return fmt::format(page_frame, escape_markup(title_), page_style, body_); }

std::string bar_markup(double share, bool stands_out) {
    return fmt::format(R"(<div class="bar{}" style="width:{:.2f}%"></div>)", stands_out ? " best" : "",
                       100 * std::clamp(share, 0.0, 1.0));
}

}  // namespace layc::reports
