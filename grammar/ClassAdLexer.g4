// ClassAd text. It has RSL's token numbers and none of its extra tokens, so one parser serves both.
lexer grammar ClassAdLexer;
options { tokenVocab = RslLexer; }
import CommonTokens;

STRING      : '"' (~["\\] | '\\' .)* '"' ;
LEFT_BRACE  : '{' ;
RIGHT_BRACE : '}' ;
