// The tokens that ClassAds and RSL share.
lexer grammar CommonTokens;

TRUE      : [Tt][Rr][Uu][Ee] ;
FALSE     : [Ff][Aa][Ll][Ss][Ee] ;
UNDEFINED : [Uu][Nn][Dd][Ee][Ff][Ii][Nn][Ee][Dd] ;
ERROR     : [Ee][Rr][Rr][Oo][Rr] ;
IS        : '=?=' | [Ii][Ss] ;
ISNT      : '=!=' | [Ii][Ss][Nn][Tt] ;

IDENTIFIER  : [A-Za-z_] [A-Za-z0-9_]* ;
QUOTED_NAME : '\'' (~['\\\n] | '\\' .)* '\'' ;
INTEGER     : DIGITS ;
REAL        : DIGITS? '.' DIGITS EXPONENT? | DIGITS EXPONENT ;

LEFT_PAREN    : '(' ;
RIGHT_PAREN   : ')' ;
LEFT_BRACKET  : '[' ;
RIGHT_BRACKET : ']' ;
COMMA         : ',' ;
SEMICOLON     : ';' ;
COLON         : ':' ;
DOT           : '.' ;
ASSIGN        : '=' ;
QUESTION      : '?' ;
ELVIS         : '?:' ;
PLUS          : '+' ;
MINUS         : '-' ;
STAR          : '*' ;
SLASH         : '/' ;
PERCENT       : '%' ;
BANG          : '!' ;
TILDE         : '~' ;
SHIFT_LEFT    : '<<' ;
SHIFT_RIGHT   : '>>' ;
SHIFT_ZEROS   : '>>>' ;
LESS          : '<' ;
LESS_EQUAL    : '<=' ;
GREATER       : '>' ;
GREATER_EQUAL : '>=' ;
EQUAL         : '==' ;
NOT_EQUAL     : '!=' ;
AMPERSAND     : '&' ;
CARET         : '^' ;
BAR           : '|' ;
AND           : '&&' ;
OR            : '||' ;

SPACE         : [ \t\r\n\f\u000B]+ -> skip ;
LINE_COMMENT  : '//' ~[\n]* -> skip ;
BLOCK_COMMENT : '/*' .*? '*/' -> skip ;

// No rule of the parser takes these, so lexing never fails and errors come from one place.
UNCLOSED_COMMENT : '/*' ;
STRAY            : . ;

fragment DIGITS   : [0-9]+ ;
fragment EXPONENT : [Ee] [+\-]? DIGITS ;
