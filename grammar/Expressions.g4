// ClassAd expressions, tightest operator first, with the forms that RSL adds.
parser grammar Expressions;

wholeExpression : expression EOF ;

expression
  : leaf=operand
  | left=expression op=ELVIS right=expression
  | op=(PLUS | MINUS | BANG | TILDE) right=expression
  | left=expression op=(STAR | SLASH | PERCENT) right=expression
  | left=expression op=(PLUS | MINUS) right=expression
  | left=expression op=(SHIFT_LEFT | SHIFT_RIGHT | SHIFT_ZEROS) right=expression
  | left=expression op=RANGE right=expression
  | left=expression op=(LESS | LESS_EQUAL | GREATER | GREATER_EQUAL) right=expression
  | left=expression op=(EQUAL | NOT_EQUAL | IS | ISNT) right=expression
  | left=expression op=AMPERSAND right=expression
  | left=expression op=CARET right=expression
  | left=expression op=BAR right=expression
  | left=expression op=AND right=expression
  | left=expression op=OR right=expression
  | <assoc=right> left=expression op=QUESTION middle=expression? COLON right=expression
  ;

operand : base=primary suffixes+=suffix* ;
suffix  : DOT member=name | subscript=indexes ;
indexes : LEFT_BRACKET items+=expression (COMMA items+=expression)* RIGHT_BRACKET ;

primary
  : literal=(INTEGER | REAL | QUANTITY | LONG_STRING | TRUE | FALSE | UNDEFINED | ERROR)
  | strings+=STRING+
  | invocation=call
  | root=DOT? reference=name
  | LEFT_PAREN inner=expression RIGHT_PAREN
  | LEFT_BRACE list=elements? RIGHT_BRACE
  | fields=record
  | LEFT_BRACKET list=elements RIGHT_BRACKET
  | text=interpolation
  ;

record : LEFT_BRACKET SEMICOLON* (items+=field (SEMICOLON+ items+=field)* SEMICOLON*)? RIGHT_BRACKET ;
field  : key=name ASSIGN value=expression ;

elements : items+=expression (generator=comprehension | (COMMA items+=expression)* trailing=COMMA?) ;

call
  : callee=name LEFT_PAREN
    (items+=argument (generator=comprehension | (COMMA items+=argument)* trailing=COMMA?))? RIGHT_PAREN
  ;
argument : (key=name ASSIGN)? value=expression ;

comprehension : FOR variable=name IN source=expression (IF filters+=expression)* next=comprehension? ;

interpolation : (TEXT_OPEN | LONG_TEXT_OPEN) (TEXT | holes+=hole)* TEXT_CLOSE ;
hole
  : HOLE_OPEN value=expression (colon=COLON (INTEGER | REAL | QUANTITY | IDENTIFIER | SLASH)+)? RIGHT_BRACE
  ;
