find_package(Threads REQUIRED)

lay_unit_tests(embedding_tests Lay::jit Threads::Threads)
