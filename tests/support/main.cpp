#define BOOST_TEST_MODULE rslc
#include <boost/test/unit_test.hpp>
