#define BOOST_TEST_MODULE sparsefusion
#include <boost/test/unit_test.hpp>
