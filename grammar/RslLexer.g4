// RSL text, read as bytes. The token stream joins a number and its unit into one QUANTITY.
lexer grammar RslLexer;
import CommonTokens;

tokens { QUANTITY }

// Keywords are contextual: the parser's `name` takes each of them.
AFTER      : 'after' ;
AS         : 'as' ;
ATTRIBUTE  : 'attribute' ;
BUSY       : 'busy' ;
COMPONENT  : 'component' ;
CONDITION  : 'condition' ;
CONNECT    : 'connect' ;
CONSUMED   : 'consumed' ;
COST       : 'cost' ;
COUNT      : 'count' ;
CROSS      : 'cross' ;
DEGRADABLE : 'degradable' ;
DEPLOYMENT : 'deployment' ;
EFFECT     : 'effect' ;
ELSE       : 'else' ;
FILE       : 'file' ;
FN         : 'fn' ;
FOR        : 'for' ;
GIVEN      : 'given' ;
GOAL       : 'goal' ;
IF         : 'if' ;
IMPLEMENTS : 'implements' ;
IMPORT     : 'import' ;
IN         : 'in' ;
INPUT      : 'input' ;
INTERFACE  : 'interface' ;
LET        : 'let' ;
LEVELS     : 'levels' ;
LINK       : 'link' ;
MACHINES   : 'machines' ;
MAXIMIZE   : 'maximize' ;
MINIMIZE   : 'minimize' ;
NODE       : 'node' ;
ON         : 'on' ;
OUTPUT     : 'output' ;
PARAM      : 'param' ;
PICK       : 'pick' ;
PLACE      : 'place' ;
PROPERTY   : 'property' ;
RECIPE     : 'recipe' ;
REPLICA    : 'replica' ;
REQUEST    : 'request' ;
REQUIRES   : 'requires' ;
RESOURCE   : 'resource' ;
SIZE       : 'size' ;
TASK       : 'task' ;
TEMP       : 'temp' ;
TEMPLATE   : 'template' ;
TOOL       : 'tool' ;
UPGRADABLE : 'upgradable' ;
USE        : 'use' ;
WORKFLOW   : 'workflow' ;

RANGE        : '..' ;
PLUS_ASSIGN  : '+=' ;
MINUS_ASSIGN : '-=' ;
STAR_ASSIGN  : '*=' ;
SLASH_ASSIGN : '/=' ;

// A brace closes a hole or a block, and goes back to whichever mode opened it.
LEFT_BRACE  : '{' -> pushMode(DEFAULT_MODE) ;
RIGHT_BRACE : '}' { if (!modeStack.empty()) popMode(); } ;

STRING          : '"' (~["\\\n] | '\\' .)* '"' ;
LONG_STRING     : '"""' ('"'? '"'? (~["\\] | '\\' .))* '"""' ;
UNCLOSED_STRING : '"' (~["\\\n] | '\\' .)* | '"""' ;
TEXT_OPEN       : ('f' | 'sh') '"' -> pushMode(OneLineText) ;
LONG_TEXT_OPEN  : ('f' | 'sh') '"""' -> pushMode(LongText) ;

HASH_COMMENT   : '#' ~[\n]* -> skip ;
NO_BREAK_SPACE : '\u00C2\u00A0' -> skip ;

mode OneLineText;
TEXT          : ~["\\{}\n]+ | '\\' ["\\\n]? | '{{' | '}}' ;
HOLE_OPEN     : '{' -> pushMode(DEFAULT_MODE) ;
TEXT_CLOSE    : '"' -> popMode ;
LONE_BRACE    : '}' ;
UNCLOSED_TEXT : '\n' -> popMode ;

mode LongText;
LONG_TEXT_CLOSE : '"""' -> type(TEXT_CLOSE), popMode ;
LONG_TEXT       : (~["\\{}]+ | '\\' ["\\]? | '{{' | '}}' | '"') -> type(TEXT) ;
LONG_HOLE_OPEN  : '{' -> type(HOLE_OPEN), pushMode(DEFAULT_MODE) ;
LONG_LONE_BRACE : '}' -> type(LONE_BRACE) ;
