# Tests of fuzzer/repair/ and of `bfuzz repair`.
