#include "backends/cpp/variable_names.hpp"

namespace layc::cpp {
namespace {

bool is_capital(char character) { return character >= 'A' && character <= 'Z'; }
bool is_letter(char character) { return is_capital(character) || (character >= 'a' && character <= 'z'); }
bool is_digit(char character) { return character >= '0' && character <= '9'; }

/// Words of letters and digits, each followed by one underscore: two in a row are reserved.
std::string stem_of(std::string_view name) {
    std::string stem;
    for (const char character : name) {
        if (is_letter(character) || (is_digit(character) && !stem.empty())) {
            stem += character;
        } else if (!stem.empty() && stem.back() != '_') {
            stem += '_';
        }
    }
    if (stem.empty()) return stem;
    // M_PI_2 is a macro.
    if (is_capital(stem.front())) {
        for (char& character : stem)
            character = is_capital(character) ? static_cast<char>(character - 'A' + 'a') : character;
    }
    return stem.back() == '_' ? stem : stem + '_';
}

}  // namespace

std::string identifier_of(const ir::Function& function) {
    return function.kind == ir::Function::Kind::Accessor ? function.name : "run_" + function.name;
}

std::string VariableNames::fresh(std::string_view wanted, std::string_view otherwise) {
    std::string stem = stem_of(wanted);
    if (stem.empty()) stem = stem_of(otherwise);
    int& count = counts_[stem];
    while (true) {
        std::string name = stem + std::to_string(++count);
        if (!taken_.contains(name)) return name;
    }
}

}  // namespace layc::cpp
