#include <doctest/doctest.h>

#include <initializer_list>

#include "tests/races/checking.hpp"

namespace {

using layc::tests::diagnostics_for;

/// There is one error, and the pieces come in this order.
void says(const std::string& statements, std::initializer_list<std::string> pieces) {
    const std::string text = diagnostics_for(statements);
    INFO(text);
    CHECK(text.find("error:") == text.rfind("error:"));
    std::size_t position = 0;
    for (const std::string& piece : pieces) {
        position = text.find(piece, position);
        REQUIRE_MESSAGE(position != std::string::npos, piece);
    }
}

TEST_CASE("a race names the leaf, both accesses, the loop and the way out") {
    says("\nparallel for i in 1..n {\nlet left = ps[i - 1].pos.y;\nps[i].pos.y = left;\n}",
         {"test.lay:4:", "'ps.pos.y'", "test.lay:3:", "is read here", "test.lay:2:", "over 'i'",
          "second field or array"});
}

TEST_CASE("a race on a whole record, or in a nest, is reported once") {
    says("parallel for i in 1..n { ps[i] = ps[i - 1]; }", {"data race on 'ps."});
    says("parallel for [i, j] in m { m[i, j] = m[j, i]; }", {"data race on 'm'"});
}

TEST_CASE("the way out fits the race") {
    says("parallel for t in keys { a.push(a[0]); }", {"pushed to", "frontier"});
    says("parallel for t in keys { if a[t] == 0 { a[t] = 1; } }", {"second field or array", "frontier"});
    says("parallel for [i, j] in m { m[i, j] = min(m[i, j], m[i, k] + m[k, j]); }", {"copy", "row"});
    says("parallel for [i, j] in m { m[i, j] min= m[i, k] + m[k, j]; }", {"copy", "row"});
    says("parallel for i in 1..n { a[i] = a[i - 1] + a[i + 1]; }", {"parity"});
    says("parallel for i in 1..n { a[i] += a[i - 1] + a[i + 1]; }", {"parity"});
    says("var t = 0; parallel for x in keys { t = t + x; }", {"data race on 't'", "only update it", "'+='"});
    says("var t = 0; parallel for x in keys { t += x; t max= 0; }", {"'+='", "'max='", "one operator"});
    says("parallel for t in keys { a.pop(); }", {"its length", "only 'push'"});
}

TEST_CASE("every race is reported in one run, beside other errors") {
    const std::string text = diagnostics_for("parallel for i in 0..n { a[i] = a[0]; b[i] = b[0]; }\nlet x = missing;");
    for (const char* piece : {"data race on 'a'", "data race on 'b'", "'missing'"}) {
        CHECK_MESSAGE(text.find(piece) != std::string::npos, text);
    }
}

}  // namespace
