#include "migrate/clang/declarations.hpp"

#include <fmt/core.h>

namespace layc::migrate {
namespace {

Type::Kind kind_of_type(const clang::Type& type) {
    using enum Type::Kind;
    if (type.isVoidType()) return Void;
    if (type.isBooleanType()) return Bool;
    if (type.isIntegerType()) return type.isSignedIntegerType() || type.isEnumeralType() ? Signed : Unsigned;
    if (type.isRealFloatingType()) return Floating;
    if (type.isPointerType()) return Pointer;
    if (type.isArrayType()) return Array;
    if (type.isRecordType()) return Record;
    return type.isFunctionType() ? Function : Other;
}

/// The members of an anonymous struct or union count as those of the one around it.
const clang::RecordDecl* named_record(const clang::RecordDecl* record) {
    while (record->isAnonymousStructOrUnion() && llvm::isa<clang::RecordDecl>(record->getDeclContext())) {
        record = llvm::cast<clang::RecordDecl>(record->getDeclContext());
    }
    return record;
}

void collect_union(const clang::RecordDecl* record, Field& field) {
    for (const clang::Decl* member : record->decls()) {
        const auto* tag = llvm::dyn_cast<clang::TagDecl>(member);
        if (tag != nullptr && tag->isThisDeclarationADefinition() && (tag->getIdentifier() || tag->isEnum())) {
            field.obstacle = "its union defines a type";
        }
    }
    for (const clang::FieldDecl* member : record->fields()) {
        if (member->isAnonymousStructOrUnion()) {
            collect_union(member->getType()->getAsRecordDecl(), field);
        } else if (member->getIdentifier() != nullptr) {
            if (field.names.empty() && member->isBitField()) field.obstacle = "its union starts with a bit field";
            field.names.push_back(member->getNameAsString());
        }
    }
}

}  // namespace

std::string DeclarationReader::place_key(const clang::Decl* declaration) {
    const Position at = locator_.expanded(declaration->getLocation());
    return fmt::format("{}@{}", at.file, at.offset);
}

std::string DeclarationReader::record_key(const clang::RecordDecl* record) {
    if (record->getIdentifier() != nullptr) return record->getNameAsString();
    if (const auto* alias = record->getTypedefNameForAnonDecl()) return alias->getNameAsString();
    return place_key(record);
}

TypeId DeclarationReader::type(clang::QualType written) {
    if (written.isNull()) return 0;
    const clang::QualType plain = written.getCanonicalType();
    if (const auto known = types_.find(plain.getAsOpaquePtr()); known != types_.end()) return known->second;
    Type result{kind_of_type(*plain), plain.isConstQualified(), plain.isVolatileQualified()};
    const clang::RecordDecl* record = context_.getBaseElementType(plain)->getAsRecordDecl();
    const bool has_size = !plain->isIncompleteType() && plain->isObjectType() && !plain->isDependentType() &&
                          !plain->isPlaceholderType() && plain->isConstantSizeType();
    if (has_size && (record == nullptr || !record->isInvalidDecl())) {
        result.size = context_.getTypeSizeInChars(plain).getQuantity();
    }
    if (plain->isPointerType()) result.inner = type(plain->getPointeeType());
    if (plain->isArrayType()) result.inner = type(context_.getAsArrayType(plain)->getElementType());
    if (plain->isFunctionType()) result.inner = type(plain->castAs<clang::FunctionType>()->getReturnType());
    if (plain->isRecordType()) result.record = record_key(record);
    const auto [entry, is_new] = program_.type_ids.try_emplace(result, static_cast<TypeId>(program_.types.size()));
    if (is_new) program_.types.push_back(result);
    return types_[plain.getAsOpaquePtr()] = entry->second;
}

std::pair<std::string, Symbol> DeclarationReader::identify(const clang::ValueDecl* declaration) {
    Symbol result{.name = declaration->getNameAsString(), .type = type(declaration->getType())};
    result.is_in_system_header = !locator_.expanded(declaration->getLocation()).is_known();
    if (const auto* field = llvm::dyn_cast<clang::FieldDecl>(declaration)) {
        result.kind = Symbol::Kind::Field;
        result.record = record_key(named_record(field->getParent()));
        return {result.record + "." + result.name, result};
    }
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration->getDeclContext());
    result.is_thread_local = variable != nullptr && variable->getTLSKind() != clang::VarDecl::TLS_None;
    if (variable != nullptr && function != nullptr && !variable->hasExternalStorage()) {
        result.function = symbol(function);
        result.is_static = variable->isStaticLocal();
        if (const auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(variable)) {
            result.kind = Symbol::Kind::Parameter;
            return {fmt::format("{}#{}", result.function, parameter->getFunctionScopeIndex()), result};
        }
        result.kind = Symbol::Kind::Local;
        result.scope = scope_;
        return {fmt::format("{}:{}:{}", result.function, scope_.begin, result.name), result};
    }
    result.kind = variable != nullptr ? Symbol::Kind::Global : Symbol::Kind::Function;
    result.is_static = !declaration->isExternallyVisible();
    const FileId file = locator_.expanded(declaration->getCanonicalDecl()->getLocation()).file;
    return {result.is_static ? fmt::format("{}/{}", file, result.name) : result.name, result};
}

SymbolId DeclarationReader::symbol(const clang::ValueDecl* declaration) {
    if (const auto known = symbols_.find(declaration); known != symbols_.end()) return known->second;
    auto [key, found] = identify(declaration);
    const auto [entry, is_new] =
        program_.symbols_by_key.try_emplace(key, static_cast<SymbolId>(program_.symbols.size()));
    const SymbolId id = symbols_[declaration] = entry->second;
    if (is_new) program_.symbols.push_back(std::move(found));
    if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) read_signature(function, id);
    return id;
}

std::string DeclarationReader::declared_as(clang::QualType type, const std::string& name) const {
    std::string text;
    llvm::raw_string_ostream stream(text);
    type.getUnqualifiedType().print(stream, context_.getPrintingPolicy(), name);
    return text;
}

void DeclarationReader::read_signature(const clang::FunctionDecl* function, SymbolId id) {
    if (program_.symbols[id].has_prototype && function->getNumParams() <= program_.symbols[id].parameters.size())
        return;
    std::vector<SymbolId> parameters;
    std::vector<std::string> texts;
    for (const clang::ParmVarDecl* parameter : function->parameters()) {
        parameters.push_back(symbol(parameter));
        // The written text is better, since a macro in it may mean another type in another configuration.
        const std::string name = fmt::format("soa_{}", parameters.size());
        const Span whole = locator_.span(parameter->getSourceRange());
        const Position at = locator_.expanded(parameter->getLocation());
        if (!whole.is_known() || !parameter->getType()->isArithmeticType() || parameter->getLocation().isMacroID()) {
            texts.push_back(declared_as(parameter->getType(), name));
        } else {
            const Offset end = parameter->getIdentifier() != nullptr ? at.offset : whole.end;
            const std::string_view specifiers = files_.text({whole.file, whole.begin, end});
            texts.push_back(fmt::format("{}{}{}", specifiers, specifiers.ends_with(' ') ? "" : " ", name));
        }
    }
    Symbol& result = program_.symbols[id];
    result.parameters = std::move(parameters);
    result.parameter_texts = std::move(texts);
    result.has_prototype = function->hasPrototype();
    result.is_variadic = function->isVariadic();
    const clang::QualType returned = function->getDeclaredReturnType();
    const clang::SourceRange written = function->getReturnTypeSourceRange();
    const Span span = locator_.span(written);
    if (returned->isRealFloatingType() && written.getBegin().isMacroID() && span.is_known()) {
        result.result_text = fmt::format("{} soa_result", files_.text(span));
    } else if (!returned->isVoidType()) {
        result.result_text = declared_as(returned, "soa_result");
    }
}

void DeclarationReader::mark_understood(clang::SourceLocation token) { mark_understood(locator_.spelled(token)); }

void DeclarationReader::mark_understood(Position at) {
    if (!at.is_known()) return;
    std::vector<bool>& marks = program_.coverage[at.file].is_understood;
    marks.resize(files_[at.file].text.size() + 1);
    marks[at.offset] = true;
}

SymbolId DeclarationReader::declare(const clang::DeclaratorDecl* declaration, Span scope) {
    scope_ = scope;
    const SymbolId id = symbol(declaration);
    mark_understood(declaration->getLocation());
    const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr) {
        for (const clang::ParmVarDecl* parameter : function->parameters()) {
            const SymbolId declared = declare(parameter);
            if (function->doesThisDeclarationHaveABody())
                program_.symbols[declared].name = parameter->getNameAsString();
        }
    }
    const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
    const bool defines = function != nullptr ? function->doesThisDeclarationHaveABody()
                                             : variable == nullptr || variable->isThisDeclarationADefinition() !=
                                                                          clang::VarDecl::DeclarationOnly;
    const Declaration found{locator_.span(declaration->getSourceRange()),
                            locator_.expanded(declaration->getLocation())};
    std::vector<Declaration>& all = program_.symbols[id].declarations;
    auto known = std::ranges::find(all, found.name, &Declaration::name);
    if (known == all.end()) known = all.insert(all.end(), found);
    (defines ? known->defines : known->only_declares) = true;
    return id;
}

Field DeclarationReader::read_field(const clang::FieldDecl* declaration) {
    const clang::QualType base = context_.getBaseElementType(declaration->getType());
    Field field{
        .name = declaration->getNameAsString(),
        .declaration = {locator_.span(declaration->getSourceRange()), locator_.expanded(declaration->getLocation())},
        .type = type(declaration->getType()),
        .type_name = declared_as(base, ""),
        .plain_type_name = declared_as(base.getCanonicalType(), ""),
        .is_anonymous_union = declaration->isAnonymousStructOrUnion(),
        .is_from_macro = declaration->getLocation().isMacroID()};
    field.largest_size = program_.types[field.type].size;
    if (declaration->isBitField()) field.obstacle = "it is a bit field";
    if (base.isVolatileQualified() || base->isAtomicType()) field.obstacle = "it is volatile or atomic";
    const std::int64_t alignment = declaration->getMaxAlignment() / 8;
    if (alignment > 0 && field.largest_size % alignment != 0) field.obstacle = "it is aligned to more than its size";
    if (base.isConstQualified()) field.obstacle = "it is const";
    if (declaration->getType()->isIncompleteArrayType()) field.obstacle = "it has no size";
    if (field.is_anonymous_union) {
        const clang::RecordDecl* members = declaration->getType()->getAsRecordDecl();
        field.declaration.whole = locator_.span(members->getSourceRange());
        field.declaration.name = field.declaration.whole.start();
        if (field.is_from_macro) field.obstacle = "a macro declares its union";
        collect_union(members, field);
        field.name = field.names.empty() ? "" : field.names.front();
    } else {
        field.names = {field.name};
        declare(declaration);
    }
    return field;
}

void DeclarationReader::read_fields(const clang::RecordDecl* declaration, Record& record) {
    for (const clang::FieldDecl* member : declaration->fields()) {
        if (member->isAnonymousStructOrUnion() && !member->getType()->isUnionType()) {
            read_fields(member->getType()->getAsRecordDecl(), record);
            continue;
        }
        const Field field = read_field(member);
        if (field.name.empty()) continue;
        auto known = std::ranges::find_if(record.fields, [&](const Field& other) {
            return other.declaration.name == field.declaration.name &&
                   (field.is_anonymous_union || other.name == field.name);
        });
        if (known == record.fields.end()) {
            const auto place = std::ranges::find_if(
                record.fields, [&](const Field& other) { return other.declaration.name > field.declaration.name; });
            known = record.fields.insert(place, field);
            known->is_in_first_parse = record.parses == 1;
        }
        for (const std::string& name : field.names) {
            if (!llvm::is_contained(known->names, name)) known->names.push_back(name);
        }
        if (known->name != field.name) known->obstacle = "its union's first member is conditional";
        if (known->obstacle.empty()) known->obstacle = field.obstacle;
        known->largest_size = std::max(known->largest_size, field.largest_size);
        ++known->parses;
    }
}

void DeclarationReader::read_record(const clang::RecordDecl* declaration) {
    mark_understood(declaration->getLocation());
    const Span definition = locator_.span(declaration->getSourceRange());
    if (!declaration->isThisDeclarationADefinition() || !definition.is_known()) return;
    for (const clang::Decl* inner : declaration->decls()) {
        if (const auto* record = llvm::dyn_cast<clang::RecordDecl>(inner)) read_record(record);
    }
    Record& record = program_.records[definition.start()];
    if (record.parses++ == 0) {
        const clang::RecordDecl* outermost = declaration;
        while (const auto* outer = llvm::dyn_cast<clang::RecordDecl>(outermost->getLexicalDeclContext()))
            outermost = outer;
        record.key = record_key(declaration);
        if (declaration->getIdentifier() != nullptr) {
            record.spelling = fmt::format("{} {}", declaration->getKindName().str(), record.key);
        } else if (declaration->getTypedefNameForAnonDecl() != nullptr) {
            record.spelling = record.key;
        }
        record.definition = definition;
        record.outermost = locator_.span(outermost->getSourceRange());
        record.is_union = declaration->isUnion();
        record.is_plain = !record.is_union && !declaration->hasAttrs() &&
                          llvm::none_of(declaration->fields(), [](const clang::FieldDecl* field) {
                              return field->isBitField() || field->hasAttrs() || field->isAnonymousStructOrUnion();
                          });
        record.is_in_function = outermost->getParentFunctionOrMethod() != nullptr;
        record.is_from_macro = declaration->getBraceRange().getEnd().isMacroID();
    }
    read_fields(declaration, record);
}

}  // namespace layc::migrate
