lay_unit_tests(formats_tests lay_formats PNG::PNG)
