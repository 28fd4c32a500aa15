#pragma once

#include <clang/AST/ASTContext.h>

#include "migrate/clang/locator.hpp"

namespace layc::migrate {

/// Enters one parse's types, variables, functions and structs in the program, under ids that all parses share.
class DeclarationReader {
public:
    DeclarationReader(const clang::ASTContext& context, Locator& locator, const Files& files, Program& program)
        : context_(context), locator_(locator), files_(files), program_(program) {}

    TypeId type(clang::QualType type);
    SymbolId symbol(const clang::ValueDecl* declaration);
    /// Notes where it is declared. A local's scope tells it from others of its name.
    SymbolId declare(const clang::DeclaratorDecl* declaration, Span scope = {});
    void read_record(const clang::RecordDecl* declaration);
    void mark_understood(clang::SourceLocation token);
    void mark_understood(Position at);

private:
    std::string record_key(const clang::RecordDecl* record);
    std::string place_key(const clang::Decl* declaration);
    std::pair<std::string, Symbol> identify(const clang::ValueDecl* declaration);
    void read_signature(const clang::FunctionDecl* function, SymbolId id);
    std::string declared_as(clang::QualType type, const std::string& name) const;
    void read_fields(const clang::RecordDecl* declaration, Record& record);
    Field read_field(const clang::FieldDecl* declaration);

    const clang::ASTContext& context_;
    Locator& locator_;
    const Files& files_;
    Program& program_;
    Span scope_;
    std::unordered_map<const void*, TypeId> types_;
    std::unordered_map<const void*, SymbolId> symbols_;
};

}  // namespace layc::migrate
