#include "migrate/clang/trees.hpp"

#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

#include "migrate/clang/declarations.hpp"

namespace layc::migrate {
namespace {

using llvm::dyn_cast;
using llvm::isa;

Operation operation_of(clang::BinaryOperatorKind code) {
    switch (code) {
        case clang::BO_Add:
        case clang::BO_AddAssign: return Operation::Add;
        case clang::BO_Sub:
        case clang::BO_SubAssign: return Operation::Subtract;
        case clang::BO_Mul: return Operation::Multiply;
        case clang::BO_Div: return Operation::Divide;
        case clang::BO_Rem: return Operation::Remainder;
        case clang::BO_And: return Operation::And;
        case clang::BO_LT: return Operation::Less;
        case clang::BO_LE: return Operation::AtMost;
        case clang::BO_GT: return Operation::Greater;
        case clang::BO_GE: return Operation::AtLeast;
        case clang::BO_EQ:
        case clang::BO_NE: return Operation::Equality;
        case clang::BO_LAnd:
        case clang::BO_LOr: return Operation::Logical;
        case clang::BO_Comma: return Operation::Comma;
        default: return Operation::Other;
    }
}

Kind kind_of_statement(const clang::Stmt* statement) {
    if (isa<clang::CompoundStmt>(statement)) return Kind::Block;
    if (isa<clang::ReturnStmt>(statement)) return Kind::Return;
    if (isa<clang::WhileStmt, clang::DoStmt>(statement)) return Kind::Loop;
    if (isa<clang::IfStmt, clang::SwitchStmt>(statement)) return Kind::Branch;
    if (isa<clang::BreakStmt, clang::ContinueStmt, clang::GotoStmt, clang::LabelStmt>(statement)) return Kind::Jump;
    if (isa<clang::AsmStmt>(statement)) return Kind::Assembly;
    if (isa<clang::ParenExpr>(statement)) return Kind::Parentheses;
    if (isa<clang::CStyleCastExpr>(statement)) return Kind::Cast;
    if (isa<clang::ImplicitCastExpr>(statement)) return Kind::Decay;
    if (isa<clang::ConditionalOperator>(statement)) return Kind::Conditional;
    if (isa<clang::AtomicExpr>(statement)) return Kind::Atomic;
    return isa<clang::Expr>(statement) ? Kind::Expression : Kind::Statement;
}

/// The operand of what leaves no mark in the text or has just one meaning there.
const clang::Expr* hidden_operand(const clang::Stmt* statement) {
    if (const auto* cast = dyn_cast<clang::ImplicitCastExpr>(statement)) {
        return cast->getCastKind() == clang::CK_ArrayToPointerDecay ? nullptr : cast->getSubExpr();
    }
    if (const auto* full = dyn_cast<clang::FullExpr>(statement)) return full->getSubExpr();
    const auto* unary = dyn_cast<clang::UnaryOperator>(statement);
    return unary != nullptr && unary->getOpcode() == clang::UO_Extension ? unary->getSubExpr() : nullptr;
}

class TreeReader {
public:
    TreeReader(const clang::ASTContext& context, Locator& locator, const Files& files, Program& program)
        : context_(context), locator_(locator), program_(program), declarations_(context, locator, files, program) {}

    void read_top_level(const clang::Decl* declaration) {
        if (declaration->isImplicit() || !locator_.expanded(declaration->getLocation()).is_known()) return;
        const NodeId root = program_.size();
        const std::size_t macro_uses = program_.macro_uses.size();
        read_declaration(declaration);
        std::uint64_t hash = 0;
        for (NodeId id = root; id < program_.size(); ++id) {
            Node& node = program_.nodes[id];
            node.root = root;
            hash =
                llvm::hash_combine(hash, node.kind, node.operation, node.type, node.symbol, node.value, node.end - root,
                                   node.span.file, node.span.begin, node.pivot.file, node.pivot.offset);
        }
        if (!program_.functions_seen.insert(hash).second) {
            program_.nodes.resize(root);
            program_.macro_uses.resize(macro_uses);
        }
    }

private:
    /// Adds a node, and below it what `fill` adds.
    template <class Fill>
    void add(Node node, clang::SourceRange tokens, clang::SourceLocation pivot, Fill&& fill) {
        const NodeId id = program_.size();
        node.parent = parent_;
        node.type = std::max(node.type, 0);
        node.span = locator_.span(tokens);
        node.pivot = locator_.spelled(pivot);
        declarations_.mark_understood(node.pivot);
        if (tokens.isValid() && (tokens.getBegin().isMacroID() || tokens.getEnd().isMacroID() || pivot.isMacroID())) {
            node.macro_use = static_cast<std::int32_t>(program_.macro_uses.size());
            program_.macro_uses.push_back(locator_.macro_use(tokens, pivot));
            for (const Position name : program_.macro_uses.back().invocations) declarations_.mark_understood(name);
        }
        program_.nodes.push_back(node);
        const NodeId outer = std::exchange(parent_, id);
        fill();
        parent_ = outer;
        program_.nodes[id].end = program_.size();
    }

    void add_with(Node node, const clang::Stmt* statement, clang::SourceLocation pivot,
                  llvm::ArrayRef<const clang::Stmt*> operands) {
        if (const auto* expression = dyn_cast<clang::Expr>(statement))
            node.type = declarations_.type(expression->getType());
        add(node, statement->getSourceRange(), pivot, [&] {
            const Span outer = scope_;
            if (node.kind == Kind::Block || node.kind == Kind::For) scope_ = program_[parent_].span;
            for (const clang::Stmt* operand : operands) read(operand);
            scope_ = outer;
        });
    }

    void read_declaration(const clang::Decl* declaration) {
        if (const auto* record = dyn_cast<clang::RecordDecl>(declaration)) declarations_.read_record(record);
        if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
            const SymbolId symbol = declarations_.declare(function);
            if (!function->doesThisDeclarationHaveABody()) return;
            add({.kind = Kind::Function, .symbol = symbol}, function->getSourceRange(), {},
                [&] { read(function->getBody()); });
        } else if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) {
            const Node node{.kind = Kind::Variable,
                            .type = declarations_.type(variable->getType()),
                            .symbol = declarations_.declare(variable, scope_)};
            add(node, variable->getSourceRange(), variable->getLocation(), [&] {
                if (variable->hasInit()) read(variable->getInit());
            });
        }
    }

    void read_member(const clang::MemberExpr* member) {
        // Clang reaches a member of an anonymous struct or union through one that has no name.
        const clang::MemberExpr* first = member;
        std::int64_t bits = 0;
        while (true) {
            const auto* field = dyn_cast<clang::FieldDecl>(first->getMemberDecl());
            if (field != nullptr && !field->getParent()->isInvalidDecl()) {
                bits += static_cast<std::int64_t>(context_.getFieldOffset(field));
            }
            const auto* inner = dyn_cast<clang::MemberExpr>(first->getBase());
            if (inner == nullptr || inner->getMemberDecl()->getIdentifier() != nullptr) break;
            first = inner;
        }
        declarations_.mark_understood(member->getMemberLoc());
        const Node node{.kind = first->isArrow() ? Kind::Arrow : Kind::Member,
                        .symbol = declarations_.symbol(member->getMemberDecl()),
                        .value = bits / 8};
        const clang::SourceLocation mark = first->getOperatorLoc();
        add_with(node, member, mark.isValid() ? mark : member->getMemberLoc(), {first->getBase()});
    }

    void read_list(const clang::InitListExpr* list) {
        const clang::RecordDecl* record = list->getType()->getAsRecordDecl();
        const clang::InitListExpr* written = list->getSyntacticForm() != nullptr ? list->getSyntacticForm() : list;
        const auto is_designated = [](const clang::Expr* value) { return isa<clang::DesignatedInitExpr>(value); };
        const auto is_absent = [](const clang::Expr* value) {
            return !value || isa<clang::ImplicitValueInitExpr>(value);
        };
        Node node{.kind = Kind::List, .type = declarations_.type(list->getType())};
        if (list->getSyntacticForm() == nullptr) {
            node.value = 2;
        } else if (llvm::none_of(written->inits(), is_designated) && llvm::none_of(list->inits(), is_absent)) {
            node.value = 1;
        }
        add(node, list->getSourceRange(), {}, [&] {
            std::vector<const clang::FieldDecl*> fields;
            if (record != nullptr && record->isUnion()) fields = {list->getInitializedFieldInUnion()};
            if (record != nullptr && !record->isUnion()) {
                llvm::copy_if(record->fields(), std::back_inserter(fields),
                              [](const clang::FieldDecl* field) { return !field->isUnnamedBitField(); });
            }
            for (unsigned index = 0; index < list->getNumInits(); ++index) {
                const clang::Expr* value = list->getInit(index);
                if (is_absent(value)) continue;
                if (index >= fields.size() || fields[index] == nullptr) {
                    read(value);
                    continue;
                }
                const Node field{.kind = Kind::FieldValue,
                                 .type = declarations_.type(fields[index]->getType()),
                                 .symbol = declarations_.symbol(fields[index])};
                add(field, value->getSourceRange(), {}, [&] { read(value); });
            }
        });
    }

    void read_unary(const clang::UnaryOperator* unary) {
        Node node{.kind = unary->isIncrementDecrementOp() ? Kind::Update : Kind::Unary};
        if (unary->getOpcode() == clang::UO_Deref) node.kind = Kind::Dereference;
        if (unary->getOpcode() == clang::UO_AddrOf) node.kind = Kind::Address;
        if (unary->getOpcode() == clang::UO_LNot) node.operation = Operation::Logical;
        if (unary->isIncrementOp()) node.operation = Operation::Add;
        if (unary->isDecrementOp() || unary->getOpcode() == clang::UO_Minus) node.operation = Operation::Subtract;
        add_with(node, unary, unary->getOperatorLoc(), {unary->getSubExpr()});
    }

    /// Whether it was a number, a `sizeof` or the like, whose operand is not evaluated.
    bool read_constant(const clang::Stmt* statement) {
        const auto* reference = dyn_cast<clang::DeclRefExpr>(statement);
        const auto* trait = dyn_cast<clang::UnaryExprOrTypeTraitExpr>(statement);
        if (!isa<clang::IntegerLiteral, clang::CharacterLiteral, clang::OffsetOfExpr>(statement) && trait == nullptr &&
            (reference == nullptr || !isa<clang::EnumConstantDecl>(reference->getDecl()))) {
            return false;
        }
        Node node{.kind = Kind::Expression};
        clang::Expr::EvalResult result;
        if (llvm::cast<clang::Expr>(statement)->EvaluateAsInt(result, context_)) {
            node = {.kind = Kind::Constant, .value = result.Val.getInt().tryExtValue().value_or(INT64_MAX)};
        }
        if (trait != nullptr && trait->getKind() == clang::UETT_SizeOf && node.kind == Kind::Constant) {
            node.kind = Kind::Sizeof;
            node.symbol = declarations_.type(trait->getTypeOfArgument());
        }
        add_with(node, statement, reference != nullptr ? reference->getLocation() : clang::SourceLocation(), {});
        return true;
    }

    void read(const clang::Stmt* statement) {
        const auto* expression = llvm::dyn_cast_or_null<clang::Expr>(statement);
        if (statement == nullptr || (expression != nullptr && expression->containsErrors())) {
            add({}, statement != nullptr ? statement->getSourceRange() : clang::SourceRange(), {}, [] {});
        } else if (const clang::Expr* operand = hidden_operand(statement)) {
            read(operand);
        } else if (read_constant(statement)) {
            return;
        } else if (const auto* reference = dyn_cast<clang::DeclRefExpr>(statement)) {
            add_with({.kind = Kind::Reference, .symbol = declarations_.symbol(reference->getDecl())}, statement,
                     reference->getLocation(), {});
        } else if (const auto* member = dyn_cast<clang::MemberExpr>(statement)) {
            read_member(member);
        } else if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(statement)) {
            add_with({.kind = subscript->getBase()->getType()->isPointerType() ? Kind::Subscript : Kind::Binary},
                     statement, subscript->getRBracketLoc(), {subscript->getLHS(), subscript->getRHS()});
        } else if (const auto* unary = dyn_cast<clang::UnaryOperator>(statement)) {
            read_unary(unary);
        } else if (const auto* binary = dyn_cast<clang::BinaryOperator>(statement)) {
            Kind kind = binary->isAssignmentOp() ? Kind::Assign : Kind::Binary;
            if (binary->isCompoundAssignmentOp()) kind = Kind::Update;
            add_with({kind, operation_of(binary->getOpcode())}, statement, binary->getOperatorLoc(),
                     {binary->getLHS(), binary->getRHS()});
        } else if (const auto* list = dyn_cast<clang::InitListExpr>(statement)) {
            read_list(list->isSemanticForm() ? list : list->getSemanticForm());
        } else if (const auto* loop = dyn_cast<clang::ForStmt>(statement)) {
            add_with({Kind::For}, statement, {}, {loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody()});
        } else if (const auto* group = dyn_cast<clang::DeclStmt>(statement)) {
            add({Kind::Declarations}, group->getSourceRange(), {}, [&] {
                for (const clang::Decl* declaration : group->decls()) read_declaration(declaration);
            });
        } else if (const auto* selection = dyn_cast<clang::GenericSelectionExpr>(statement)) {
            add_with({Kind::Parentheses}, statement, {}, {selection->getResultExpr()});
        } else {
            read_other(statement);
        }
    }

    void read_other(const clang::Stmt* statement) {
        Node node{.kind = kind_of_statement(statement), .value = isa<clang::LabelStmt>(statement) ? 1 : 0};
        clang::SourceLocation pivot;
        if (const auto* call = dyn_cast<clang::CallExpr>(statement)) {
            node.kind = Kind::Call;
            node.symbol = call->getDirectCallee() != nullptr ? declarations_.symbol(call->getDirectCallee()) : none;
            pivot = call->getRParenLoc();
        }
        llvm::SmallVector<const clang::Stmt*, 8> operands;
        llvm::copy_if(statement->children(), std::back_inserter(operands),
                      [](const clang::Stmt* operand) { return operand != nullptr; });
        add_with(node, statement, pivot, operands);
    }

    const clang::ASTContext& context_;
    Locator& locator_;
    Program& program_;
    DeclarationReader declarations_;
    NodeId parent_ = none;
    Span scope_;
};

}  // namespace

void read_trees(const clang::ASTContext& context, Locator& locator, const Files& files, Program& program) {
    if (program.types.empty()) program.types.emplace_back();
    TreeReader reader(context, locator, files, program);
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) reader.read_top_level(declaration);
}

}  // namespace layc::migrate
