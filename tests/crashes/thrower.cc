// Accepts words of lower-case letters. With an argument it rejects all else by an uncaught
// exception. Capitals draw other exceptions, two of which are thrown again from one place, or
// fault deep in a container.
#include <iostream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <string>

struct syntax_error : std::runtime_error {
	using std::runtime_error::runtime_error;
};

static std::map<std::string, int> *no_table;

int main(int argc, char **)
{
	std::string text(std::istreambuf_iterator<char>(std::cin), {});
	if (text == "A")
		return text.at(5);
	if (text == "D")
		(*no_table)[text] = 1;
	if (text == "E")
		(*no_table)[text] = 2;
	try {
		if (text == "B")
			throw std::logic_error("no state");
		if (text == "C")
			throw std::logic_error("no table");
	} catch (...) {
		throw;
	}
	if (!text.empty() && text.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == text.npos)
		return 0;
	if (argc > 1)
		throw syntax_error("not a word");
	return 1;
}
