/* orrery.y: a second invented language for the grammar learner, which was never tuned on it. */
%{
#include <stdio.h>
int yylex(void);
extern int yylineno;
extern char *yytext;
static void yyerror(const char *message)
{
	fprintf(stderr, "line %d: %s at '%s'\n", yylineno, message, yytext);
}
%}
%token SYSTEM BODY ORBITS EVERY TRACK UNLESS ELSEWISE EMIT NOTHING OF
%token NAME NUMBER TEXT ARROW ATMOST
%%
file       : system | file system ;
system     : SYSTEM NAME '{' members '}' ;
members    : %empty | members member ;
member     : BODY NAME orbit properties ';'
           | EVERY sum ARROW action
           | system ;
orbit      : %empty | ORBITS path ;
path       : NAME | path '/' NAME ;
properties : %empty | '[' settings ']' ;
settings   : NAME ':' sum | settings ',' NAME ':' sum ;
action     : TRACK path ';'
           | EMIT values ';'
           | UNLESS '(' test ')' '{' actions '}' alternative ;
alternative: %empty | ELSEWISE '{' actions '}' ;
actions    : %empty | actions action ;
values     : value | values ',' value ;
value      : sum | TEXT | NOTHING ;
test       : sum ATMOST sum | sum '=' sum | '!' test ;
sum        : product | sum '+' product ;
product    : factor | product '*' factor ;
factor     : NUMBER | NAME | NAME OF '<' path '>' | '(' sum ')' | '-' factor ;
%%
int main(void)
{
	return yyparse();
}
