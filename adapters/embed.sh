#!/bin/sh
# Prints the C table of builtin.h for the rule files given as arguments.
set -eu
echo '#include "adapters/rules/builtin.h"'
echo 'const struct builtin_adapter builtin_adapters[] = {'
for file; do
	echo "{ \"$(basename "$file" .adapter)\","
	# Question marks are escaped because C11 has trigraphs.
	sed -e 's/[\\"?]/\\&/g' -e 's/.*/"&\\n"/' "$file"
	echo '},'
done
echo '{ 0 } };'
