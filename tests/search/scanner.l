/* A scanner whose invented tokens are in its tables, and in none of its strings. */
%option noyywrap
%x INSIDE
%%
"quorvex"        return 1;
"quorvexian"     return 2;
(?i:zimbrel)     return 3;
"vrandok"|"mistrok"|"ulbex"|"trewik" return 9;
("gorm"|"skelp")"waith" return 10;
"/plox-v2/"      return 4;
"<~>"            return 5;
[a-z_][a-z0-9_]* return 6;
"{"              BEGIN(INSIDE);
<INSIDE>thrandle return 7;
<INSIDE>"}"      BEGIN(INITIAL);
<*>.|\n          return 8;
