#include "lexicon/priors.h"

#include "base/alloc.h"

#define LIST(...)                                                        \
	{                                                                \
		(const char *const[]){ __VA_ARGS__ },                    \
			COUNT_OF(((const char *const[]){ __VA_ARGS__ })) \
	}

static const struct {
	const char *const *items;
	size_t count;
} priors[PRIORS] = {
	[PRIOR_MARKS] =
		LIST("=", "<", ">", "-", "+", "*", "/", "&", "|", ":", ".", "!", "~", "%", "^", "?",
	             "#", "@", "$", ";", ",", "(", ")", "[", "]", "{", "}", "\\", "'", "\"", "`"),
	[PRIOR_QUOTES] = LIST("\"", "'"),
	[PRIOR_OPERATORS] =
		LIST("==", "!=", "<=", ">=", "->", "=>", ":=", "::", "&&", "||", "<<", ">>", "++",
	             "--", "**", "+=", "..", "//", "/*", "...", "---", "\"\"\"", "'''", "<!--"),
	[PRIOR_WORDS] = LIST("and", "as", "at", "by", "do", "else", "end", "for", "from", "if",
	                     "in", "is", "not", "of", "on", "or", "then", "to", "with"),
	[PRIOR_ENDINGS] = LIST(";", "\n", " 1;", " a\n", " 1", "()", "{}", "=1", ":1", "."),
	[PRIOR_OPERANDS] = LIST(" T", " T,T", " T,1", " [1]", " T,[1]", " T,T,T", " 1,T", " T;"),
	[PRIOR_CLOSING] = LIST("a", "1", ";", "\n", ")", "]", "}", "\"a\""),
	[PRIOR_OPENING] = LIST("(", "{", ",", ":", "=", ">", "<", "/"),
	[PRIOR_SEPARATORS] = LIST("\n", ";", ";\n", " ", ""),
	[PRIOR_LIST_JOINTS] = LIST(",", "+", "="),
	[PRIOR_BRACKETS] = LIST("()", "[]", "{}", "<>", "\"\"", "''"),
	[PRIOR_PHRASES] = LIST("N:V", "N: V", "N=V", "N V", "N.N", ".N", ",V", "TV", "VT", "TNT",
	                       "N()", "N(V)", "N(V,V)", "N(V,V,V)", ".N(V)", "(V)", "[V]", "{V}",
	                       "N[V]", "N{}", "(N:V)", "{N:V}", "N;", "N N;", "TT", "T V\n"),
	[PRIOR_VALUES] = LIST("1", "1", "2", "a", "\"a\"", "[]", "{}"),
	[PRIOR_NUMBERS] = LIST("0", "2", "-1", "10", "1.5", "0.0", "1e2", "1E+2", "1e-2", "0x1f",
	                       "017", "0b1", ".5", "1.", "1.2.3.4", "2001-02-03", "01:02:03"),
	[PRIOR_BOUNDARIES] =
		LIST("-0", "127", "128", "255", "256", "32767", "65535", "65536", "2147483647",
	             "-2147483648", "2147483648", "4294967295", "4294967296", "1e308", "1e999",
	             "5e-324", "0xffffffff", "9007199254740993", "9223372036854775807",
	             "-9223372036854775808", "18446744073709551615", "18446744073709551616"),
	[PRIOR_NUMBER_MARKS] = LIST(".", "e", "E", "e+", "e-", "_", "x", "#", ":", "/", "-", "%"),
	[PRIOR_ESCAPES] = LIST("n", "t", "0", "101", "x41", "u0000", "u0041", "u00e9", "u20AC",
	                       "ud83d", "ude00", "uffff", "ud83d\\ude00", "u{41}", "U0001f600"),
	[PRIOR_CHARACTERS] = LIST("\xc3\xa9", "\xe2\x82\xac", "\xf0\x9f\x98\x80", "\xef\xbb\xbf",
	                          " ", "\t", "\n", "\n ", "\n\n", "\r", "\r\n", "%s", "%d"),
	[PRIOR_FILE_MARKS] = LIST("\xef\xbb\xbf", "\xef\xbb", "\xef", "\xff\xfe", "\xfe\xff"),
	[PRIOR_TOKEN_SHAPES] = LIST("M", "Ma", "MA", "M1", "Maa", "M11", "Maaa", "M111", "M1111",
	                            "M111111", "M11111111", "1Ma", "1MA", "1M1", "aMa", "aMA",
	                            "aM1", "MaM", "MO", "1MO1", "aMOa"),
	[PRIOR_WORD_ENDS] = LIST("1", "v", "x1"),
	[PRIOR_ESCAPE_ENDS] = LIST("", "n", "0", "00", "000", "0000", "\x80", "\x80\x80",
	                           "\xa0\x80", "\x80\x80\x80", "\x90\x80\x80"),
};

size_t prior_count(enum prior prior)
{
	return priors[prior].count;
}

struct bytes prior_at(enum prior prior, size_t index)
{
	return bytes_of_string(priors[prior].items[index]);
}

bool prior_holds(enum prior prior, struct bytes text)
{
	for (size_t i = 0; i < priors[prior].count; i++)
		if (bytes_equal(prior_at(prior, i), text))
			return true;
	return false;
}

bool is_bracket(uint8_t byte, size_t side)
{
	for (size_t i = 0; i < SURE_BRACKETS; i++)
		if (priors[PRIOR_BRACKETS].items[i][side] == (char)byte)
			return true;
	return false;
}

uint8_t mirror_byte(uint8_t byte)
{
	for (size_t i = 0; i < priors[PRIOR_BRACKETS].count; i++)
		if (priors[PRIOR_BRACKETS].items[i][0] == (char)byte)
			return (uint8_t)priors[PRIOR_BRACKETS].items[i][1];
	return byte;
}
