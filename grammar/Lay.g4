// The syntax of Lay. docs/language.md gives the meaning.
//
// The grammar is SLL and has no actions. It is a little wider than the language where the front end can then say
// more: layout options are any words, comparisons chain, and a number may have any letters after it.
grammar Lay;

file : declaration* EOF ;

// What `--layout` and `-D` take.
layoutArgument : 'layout'? name '=' layoutOption* layoutLines? ';'? EOF ;
definitionArgument : name '=' expression EOF ;

declaration
    : importDeclaration
    | constantDeclaration
    | recordDeclaration
    | enumDeclaration
    | externDeclaration
    | arrayDeclaration
    | layoutDeclaration
    | functionDeclaration
    | ';'
    ;

importDeclaration : 'import' STRING ';' ;
constantDeclaration : 'const' name (':' type)? '=' expression ';' ;
recordDeclaration : 'record' name '{' (field (',' field)* ','?)? '}' ;
enumDeclaration : 'enum' name '{' names '}' ;
externDeclaration : 'extern' 'type' name '=' STRING 'from' STRING 'size' expression 'align' expression ';' ;
arrayDeclaration : 'array' names ':' storedType ';' ;
layoutDeclaration : 'layout' name '=' layoutOption* (layoutLines | ';') ;
functionDeclaration
    : ('fn' | fast='fast'? kernel='kernel') name '(' (parameter (',' parameter)* ','?)? ')' ('->' type)? block
    ;

field : name ':' storedType ;
parameter : name ':' mut='mut'? type ('=' expression)? ;

// Types.

storedType : type qualifier* ('=' expression)? ;
qualifier
    : word='in' expression range=('..' | '..=') expression
    | word='within' expression absolute='absolute'?
    | word='boundary' (name | '(' names ')')
    ;
type : (list='list' '<' type (',' listBound)? '>' | name) extents* ;
listBound : NUMBER | name | '(' expression ')' ;
extents : '[' (expressions | ','*) ']' ;

// Layouts.

layoutOption : storage='as'? name ('(' expressions? ')')? ;
layoutLines : '{' (layoutLine (';' layoutLine)* ';'?)? '}' ;
layoutLine : path (',' path)* ','? ':' layoutOption+ ;
path : (name | '[' expressions ']') ('.' name | '[' expressions ']')* ;

// Statements.

block : '{' statement* '}' ;

statement
    : variableStatement
    | ifStatement
    | whileStatement
    | forStatement
    | jumpStatement
    | assertStatement
    | expressionStatement
    | block
    | ';'
    ;

variableStatement : word=('let' | 'var') name (':' type)? ('=' expression)? ';' ;
ifStatement : 'if' expression block ('else' 'if' expression block)* ('else' block)? ;
whileStatement : 'while' expression block ;
forStatement : parallel='parallel'? 'for' forClause (',' forClause)* ','? block ;
forClause
    : (name | '[' names ']' (',' name)?) 'in' expression (range=('..' | '..=') expression ('step' expression)?)?
    ;
jumpStatement : (word='break' | word='continue' | word='return' expression?) ';' ;
assertStatement : 'assert' expression (',' STRING)? ';' ;
expressionStatement : expression (assignment expression)? ';' ;
assignment : '=' | '+=' | '-=' | '*=' | '/=' | '%=' | '&=' | '|=' | '^=' | '<<=' | '>>=' | ('min' | 'max') '=' ;

// Expressions, tightest first.

expression
    : token=(NUMBER | STRING | 'true' | 'false')                        # literal
    | name arguments?                                                   # named
    | '(' expression ')'                                                # parenthesized
    | '[' expressions ']'                                               # fixedArray
    | expression '.' name arguments?                                    # member
    | expression '[' expressions ']'                                    # index
    | op=('-' | '!' | '~') expression                                   # unary
    | expression op=('*' | '/' | '%') expression                        # binary
    | expression op=('+' | '-') expression                              # binary
    | expression op=('<<' | '>>') expression                            # binary
    | expression op='&' expression                                      # binary
    | expression op='^' expression                                      # binary
    | expression op='|' expression                                      # binary
    | expression op=('==' | '!=' | '<' | '<=' | '>' | '>=') expression  # binary
    | expression op='&&' expression                                     # binary
    | expression op='||' expression                                     # binary
    | <assoc=right> expression op='?' expression ':' expression         # conditional
    ;

expressions : expression (',' expression)* ','? ;
arguments : '(' (argument (',' argument)* ','?)? ')' ;
argument : (name ':')? expression ;

names : name (',' name)* ','? ;

// These words mean something in one place each, and are ordinary names everywhere else.
name
    : NAME
    | 'absolute' | 'align' | 'boundary' | 'enum' | 'fast' | 'from' | 'list' | 'max' | 'min' | 'size' | 'step' | 'type'
    | 'within'
    ;

// Tokens.

NAME : [a-zA-Z_] LETTER_OR_DIGIT* ;
NUMBER : ('0' [xX] | DIGITS ('.' DIGITS)? ([eE] [+\-]? DIGITS)?) LETTER_OR_DIGIT* ;
STRING : '"' STRING_CHARACTER* '"' ;

DOC_COMMENT : '///' ~[\r\n]* -> channel(HIDDEN) ;
LINE_COMMENT : '//' ~[\r\n]* -> skip ;
BLOCK_COMMENT : '/*' COMMENT_TEXT '*'+ '/' -> skip ;
BLANKS : [ \t\r\n\f]+ -> skip ;

// No rule takes these, so the lexer never fails and the parser finds them in their context.
OPEN_STRING : '"' STRING_CHARACTER* ;
OPEN_COMMENT : '/*' COMMENT_TEXT '*'* ;
STRAY : . ;

fragment DIGITS : [0-9] [0-9_]* ;
fragment LETTER_OR_DIGIT : [a-zA-Z0-9_] ;
fragment STRING_CHARACTER : ~["\\\r\n] | '\\' ~[\r\n] ;
fragment COMMENT_TEXT : (~'*' | '*'+ ~[*/])* ;
