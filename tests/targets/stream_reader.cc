/* Reads by C++ streams, and rejects by an exception. */
#include <fstream>
#include <iostream>
#include <stdexcept>

int main(int argc, char **argv)
{
	std::ios::sync_with_stdio(false);
	std::ifstream file(argc > 1 ? argv[1] : "");
	std::istream &input = argc > 1 ? file : std::cin;
	int depth = 0;
	try {
		for (char byte; input.get(byte);)
			if ((depth += (byte == '(') - (byte == ')')) < 0)
				throw std::runtime_error("stray bracket");
	} catch (const std::exception &error) {
		std::cerr << error.what() << std::endl;
		return 1;
	}
	std::cout << "depth " << depth << '\n';
	return depth ? 255 : 0;
}
