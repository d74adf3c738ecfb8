test_support = declare_dependency(
  link_with: static_library('test_support', 'sandbox.c', dependencies: [base, criterion]),
  dependencies: [base, criterion],
)
