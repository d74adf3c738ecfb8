// Compares a std::string, and unwinds through functions whose comparisons are logged.
#include <iostream>
#include <stdexcept>
#include <string>

__attribute__((noinline)) static void parse(const std::string &word)
{
	std::string copy = word + "!";
	if (word.compare("keyword") != 0)
		throw std::runtime_error(copy);
}

int main()
{
	std::string word;
	std::cin >> word;
	try {
		parse(word);
	} catch (const std::runtime_error &error) {
		std::cerr << error.what() << '\n';
		return word.size() == 0x1234 ? 2 : 1;
	}
}
