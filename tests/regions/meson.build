test('regions',
  executable('regions_tests', 'regions_test.cpp', dependencies: [regions_dep, gtest_dep], build_by_default: false),
  suite: 'gc',
)
