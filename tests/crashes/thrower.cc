// Accepts words of lower-case letters. With an argument it rejects all else by an uncaught
// exception. Capitals draw other exceptions, two of which are thrown again from one place.
#include <iostream>
#include <iterator>
#include <stdexcept>
#include <string>

struct syntax_error : std::runtime_error {
	using std::runtime_error::runtime_error;
};

int main(int argc, char **)
{
	std::string text(std::istreambuf_iterator<char>(std::cin), {});
	if (text == "A")
		return text.at(5);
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
