/* orrery.l: the tokens of orrery.y. */
%option noyywrap yylineno
%{
#include "orrery.tab.h"
%}
%%
system                 return SYSTEM;
body                   return BODY;
orbits                 return ORBITS;
every                  return EVERY;
track                  return TRACK;
unless                 return UNLESS;
elsewise               return ELSEWISE;
emit                   return EMIT;
nothing                return NOTHING;
of                     return OF;
"~>"                   return ARROW;
"=<"                   return ATMOST;
[A-Za-z][A-Za-z0-9_]*  return NAME;
[0-9]+("."[0-9]+)?     return NUMBER;
\"([^"\\\n]|\\["\\])*\" return TEXT;
[ \t\r\n]+|"#".*       ;
.                      return *yytext ? (unsigned char)*yytext : YYUNDEF;
