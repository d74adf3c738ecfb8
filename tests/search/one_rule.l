/* Accepts lines of three keywords, which one rule matches. */
%option noyywrap
%%
brindlow|askerpat|wolmenot |
[ \n]                      ;
[a-z]+|.                   return 1;
%%
int main(void)
{
	return yylex();
}
